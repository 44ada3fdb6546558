// The ledgers that ramp keeps: one for the reward, or one for the goal and each metric with a floor.

import type { ArmRules } from "../agent/logic.ts";
import type { WrapperSetting } from "../agent/wrapper.ts";
import { type Metric, signOf, worseBy } from "../model/aims.ts";
import { InputError } from "../model/errors.ts";
import { isBelow } from "../model/floor.ts";
import { expectation, overSides, type Policy } from "../model/policy.ts";
import type { ReportedTerms } from "../model/reported.ts";
import {
  newRampLedger,
  type RampLedger,
  type RampTerms,
  segmentTerms,
  uncountedLoss,
} from "./ramp_ledger.ts";

/** One ledger's terms, and the way to its part for a segment. */
export class Book {
  /** Those of each segment, where the floor is kept for each. */
  readonly terms: RampTerms;
  readonly reportedTerms: ReportedTerms;

  constructor(
    readonly overall: RampTerms,
    readonly segments: number | undefined,
    /** The named metric that it is about, and its index. */
    readonly metric?: Metric,
    readonly index?: number,
  ) {
    const terms = this.terms = segments ? segmentTerms(overall, segments) : overall;
    this.reportedTerms = {
      floorAt: (value) => terms.keep * value,
      allowance: terms.allowance * terms.graded,
    };
  }

  /** Whether it keeps a floor, and not only the goal's gain. */
  get guards(): boolean {
    return !this.metric || this.metric.floor !== undefined;
  }

  /**
   * Whether it turns down the arms that its savings cannot pay for, and asks for no share. The baseline banks
   * nothing at α = 0, so a share that reserved for the worst arm would never fall.
   */
  get vetoes(): boolean {
    return this.metric?.perArm !== undefined && this.metric.floor?.alpha === 0;
  }

  /** The name of the assumption that its limit is right. */
  get assumption(): string {
    const key = this.terms.sign > 0 ? "baselineAtMost" : "armsAtMost";
    return this.metric ? `${key}:${this.metric.name}` : key;
  }

  /** A policy's value on a metric that is known for each arm. */
  knownValue(policy: Policy): number {
    const known = this.metric!.perArm!;
    return overSides(policy, (side) => expectation(side, 0, 0, (_, arm) => known[arm]));
  }

  /** Whether the savings on such a metric pay for one decision by this policy. */
  affords(
    whole: RampLedger,
    segment: number | undefined,
    policy: Policy,
    baseline: Policy,
  ): boolean {
    const [ledger, { sign, keep }] = [this.partOf(whole, segment), this.terms];
    const saved = Math.max(0, ledger.past + uncountedLoss(ledger, this.terms));
    return !isBelow(
      saved + sign * this.knownValue(policy),
      sign * keep * this.knownValue(baseline),
    );
  }

  initial(): RampLedger {
    const parts = Array.from({ length: this.segments ?? 0 }, () => newRampLedger(this.terms));
    return { ...newRampLedger(this.overall), ...parts.length > 0 && { segments: parts } };
  }

  /** Asked with no segment, as for a status, it gives all the segments together. */
  partOf(whole: RampLedger, segment: number | undefined): RampLedger {
    return whole.segments && segment !== undefined ? whole.segments[segment] : whole;
  }

  /** Changes the part for a segment, and keeps the totals in step. */
  change(
    whole: RampLedger,
    segment: number | undefined,
    apply: (ledger: RampLedger) => void,
  ): void {
    const ledger = this.partOf(whole, segment);
    if (ledger === whole) return apply(ledger);
    const { past, pending, exposure } = ledger;
    apply(ledger);
    whole.past += ledger.past - past;
    whole.pending += ledger.pending - pending;
    whole.exposure = whole.pending > 0 ? whole.exposure + ledger.exposure - exposure : 0;
    whole.atMost = Math.max(whole.atMost, ledger.atMost);
  }
}

/** The arms that are no worse than the baseline by any book that vetoes, and those that are. */
export function costlessArms(
  books: readonly Book[],
  baseline: Policy,
): Pick<ArmRules, "open" | "ruledOut"> {
  const vetoing = books.filter(({ vetoes }) => vetoes);
  const arms = [...vetoing[0]?.metric?.perArm?.keys() ?? []];
  const ruledOut = new Set(
    arms.filter((arm) =>
      vetoing.some((book) =>
        book.terms.sign * (book.metric!.perArm![arm] - book.knownValue(baseline)) < 0
      )
    ),
  );
  return { open: arms.filter((arm) => !ruledOut.has(arm)), ruledOut };
}

/** The reward's book. */
export function rewardBook(
  setting: WrapperSetting,
  atMost: number | undefined,
  segments?: number,
): Book {
  const { givenAlpha: alpha, allowance = 0, delta, problem: { noise, returnRange } } = setting;
  const [least, most] = returnRange;
  if (alpha === undefined) {
    throw new InputError(
      "ramp keeps a share of the baseline's value, whatever that is, so it needs the floor as " +
        "alpha and not as a number; give alpha, or use lcbce",
    );
  }
  if (least < 0 || most <= 0 || noise > 0) {
    const given = noise > 0 ? "have Gaussian noise" : `run from ${least} to ${most}`;
    throw new InputError(
      `ramp needs returns between 0 and some limit above it, and these ${given}; use lcbce`,
    );
  }
  const [keep, baselineAtMost] = [1 - alpha, Math.min(atMost ?? most, most)];
  return new Book({
    sign: 1,
    keep,
    free: keep,
    least: 0,
    most,
    baselineAtMost,
    graded: 1,
    allowance,
    delta,
  }, segments);
}

/** The goal's book, and then those of the other metrics that have a floor. The floors share δ equally. */
export function metricBooks({ named, delta, baseline }: WrapperSetting, segments?: number): Book[] {
  const { metrics, goal } = named!;
  if (baseline.kind !== "deterministic") {
    throw new InputError("with metrics, the baseline must be one arm");
  }
  const floors = metrics.filter(({ floor }) => floor).length;
  const others = metrics.flatMap(({ floor }, index) => floor && index !== goal ? index : []);
  return [goal, ...others].map((index) => {
    const metric = metrics[index];
    const { floor, range: [least, most], graded = 1 } = metric;
    const [sign, keep] = [signOf(metric), worseBy(floor?.alpha ?? 0, metric)];
    const limit = floor
      ? floor.baselineAtMost ?? floor.armsAtMost ?? most
      : Math.max(most, most - least);
    const terms = {
      ...{ sign, keep, free: sign > 0 ? keep : 1, least: floor ? 0 : least, most, graded },
      baselineAtMost: floor ? Math.min(limit, most) : limit,
      allowance: floor?.allowance ?? 0,
      delta: floor ? delta / floors : delta,
    };
    return new Book(terms, floor && segments, metric, index);
  });
}
