// Which definition of an experiment is in force: the file's or a request's, whichever changed last.

import { hash } from "node:crypto";
import { InputError } from "../../../streams/model/errors.ts";
import { type Given, type GuardFile, requested } from "../../define/experiment/file.ts";
import type { Files } from "../../support/files/files.ts";
import { type ExperimentPlan, inExperiment, planOf } from "../driver/plan.ts";
import type { Listing, StoredDefinition } from "../stores/store.ts";

/** A definition whose parts fit each other. */
export interface Planned {
  readonly plan: ExperimentPlan;
  readonly given: Given;
  /** What the store keeps of it. */
  readonly stored: StoredDefinition;
}

/** Makes plans for one store. */
export class Planner {
  constructor(readonly seed: number | undefined) {}

  async ofFile({ given, files }: GuardFile): Promise<Map<string, Planned>> {
    const all = new Map<string, Planned>();
    for (const [name, one] of given) {
      const file = hash("sha256", JSON.stringify(one.text), "base64");
      all.set(name, await this.#of(name, one, files, { file, body: null, deleted: false }));
    }
    return all;
  }

  /** `inFile` is the definition that it takes the place of, until the file has another. `current` is the text in force. */
  async ofRequest(
    name: string,
    text: unknown,
    inFile: Planned | undefined,
    current: unknown,
  ): Promise<Planned> {
    const { given, files } = requested(name, text, current);
    const stored = {
      file: inFile?.stored.file ?? null,
      body: JSON.stringify(text),
      deleted: false,
    };
    return await this.#of(name, given.get(name)!, files, stored);
  }

  async inForce(
    name: string,
    inFile: Planned | undefined,
    stored: StoredDefinition | undefined,
  ): Promise<Planned> {
    const text = requestInForce(inFile, stored);
    if (text) return await this.ofRequest(name, text, inFile, text);
    if (!inFile) throw new InputError("neither the file nor the store defines it");
    return inFile;
  }

  async #of(name: string, given: Given, files: Files, stored: StoredDefinition): Promise<Planned> {
    const planning = (): Promise<ExperimentPlan> =>
      planOf(name, given.definition, files, this.seed);
    return { plan: await inExperiment(name, planning), given, stored };
  }
}

/** The definition that a request gave, unless the file's has changed since. */
export function requestInForce(
  inFile: Planned | undefined,
  stored: StoredDefinition | undefined,
): object | undefined {
  if (!stored?.body || inFile && stored.file !== inFile.stored.file) return undefined;
  return JSON.parse(stored.body);
}

/** A file does not bring back what was deleted, and what it has dropped is no longer served. */
export function isServed(
  inFile: Planned | undefined,
  listing: Pick<Listing, "file" | "deleted"> | undefined,
): boolean {
  if (listing?.deleted) return inFile !== undefined && inFile.stored.file !== listing.file;
  return inFile !== undefined || listing?.file === null;
}
