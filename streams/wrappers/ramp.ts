import { confined } from "../agent/arm_rules.ts";
import type { ArmRules } from "../agent/logic.ts";
import { baselineWeightIn, choiceBy, type SettledDecision } from "../agent/settlement.ts";
import {
  builtInWrapper,
  type Decision,
  type ReservingLogic,
  type Wrapper,
  type WrapperSetting,
  type WrapperStatus,
} from "../agent/wrapper.ts";
import type { Comparison } from "../events/events.ts";
import type { FloorReport, WrapperReport } from "../events/wrapper_report.ts";
import { baselineIn, demandSegments } from "../model/context.ts";
import { demand, demandKeys, InputError } from "../model/errors.ts";
import { isBelow } from "../model/floor.ts";
import { type MarkovPolicy, type Policy, samePolicy } from "../model/policy.ts";
import { isBandit, returnOf } from "../model/problem.ts";
import { addReported, DOUBT, reviseReported } from "../model/reported.ts";
import { alreadyMixed } from "./per_episode.ts";
import { type Book, costlessArms, metricBooks, rewardBook } from "./ramp_books.ts";
import {
  baselineShare,
  changeLimit,
  type RampLedger,
  reserveShare,
  type Settled,
  settleKnown,
  settleShare,
  slackAtLeast,
  uncountedLoss,
} from "./ramp_ledger.ts";
import { rampReading, rampReport } from "./ramp_report.ts";

/** Options of {@linkcode ramp}. */
export interface RampOptions {
  /** Its own α, in place of the run's. */
  readonly alpha?: number;
  /** A value that the baseline's mean return never passes; by default the greatest return. */
  readonly baselineAtMost?: number;
  /** The least share of decisions that go to the baseline: by default 0.3 until an arm wins, then 0.02. */
  readonly holdout?: number;
  /** Keeps the floor within each segment, by a ledger for each. They share δ and the allowance. */
  readonly bySegment?: boolean;
}

/**
 * Keeps the cumulative constraint with no model, no known baseline value, and under any drift. It
 * plays the baseline at random as a control, and lowers the baseline's share as savings are proven.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { bandit, deterministic, ramp, run, thompson } from "@belay/belay";
 *
 * const { guarantee, violations, measuredGain } = await run({
 *   environment: bandit({ means: [0.5, 0.1, 0.7] }),
 *   baseline: deterministic([[0]]),
 *   constraint: { alpha: 0.1 },
 *   feedback: { batch: 100 },
 *   learner: thompson(),
 *   wrappers: [ramp({ baselineAtMost: 0.6 })],
 *   episodes: 10_000,
 * });
 * assert.deepEqual([guarantee, violations.cumulative], ["certified", 0]);
 * assert.ok(measuredGain!.low > 0);
 * ```
 */
export function ramp(options: RampOptions = {}): Wrapper {
  demandKeys("ramp", options, ["alpha", "baselineAtMost", "holdout", "bySegment"]);
  const { alpha, baselineAtMost, holdout, bySegment = false } = options;
  demand(
    holdout === undefined || holdout >= 1e-9 && holdout < 1,
    "ramp's holdout",
    holdout,
    "from 1e-9 to under 1",
  );
  demand((baselineAtMost ?? 1) >= 1e-100, "baselineAtMost", baselineAtMost, "at least 1e-100");
  return builtInWrapper({
    name: "ramp",
    guards: "cumulative",
    vetoOnly: false,
    bounds: [],
    reserves: true,
    followsBaseline: true,
    readsContext: "baselineArm",
    bySegment,
    baselineAtMost,
    alpha,
    guardsMetrics: true,
    create(setting): ReservingLogic<RampLedger[]> {
      const { named, problem, name } = setting;
      const segments = bySegment
        ? demandSegments(problem.contexts?.segments, name).length
        : undefined;
      if (named && (alpha ?? baselineAtMost) !== undefined) {
        throw new InputError("with metrics, alpha and baselineAtMost go under each metric's floor");
      }
      const books = named
        ? metricBooks(setting, segments)
        : [rewardBook(setting, baselineAtMost, segments)];
      return rampLogic(
        setting,
        books,
        (rules) => holdout ?? (rules?.seeking ? SEEKING_HOLDOUT : HOLDOUT),
      );
    },
  });
}

/** A comparison with the baseline is only as sharp as the smaller side, so it gets more meanwhile. */
const [HOLDOUT, SEEKING_HOLDOUT] = [0.02, 0.3];

/** Its state is a ledger for each book. The first book is the reward's, or the goal's. */
function rampLogic(
  { name, baseline: usual, problem, late, named }: WrapperSetting,
  books: readonly Book[],
  holdoutUnder: (rules: ArmRules | undefined) => number,
): ReservingLogic<RampLedger[]> {
  const pullsOneArm = isBandit(problem) && usual.kind === "deterministic";
  const affordable = costlessArms(books, usual);

  /** κ is the greatest share that any floor asks for, and the terms are those of that floor. */
  function standing(
    ledgers: RampLedger[],
    holdout: number,
    segment?: number,
  ): Omit<Decision, "policy"> {
    let [share, holding] = [holdout, Math.max(0, books.findIndex(({ guards }) => guards))];
    for (let i = 0; i < books.length; i++) {
      if (!books[i].guards || books[i].vetoes) continue;
      const asked = baselineShare(books[i].partOf(ledgers[i], segment), books[i].terms, holdout);
      if (asked > share) [share, holding] = [asked, i];
    }
    const { terms, metric } = books[holding];
    const ledger = books[holding].partOf(ledgers[holding], segment);
    const [{ gain, loss }] = ledgers;
    const compared: Comparison = {
      have: slackAtLeast(ledger, terms),
      // What the candidate alone could lose. With less in hand, it is mixed with the baseline.
      need: terms.free * ledger.atMost,
      share,
      past: ledger.past,
      pending: ledger.pending,
      baselineAtMost: ledger.atMost,
      gain: gain.sum,
      gainLow: gain.lower,
      gainHigh: -loss.lower,
    };
    const uncounted = uncountedLoss(ledger, terms);
    if (uncounted < 0) Object.assign(compared, { uncounted });
    if (ledger !== ledgers[holding]) Object.assign(compared, { segment });
    if (!named) return { compared, report: rampReport(compared) };
    const floors: Record<string, FloorReport> = {};
    books.forEach((book, i) => {
      const part = book.partOf(ledgers[i], segment);
      if (book.guards) {
        floors[book.metric!.name] = {
          slackAtLeast: slackAtLeast(part, book.terms),
          atMost: part.atMost,
        };
      }
    });
    const report: WrapperReport = { baselineShare: share, gain: rampReport(compared).gain, floors };
    return { compared, report: share > holdout ? { ...report, heldBy: metric!.name } : report };
  }

  /** `reportedWeight` is given where rewards may yet come late. */
  function settle(
    book: Book,
    whole: RampLedger,
    segment: number | undefined,
    settled: Settled,
    reportedWeight?: number,
  ): void {
    book.change(whole, segment, (ledger) => {
      settleShare(ledger, book.terms, settled, whole);
      if (reportedWeight === undefined || settled.value === null || !book.guards) return;
      addReported(
        ledger.reported,
        book.reportedTerms,
        book.terms.sign * settled.value,
        reportedWeight,
      );
    });
  }

  function weightIn(decision: SettledDecision, share: number): number {
    const { committed: { policy }, outcome } = decision;
    // Whatever is not ramp's own mixture is the baseline: proposed, or put there by a veto.
    if (policy.kind !== "episode-mixture") return 1;
    // A table of chances may draw the baseline's arm too, and that pull tells as much of it.
    if (pullsOneArm && policy.explore.kind === "stochastic" && !decision.isEarlier) {
      return baselineWeightIn(decision, usual);
    }
    return outcome.side === "fallback" ? 1 / share : 0;
  }

  return {
    plain: true,
    carryOver: (ledgers) => ledgers,
    initial: () => books.map((book) => book.initial()),
    evolve: (ledgers) => ledgers,
    decide(ledgers, candidate, _, context, rules): Decision {
      const { compared, report } = standing(ledgers, holdoutUnder(rules), context?.segment);
      const baseline = baselineIn(context, usual);
      const policy = mixed(candidate.policy, baseline, compared.share);
      // A veto leaves κ as it is, since the other floors need one that ignores the candidate.
      const vetoing = books.find((book, i) =>
        book.vetoes && !book.affords(ledgers[i], context?.segment, policy, baseline)
      );
      if (!vetoing) return { policy, compared, report };
      const within = confined({ policy: candidate.policy }, affordable, baseline).policy;
      return {
        policy: mixed(within, baseline, compared.share),
        compared,
        report: { ...report, heldBy: vetoing.metric!.name },
      };
    },
    reserve(ledgers, decision): RampLedger[] {
      const share = choiceBy(name, decision)?.compared.share;
      const { proposed: { context }, committed } = decision;
      for (let i = 0; share !== undefined && i < books.length; i++) {
        const book = books[i];
        book.change(ledgers[i], context?.segment, (ledger) => {
          if (!book.metric?.perArm) return reserveShare(ledger, book.terms, share);
          const baseline = book.knownValue(baselineIn(context, usual));
          settleKnown(ledger, book.terms, book.knownValue(committed.policy), baseline, ledgers[i]);
        });
      }
      return ledgers;
    },
    settle(ledgers, decision): RampLedger[] {
      const compared = choiceBy(name, decision)?.compared;
      if (!compared || named) return ledgers;
      const { share, baselineAtMost: atMost } = compared;
      const [value, { most }] = [returnOf(decision.outcome), books[0].terms];
      if (!(value >= 0) || isBelow(most, value)) {
        demand(false, "a return", value, `from 0 to ${most}, as ramp was told`);
      }
      // A default above the least is a choice to count silence as earned, and is not certified.
      const silent = decision.outcome.silent && value === problem.returnRange[0];
      const settled = { share, atMost, weight: weightIn(decision, share), value, silent };
      const weight = late && pullsOneArm ? baselineWeightIn(decision, usual) : undefined;
      settle(books[0], ledgers[0], decision.proposed.context?.segment, settled, weight);
      return ledgers;
    },
    measure(
      ledgers,
      { metric, segment, share, atMost, weight, value, silent },
    ): RampLedger[] {
      const i = books.findIndex(({ index }) => index === metric);
      // With nothing pending, the decision was made after the run had finished.
      if (i < 0 || books[i].metric!.perArm || ledgers[i].pending === 0) return ledgers;
      const limit = books[i].guards ? atMost : books[i].terms.baselineAtMost;
      // Ramp did not make this decision, and reserved nothing for it.
      if (limit === undefined) return ledgers;
      settle(
        books[i],
        ledgers[i],
        segment,
        { share, atMost: limit, weight, value, silent },
        weight,
      );
      return ledgers;
    },
    hear(ledgers, notice): RampLedger[] {
      const i = books.findIndex(({ index, guards }) => index === notice.metric && guards);
      if (i < 0) return ledgers;
      const { terms: { sign, most }, reportedTerms } = books[i];
      if (notice.type === "BaselineLimitChanged") {
        changeLimit(ledgers[i], Math.min(notice.baselineAtMost ?? most, most));
      } else {
        const { counted, before, after, weight, segment } = notice;
        const revision = {
          counted: sign * counted,
          before: sign * before,
          after: sign * after,
          weight,
        };
        reviseReported(books[i].partOf(ledgers[i], segment).reported, reportedTerms, revision);
      }
      return ledgers;
    },
    report(ledgers, rules): WrapperStatus {
      const holdout = holdoutUnder(rules);
      const { compared, report } = standing(ledgers, holdout);
      const ledger = { ...rampReading(compared, holdout), report: report! };
      return { ledger, ...alarmsOf(books, ledgers, problem.contexts?.segments) };
    },
  };
}

/** What the ledgers have found against ramp's own promise. */
function alarmsOf(
  books: readonly Book[],
  ledgers: readonly RampLedger[],
  segments?: readonly string[],
): WrapperStatus {
  const refuted: Record<string, string> = {};
  let doubt: string | undefined;
  books.forEach(({ assumption, metric, terms }, i) => {
    const parts = ledgers[i].segments ?? [ledgers[i]];
    parts.forEach((part, segment) => {
      const isDoubted = part.reported.doubt === "raised";
      if (!part.refuted && !isDoubted) return;
      const where = part === ledgers[i]
        ? ""
        : `in the segment ${JSON.stringify(segments![segment])}, `;
      if (isDoubted) doubt ??= `${where}${metric ? `on ${metric.name}, ` : ""}${DOUBT}`;
      if (!part.refuted) return;
      const [whose, key] = terms.sign > 0
        ? ["baseline's", "baselineAtMost"]
        : ["other arms'", "armsAtMost"];
      refuted[assumption] ??=
        `${where}the ${whose} mean ${metric?.name ?? "reward"} has been above ${key}; ` +
        `ramp has since assumed the most that it can be, ${terms.most}`;
    });
  });
  return { refuted, doubt };
}

function mixed(candidate: Policy, baseline: MarkovPolicy, share: number): Policy {
  if (candidate.kind === "episode-mixture") throw alreadyMixed("ramp");
  if (samePolicy(candidate, baseline)) return candidate;
  if (share >= 1) return baseline;
  return { kind: "episode-mixture", weight: 1 - share, explore: candidate, fallback: baseline };
}
