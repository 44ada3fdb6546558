import { roundsOf, standardsIn } from "../../../actors/environments/rounds.ts";
import type { Environment } from "../../../actors/environments/environment.ts";
import { DEFAULT_WRAPPER } from "../../../streams/agent/advice.ts";
import { contextDoubt, type Doubt, voided } from "../../../streams/agent/guarantee.ts";
import type { SetUpWrapper } from "../../../streams/agent/set_up.ts";
import { needed } from "../../../streams/agent/setting.ts";
import { isBelow } from "../../../streams/model/floor.ts";
import { round } from "../../support/text/numbers.ts";
import type { SettledBaseline } from "./offline.ts";
import type { Standards } from "./standards.ts";

/** The true world of a run. */
export interface World {
  readonly environment: Environment;
  readonly baseline: SettledBaseline;
  readonly standards: Standards;
  readonly seed: number;
  readonly episodes: number;
}

/**
 * Why a wrapper's proof does not fit this world. A proof assumes that V0 stands still, or is told
 * it in each context, or follows it within a stated limit.
 */
export function* worldDoubts(wrapper: SetUpWrapper, world: World): Generator<Doubt> {
  const { definition: { followsBaseline, baselineAtMost }, setting } = wrapper;
  const { name, givenAlpha } = setting;
  const floor = needed(setting, "floor");
  const { standards: { varies, alpha }, baseline } = world;
  const keep = 1 - (givenAlpha ?? 0);
  const unsteady = !followsBaseline && varies?.includes("time")
    ? driftDoubt(name)
    : varies?.includes("context") && contextDoubt(wrapper, "here that would give the reward away");
  if (unsteady) yield unsteady;
  else if (varies && !(alpha !== undefined && (givenAlpha ?? 0) <= alpha)) {
    yield voided(`${name}'s floor moves with the baseline's value, and may fall under the run's`);
  } else if (followsBaseline && baseline.offline && isBelow(keep * baseline.credit, floor)) {
    yield voided(
      `${name} keeps ${round(keep)} of the learned baseline's value, which is proven ` +
        `only to be ${round(baseline.credit)}, and that is under the floor ${round(floor)}`,
    );
  }
  const greatest = baselineAtMost === undefined ? -Infinity : greatestBaselineValue(world);
  if (baselineAtMost !== undefined && isBelow(baselineAtMost, greatest)) {
    yield voided(
      `${name}'s baselineAtMost is ${baselineAtMost}, and the baseline's value reaches ` +
        `${round(greatest)}`,
    );
  }
}

function driftDoubt(name: string): Doubt {
  const reason = `${name} assumes a steady world, and this one drifts; ${DEFAULT_WRAPPER} does not`;
  return { ...voided(reason), varies: "time" };
}

function greatestBaselineValue(world: World): number {
  const { environment: { rounds }, baseline: { policy, value }, episodes } = world;
  if (!rounds) return value;
  const roundAt = roundsOf(rounds, world);
  let greatest = -Infinity;
  for (let index = 0; index < (rounds.cases?.length ?? episodes); index++) {
    const round = rounds.cases?.[index].round ?? roundAt(index + 1);
    greatest = Math.max(greatest, standardsIn(round, policy).baselineValue);
  }
  return greatest;
}
