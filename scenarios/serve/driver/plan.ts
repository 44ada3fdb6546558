import { randomInt } from "node:crypto";
import { aimsOf } from "../../../actors/experiment/aims.ts";
import type { Aims } from "../../../streams/model/aims.ts";
import type { SetUpWrapper } from "../../../streams/agent/set_up.ts";
import { FORMAT_VERSION } from "../../../streams/events/events.ts";
import {
  type ExperimentSpec,
  firstArms,
  type GuardStarted,
  type WarmStart,
} from "../../../streams/events/live.ts";
import { InputError } from "../../../streams/model/errors.ts";
import type { Files } from "../../support/files/files.ts";
import { VERSIONS } from "../../support/files/versions.ts";
import { pathsOf } from "../../define/spec/paths.ts";
import { quote } from "../../support/text/words.ts";
import { liveAgent } from "../../define/experiment/agent.ts";
import { readWarmStart } from "../warm_start/read.ts";
import { type Definition, specOf } from "../../define/experiment/definition.ts";
import { boundByArms, demandPossible, promiseOf } from "../../../actors/experiment/guarantee.ts";

/** An experiment of the file, whose parts have been found to fit each other. */
export interface ExperimentPlan {
  readonly given: Definition;
  /** As it is if the store has yet to start it. */
  readonly spec: ExperimentSpec;
  readonly files: Files;
  /** Its first event, should the store have none. */
  readonly header: Omit<GuardStarted, "at">;
  readonly boundByArms: string | undefined;
  readonly wrappers: readonly SetUpWrapper[];
  /** What its arms are judged by, if it began in this format. */
  aimsFor(formatVersion: number): Aims;
  /** Reads its `history`, which only an experiment that has yet to start needs. */
  warmStart(): Promise<WarmStart | undefined>;
}

/** Puts the experiment's name before a refusal. */
export async function inExperiment<Result>(
  name: string,
  work: () => Promise<Result>,
): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(`experiment ${quote(name)}: ${error.message}`);
  }
}

export async function planOf(
  experiment: string,
  given: Definition,
  files: Files,
  seed: number = randomInt(2 ** 48 - 1),
): Promise<ExperimentPlan> {
  const spec = specOf(given);
  const { learner, wrappers } = spec;
  const { agent, baseline, problem, named } = await liveAgent({
    spec,
    learner,
    arms: firstArms(spec),
    seed,
    formatVersion: FORMAT_VERSION,
    files,
  });
  demandPossible(spec, agent.wrappers);
  const splitting = boundByArms(agent.wrappers);
  if (splitting && !spec.arms) {
    throw new InputError(`the ${splitting} bound splits δ by arms, so list them under arms`);
  }
  const isUnscored = learner.kind === "caller" || learner.kind === "ab-test";
  if (isUnscored && wrappers.some(({ kind }) => kind === "clucb2")) {
    throw new InputError(`clucb2 ranks arms by scores, and ${learner.kind} gives none; use lcbce`);
  }
  const dropsByDefault = agent.wrappers.some(({ definition }) => definition.followsBaseline);
  const aimsFor = (formatVersion: number): Aims =>
    aimsOf(spec, {
      problem,
      named,
      constraint: spec.constraint,
      dropsByDefault: dropsByDefault && formatVersion >= 3,
      hasCaller: learner.kind === "caller",
    });
  const header = {
    seq: 0,
    type: "GuardStarted",
    formatVersion: FORMAT_VERSION,
    experiment,
    seed,
    versions: VERSIONS,
    spec,
    files: pathsOf([learner, wrappers]).map((one) => ({ ...one, sha256: files.sha256(one.path) })),
    baseline,
    ...promiseOf(spec, agent.wrappers),
    aims: aimsFor(FORMAT_VERSION),
  } as const;
  let read: WarmStart | undefined;
  const warmStart = async (): Promise<WarmStart | undefined> =>
    read ??= await readWarmStart(spec, files);
  return {
    given,
    spec,
    files,
    header,
    aimsFor,
    warmStart,
    boundByArms: splitting,
    wrappers: agent.wrappers,
  };
}
