import { existsSync } from "node:fs";
import { InputError } from "../../streams/model/errors.ts";
import { loadGuardFile } from "../define/experiment/file.ts";
import { warmStartInWords } from "../serve/warm_start/read.ts";
import { inExperiment } from "../serve/driver/restore.ts";
import { DamagedHistory } from "../serve/stores/lost.ts";
import { storeAt, unusable } from "../serve/stores/open.ts";
import type { Store } from "../serve/stores/store.ts";
import {
  isServed,
  type Planned,
  Planner,
  requestInForce,
} from "../serve/supervision/definitions.ts";
import { type Preview, preview } from "../serve/supervision/preview.ts";
import { quote } from "../support/text/words.ts";
import { storeFor } from "./serve.ts";
import { say } from "./terminal/terminal.ts";

/** Says what serving a file would change in a store, and writes nothing. */
export async function check(file: string, flags: { readonly store?: string }): Promise<void> {
  const place = storeFor(file, flags.store);
  const store = await storeAt(place);
  const plans = await new Planner(undefined).ofFile(loadGuardFile(file));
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
    for (const [name, planned] of plans) {
      const outcome = !isServed(planned, listings.get(name))
        ? "was deleted, and stays so until its definition changes"
        : await outcomeOf(name, planned, store).catch((error) => {
          // As when it is served, one damaged history refuses no file.
          if (error instanceof DamagedHistory) {
            return `would give the baseline, since ${error.message}`;
          }
          refused++;
          return `refused: ${error.message.replace(`experiment ${quote(name)}: `, "")}`;
        });
      say(`${quote(name)}: ${outcome}`);
    }
    for (const [name, listing] of listings) {
      if (plans.has(name) || listing.deleted || isServed(undefined, listing)) continue;
      say(`${quote(name)}: is not in the file, so it would not be served; its history stays`);
    }
  } catch (error) {
    throw unusable(store.name, error);
  } finally {
    await store.close();
  }
  if (refused > 0) throw new InputError(`${file} would be refused, and would change nothing`);
}

async function outcomeOf(
  name: string,
  planned: Planned,
  store: Store,
): Promise<string> {
  const journal = await store.peek(name);
  const { definition } = journal ?? {};
  if (requestInForce(planned, definition)) {
    return "no change; a request has changed it since the file did, and that stands";
  }
  const found = journal && await preview(planned, journal, store.durable);
  if (!found) return await startOf(planned);
  if (found.standing.state === "finished") return "has finished, so nothing changes";
  const changes = wordsFor(found);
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
