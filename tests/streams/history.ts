// Lets a test read as: given these events, when the learner proposes this, then these events.
import { Agent } from "../../streams/agent/agent.ts";
import { deterministic } from "../../streams/model/policy.ts";
import { unknownBandit } from "../../streams/model/problem.ts";
import { scripted } from "../support.ts";

export const armsProblem = (arms, range = [0, 1]) => unknownBandit(arms, range);

export const arm = (index) => deterministic([[index]]);

/** Four arms, of which 0 is the baseline. V0 = 0.5 and F = 0.375, so it saves 0.125 an episode. */
export const ARMS = {
  problem: armsProblem(4),
  baseline: arm(0),
  constraint: { alpha: 0.25 },
  baselineValue: 0.5,
  seed: 1,
};

export function outcome(episode, pulled, reward, side = null) {
  const steps = { states: [0, 0], actions: [pulled], rewards: [reward], done: false };
  return { seq: -1, type: "EpisodeCompleted", episode, ...steps, side };
}

/** The events of a decision that played an arm; `chosen` holds wrappers' choices, by name. */
export function decided(episode, pulled, chosen = {}) {
  const [fact, policy] = [{ seq: -1, episode }, arm(pulled)];
  return [
    { ...fact, type: "PolicyProposed", policy },
    ...Object.entries(chosen).map(([wrapper, compared]) => (
      {
        ...fact,
        type: "MixtureChosen",
        wrapper,
        choice: "candidate",
        weight: 1,
        step: null,
        compared,
      }
    )),
    { ...fact, type: "PolicyCommitted", source: "learner", policy },
  ];
}

/** The same, with its outcome. */
export function played(episode, pulled, reward, chosen) {
  return [...decided(episode, pulled, chosen), outcome(episode, pulled, reward)];
}

/** Has an agent decide, takes its events in, and gives them. */
export function decide(agent, context) {
  const proposed = agent.propose(context);
  agent.evolve(proposed);
  const events = agent.commit(proposed);
  for (const event of events) agent.evolve(event);
  return [proposed, ...events];
}

/** `given(options, ...events).when(policy)` is the events that follow that proposal. */
export function given(options, ...events) {
  let proposal;
  const script = scripted(() => proposal);
  const learner = { ...script, create: (setting) => ({ ...script.create(setting), plain: true }) };
  const agent = new Agent({ ...ARMS, learner, ...options });
  for (const event of events.flat(Infinity)) agent.evolve(event);
  return {
    agent,
    when(policy) {
      proposal = policy;
      return decide(agent).slice(1).map(({ seq: _seq, episode: _episode, ...event }) => event);
    },
  };
}
