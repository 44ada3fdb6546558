import { type Constraint, type Guarantee, implies, type WrapperInfo } from "../events/header.ts";
import { DEFAULT_WRAPPER } from "./advice.ts";
import type { Bound } from "./bound.ts";
import type { SetUpWrapper } from "./set_up.ts";

/** A reason for a label below `certified`. */
export interface Doubt {
  readonly label: Guarantee;
  readonly reason: string;
  /** Present if the proof needs a world that does not vary with this. */
  readonly varies?: "time" | "context";
}

/** What a driver knows of its world: a simulator has the true model, and the guard only its file. */
export interface Inspector {
  /** Whether a wrapper's floor is at least the run's. Named metrics have floors of their own. */
  keepsFloor(wrapper: SetUpWrapper): boolean;
  /** What counts against a guarding wrapper's proof, and against that of one of its bounds. */
  wrapperDoubts(wrapper: SetUpWrapper): Iterable<Doubt>;
  boundDoubts(bound: Bound, subject: string): Iterable<Doubt>;
  /** Why no wrapper keeps the run's floor. */
  readonly whyUnguarded: string;
}

export interface Label {
  readonly guarantee: Guarantee;
  readonly guards: readonly Constraint[];
  readonly reasons: readonly string[];
  /** What each wrapper promises about its own constraint and floor. */
  readonly byWrapper: readonly Pick<WrapperInfo, "guarantee" | "unsteady">[];
}

/** Labels a run or an experiment by the weakest link in its wrappers' proofs. The learner plays no part. */
export function labelGuarantee(wrappers: readonly SetUpWrapper[], inspector: Inspector): Label {
  const own = wrappers.map((one) => one.definition.guards && [...doubtsOf(one, inspector)]);
  // With named metrics, the only wrapper that may guard is one that keeps each one's floor.
  const hasFloor = wrappers[0]?.setting.named?.metrics.some(({ floor }) => floor);
  const guards = (["per-episode", "cumulative"] as const).filter((constraint) =>
    wrappers.some((one) =>
      implies(one.definition.guards, constraint) && (hasFloor ?? inspector.keepsFloor(one))
    )
  );
  const doubts = own.flatMap((found) => found ?? []);
  if (guards.length === 0) {
    doubts.push(voided(hasFloor === false ? "no metric has a floor" : inspector.whyUnguarded));
  }
  const guarantee = weakest(doubts);
  return {
    guarantee,
    guards: guarantee === "none" ? [] : guards,
    reasons: [...new Set(doubts.map(({ reason }) => reason))],
    byWrapper: own.map((found) => {
      const { varies, reason = "" } = found?.find(({ varies }) => varies) ?? {};
      return {
        guarantee: found ? weakest(found) : "none",
        ...varies && { unsteady: { varies, reason } },
      };
    }),
  };
}

function* doubtsOf(wrapper: SetUpWrapper, inspector: Inspector): Generator<Doubt> {
  const { definition: { tuned, bounds }, setting: { name } } = wrapper;
  if (tuned) yield { label: "tuned", reason: `${name}: ${tuned}` };
  for (const bound of bounds) {
    const subject = `${name}'s ${bound.name} bound`;
    if (bound.tuned) yield { label: "tuned", reason: `${subject}: ${bound.tuned}` };
    yield* inspector.boundDoubts(bound, subject);
  }
  yield* inspector.wrapperDoubts(wrapper);
}

/**
 * What counts against a wrapper's proof where each round has a context. `whyUntold` says why a
 * context holds no value for the baseline.
 */
export function contextDoubt(
  { definition: { followsBaseline, readsContext, bounds }, setting }: SetUpWrapper,
  whyUntold: string,
): Doubt | undefined {
  const { name, alpha, problem: { contexts } } = setting;
  const unsteady = (reason: string): Doubt => ({ ...voided(reason), varies: "context" });
  if (!followsBaseline) {
    if (readsContext !== "baselineValue") {
      return unsteady(
        `${name} assumes that the baseline is worth the same in every context; ` +
          `${DEFAULT_WRAPPER} does not`,
      );
    }
    if (!contexts?.baselineValue) {
      return unsteady(
        `${name} must be told the baseline's value in each context, and ${whyUntold}; ` +
          `${DEFAULT_WRAPPER} needs no such value`,
      );
    }
    if (alpha === undefined) {
      return voided(
        `${name}'s floor is a number, which the baseline itself may miss in some contexts; ` +
          `give alpha`,
      );
    }
  } else if (contexts?.baselineArm && !readsContext) {
    return unsteady(`${name} assumes that the baseline plays alike in every context`);
  }
  const blind = bounds.find((bound) => !bound.readsContext);
  return blind && unsteady(
    `${name}'s ${blind.name} bound assumes that an arm is worth the same in every context; ` +
      `the returns and betting bounds do not`,
  );
}

export function voided(reason: string): Doubt {
  return { label: "none", reason };
}

function weakest(doubts: readonly Doubt[]): Guarantee {
  if (doubts.length === 0) return "certified";
  return doubts.some(({ label }) => label === "none") ? "none" : "tuned";
}
