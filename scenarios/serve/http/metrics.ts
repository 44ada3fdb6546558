import { Counter, Gauge, Histogram, Registry } from "prom-client";
import type {
  ArmStatus,
  ArmTally,
  ExperimentStatus,
  MetricStatus,
} from "../../../streams/events/live_status.ts";
import type { Judged } from "../../../streams/events/verdicts.ts";
import { GuardError } from "../calls/api.ts";
import { TimeSlice } from "../../support/time_slice.ts";
import type { ServedGuard } from "../guard.ts";
import { type Answer, HEADERS } from "./body.ts";
import { GATE_VERDICTS } from "./verdict.ts";

/** A name, what it measures, and how to read it. A name that ends in `_total` is a counter's. */
type Measure<Of> = readonly [string, string, (of: Of) => number | boolean | null | undefined];

type Row<Of> = readonly [labels: Record<string, string>, of: Of];

const OF_EXPERIMENT: readonly Measure<
  ExperimentStatus
>[] = [
  ["paused", "1 while it is paused.", (of) => of.state === "paused"],
  ["finished", "1 once it has finished.", (of) => of.state === "finished"],
  ["faulty", "1 while it has failed, hangs or is catching up.", (of) => of.fault !== null],
  ["full", "1 at the limit on pending decisions.", (of) => of.shareCause === "full"],
  ["certified", "1 while the guarantee is certified.", (of) => of.guarantee === "certified"],
  ["winner_ready", "1 while a winner is ready to finish on.", (of) => of.ready],
  ["pending", "Decisions that have not settled.", (of) => of.pending],
  ["late_total", "Rewards that came after their decision settled.", (of) => of.late],
  ["unknown_rewards_total", "Rewards for units never decided.", (of) => of.unknownRewards],
  ["returning_total", "Requests from units that had settled.", (of) => of.returning],
  ["unrecorded_total", "New units given the baseline with no decision.", (of) => of.unrecorded],
  ["last_reward_age_seconds", "Time since a reward last came.", (of) => of.lastRewardAge],
  ["baseline_share", "The share of new units kept for the baseline.", (of) => of.baselineShare],
  ["slack_at_least", "The least that total value is above the floor.", (of) => of.slackAtLeast],
  ["gain_estimate", "The settled decisions' gain over the baseline.", (of) => of.gain?.estimate],
  ["gain_low", "The low end of the gain's interval.", (of) => of.gain?.low],
  ["gain_high", "The high end of the gain's interval.", (of) => of.gain?.high],
];

const OF_ARM: readonly Measure<ArmStatus & { readonly wins: boolean }>[] = [
  ["winner", "1 while the arm is the winner.", (of) => of.wins],
  ["dropped", "1 while the arm is dropped as harmful.", (of) => of.verdict === "dropped"],
  ["decisions_total", "Decisions that served the arm.", (of) => of.decisions],
  ["settled_total", "Those that have settled.", (of) => of.settled],
  ["defaults_total", "Those that settled with the default reward.", (of) => of.defaults],
  ["clipped_total", "Rewards that were clipped to the range.", (of) => of.clipped],
  ["arm_late_total", "Rewards that came after their decision settled.", (of) => of.late],
  ["default_share", "Defaults as a share of the settled decisions.", (of) => of.defaultShare],
  ["mean_reward", "The settled decisions' mean reward.", (of) => of.mean],
];

const OF_METRIC: readonly Measure<MetricStatus & { readonly holds: boolean }>[] = [
  ["metric_holds_traffic", "1 while the metric's floor holds the traffic back.", (of) => of.holds],
  ["metric_lower_is_better", "1 if less of the metric is better.", (of) => of.better === "lower"],
  ["metric_settled_total", "Decisions that the metric has settled for.", (of) => of.settled],
  [
    "metric_slack_at_least",
    "The least that its total is on the good side of its floor.",
    (of) => of.slackAtLeast,
  ],
];

const OF_ARM_METRIC: readonly Measure<ArmTally>[] = [
  ["metric_mean", "The arm's mean of the metric.", (of) => of.mean],
  [
    "metric_default_share",
    "The share of its values that were never reported.",
    (of) => of.defaultShare,
  ],
  ["metric_late_total", "Values that came after the metric settled.", (of) => of.late],
];

const OF_COMPARISON: readonly Measure<Judged>[] = [
  ["difference_estimate", "The arm's value less the baseline's.", (of) => of.difference?.estimate],
  ["difference_low", "The low end of the difference's interval.", (of) => of.difference?.low],
  ["difference_high", "The high end of the difference's interval.", (of) => of.difference?.high],
  ["lift_estimate", "The difference, in percent of the baseline.", (of) => of.lift?.estimate],
  ["lift_low", "The low end of the lift's interval.", (of) => of.lift?.low],
  ["lift_high", "The high end of the lift's interval.", (of) => of.lift?.high],
];

const ROWS_AT_ONCE = 100;

export interface Metrics {
  answered(route: string, status: number, seconds: number): void;
  scrape(): Promise<Answer>;
}

export function metricsOf(guard: ServedGuard): Metrics {
  const requests = new Registry();
  const durations = new Histogram({
    name: "belay_request_duration_seconds",
    help: "How long requests took, by route and status.",
    labelNames: ["route", "status"],
    buckets: [0.001, 0.005, 0.025, 0.1, 0.5, 2.5],
    registers: [requests],
  });
  return {
    answered: (route, status, seconds) => durations.observe({ route, status }, seconds),
    async scrape(): Promise<Answer> {
      const [texts, timeSlice]: [string[], TimeSlice] = [[], new TimeSlice()];
      for (const write of writersOf(guard.experiments, await statusesOf(guard))) {
        if (timeSlice.isDue) await timeSlice.giveWay();
        texts.push(await write());
      }
      texts.push(await requests.metrics());
      const headers = { ...HEADERS, "content-type": requests.contentType };
      return { status: 200, headers, text: texts.join("") };
    },
  };
}

/**
 * Those of the experiments that it writes. A server that cannot answer is still scraped, so that an
 * alert can tell it from a dead one.
 */
async function statusesOf(guard: ServedGuard): Promise<ExperimentStatus[] | undefined> {
  if (guard.readiness !== "ready") return undefined;
  const [asked, timeSlice]: [Promise<ExperimentStatus[]>[], TimeSlice] = [[], new TimeSlice()];
  for (const name of [...guard.held]) {
    const none = (error: unknown): Promise<never> | [] =>
      error instanceof GuardError ? [] : Promise.reject(error);
    asked.push(guard.status(name).then((status) => [status], none));
    if (asked.length % 10 === 0) await timeSlice.giveWay();
  }
  return (await Promise.all(asked)).flat();
}

/** Each writes some rows of one metric, so that other calls can be let in between them. */
function writersOf(
  names: readonly string[],
  statuses: readonly ExperimentStatus[] | undefined,
): (() => Promise<string>)[] {
  const writers: (() => Promise<string>)[] = [];
  function add<Of>(measure: Measure<Of>, rows: readonly Row<Of>[]): void {
    for (let first = 0; first < rows.length; first += ROWS_AT_ONCE) {
      writers.push(async () => {
        const text = await textOf(measure, rows.slice(first, first + ROWS_AT_ONCE));
        return first === 0 ? text : text.replace(/^(# .*\n){2}/, "");
      });
    }
  }

  function textOf<Of>(measure: Measure<Of>, rows: readonly Row<Of>[]): Promise<string> {
    const registry = new Registry();
    const [name, help, read] = measure;
    const labelNames = Object.keys(rows[0][0]);
    const options = { name: `belay_${name}`, help, labelNames, registers: [registry] };
    const metric = name.endsWith("_total") ? new Counter(options) : new Gauge(options);
    for (const [labels, of] of rows) {
      const value = read(of) ?? null;
      if (value === null) continue;
      if (metric instanceof Gauge) metric.set(labels, Number(value));
      else metric.inc(labels, Number(value));
    }
    return registry.metrics();
  }

  const serving = new Set(statuses?.filter(({ fault }) => !fault).map((one) => one.experiment));
  add(["ready", "1 while this server answers.", Boolean], [[{}, statuses]]);
  add(
    ["serving", "1 while this server answers for the experiment.", Boolean],
    names.map((experiment) => [{ experiment }, serving.has(experiment)]),
  );
  const all = statuses ?? [];
  for (const measure of OF_EXPERIMENT) {
    add(measure, all.map((status) => [{ experiment: status.experiment }, status]));
  }
  add(
    [
      "verdict",
      "1 for the verdict that a deployment's gate is given, and 0 for the others.",
      Boolean,
    ],
    all.flatMap(({ experiment, verdict: given }) =>
      GATE_VERDICTS.map((verdict): Row<boolean> => [{ experiment, verdict }, verdict === given])
    ),
  );
  const arms = all.flatMap(({ experiment, arms, winner }) =>
    arms.map((of) => [{ experiment, arm: of.arm }, { ...of, wins: of.arm === winner }] as const)
  );
  for (const measure of OF_ARM) add(measure, arms);
  const named = all.flatMap(({ experiment, metrics, heldBy }) =>
    metrics.map((of) =>
      [{ experiment, metric: of.name }, { ...of, holds: of.name === heldBy }] as const
    )
  );
  for (const measure of OF_METRIC) add(measure, named);
  const measured = arms.flatMap(([labels, { metrics }]) =>
    Object.entries(metrics).map(([metric, of]) => [{ ...labels, metric }, of] as const)
  );
  for (const measure of OF_ARM_METRIC) add(measure, measured);
  const comparisons = measured.filter(([, of]) => of.difference);
  for (const measure of OF_COMPARISON) add(measure, comparisons);
  add(
    ["arm_verdict", "1, labelled with what is proven of the arm beside the baseline.", Boolean],
    comparisons.map(([labels, { verdict }]) => [{ ...labels, verdict }, true]),
  );
  add(
    ["assumption_refuted", "1 once the rewards have refuted the assumption.", Boolean],
    all.flatMap(({ experiment, assumptions }) =>
      assumptions.map((
        { name, refuted },
      ): Row<boolean> => [{ experiment, assumption: name }, refuted])
    ),
  );
  return writers;
}
