import { builtIn } from "../../streams/agent/isolation.ts";
import type { Learner, Logic, Proposal, Setting } from "../../streams/agent/logic.ts";
import { UNNUMBERED } from "../../streams/events/events.ts";
import type { WarmStart } from "../../streams/events/live.ts";
import { signOf } from "../../streams/model/aims.ts";
import { deterministic } from "../../streams/model/policy.ts";

/** The past is forgotten after this many settled decisions for each of its examples. */
const LASTS = 3;

type Learning<State = unknown> = Logic<State, number, Proposal | Promise<Proposal>>;

interface Twins {
  /** The learner that has seen the examples too, while it lasts. */
  warm: { state: unknown } | null;
  cold: unknown;
}

/**
 * Shows a learner examples from a past log, as episode 0. An arm that they wrongly call bad would
 * never be tried enough to outweigh them, so a twin learns from the live decisions alone, and in
 * time takes over.
 */
export function warmStarted(learner: Learner, examples: WarmStart["examples"]): Learner {
  if (examples.length === 0) return learner;
  return builtIn({
    name: learner.name,
    create(setting): Learning<Twins> {
      const [warm, cold] = [learner.create(setting), learner.create(setting)];
      return {
        plain: cold.plain,
        initial: () => ({ warm: { state: taught(warm, examples, setting) }, cold: cold.initial() }),
        carryOver: cold.carryOver && ((saved) => ({
          warm: saved.warm && { state: warm.carryOver!(saved.warm.state) },
          cold: cold.carryOver!(saved.cold),
        })),
        evolve(twins, event): Twins {
          if (event.episode > LASTS * examples.length) twins.warm = null;
          if (twins.warm) twins.warm.state = warm.evolve(twins.warm.state, event);
          twins.cold = cold.evolve(twins.cold, event);
          return twins;
        },
        measure(twins, settled): Twins {
          if (twins.warm && warm.measure) {
            twins.warm.state = warm.measure(twins.warm.state, settled);
          }
          if (cold.measure) twins.cold = cold.measure(twins.cold, settled);
          return twins;
        },
        decide: (twins, ...rest) =>
          twins.warm ? warm.decide(twins.warm.state, ...rest) : cold.decide(twins.cold, ...rest),
      };
    },
  }, learner);
}

function taught(logic: Learning, examples: WarmStart["examples"], { named }: Setting): unknown {
  const past = { seq: UNNUMBERED, episode: 0 };
  const sign = named ? signOf(named.metrics[named.goal]) : 1;
  let state = logic.initial();
  for (const { action, context, values } of examples) {
    for (const [metric, value] of named && logic.measure ? values.entries() : []) {
      const settled = { metric, action, value, weight: 0, share: 0, segment: context?.segment };
      state = logic.measure!(state, { ...past, type: "MetricSettled", ...settled, matches: [] });
    }
    const value = values[named?.goal ?? 0];
    if (value === null) continue;
    const policy = deterministic([[action]]);
    const outcome = { states: [0, 0], actions: [action], rewards: [sign * value], done: false };
    state = logic.evolve(state, { ...past, type: "PolicyProposed", policy, context });
    state = logic.evolve(state, { ...past, type: "PolicyCommitted", source: "learner", policy });
    state = logic.evolve(state, { ...past, type: "EpisodeCompleted", ...outcome, side: null });
  }
  return state;
}
