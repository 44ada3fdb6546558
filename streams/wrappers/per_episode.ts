import { demandPolicyBound, hold, type PolicyBound, type PolicyLogic } from "../agent/bound.ts";
import type { Candidate, Held } from "../agent/logic.ts";
import {
  type Decision,
  defineWrapper,
  type Wrapper,
  type WrapperSetting,
} from "../agent/wrapper.ts";
import type { AgentEvent, LowerBound } from "../events/events.ts";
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
  readonly setting: WrapperSetting;
  readonly bound: Held<PolicyLogic>;
  readonly proposal: MarkovPolicy;
  /** The lower bound on the baseline's value. */
  baselineLow(): number;
  /** Labels a bound for its event. */
  announce(of: LowerBound["of"], lcb: number): LowerBound;
}

/** Builds a wrapper that keeps one policy bound, and applies `rule` to each candidate. */
export function perEpisodeWrapper(
  name: string,
  { bound, baselineValue = "known", alpha, floor }: PerEpisodeOptions,
  rule: (situation: Situation) => Decision,
): Wrapper {
  demandPolicyBound(bound, name);
  const known = baselineValue === "known";
  const announce: Situation["announce"] = (of, lcb) => ({
    bound: known && of === "baseline" ? "known" : bound.name,
    of,
    lcb,
  });
  return defineWrapper<Held<PolicyLogic>>({
    name,
    guards: "per-episode",
    vetoOnly: false,
    bounds: [bound],
    alpha,
    floor,
    create: (setting) => ({
      initial: () => hold(bound, setting),
      evolve(held: Held<PolicyLogic>, event: AgentEvent): Held<PolicyLogic> {
        held.feed(event);
        return held;
      },
      decide(held: Held<PolicyLogic>, { policy: proposal }: Candidate): Decision {
        if (proposal.kind === "episode-mixture") {
          throw new InputError(
            `${name} cannot mix a candidate that is already an episodic mixture; ` +
              `have the learner propose one of its sides`,
          );
        }
        const baselineLow = (): number =>
          known ? setting.baselineValue : held.logic.lower(held.state, setting.baseline);
        return rule({ setting, bound: held, proposal, baselineLow, announce });
      },
    }),
  });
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
