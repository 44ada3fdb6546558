import { demandSize } from "../../../actors/environments/define.ts";
import type { Environment } from "../../../actors/environments/environment.ts";
import { drawnFrom } from "../../../actors/environments/rounds.ts";
import { InputError } from "../../../streams/model/errors.ts";
import type { Range } from "../../../streams/model/problem.ts";
import { randomStream } from "../../../streams/runtime/random.ts";
import { addTo } from "../../support/collections.ts";
import { drawnSeed, type EnvironmentContext } from "../../support/files/context.ts";
import { counted } from "../../support/text/numbers.ts";
import { quote, some, someQuoted } from "../../support/text/words.ts";
import {
  type ArmsOptions,
  asRewards,
  demandMeansWithin,
  demandTrials,
  fitArms,
  sampleOf,
} from "./arms.ts";
import {
  type Arm,
  type ArmData,
  type ArmModel,
  armsAmong,
  enoughTrials,
  summarise,
  trialsOf,
} from "./arms/arm.ts";
import { drawArms } from "./arms/posterior.ts";
import { readArms } from "./arms/read.ts";
import { roundOf } from "./arms/rounds.ts";
import { levelled } from "./arms/scale.ts";
import { firstArm, withOrigin } from "./origin.ts";
import { withinGroup } from "./portfolio.ts";
import { rangeAround } from "./ranges.ts";
import { rewardRangeOf } from "./sheet/better.ts";
import { DataFile } from "./sheet/data_file.ts";

/** The most different rewards, over all arms and segments. */
const MAX_REWARDS = 5_000_000;

/**
 * A bandit fitted to each segment of a file, which is a combination of the values of the columns
 * `by`. Visitors come from the segments as often as in the data. Where an arm has too few trials
 * in a segment, the rest are made up from its pooled rewards, at the level of the segment.
 */
export function segmentsEnvironment(
  given: ArmsOptions,
  by: readonly string[],
  context: EnvironmentContext,
): Environment {
  const options = { ...withinGroup(given), segmentedBy: by };
  const { resample = false, features, rows, group = "" } = options;
  const other = (features && "features") || (rows === "last" && "rows: last") ||
    (options.columns?.period && "columns.period");
  if (other) {
    throw new InputError(`columns.context cannot be used with ${other}; drop one of them`);
  }
  const data = readArms(options, context);
  demandTrials(data, "columns.context");
  const { within = "none" } = options;
  const split = context.files.memo(["segments", options], () => segmentsIn(data));
  const { environment: pool, models: pooled } = fitArms(options, context);
  const rewards = split.length * pool.dynamics[0].reward.length;
  demandSize("segments × different rewards", rewards, MAX_REWARDS);
  const enough = enoughTrials(data);
  reportSegments(split, enough, new DataFile(options, context));

  const randomFor = randomStream(drawnSeed(options.seed, resample, context), `segments/${group}`);
  const models = split.map(({ arms: own }, segment) => {
    const known = own.map((arm) => within !== "none" && arm.trials >= enough ? arm : undefined);
    const arms = levelled(pooled, known, data.scale)
      .map((model, at) => toppedUp(own[at], model, enough));
    return resample ? drawArms({ ...data, arms }, randomFor(segment)) : arms;
  });
  const range = options.rewardRange ??
    rangeOver(models.flat(), rewardRangeOf(pool.problem.rewardRange, options), pool.problem.noise);
  const rewardRange = rewardRangeOf(range, options);
  const cases = models.map((arms, segment) => ({
    weight: split[segment].trials,
    round: { ...roundOf(asRewards(arms, options)), context: { segment } },
  }));
  demandMeansWithin(range, models.flat(), "segment");
  return withOrigin(options, {
    ...pool,
    problem: {
      ...pool.problem,
      rewardRange,
      returnRange: rewardRange,
      contexts: { segments: data.segments!.names, baselineValue: true },
    },
    observedWinner: undefined,
    sample: sampleOf(split.map(({ arms }) => arms), options),
    rounds: { ...drawnFrom(cases), linear: true },
  }, firstArm(pool));
}

/** The rows of one segment. An arm that it never had has 0 trials. */
interface Segment {
  readonly name: string;
  readonly trials: number;
  readonly arms: readonly Arm[];
}

function segmentsIn(data: ArmData): Segment[] {
  const { names, of } = data.segments!;
  const rowsIn = Map.groupBy(of.keys(), (row) => of[row]);
  return names.map((name, at) => {
    const rows = rowsIn.get(at)!;
    const own = armsAmong(data, rows).map((arm, i) => ({
      ...arm,
      deviation: data.arms[i].deviation,
    }));
    // Within a segment too, the split of its traffic may have changed over time.
    return { name, trials: trialsOf(own), arms: data.split?.evenedAmong(rows, own) ?? own };
  });
}

function toppedUp(arm: Arm, pool: ArmModel, enough: number): Arm {
  const trials = Math.max(enough, arm.trials);
  const added = trials - arm.trials;
  const mean = (arm.trials * arm.mean + added * pool.mean) / trials;
  if (!pool.rewards) return { ...arm, trials, mean };
  const counts = new Map(arm.trials > 0 ? arm.rewards : []);
  const total = pool.rewards.values().reduce((a, b) => a + b);
  for (const [reward, weight] of pool.rewards) addTo(counts, reward, added * (weight / total));
  return { ...arm, ...summarise(counts), trials, deviation: arm.deviation };
}

/** The pool's range holds every reward that was seen, but not every segment's mean. */
function rangeOver(models: readonly ArmModel[], [low, high]: Range, noise: number): Range {
  if (models[0].rewards) return [low, high];
  const [least, most] = rangeAround(models.map(({ mean }) => mean), noise);
  return [Math.min(low, least), Math.max(high, most)];
}

function reportSegments(all: readonly Segment[], enough: number, file: DataFile): void {
  const sized = all.map(({ name, trials }) => `${quote(name)} (${counted(trials, "trial")})`);
  file.note(`${counted(all.length, "segment")}: ${some(sized)}`);
  const thin = all.filter(({ arms }) => arms.some(({ trials }) => trials < enough));
  if (thin.length === 0) return;
  file.warn(
    `too little data for ${thin.length} of ${counted(all.length, "segment")} ` +
      `(${someQuoted(thin.map(({ name }) => name))}). An arm needs ${counted(enough, "trial")} ` +
      `in a segment to keep its own rate there; with fewer it is shrunk toward its rate over all ` +
      `segments, so they look more alike than they may be`,
  );
}
