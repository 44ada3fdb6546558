import { relative } from "node:path";
import { Document, isScalar, visit } from "yaml";
import type { Question } from "./planned.ts";
import { windowText } from "./question.ts";

/** The text of a guard's file for the experiment, to be saved in `folder`. */
export function guardFileOf({ name, experiment, retain }: Question, folder: string): string {
  const { arms, reward, metrics, history, ...rest } = experiment;
  const timed = (one: typeof reward): object => ({ ...one, window: windowText(one.window) });
  const isList = arms!.every(({ arm, value }) => arm === value);
  const written = {
    arms: isList
      ? arms!.map(({ arm }) => arm)
      : new Map(arms!.map(({ arm, value }) => [arm, value])),
    ...rest,
    ...history && { history: { ...history, file: relative(folder, history.file) } },
    ...retain && { retain: windowText(retain) },
    ...metrics
      ? { metrics: new Map(Object.entries(metrics).map(([name, one]) => [name, timed(one)])) }
      : { reward: timed(reward) },
  };
  const document = new Document({ experiments: { [name]: written } });
  visit(document, { Seq: (_, list) => void (list.flow = list.items.every(isScalar)) });
  return "# baselineAtMost must be above the baseline's mean reward at its best hour of its best day.\n" +
    "# If it is too low, the floor is not guaranteed.\n" +
    document.toString({ flowCollectionPadding: false });
}
