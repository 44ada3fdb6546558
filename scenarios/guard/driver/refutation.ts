// Tests the assumptions about arms' means, at level 0.001 over all time.
//
// Each arm's rewards are cut into blocks of 16, of 32, of 64 and so on, and each block gives an
// interval for its mean. The levels of all the intervals, of all the arms, sum to 0.001. So while
// an assumption holds, no interval ever contradicts it, but for that chance; and since there are
// always fresh blocks of every length, a change is caught however late it comes.

import { bernoulliLower } from "../../../actors/math/concentration.ts";
import type { SetUpWrapper } from "../../../streams/agent/set_up.ts";
import type { AssumptionName } from "../../../streams/events/live.ts";
import type { Standing } from "../../../streams/events/live_standing.ts";
import { isBelow } from "../../../streams/model/floor.ts";
import { type Range, spanOf } from "../../../streams/model/problem.ts";
import { apart } from "../../text/numbers.ts";
import { quote } from "../../text/words.ts";
import { baselineLimit, boundsPolicies, trustedFloor } from "../plan/guarantee.ts";

const LEVEL = 0.001;
const SHORTEST = 16;
const LENGTHS = 24;

/** What one arm's rewards, scaled to [0, 1], have shown. */
export interface Sightings {
  count: number;
  /** The sum so far of the open block of each length. */
  readonly sums: number[];
  /** At some time its mean was at least `low`, and at some time at most `high`. */
  low: number;
  high: number;
}

/** Whether the experiment has an assumption that is tested here. */
export function isWatched({ header }: Standing): boolean {
  const [first] = header.spec.wrappers;
  return header.assumptions.some(({ name, tested }) =>
    tested &&
    (name !== "baselineAtMost" || first.kind !== "ramp" || header.spec.wrappers.length > 1)
  );
}

/** Takes in a reward, and says whether an interval may have narrowed. */
export function sight(arms: Sightings[], action: number, reward: number, range: Range): boolean {
  const arm = arms[action] ??= { count: 0, sums: new Array(LENGTHS + 1).fill(0), low: 0, high: 1 };
  const { sums } = arm;
  sums[0] += (reward - range[0]) / spanOf(range);
  arm.count++;
  for (let i = 0, size = SHORTEST; i < LENGTHS && arm.count % size === 0; i++, size *= 2) {
    const [block, sum] = [arm.count / size, Math.min(sums[i], size)];
    const delta = LEVEL / (2 * LENGTHS * (action + 1) * (action + 2) * block * (block + 1));
    arm.low = Math.max(arm.low, bernoulliLower(size, sum, delta) / size);
    arm.high = Math.min(arm.high, 1 - bernoulliLower(size, size - sum, delta) / size);
    sums[i + 1] += sum;
    sums[i] = 0;
  }
  return arm.count % SHORTEST === 0;
}

/** Each listed assumption that this arm's rewards contradict, with the evidence. */
export function* contradictions(
  { header: { spec, assumptions }, baselineArm, arms }: Standing,
  wrappers: readonly SetUpWrapper[],
  action: number,
  sightings: Sightings,
): Generator<[AssumptionName, string]> {
  const { range } = spec.reward;
  const [low, high] = [sightings.low, sightings.high].map((end) => range[0] + end * spanOf(range));
  const isBaseline = action === baselineArm;
  // A caller's name may change its meaning, unless a proof needs it not to.
  const fixed = isBaseline || spec.learner.kind !== "caller" || boundsPolicies(wrappers);
  if (fixed && isBelow(high, low) && assumptions.some(({ name }) => name === "steady-world")) {
    const [least, most] = apart(low, high);
    yield [
      "steady-world",
      `the world is not steady: the mean reward of ${quote(arms[action].arm)} was at least ` +
      `${least} at one time, and at most ${most} at another`,
    ];
  }
  if (!isBaseline) return;
  const said = (side: string, end: number, what: string, claim: number): string => {
    const [seen, given] = apart(end, claim);
    return `the baseline's mean reward was at ${side} ${seen} for a time, and ${what} is ${given}`;
  };
  const { baselineValue: value } = spec;
  if (value !== undefined && (isBelow(value, low) || isBelow(high, value))) {
    const [side, end] = low > value ? ["least", low] : ["most", high];
    yield ["baselineValue", said(side, end, "baselineValue", value)];
  }
  const floor = trustedFloor(spec, wrappers);
  if (floor !== undefined && isBelow(high, floor)) {
    yield ["baseline-above-floor", said("most", high, "the floor", floor)];
  }
  // Ramp tests its own limit, since it must also act on the result.
  const others = wrappers.filter(({ definition }) =>
    definition.guards && definition.name !== "ramp"
  );
  const atMost = baselineLimit(spec, others) ?? Infinity;
  if (low > atMost) yield ["baselineAtMost", said("least", low, "baselineAtMost", atMost)];
}
