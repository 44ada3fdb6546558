import { demandPolicyBound, type PolicyBound, setUpBound } from "../agent/bound.ts";
import { needed } from "../agent/setting.ts";
import {
  builtInWrapper,
  type Decision,
  type ReservingLogic,
  type Wrapper,
} from "../agent/wrapper.ts";
import type { LowerBound } from "../events/events.ts";
import { InputError } from "../model/errors.ts";
import type { FloorOptions } from "../model/floor.ts";
import type { MarkovPolicy, StepMixture } from "../model/policy.ts";

/** Options of the wrappers that guard every episode. */
export interface PerEpisodeOptions extends FloorOptions {
  /** The bound on policies. */
  readonly bound: PolicyBound;
  /** `known`, the default, takes V0 as the baseline's bound; `unknown` asks `bound` for it. */
  readonly baselineValue?: "known" | "unknown";
}

/** What a per-episode rule decides from. */
export interface Situation {
  readonly baseline: MarkovPolicy;
  readonly horizon: number;
  readonly floor: number;
  readonly proposal: MarkovPolicy;
  /** The lower bound on a policy's value. */
  lower(policy: MarkovPolicy): number;
  /** The same for the proposal after some steps of the baseline, if the bound has a quick way. */
  suffixes(): ((steps: number) => number) | undefined;
  /** The lower bound on the baseline's value. */
  baselineLow(): number;
  /** Labels a bound for its event. */
  announce(of: LowerBound["of"], lcb: number): LowerBound;
}

/** Builds a wrapper that keeps one policy bound, and applies `rule` to each candidate. */
export function perEpisodeWrapper(
  name: string,
  options: PerEpisodeOptions,
  rule: (situation: Situation) => Decision,
): Wrapper {
  demandPolicyBound(options?.bound, name);
  const { bound, baselineValue = "known", alpha, floor } = options;
  const known = baselineValue === "known";
  const announce: Situation["announce"] = (of, lcb) => ({
    bound: known && of === "baseline" ? "known" : bound.name,
    of,
    lcb,
  });
  return builtInWrapper({
    name,
    guards: "per-episode",
    vetoOnly: false,
    bounds: [bound],
    // Each decision is safe by itself, so a pending one needs nothing set aside.
    reserves: true,
    sampled: true,
    alpha,
    floor,
    create(setting): ReservingLogic<unknown> {
      const { logic, start } = setUpBound(bound, setting);
      const knownValue = known ? needed(setting, "baselineValue") : undefined;
      const floor = needed(setting, "floor");
      const { baseline, problem: { horizon } } = setting;
      return {
        plain: logic.plain,
        initial: start,
        evolve: (state, event) => logic.evolve(state, event),
        decide(state, { policy: proposal }, _, context): Decision {
          if (proposal.kind === "episode-mixture") throw alreadyMixed(name);
          const lower: Situation["lower"] = (policy) => logic.lower(state, policy, context);
          const suffixes: Situation["suffixes"] = () =>
            context ? undefined : logic.suffixes?.(state, baseline, proposal);
          const baselineLow = (): number => knownValue ?? lower(baseline);
          return rule({
            baseline,
            horizon,
            floor,
            proposal,
            lower,
            suffixes,
            baselineLow,
            announce,
          });
        },
      };
    },
  });
}

/** The refusal of a wrapper that mixes, since mixtures do not nest. */
export function alreadyMixed(wrapper: string): InputError {
  return new InputError(
    `${wrapper} cannot mix a candidate that is already an episodic mixture; ` +
      `have the learner propose one of its sides`,
  );
}

/** Follows `prefix` before `step` and `suffix` after it; at `step`, `suffix` with this weight. */
export function handover(
  prefix: MarkovPolicy,
  suffix: MarkovPolicy,
  step: number,
  weight: number,
): StepMixture {
  return { kind: "step-mixture", step, weight, explore: suffix, fallback: prefix };
}
