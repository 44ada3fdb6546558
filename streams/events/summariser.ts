import { baselineIn, type Context } from "../model/context.ts";
import { floorAt, isBelow, roundingIn, roundingOf, TOLERANCE, unrounded } from "../model/floor.ts";
import { type MarkovPolicy, samePolicy } from "../model/policy.ts";
import { Sum } from "../model/sum.ts";
import { ErrorTotals } from "./error_totals.ts";
import type { EpisodeScored, EventType, MixtureChosen, RunEvent } from "./events.ts";
import type { RunHeader } from "./header.ts";
import { MetricTotals } from "./metric_totals.ts";
import type { Summary } from "./summary.ts";
import { floorsOf, RunningTotals, slackIn } from "./totals.ts";

/** The events that change a summary. Where values are estimated, so does `EpisodeEnded`. */
export const SUMMARY_EVENTS = [
  "RunStarted",
  "RunForked",
  "PolicyProposed",
  "MixtureChosen",
  "PolicyCommitted",
  "EpisodeScored",
  "ConstraintViolated",
  "WinnerChanged",
  "RunFinished",
] as const satisfies readonly EventType[];

/** Folds a run's events, from its `RunStarted`, into its summary. */
export class Summariser {
  /** The header in force: the last fork's, or the start's. */
  header!: RunHeader;
  episodes = 0;
  halted = false;
  readonly #violations = new Map<string, number>();
  readonly #total = new Sum();
  readonly #totals = new RunningTotals();
  readonly #slack = new Sum();
  readonly #debt = new Sum();
  /** Totals at episodes 0.2% apart, so that a run cut short still has a last tenth. */
  readonly #marks = [{ episode: 0, total: 0 }];
  #nextMark = 1;
  #lastTenth = 0;
  readonly #segments: { readonly totals: RunningTotals; minSlack: number }[] = [];
  #metrics: MetricTotals[] | undefined;
  readonly #errors = new ErrorTotals();
  /** The latest that any wrapper has said of each. */
  #findings: Pick<Summary, "measuredGain" | "champion"> = {};
  #baseline!: MarkovPolicy;
  #context: Context | undefined;
  #vetoed = false;
  #onBaseline = false;
  #winner: number | null = null;
  /** When each arm was first named the winner. */
  readonly #wonAt = new Map<number | null, number | null>([[null, null]]);
  #finishedAt: number | undefined;
  #baselinePlays = 0;
  #baselineEpisodes = 0;
  #firstViolation: number | null = null;
  #minSlack = Infinity;
  #peak = 0;
  #drawdown = 0;
  #lastBehind = 0;
  #budget = 0;

  evolve(event: RunEvent): void {
    if (event.type === "EpisodeScored") this.#score(event);
    else if (event.type === "PolicyProposed") this.#context = event.context;
    else if (event.type === "MixtureChosen") this.#report(event);
    else if (event.type === "EpisodeEnded") this.#errors.end(event);
    else if (event.type === "PolicyCommitted") {
      this.#vetoed = event.source === "baseline";
      this.#onBaseline = this.#vetoed ||
        samePolicy(event.policy, baselineIn(this.#context, this.#baseline));
    } else if (event.type === "WinnerChanged") {
      this.#winner = event.winner;
      if (!this.#wonAt.has(event.winner)) this.#wonAt.set(event.winner, event.decisions);
    } else if (event.type === "RunFinished") this.#finishedAt = event.decisions;
    else if (event.type === "ConstraintViolated") {
      this.#violations.set(event.monitor, (this.#violations.get(event.monitor) ?? 0) + 1);
      this.#firstViolation ??= event.episode;
      this.halted ||= event.halt;
    } else if (event.type === "RunStarted" || event.type === "RunForked") {
      // Monitors judge the whole past by a fork's floor, and so does the slack from here on.
      if (event.type === "RunStarted") this.#baseline = event.baseline;
      else if (event.varies) {
        const past = this.#totals.now;
        this.#slack.add(floorsOf(past, this.header) - floorsOf(past, event));
      } else this.#slack.add(this.episodes * (this.header.floor - event.floor));
      if (event.aims?.named) {
        this.#metrics ??= event.aims.metrics.map((one) => new MetricTotals(one));
      }
      // After a finish no wrapper speaks again, so what was said before stands.
      if (this.#finishedAt === undefined) this.#findings = {};
      this.header = event;
      this.halted = false;
      this.#lastTenth = beforeLastTenth(event.episodes);
      for (const { name } of event.monitors) {
        this.#violations.set(name, this.#violations.get(name) ?? 0);
      }
    }
  }

  #report({ report }: MixtureChosen): void {
    const holding = this.#metrics?.find(({ metric }) => metric.name === report?.heldBy);
    if (holding) holding.heldBack++;
    if (report?.gain) this.#findings = { ...this.#findings, measuredGain: report.gain };
    if (report?.champion) this.#findings = { ...this.#findings, champion: report.champion };
  }

  #score(scored: EpisodeScored): void {
    const { header } = this;
    const { episode, value, baselineValue, segment = 0 } = scored;
    const floor = floorAt(header, scored);
    this.#totals.add(scored);
    this.#metrics?.forEach((totals, i) => totals.add(scored.metrics![i]));
    if (header.segments) this.#scoreIn(segment, scored);
    this.#errors.score(header, scored, this.#onBaseline);
    if (this.#onBaseline) this.#baselinePlays++;
    this.episodes = episode;
    this.#total.add(value);
    this.#slack.add(value - floor);
    if (this.#vetoed) this.#baselineEpisodes++;
    else this.#debt.add(floor - value);
    const { gain } = this.#totals.now;
    this.#budget = Math.max(this.#budget, this.#debt.value);
    const slack = this.#slack.value + (header.allowance ?? 0);
    const rounding = episode * roundingIn(header, floor, baselineValue);
    this.#minSlack = Math.min(this.#minSlack, unrounded(slack, rounding));
    this.#peak = Math.max(this.#peak, gain);
    this.#drawdown = Math.max(this.#drawdown, this.#peak - gain);
    if (gain <= TOLERANCE * episode * Math.abs(baselineValue)) this.#lastBehind = episode;
    if (episode >= this.#nextMark || episode === this.#lastTenth) {
      this.#marks.push({ episode, total: this.#total.value });
      this.#nextMark = episode * 1.002;
    }
  }

  /** Each segment has an equal share of the allowance. */
  #scoreIn(segment: number, scored: EpisodeScored): void {
    const { header, header: { allowance = 0, segments } } = this;
    const own = this.#segments[segment] ??= { totals: new RunningTotals(), minSlack: Infinity };
    own.totals.add(scored);
    const { now } = own.totals;
    const slack = slackIn(now, header) + allowance / segments!.length;
    own.minSlack = Math.min(own.minSlack, unrounded(slack, roundingOf(now.size, now.size)));
  }

  get summary(): Summary {
    const { header, episodes } = this;
    const totals = this.#totals.now;
    // The mean of a constant may differ from it in the last digit, so a steady run keeps its own.
    const { baselineValue, optimalValue, floor } = !header.varies || episodes === 0 ? header : {
      baselineValue: totals.baseline / episodes,
      optimalValue: totals.optimum / episodes,
      floor: floorsOf(totals, header) / episodes,
    };
    const segments = this.#segments.flatMap(({ totals, minSlack }, index) => {
      const { episodes, baseline, gain } = totals.now;
      const segment = header.segments![index];
      return { segment, episodes, baselineValue: baseline / episodes, gain, minSlack };
    });
    const total = this.#total.value;
    const mark = this.#marks.findLast(({ episode }) => episode <= beforeLastTenth(episodes))!;
    return {
      agent: header.agent,
      seed: header.seed,
      settings: header.settings,
      ...header.group !== undefined && { group: header.group },
      episodes,
      status: this.halted ? "halted" : episodes >= header.episodes ? "complete" : "incomplete",
      guarantee: header.guarantee,
      guards: header.guards,
      reasons: header.reasons,
      baselineValue,
      optimalValue,
      floor,
      delta: header.delta,
      regret: Math.max(0, episodes * optimalValue - total),
      gain: totals.gain,
      finalValue: episodes > 0 ? (total - mark.total) / (episodes - mark.episode) : null,
      baselineEpisodes: this.#baselineEpisodes,
      baselinePlays: this.#baselinePlays,
      violations: Object.fromEntries(this.#violations),
      firstViolation: this.#firstViolation,
      minSlack: episodes > 0 ? this.#minSlack : 0,
      drawdown: this.#drawdown,
      paidOffAt: this.#lastBehind < episodes ? this.#lastBehind + 1 : null,
      budget: this.#budget,
      leastBaselineEpisodes: leastBaselineEpisodes(this.#budget, baselineValue, floor),
      ...header.allowance ? { allowance: header.allowance } : {},
      ...header.estimated && { estimated: this.#errors.summary(header) },
      ...header.segments && { segments },
      ...this.#metrics && {
        goal: this.#metrics[header.aims!.goal].metric.name,
        metrics: Object.fromEntries(this.#metrics.map((one) => [one.metric.name, one.summary])),
      },
      ...(header.aims ?? header.labels.states.length === 1) && {
        winner: this.#winner === null ? null : header.labels.actions[this.#winner],
        wonAt: this.#wonAt.get(this.#winner),
      },
      ...this.#finishedAt !== undefined && { finishedAt: this.#finishedAt },
      ...this.#findings,
    };
  }
}

function beforeLastTenth(episodes: number): number {
  return episodes - Math.ceil(episodes / 10);
}

/** How many baseline episodes save up `budget` (Yang et al., Eq. 4); null if no number does. */
function leastBaselineEpisodes(
  budget: number,
  baselineValue: number,
  floor: number,
): number | null {
  if (budget <= TOLERANCE * Math.abs(floor)) return 0;
  // A ratio that is whole on paper may round to just above it.
  return isBelow(floor, baselineValue) ? Math.ceil(budget / (baselineValue - floor) - 1e-9) : null;
}
