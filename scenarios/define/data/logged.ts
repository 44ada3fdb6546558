import { InputError } from "../../../streams/model/errors.ts";
import type { MarkovPolicy } from "../../../streams/model/policy.ts";
import { isBandit } from "../../../streams/model/problem.ts";
import type { RunContext } from "../../support/files/context.ts";
import { some } from "../../support/text/words.ts";
import type { ArmSource } from "./arms/source.ts";
import { questionFit } from "./episodes/fit.ts";
import { readEpisodes } from "./episodes/read.ts";
import { armsIn, trajectoriesIn } from "./history.ts";
import { directedLike } from "./origin.ts";
import { Shares } from "./shares.ts";
import { DataFile } from "./sheet/data_file.ts";

/** The options of the `logged` baseline. With no file, the log is the environment's own. */
export interface LoggedOptions extends Partial<ArmSource> {
  readonly changesByStep?: boolean;
}

/** The policy that takes each action as often as a log did. */
export function loggedPolicy(
  { file, ...options }: LoggedOptions,
  context: RunContext,
): MarkovPolicy {
  const { environment } = context;
  if (file === undefined) {
    const stray = Object.keys(options)[0];
    if (stray) throw new InputError(`the logged baseline has ${stray} but no file; add the file`);
    if (environment.fitted && environment.baseline) return environment.baseline;
    throw new InputError(
      "the logged baseline needs a log: an environment of kind trajectories, one of kind arms " +
        "that has its numbers of trials, or a file of its own, as in { kind: logged, file: log.csv }",
    );
  }
  const source = directedLike(environment, { file, ...options });
  const shares = new Shares(environment, options.changesByStep ?? false);
  if (isBandit(environment.problem)) {
    const [{ arms }, indexes] = armsIn(source, context, "the logged baseline");
    arms.forEach(({ trials }, arm) => shares.add(0, 0, indexes[arm], trials));
    return shares.policy();
  }
  for (const { states, actions } of trajectoriesIn(source, context)) {
    actions.forEach((action, step) => shares.add(step, states[step], action, 1));
  }
  const { reached, others } = shares.gaps();
  const log = new DataFile(source, context);
  const gap = `there are no rows for ${some([...reached, ...others])}; there the logged ` +
    `baseline picks evenly, which`;
  if (reached.length > 0) log.doubtOf("gaps", `${gap} affects its value; add the rows`);
  else if (others.length > 0) log.warn(`${gap} does not affect its value`);
  const policy = shares.policy();
  questionFit(readEpisodes(source, context), environment, policy, log);
  return policy;
}
