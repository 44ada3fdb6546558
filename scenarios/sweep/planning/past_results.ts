import { InputError } from "../../../streams/model/errors.ts";
import { componentSchema } from "../../define/catalogue/component.ts";
import { ENVIRONMENTS } from "../../define/catalogue/environments.ts";
import { type ArmsOptions, fitArms } from "../../define/data/arms.ts";
import { readArms } from "../../define/data/arms/read.ts";
import { intervalOf } from "../../define/data/arms/report.ts";
import { firstArm } from "../../define/data/origin.ts";
import { openTables } from "../../define/data/sheet/formats.ts";
import { check } from "../../define/spec/check.ts";
import { type Overrides, withOverrides } from "../../define/spec/overrides.ts";
import type { Rewards } from "../../simulate/rehearsal.ts";
import { sumOver } from "../../support/collections.ts";
import type { Context } from "../../support/files/context.ts";
import { percent } from "../../support/text/numbers.ts";
import { nearest, quote } from "../../support/text/words.ts";
import { roundUp } from "./rewards.ts";

/** What a plan takes from an earlier test. */
export interface PastTest {
  readonly arms: readonly string[];
  readonly baseline: string;
  /** The baseline's. */
  readonly rewards: Rewards;
  readonly most: number;
  /** The top of the 95% interval of its mean, or its best stretch of time if that was higher. */
  readonly highMean: number;
  /** That of its best arm. Throws if none did better than the baseline. */
  lift(): number;
}

/** Reads a file as the `arms` environment does, with its options in `set`. */
export async function readPastTest(
  file: string,
  { set = {}, baseline: named }: { readonly set?: Overrides; readonly baseline?: string },
  context: Context,
): Promise<PastTest> {
  const given = withOverrides({ kind: "arms", file, within: "auto" }, set);
  const spec = check(componentSchema("environment", ENVIRONMENTS), given, () => "--set");
  const options = { ...spec as unknown as ArmsOptions, findsPeaks: true };
  const { environment, models } = await openTables(context.files, [{ path: file }])
    .then(() => fitArms(options, { ...context, seed: 1 }))
    .catch((error) => {
      // The reader names its options as a scenario's file has them.
      if (error instanceof InputError && /\b[a-z]+: [{[]/.test(error.message)) {
        error.message += "\nGive such an option with --set, as in --set columns.arm=NAME";
      }
      throw error;
    });
  const { labels: { actions: arms }, problem: { rewardRange: [least, most] } } = environment;
  const usual = arms.find((arm) => /^(control|baseline)$/i.test(arm));
  const baseline = named ?? usual ?? arms[firstArm(environment)];
  const own = models[arms.indexOf(baseline)];
  if (!own) {
    throw new InputError(`${file} has no arm ${quote(baseline)}; ${nearest(baseline, arms)}`);
  }
  if (!own.rewards) {
    throw new InputError(
      `${file} gives means, and a plan must know how rewards are spread; give one row a visitor, ` +
        `or in its place --rate, --order-mean and --order-deviation`,
    );
  }
  if (least < 0 || !(own.mean > 0)) {
    throw new InputError(
      `${file}: a plan needs rewards from 0 up, where higher is better, and a baseline that ` +
        `has earned some`,
    );
  }
  const [data, at] = [readArms(options, context), arms.indexOf(baseline)];
  const [, high] = intervalOf((data.split?.arms ?? data.arms)[at], data.binary);
  const total = sumOver([...own.rewards.values()], (weight) => weight);
  return {
    arms,
    baseline,
    rewards: [...own.rewards].filter(([reward]) => reward > 0)
      .map(([reward, weight]) => [reward, weight / total]),
    most: roundUp(most),
    highMean: Math.max(high, data.peaks?.[at] ?? 0),
    lift(): number {
      const lift = models.reduce((best, { mean }) => Math.max(best, mean / own.mean - 1), 0);
      if (lift === 0) {
        throw new InputError(
          `no arm in ${file} beat ${quote(baseline)}; give the lift to look for, as in --lift 10%`,
        );
      }
      context.warn(
        `the lift of ${percent(lift)} is that of the file's best arm, which luck tends to ` +
          `flatter; give --lift to plan for a smaller one`,
      );
      return lift;
    },
  };
}
