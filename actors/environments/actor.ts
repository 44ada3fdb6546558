import type { Host } from "../../streams/agent/agent.ts";
import { UNNUMBERED } from "../../streams/events/events.ts";
import { InputError } from "../../streams/model/errors.ts";
import type { MarkovPolicy } from "../../streams/model/policy.ts";
import { returnOf } from "../../streams/model/problem.ts";
import { randomStream } from "../../streams/runtime/random.ts";
import type { Environment } from "./environment.ts";
import { Evaluator } from "./evaluate.ts";
import { play } from "./play.ts";

/** Plays each committed policy, and publishes what happened and what it was truly worth. */
export function environmentActor(
  environment: Environment,
  baseline: MarkovPolicy,
  { dispatcher, seed }: Host,
): void {
  const evaluator = new Evaluator(environment);
  const baselineValue = evaluator.valueOf(baseline);
  const valueOf = (policy: MarkovPolicy): number =>
    policy === baseline ? baselineValue : evaluator.valueOf(policy);
  const luckFor = randomStream(seed, "environment");
  const coinsFor = randomStream(seed, "policy");

  dispatcher.react(["PolicyCommitted"], ({ episode, policy }) => {
    const coins = coinsFor(episode);
    if ("weight" in policy && !(policy.weight >= 0 && policy.weight <= 1)) {
      throw new InputError(`a mixture's weight is ${policy.weight}; it must be between 0 and 1`);
    }
    let side: "explore" | "fallback" | null = null;
    let drawn: MarkovPolicy;
    let value: number;
    if (policy.kind === "episode-mixture") {
      side = coins.uniform() < policy.weight ? "explore" : "fallback";
      drawn = policy[side];
      value = policy.weight * valueOf(policy.explore) +
        (1 - policy.weight) * valueOf(policy.fallback);
    } else {
      drawn = policy;
      value = valueOf(policy);
    }
    const trajectory = play(environment, drawn, luckFor(episode), coins);
    const { states, actions, rewards, done } = trajectory;
    const type = "EpisodeCompleted";
    dispatcher.publish({ seq: UNNUMBERED, type, episode, states, actions, rewards, done, side });
    dispatcher.publish({
      seq: UNNUMBERED,
      type: "EpisodeScored",
      episode,
      value,
      drawnValue: side ? valueOf(drawn) : value,
      realised: returnOf(trajectory),
    });
  });
}
