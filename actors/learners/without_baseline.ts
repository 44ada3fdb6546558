import { builtIn } from "../../streams/agent/isolation.ts";
import type { Learner, Logic, Proposal } from "../../streams/agent/logic.ts";
import type { AgentEvent } from "../../streams/events/events.ts";

interface Shielded {
  inner: unknown;
  /** The last episode in which a wrapper played the baseline in the learner's place. */
  vetoed: number;
}

/**
 * Hides from a learner the episodes in which a wrapper played the baseline in its place. Yang et
 * al.'s regret proof assumes this; safety does not, and learners do better when they see them.
 */
export function withoutBaselineEpisodes(learner: Learner): Learner {
  const shielded: Learner<Shielded> = {
    name: learner.name,
    sampled: learner.sampled,
    keepsCostLimit: learner.keepsCostLimit,
    create(setting): Logic<Shielded, number, Proposal | Promise<Proposal>> {
      const logic = learner.create(setting);
      return {
        plain: logic.plain,
        initial: () => ({ inner: logic.initial(), vetoed: -1 }),
        carryOver: logic.carryOver &&
          ((saved) => ({ ...saved, inner: logic.carryOver!(saved.inner) })),
        evolve(state: Shielded, event: AgentEvent): Shielded {
          if (event.type === "PolicyCommitted" && event.source === "baseline") {
            state.vetoed = event.episode;
          }
          if (event.episode !== state.vetoed) state.inner = logic.evolve(state.inner, event);
          return state;
        },
        measure(state, settled): Shielded {
          if (logic.measure && settled.share < 1) state.inner = logic.measure(state.inner, settled);
          return state;
        },
        decide: (state, ...rest) => logic.decide(state.inner, ...rest),
      };
    },
  };
  return builtIn(shielded, learner);
}
