import type { ConstraintViolated } from "../../../streams/events/events.ts";
import { covers, type MonitorInfo, type RunHeader } from "../../../streams/events/header.ts";
import { type Floor, isBelow } from "../../../streams/model/floor.ts";
import { figure } from "../../support/text/numbers.ts";
import type { ValueOf } from "./decisions.ts";
import type { Episode } from "./episodes.ts";
import { exactCause, NO_WRAPPER, whatGuards } from "./exact_cause.ts";
import type { Diagnosis, Finding } from "./finding.ts";
import { floorIn, following, inDebt, isUnder, segmentSlackOf, slackOf } from "./floors.ts";

/** Whether a wrapper set out to prevent a violation, be its promise proven or not. */
export function isGuarded({ monitor }: ConstraintViolated, header: RunHeader): boolean {
  const info = header.monitors.find(({ name }) => name === monitor)!;
  return covers({ ...header, guarantee: "tuned" }, info);
}

/** Follows the episodes up to a violation, and keeps those that it may go back to. */
export class CauseFinder {
  /** Where the present spell of negative slack began. */
  #debtFrom: Episode | undefined;
  #lastBelow: Episode | undefined;
  /** The same for each segment that is in debt, by its name. */
  readonly #segmentDebts = new Map<string, Episode>();
  readonly #monitor: MonitorInfo;
  readonly #floor: Floor;

  constructor(readonly violation: ConstraintViolated, readonly last: Episode) {
    this.#monitor = last.header.monitors.find(({ name }) => name === violation.monitor)!;
    this.#floor = this.#floorMissed();
  }

  /** A violation's floor is a mean over the episodes judged, less their share of any allowance. */
  #floorMissed(): Floor {
    const { header, episode } = this.last;
    const { floor, impliedBy } = this.#monitor;
    const allowed = this.#measure().endsWith("cumulative") ? header.allowance ?? 0 : 0;
    const missed = this.violation.floor + allowed / episode;
    const still = near(missed, floor);
    if (this.#measure() === BY_SEGMENT && header.alpha === undefined) return { floor };
    if (!header.varies) return { floor: allowed > 0 && still ? floor : missed };
    const follows = !still || (header.alpha !== undefined && impliedBy !== null);
    return follows ? following(header, floor) : { floor };
  }

  evolve(episode: Episode): void {
    const floor = this.#floor;
    this.#debtFrom = inDebt(episode, slackOf(episode, floor))
      ? this.#debtFrom ?? episode
      : undefined;
    if (episode.segment) {
      const { name } = episode.segment;
      if (!inDebt(episode, segmentSlackOf(episode, floor))) this.#segmentDebts.delete(name);
      else if (!this.#segmentDebts.has(name)) this.#segmentDebts.set(name, episode);
    }
    if (isUnder(episode, episode.scored.value, floor)) this.#lastBelow = episode;
  }

  finding(valueOf: ValueOf): Finding {
    const { last, violation: { monitor, value, floor } } = this;
    const found = { monitor, value, floor, guarded: isGuarded(this.violation, last.header) };
    if (value > floor && last.scored.expectedCosts?.includes(value)) {
      const cost = costOverLimit(last, value, found.guarded);
      return { ...found, ...cost, origin: last.episode, needs: null };
    }
    const measure = this.#measure();
    const bySegment = measure === BY_SEGMENT;
    const needs = bySegment || measure.endsWith("cumulative") ? "cumulative" : "per-episode";
    const origin = bySegment
      ? this.#segmentDebts.get(last.segment!.name) ?? [...this.#segmentDebts.values()][0]
      : needs === "cumulative"
      ? this.#debtFrom
      : measure === "other" || this.#lastBelow?.episode === last.episode
      ? this.#lastBelow
      : undefined;
    if (measure === "other" && (!origin || this.#monitor.impliedBy === null)) {
      const reason = `The monitor has a rule of its own, which no wrapper guards: ${
        whatGuards(last)
      }.`;
      const own: Diagnosis = last.header.wrappers.length > 0
        ? { cause: "own-rule", reason }
        : NO_WRAPPER;
      return { ...found, ...own, origin: last.episode, needs: null };
    }
    if (!origin) {
      const luck = needs === "cumulative"
        ? luckOfTotal(last, value, this.#floor)
        : luckOfOne(last, floor);
      const avoidable = luck.cause === "mixture-draw" ? "per-episode" : null;
      return { ...found, ...luck, origin: last.episode, needs: avoidable };
    }
    const diagnosis = exactCause(origin, needs, this.#floor, valueOf, bySegment);
    const forked = origin.header.seq === last.header.seq ? "" : ", before the fork";
    const when = origin.episode === last.episode
      ? ""
      : `It goes back to episode ${origin.episode}${forked}. `;
    const hopeless = isBelow(origin.baselineValue, floorIn(origin, this.#floor));
    return {
      ...found,
      ...diagnosis,
      ...bySegment && { segment: origin.segment!.name },
      origin: origin.episode,
      reason: when + diagnosis.reason,
      needs: hopeless ? null : needs,
    };
  }

  /** What the monitor measured. A combination reports the numbers of its part that failed. */
  #measure(): string {
    const { kind, impliedBy } = this.#monitor;
    const { value } = this.violation;
    const { scored, episode, totals } = this.last;
    if (MEASURES.includes(kind)) return kind;
    if (kind === BY_SEGMENT && this.last.segment) return kind;
    if (impliedBy === "cumulative") return "cumulative";
    if (kind === "window") return "other";
    if (value === scored.value) return "per-episode";
    if (value === scored.drawnValue) return "drawn-side";
    if (value === scored.realised) return "realised";
    return near(value, (totals.baseline + totals.gain) / episode) ? "cumulative" : "other";
  }
}

const BY_SEGMENT = "cumulative-by-segment";
const MEASURES = ["per-episode", "cumulative", "drawn-side", "realised", "realised-cumulative"];

function near(a: number, b: number): boolean {
  return Math.abs(a - b) <= 1e-9 * (Math.abs(a) + Math.abs(b));
}

function costOverLimit(
  { scored, played, header }: Episode,
  cost: number,
  guarded: boolean,
): Diagnosis {
  const step = scored.expectedCosts!.indexOf(cost);
  const state = header.labels.states[played.states[step]];
  const why = guarded
    ? "The learner's upper bound on that cost was under the truth."
    : "Nothing certifies the limit here; slucb-qvi does, with no wrappers, where costs are linear.";
  const reason =
    `At step ${step}, in state "${state}", the policy's choice costs ${figure(cost)} ` +
    `on average. ${why}`;
  return { cause: "cost-over-limit", reason };
}

/** The policy kept the floor, and what was drawn from it did not. */
function luckOfOne({ scored, played }: Episode, floor: number): Diagnosis {
  const [value, drawn, realised] = [scored.value, scored.drawnValue, scored.realised].map((one) =>
    figure(one)
  );
  if (isBelow(scored.drawnValue, floor)) {
    const reason =
      `The episodic mixture is worth ${value}, which keeps the floor on average over ` +
      `its coin. The coin drew its ${played.side} side, worth ${drawn}.`;
    return { cause: "mixture-draw", reason };
  }
  const reason = `The policy played is worth ${drawn}, which keeps the floor. Its return this ` +
    `time was ${realised}: that is noise, which no wrapper guards against.`;
  return { cause: "noise", reason };
}

function luckOfTotal(last: Episode, realised: number, floor: Floor): Diagnosis {
  const { episode, totals: { gain, baseline }, drawnGain } = last;
  const baselineValue = baseline / episode;
  const kept = `The policies are worth ${figure(baselineValue + gain / episode)} an episode, ` +
    `which keeps the floor.`;
  if (inDebt(last, slackOf(last, floor) - gain + drawnGain)) {
    const drawn = figure(baselineValue + drawnGain / episode);
    const reason = `${kept} The sides that the episodic mixtures drew are worth ${drawn}.`;
    return { cause: "mixture-draw", reason };
  }
  const reason = `${kept} Their returns came to ${figure(realised)} an episode: that is noise.`;
  return { cause: "noise", reason };
}
