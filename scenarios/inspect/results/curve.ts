import type {
  EpisodeScored,
  EventType,
  MixtureChosen,
  RunEvent,
} from "../../../streams/events/events.ts";
import type { RunHeader } from "../../../streams/events/header.ts";
import { regretIn, RunningTotals, slackIn } from "../../../streams/events/totals.ts";
import { baselineIn, type Context } from "../../../streams/model/context.ts";
import { floorAt, roundingIn, TOLERANCE, unrounded } from "../../../streams/model/floor.ts";
import { type MarkovPolicy, samePolicy } from "../../../streams/model/policy.ts";
import type { Scenario } from "../../define/spec/schema.ts";
import { BoundTracker } from "./bound_curve.ts";
import { BreachTracker } from "./breaches.ts";
import { ComparisonTracker } from "./comparisons.ts";
import type { Breach, Curve } from "./curve_schema.ts";
import { compact, gapped, spanEnd, SpanMeans } from "./spans.ts";
import type { Interval } from "../../../streams/events/wrapper_report.ts";

/** What an episode is judged against. */
export type Level = "baselineValue" | "optimalValue" | "floor";

/** The events that change a curve. */
export const CURVE_EVENTS = [
  "RunStarted",
  "RunForked",
  "PolicyProposed",
  "LCBComputed",
  "MixtureChosen",
  "PolicyCommitted",
  "EpisodeScored",
  "ConstraintViolated",
  "ArmDropped",
  "WinnerChanged",
  "RunFinished",
  "ArmsJudged",
] as const satisfies readonly EventType[];

/** The totals of one span so far. */
class Span {
  episode = 0;
  count = 0;
  value = 0;
  leastValue = Infinity;
  realised = 0;
  under = 0;
  baselineValue = 0;
  optimalValue = 0;
  floor = 0;
  regret = 0;
  gain = 0;
  slack = 0;
  leastSlack = Infinity;
  weight = 0;
  readonly breaches: Breach[] = [];
}

/** Folds a run's events, from its `RunStarted`, into its curve. */
export class CurveRecorder {
  #header!: RunHeader;
  #baseline!: MarkovPolicy;
  #context: Context | undefined;
  readonly #floors: { episode: number; floor: number }[] = [];
  readonly #spans: Span[] = [];
  readonly #bounds = new BoundTracker();
  readonly #breaches = new BreachTracker();
  readonly #comparisons = new ComparisonTracker();
  readonly #handovers = new SpanMeans();
  readonly #shares = new SpanMeans();
  readonly #gains: Interval[] = [];
  readonly #totals = new RunningTotals();
  #span = new Span();
  #end = 0;
  /** What the monitors put down to rounding, in each episode of a total. */
  #rounding = 0;
  #drawnUnder = 0;
  #weight = 1;
  #handover: number | null = null;
  #exploring = false;
  /** What wrappers reported in the episode under way, and which was the last to report each. */
  #share: number | undefined;
  #gain: Interval | undefined;
  #heldBy = "";
  #measuredBy = "";

  evolve(event: RunEvent): void {
    switch (event.type) {
      case "EpisodeScored":
        return this.#score(event);
      case "PolicyCommitted":
        this.#exploring = event.source !== "baseline" &&
          !samePolicy(event.policy, baselineIn(this.#context, this.#baseline));
        return;
      case "PolicyProposed":
        this.#context = event.context;
        return;
      case "LCBComputed":
        return this.#bounds.computed(event);
      case "MixtureChosen":
        return this.#choose(event);
      case "ConstraintViolated":
        return this.#breaches.violated(event, this.#header, this.#span.breaches);
      case "RunStarted":
        this.#baseline = event.baseline;
        return this.#begin(event, 1);
      case "RunForked":
        return this.#begin(event, event.episode);
      default:
        return this.#comparisons.evolve(event);
    }
  }

  #begin(header: RunHeader, episode: number): void {
    this.#header = header;
    this.#floors.push({ episode, floor: header.floor });
  }

  #choose(event: MixtureChosen): void {
    this.#weight *= event.weight;
    if (event.choice !== "candidate") this.#handover = event.step;
    this.#bounds.chose(event);
    const { wrapper, report } = event;
    if (report?.baselineShare !== undefined) {
      this.#heldBy = wrapper;
      this.#share = report.baselineShare;
    }
    if (report?.gain) {
      this.#measuredBy = wrapper;
      this.#gain = report.gain;
    }
  }

  #score(scored: EpisodeScored): void {
    const header = this.#header;
    const { episode, value, realised, baselineValue, optimalValue } = scored;
    const [floor, allowance] = [floorAt(header, scored), header.allowance ?? 0];
    if (episode > this.#end) {
      this.#end = spanEnd(episode);
      this.#spans.push(this.#span = new Span());
    }
    const span = this.#span;
    const rounding = roundingIn(header, floor, baselineValue);
    this.#rounding = Math.max(this.#rounding, rounding);
    if (value < floor - rounding) span.under++;
    else if (scored.drawnValue + scored.drawnError < floor - rounding) this.#drawnUnder++;
    this.#totals.add(scored);
    const totals = this.#totals.now;
    span.episode = episode;
    span.count++;
    span.value += value;
    span.realised += realised;
    span.weight += this.#weight;
    span.baselineValue += baselineValue;
    span.optimalValue += optimalValue;
    span.floor += floor;
    span.regret = unrounded(regretIn(totals), episode * this.#rounding);
    span.gain = unrounded(totals.gain, episode * this.#rounding);
    // A fork's monitors judge the whole past by the new floor, so the slack does too.
    const slack = slackIn(totals, header) + allowance;
    span.slack = unrounded(slack, episode * this.#rounding + TOLERANCE * allowance);
    if (value < span.leastValue) span.leastValue = value;
    if (span.slack < span.leastSlack) span.leastSlack = span.slack;
    const at = this.#spans.length - 1;
    if (this.#handover !== null) this.#handovers.add(at, this.#handover);
    if (this.#share !== undefined) this.#shares.add(at, this.#share);
    if (this.#gain) this.#gains[at] = this.#gain;
    this.#bounds.scored(at, value, this.#exploring, scored.error);
    this.#breaches.scored(scored);
    this.#weight = 1;
    this.#handover = null;
    this.#share = this.#gain = undefined;
  }

  get curve(): Curve {
    const spans = this.#spans;
    const column = (of: (span: Span) => number): number[] => spans.map((span) => compact(of(span)));
    const { feedback, varies, scenario } = this.#header;
    const comparisons = this.#comparisons.comparisons(this.#header);
    const mean = (key: Level | "value" | "realised" | "weight"): number[] =>
      column((span) => span[key] / span.count);
    const share = this.#shares.means(spans.length);
    const [estimate, low, high] = (["estimate", "low", "high"] as const)
      .map((key) => gapped(this.#gains, spans.length, (gain) => gain[key]));
    return {
      episode: spans.map(({ episode }) => episode),
      value: mean("value"),
      leastValue: column(({ leastValue }) => leastValue),
      realised: mean("realised"),
      regret: column(({ regret }) => regret),
      gain: column(({ gain }) => gain),
      slack: column(({ slack }) => slack),
      leastSlack: column(({ leastSlack }) => leastSlack),
      under: spans.map(({ under }) => under),
      ...this.#drawnUnder > 0 && { drawnUnder: this.#drawnUnder },
      ...comparisons && { comparisons },
      ...feedback && { feedback },
      ...varies && {
        varies,
        levels: {
          baselineValue: mean("baselineValue"),
          optimalValue: mean("optimalValue"),
          floor: mean("floor"),
        },
      },
      ...!this.#shares.isEmpty && { held: { wrapper: this.#heldBy, share } },
      ...this.#gains.length > 0 && { measured: { wrapper: this.#measuredBy, estimate, low, high } },
      weight: mean("weight"),
      handover: this.#handovers.means(spans.length),
      bounds: this.#bounds.curves(spans.length),
      breaches: spans.flatMap(({ breaches }) => breaches),
      floors: [...this.#floors],
      learner: (scenario as Scenario | null)?.agents[0].learner ?? null,
    };
  }
}
