import { baselineIn } from "../../streams/model/context.ts";
import { InputError } from "../../streams/model/errors.ts";
import { expectation, type MarkovPolicy } from "../../streams/model/policy.ts";
import { randomStream } from "../../streams/runtime/random.ts";
import type { Round, Rounds } from "./environment.ts";

/** The rounds of one run. Every agent under a seed meets the same ones. */
export function roundsOf(
  rounds: Rounds,
  { seed, episodes }: { readonly seed: number; readonly episodes: number },
): (episode: number) => Round {
  const randomFor = randomStream(seed, "context");
  return (episode) => rounds.at(episode, episodes, randomFor(episode));
}

/** A policy's exact value in a round. Also checks that it plays arms, with chances that sum to 1. */
export function valueIn({ means }: Round, policy: MarkovPolicy): number {
  const value = expectation(policy, 0, 0, (_, arm) => means[arm]);
  const total = policy.kind === "deterministic" ? 1 : expectation(policy, 0, 0, () => 1);
  if (Number.isFinite(value) && Math.abs(total - 1) <= 1e-9) return value;
  throw new InputError(
    `a policy must play the arms 0 to ${means.length - 1}, with probabilities that sum to 1`,
  );
}

/** What a round's decision is judged against. */
export function standardsIn(
  round: Round,
  baseline: MarkovPolicy,
): { baselineValue: number; optimalValue: number; segment?: number } {
  const { means, context } = round;
  const baselineValue = valueIn(round, baselineIn(context, baseline));
  let optimalValue = means[0];
  for (let arm = 1; arm < means.length; arm++) optimalValue = Math.max(optimalValue, means[arm]);
  const segment = context?.segment;
  return segment === undefined
    ? { baselineValue, optimalValue }
    : { baselineValue, optimalValue, segment };
}
