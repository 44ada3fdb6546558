import { existsSync } from "node:fs";
import { promiseOf } from "../../actors/experiment/guarantee.ts";
import { InputError } from "../../streams/model/errors.ts";
import { specOf } from "../define/experiment/definition.ts";
import { loadGuardFile } from "../define/experiment/file.ts";
import { warmStartInWords } from "../serve/warm_start/read.ts";
import { inExperiment } from "../serve/driver/plan.ts";
import { DamagedHistory } from "../serve/stores/lost.ts";
import { storeAt, unusable } from "../serve/stores/open.ts";
import type { Store } from "../serve/stores/store.ts";
import { isServed, type Planned, Planner } from "../serve/supervision/definitions.ts";
import { type Preview, preview } from "../serve/supervision/preview.ts";
import { moment } from "../support/text/time.ts";
import { quote } from "../support/text/words.ts";
import { storeFor } from "./serve.ts";
import { say } from "./terminal/terminal.ts";

/** Says what serving a file would change in a store, and writes nothing. */
export async function check(file: string, flags: { readonly store?: string }): Promise<void> {
  const place = storeFor(file, flags.store);
  const store = await storeAt(place);
  const [planner, loaded] = [new Planner(undefined), loadGuardFile(file)];
  const plans = await planner.ofFile(loaded);
  if (flags.store === undefined && !existsSync(place)) {
    for (const [name, planned] of plans) {
      if (planned.plan.spec.history) say(`${quote(name)}: ${await startOf(planned)}`);
    }
    return say(`${file} is sound. There is no store at ${place}, so every experiment would start.`);
  }
  let refused = 0;
  try {
    await store.visit();
    const listings = new Map((await store.survey("")).listings.map((one) => [one.name, one]));
    for (const name of new Set([...plans.keys(), ...listings.keys()])) {
      const [planned, listing] = [plans.get(name), listings.get(name)];
      if (!planned && listing!.deleted) continue;
      const unserved = planned
        ? "was deleted, and stays so until its definition changes"
        : "is not in the file, so it would not be served; its history stays";
      const outcome = !isServed(planned, listing)
        ? unserved
        : await outcomeOf(name, planned, store, planner, loaded.retain).catch((error) => {
          // As when it is served, one damaged history refuses no file.
          if (error instanceof DamagedHistory) {
            return `would give the baseline, since ${error.message}`;
          }
          refused++;
          return `refused: ${error.message.replace(`experiment ${quote(name)}: `, "")}`;
        });
      say(`${quote(name)}: ${outcome}`);
    }
  } catch (error) {
    throw unusable(store.name, error);
  } finally {
    await store.close();
  }
  if (refused > 0) throw new InputError(`${file} would be refused, and would change nothing`);
}

/** `retain` is the file's. */
async function outcomeOf(
  name: string,
  inFile: Planned | undefined,
  store: Store,
  planner: Planner,
  retain: number | undefined,
): Promise<string> {
  const journal = await store.peek(name);
  const { definition } = journal ?? {};
  const planned = await planner.inForce(name, inFile, definition);
  const found = journal && await preview(planned, journal, store.durable);
  if (!found) return await startOf(planned);
  if (found.standing.state === "finished") {
    const until = found.standing.at + (planned.given.retain ?? retain ?? Infinity);
    if (until === Infinity) return "has finished, so nothing changes";
    const when = until <= Date.now() ? "at once" : `at ${moment(until)}`;
    return `has finished, and retain would delete it with its history ${when}`;
  }
  if (!inFile) return "no change; a request made it";
  if (planned !== inFile) {
    return "no change; a request has changed it since the file did, and that stands";
  }
  const changes = wordsFor(found);
  const { plan: { given, wrappers } } = planned;
  const { promised: earlier, header } = found.standing;
  const { guarantee, reasons } = promiseOf(specOf(given, header.spec), wrappers);
  if (earlier.guarantee === "certified" && guarantee !== "certified") {
    changes.push(`lose its certificate, since ${reasons[0]}`);
  }
  if (changes.length > 0) return `would ${changes.join("; ")}`;
  return definition?.file && definition.file !== planned.stored.file
    ? "would take its new settings, with the same arms and learner"
    : "no change";
}

async function startOf({ plan }: Planned): Promise<string> {
  const warmStart = await inExperiment(plan.header.experiment, plan.warmStart);
  return warmStart ? `would start ${warmStartInWords(warmStart)}` : "would start";
}

function wordsFor({ standing: { arms }, changes }: Preview): string[] {
  return changes.map((event) => {
    switch (event.type) {
      case "ArmAdded":
        return `add the arm ${quote(event.arm)}`;
      case "ArmRetired":
        return `retire the arm ${quote(arms[event.action].arm)}`;
      case "CategoryAdded":
        return `add the category ${quote(event.category)} to ${quote(event.feature)}`;
      case "LearnerChanged":
        return `change the learner to ${JSON.stringify(event.learner)}`;
      case "BaselineLimitChanged":
        return `change the limit that its floor assumes to ${event.baselineAtMost ?? "none"}`;
      default:
        return `record ${event.type}`;
    }
  });
}
