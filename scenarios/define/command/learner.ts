import type { Environment } from "../../../actors/environments/environment.ts";
import { builtIn } from "../../../streams/agent/isolation.ts";
import type { Learner, Logic, Proposal, Setting } from "../../../streams/agent/logic.ts";
import type { AgentEvent } from "../../../streams/events/events.ts";
import type { Context } from "../../../streams/model/context.ts";
import type { Policy } from "../../../streams/model/policy.ts";
import { policyFault } from "../../../streams/model/policy_fault.ts";
import { type Random, randomStream } from "../../../streams/runtime/random.ts";
import { quote } from "../../support/text/words.ts";
import { Child } from "./child.ts";
import type { Launch } from "./launch.ts";

/** A learner in another process, and what it is told beside its setting. */
export interface CommandOptions {
  readonly name: string;
  readonly launch: Launch;
  /** The seconds that it may take over one answer. */
  readonly timeout: number;
  readonly seed: number;
  readonly labels: Environment["labels"];
  readonly options: unknown;
}

/** The learner of one run. Its process starts at the first decision, and lasts until `dismiss`. */
export interface CommandLearner extends Learner<Outbox> {
  dismiss(): Promise<void>;
}

/** The messages that wait for the next decision, and how many outcomes have been put among them. */
interface Outbox {
  readonly messages: string[];
  observed: number;
  /** That of the episode whose outcome comes next. */
  context?: Context;
}

/** Speaks the protocol of docs/python.md. The child's state is a fold of the outcomes it is sent. */
export function commandLearner(options: CommandOptions): CommandLearner {
  const { name, launch, timeout, seed } = options;
  const randomFor = randomStream(seed, "command");
  let child: Child | undefined;
  return builtIn({
    name,
    dismiss: async () => await child?.close(),
    create(setting): Logic<Outbox, number, Proposal | Promise<Proposal>> {
      let last: { answer: string; policy: Policy } | undefined;
      return {
        initial: () => ({
          messages: [message("start", randomFor(0), startOf(setting, options))],
          observed: 0,
        }),
        evolve(outbox: Outbox, event: AgentEvent): Outbox {
          if (event.type === "PolicyProposed") outbox.context = event.context;
          if (event.type !== "EpisodeCompleted") return outbox;
          const { states, actions, rewards, done } = event;
          const fields = { states, actions, rewards, done, context: outbox.context ?? null };
          outbox.messages.push(message("observe", randomFor(++outbox.observed), fields));
          return outbox;
        },
        async decide({ messages }, episode, random, context): Promise<Proposal> {
          const during = `in episode ${episode}`;
          child ??= new Child(name, launch, timeout);
          messages.push(message("propose", random, { episode, context: context ?? null }));
          const answer = await child.ask(messages.splice(0), during);
          if (answer !== last?.answer) {
            const policy = policyIn(answer);
            const fault = policy ? policyFault(policy, setting.problem) : `it is ${quote(answer)}`;
            if (fault) await child.fail(`proposed what is not a policy: ${fault}`, during);
            last = { answer, policy: policy! };
          }
          return { policy: last.policy };
        },
      };
    },
  });
}

/** Each message brings a seed of its own, so a run resumes with no generator saved. */
function message(type: string, random: Random, fields: object): string {
  return JSON.stringify({ type, seed: Math.floor(random.uniform() * 2 ** 32), ...fields });
}

function startOf(setting: Setting, { labels, options }: CommandOptions): object {
  const { baseline, baselineValue, delta, episodes } = setting;
  const { features } = setting.problem;
  const problem = {
    ...setting.problem,
    features: features ? { ...features, values: Array.from(features.values) } : null,
  };
  return { problem, labels, baseline, baselineValue, delta, episodes, options };
}

function policyIn(answer: string): Policy | undefined {
  try {
    const { actions, probabilities } = JSON.parse(answer);
    if (actions !== undefined) return { kind: "deterministic", actions };
    return probabilities === undefined ? undefined : { kind: "stochastic", probabilities };
  } catch {
    return undefined;
  }
}
