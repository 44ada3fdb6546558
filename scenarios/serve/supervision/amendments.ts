// The changes that a guard takes while it runs. Each is tried first, so a bad one changes nothing.

import { isDeepStrictEqual } from "node:util";
import { InputError } from "../../../streams/model/errors.ts";
import { LIMITS } from "../../define/experiment/limits.ts";
import { number } from "../../support/text/numbers.ts";
import { quote, some } from "../../support/text/words.ts";
import { type DefineOptions, GuardError } from "../calls/api.ts";
import { inExperiment } from "../driver/plan.ts";
import { foldHistory } from "../driver/restore.ts";
import { decodeSnapshot } from "../driver/snapshot.ts";
import { DamagedHistory } from "../stores/lost.ts";
import { messageOf } from "../stores/open.ts";
import type { Journal } from "../stores/store.ts";
import { isServed, type Planned, requestInForce } from "./definitions.ts";
import { type Preview, preview, QUICK_READ } from "./preview.ts";
import { type Roster, Taken } from "./roster.ts";
import { Down } from "./supervisor.ts";

/** Refuses a file that contradicts the store. A history that cannot be read is its supervisor's to report. */
export async function demandFit(
  roster: Roster,
  file: ReadonlyMap<string, Planned>,
): Promise<void> {
  const { store } = roster.host;
  for (const [name, planned] of file) {
    const journal = await store.peek(name).catch((error) => {
      return error instanceof DamagedHistory ? null : Promise.reject(error);
    });
    if (journal === undefined && planned.plan.spec.history) {
      const listing = (await roster.look()).listings.find((one) => one.name === name);
      if (isServed(planned, listing)) await inExperiment(name, planned.plan.warmStart);
    }
    if (!journal || requestInForce(planned, journal.definition)) continue;
    await tryOut(roster, name, planned, journal, QUICK_READ).catch((error) => {
      if (error instanceof InputError) throw error;
    });
  }
}

/** A preview. In memory it can start from nothing but a snapshot, which is taken here. */
async function tryOut(
  { host: { store }, all }: Roster,
  name: string,
  planned: Planned,
  journal: Journal,
  most?: number,
): Promise<Preview | undefined> {
  const supervisor = all.get(name);
  if (store.durable || !supervisor?.isOpen) {
    return await preview(planned, journal, store.durable, most);
  }
  await supervisor.take({ units: [], urgent: true, marks: "snapshot", run: () => {} });
  return await preview(planned, journal, false, most);
}

/** Changes to one experiment are made one after another, and keep no other experiment's waiting. */
export class Amendments {
  readonly #latest = new Map<string, Promise<unknown>>();

  constructor(readonly roster: Roster) {}

  #inOrder<Result>(names: readonly string[], work: () => Promise<Result>): Promise<Result> {
    const result = Promise.all(names.map((name) => this.#latest.get(name))).then(work);
    const over: Promise<void> = result.catch(() => {}).then(() => {
      for (const name of names) if (this.#latest.get(name) === over) this.#latest.delete(name);
    });
    for (const name of names) this.#latest.set(name, over);
    return result;
  }

  /** Takes a new file. Experiments whose definitions are the same go on undisturbed. */
  reload(file: ReadonlyMap<string, Planned>): Promise<string> {
    // Files are taken in order too, under a name that no experiment can have.
    return this.#inOrder([""], () => this.#reload(file));
  }

  async #reload(file: ReadonlyMap<string, Planned>): Promise<string> {
    const { roster } = this;
    const identity = (one?: Planned): string =>
      JSON.stringify([one?.stored.file, one?.plan.header.files]);
    const names = [...new Set([...file.keys(), ...roster.file.keys()])]
      .filter((name) => identity(file.get(name)) !== identity(roster.file.get(name)));
    const changed = new Map([...file].filter(([name]) => names.includes(name)));
    const differences = Map.groupBy(
      names,
      (name) => !file.has(name) ? "leaves out" : roster.file.has(name) ? "changes" : "adds",
    );
    await this.#inOrder(names, async () => {
      if (roster.refusal) throw roster.refusal;
      await demandFit(roster, changed);
      await roster.step(async () => {
        if (roster.refusal) throw roster.refusal;
        roster.file = file;
        for (const [name, planned] of changed) {
          if (!roster.held.has(name)) continue;
          roster.all.get(name)!.inFile = planned;
          roster.all.get(name)!.start();
        }
        await roster.surveyNow();
      });
    });
    return [...differences].map(([verb, names]) => `it ${verb} ${some(names.map(quote))}`)
      .join("; ") || "no experiment differs";
  }

  /** Makes or changes an experiment. It resolves once the definition is in the store. */
  define(name: string, text: unknown, options: DefineOptions = {}): Promise<void> {
    return this.#inOrder([name], () => define(this.roster, name, text, options));
  }

  remove(name: string, force: boolean): Promise<void> {
    return this.#inOrder([name], () => this.roster.step(() => remove(this.roster, name, force)));
  }
}

async function define(
  roster: Roster,
  name: string,
  text: unknown,
  { onlyNew, replacing }: DefineOptions,
): Promise<void> {
  const { store, planner } = roster.host;
  if (roster.readiness === "standby") throw roster.refusalFor(name);
  // PostgreSQL fails when it is asked for such a name, which would stop every experiment.
  if (name.includes("\0")) throw new GuardError("invalid", `${quote(name)} cannot be a name`);
  const journal = await roster.asking(() => store.peek(name)).catch(refuse("conflict"));
  const inFile = roster.file.get(name);
  const current = journal && (requestInForce(inFile, journal.definition) ?? inFile?.given.text);
  const planned = await planner.ofRequest(name, text, inFile, current).catch(refuse("invalid"));
  if (!roster.all.has(name) && roster.all.size >= LIMITS.experiments) {
    const error = `a guard has at most ${number(LIMITS.experiments)} experiments; delete one first`;
    throw new GuardError("conflict", error);
  }
  // A call may come twice, and its own success is no reason to refuse it.
  const isSame = journal?.definition?.body === planned.stored.body &&
    journal.definition.file === planned.stored.file;
  const taken = `${quote(name)} is taken; give the experiment another name`;
  if (onlyNew && !isSame && (journal || roster.held.has(name))) {
    throw new GuardError("conflict", taken);
  }
  if (replacing !== undefined && !isSame && JSON.stringify(replacing) !== JSON.stringify(current)) {
    const error = `${quote(name)} has been changed since its definition was read; read it again`;
    throw new GuardError("changed", error);
  }
  const before = journal && (!isSame || onlyNew)
    ? await tryOut(roster, name, planned, journal).catch(refuse("conflict"))
    : undefined;
  // Only its `retain` may change once it has finished.
  const [was, is] = [current, text].map((one) => ({ ...Object(one), retain: null }));
  if (before?.standing.state === "finished" && (onlyNew || !isDeepStrictEqual(was, is))) {
    throw new GuardError(
      "conflict",
      `${quote(name)} has finished for good; delete it, or give the experiment a new name`,
    );
  }
  const [wasServed, starting] = await roster.step(async () => {
    if (roster.refusal) throw roster.refusal;
    const wasServed = roster.all.has(name);
    // It has come or moved since the conditions were checked, so its writer must check them again.
    if (onlyNew && !journal && wasServed || replacing !== undefined && !roster.held.has(name)) {
      throw new Taken(name);
    }
    const one = roster.held.has(name) ? roster.all.get(name)! : await roster.acquire(name);
    return [wasServed, isSame && one.isOpen ? undefined : one.start(planned)] as const;
  });
  const error = await starting;
  if (!error) return;
  // Back to what the store holds.
  await roster.step(async () => {
    if (roster.refusal || !roster.held.has(name)) return;
    if (wasServed) roster.all.get(name)!.start();
    else await roster.drop(name);
  });
  if (error instanceof InputError) refuse("conflict")(error);
  throw roster.refusal ??
    new GuardError("unavailable", `${quote(name)} could not be changed: ${messageOf(error)}`);
}

function refuse(kind: GuardError["kind"]): (error: unknown) => never {
  return (error) => {
    const isRefusal = error instanceof InputError || error instanceof DamagedHistory;
    throw isRefusal ? new GuardError(kind, error.message) : error;
  };
}

/**
 * Deletes an experiment that has finished, or with `force` one that has failed and so cannot finish.
 * It runs within a step. `Retention` then deletes the history.
 */
export async function remove(roster: Roster, name: string, force: boolean = false): Promise<void> {
  const supervisor = roster.all.get(name);
  if (!supervisor) return await removeLeftOut(roster, name, force);
  const refusal = roster.refusalFor(name);
  if (refusal) throw refusal;
  if (supervisor.hasFailed) {
    const remedy = "mend that, or to delete it with its history all the same, add force=true";
    const error = `${quote(name)} cannot be finished, since ${supervisor.fault}; ${remedy}`;
    if (!force) throw new GuardError("conflict", error);
  } else if (!supervisor.isOpen) throw new Down(name, supervisor.fault!, false);
  else if (supervisor.glance()!.state !== "finished") {
    throw new GuardError("conflict", `${quote(name)} has not finished; finish it first`);
  }
  await supervisor.stop(new GuardError("unknown", `${quote(name)} has been deleted`), false);
  await erase(roster, name, supervisor.inFile?.stored.file ?? null);
  await roster.drop(name);
}

/** A finish is followed by a snapshot, but an earlier release's history has none. */
async function stateIn(journal: Journal | undefined): Promise<string | undefined> {
  if (!journal) return undefined;
  const saved = decodeSnapshot(await journal.snapshot());
  return (saved?.standing ?? await foldHistory(journal, undefined, []))?.state;
}

/** One that the file has left out does not run, so only the store tells whether it had finished. */
async function removeLeftOut(roster: Roster, name: string, force: boolean): Promise<void> {
  const { store } = roster.host;
  const listing = roster.leftOut(name);
  if (!listing) throw new GuardError("unknown", `${quote(name)} has been deleted`);
  if (!await roster.asking(() => store.acquire([name]))) throw new Taken(name);
  try {
    const state = force ? undefined : await roster
      .asking(async () => stateIn(await store.peek(name))).catch(refuse("conflict"));
    if (!force && state !== "finished") {
      const remedy = "put it back and finish it, or add force=true";
      throw new GuardError("conflict", `${quote(name)} left the file unfinished; ${remedy}`);
    }
    await erase(roster, name, listing.file);
  } finally {
    await roster.asking(() => store.release(name));
  }
}

/** `file` is the hash of the file's entry, which is not to start it again. */
async function erase(roster: Roster, name: string, file: string | null): Promise<void> {
  const { store, clock, notify } = roster.host;
  await roster.asking(() => store.remove(name, { file, body: null, deleted: true }, clock.now()));
  roster.listings.set(name, { name, file, deleted: true, owner: null });
  notify(`${quote(name)} has been deleted, with its history`);
}
