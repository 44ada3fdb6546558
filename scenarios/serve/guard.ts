import { map, type Observable, Subject } from "rxjs";
import type { ExperimentState } from "../../actors/experiment/state.ts";
import type { LiveEvent } from "../../streams/events/live.ts";
import type { ExperimentStatus } from "../../streams/events/live_status.ts";
import { InputError } from "../../streams/model/errors.ts";
import { nearest, quote, suggest } from "../support/text/words.ts";
import {
  type Decided,
  type Guard,
  GuardError,
  type GuardOptions,
  type Observed,
  type Outline,
  type Readiness,
} from "./calls/api.ts";
import {
  attempt,
  eachOf,
  listOf,
  type Observation,
  observationOf,
  parse,
  questionOf,
} from "./calls/requests.ts";
import { FINISH_REQUEST, RESTORE_REQUEST } from "./calls/schemas.ts";
import { Clock } from "./driver/clock.ts";
import type { Experiment } from "./driver/experiment.ts";
import { TimeSlice } from "../support/time_slice.ts";
import { within } from "./driver/patience.ts";
import type { Call } from "./driver/turns.ts";
import { type GuardFile, loadGuardFile } from "../define/experiment/file.ts";
import { noticeOf } from "./news/news.ts";
import { startNotice, storeAt, unusable } from "./stores/open.ts";
import type { Store } from "./stores/store.ts";
import { Amendments, demandFit } from "./supervision/amendments.ts";
import { Planner } from "./supervision/definitions.ts";
import { digestOf, unknownOutline } from "./news/outline.ts";
import { Roster } from "./supervision/roster.ts";
import { Down, type Supervisor } from "./supervision/supervisor.ts";
import { Retention } from "./supervision/retention.ts";

const OPTIONS = ["store", "seed", "now", "notify"];

/**
 * Guards the experiments of a file, given as its path or as its contents. It rejects with an
 * `InputError` if the file is wrong, contradicts the store's history, or the store cannot be used.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { createGuard } from "@belay/belay/guard";
 *
 * const guard = await createGuard({
 *   experiments: {
 *     checkout: { arms: ["control", "video"], baseline: "control", constraint: { alpha: 0.1 } },
 *   },
 * }, { store: "memory" });
 * const { arm } = await guard.decide("checkout", { unit: "visitor-1" });
 * await guard.observe("checkout", { unit: "visitor-1", reward: 1, final: true });
 * const { arms } = await guard.status("checkout");
 * assert.equal(arms.find((one) => one.arm === arm)!.mean, 1);
 * await guard.close();
 * ```
 */
export async function createGuard(
  file: string | { readonly experiments: Readonly<Record<string, object>> },
  options: GuardOptions,
): Promise<Guard> {
  const unknown = Object.keys(options ?? {}).find((key) => !OPTIONS.includes(key));
  if (unknown) {
    throw new InputError(
      `createGuard has no option ${quote(unknown)}; ${suggest(unknown, OPTIONS)}`,
    );
  }
  if (typeof options?.store !== "string") {
    throw new InputError(
      "createGuard needs a store: the path of an SQLite file, or a postgres:// URL. For a test, " +
        'give { store: "memory" }, which forgets at each restart what it has decided and spent',
    );
  }
  return await guardOn(loadGuardFile(file), await storeAt(options.store), options);
}

/** A guard, with what a server needs of it. */
export interface ServedGuard extends Guard {
  readonly roster: Roster;
  /** The experiments that it writes itself. */
  readonly held: ReadonlySet<string>;
  /** Whether other servers may write the rest. */
  readonly shares: boolean;
  /** The address of an experiment's writer; null if none can be reached, and undefined if it is this guard's to answer. */
  ownerOf(experiment: string): string | null | undefined;
  /** Looks afresh at who writes what. */
  survey(): Promise<void>;
  /** Tells other servers where this one listens. */
  join(address: string): Promise<void>;
  /** Takes a new file and says what differs in it, or rejects and changes nothing. */
  reload(file: GuardFile): Promise<string>;
}

/** A server shares the store's experiments with others, and does not wait long for its own to start. */
interface Options extends Partial<GuardOptions> {
  readonly isServer?: boolean;
}

/** The same, on any store. */
export async function guardOn(
  file: GuardFile,
  store: Store,
  { seed, now, notify: heard = () => {}, isServer = false }: Options = {},
): Promise<ServedGuard> {
  function notify(message: string): void {
    // The guard goes on, whatever becomes of its listener.
    new Promise((resolve) => resolve(heard(message))).catch(() => {});
  }
  const streams = new Map<string, Subject<LiveEvent>>();
  function committed(state: ExperimentState, events: readonly LiveEvent[]): void {
    const stream = streams.get(state.header.experiment);
    for (const event of events) {
      const notice = noticeOf(state, event);
      if (notice) notify(notice);
      stream?.next(event);
    }
  }
  const planner = new Planner(seed);
  const host = { store, clock: new Clock(now), planner, notify, committed };
  const roster = new Roster(host, await planner.ofFile(file));
  if (isServer && store.shared) roster.address = null;
  const [amendments, retention] = [new Amendments(roster), new Retention(roster)];
  roster.upkeep = () => retention.tick(file.retain);
  let newest = file;
  await start(roster, isServer);

  function supervisorOf(name: string): Supervisor {
    const supervisor = roster.all.get(name);
    if (supervisor) return supervisor;
    const remedy = whyUnknown(roster, String(name));
    throw new GuardError("unknown", `there is no experiment ${quote(String(name))}; ${remedy}`);
  }

  function take<Answer>(name: string, call: Call<Answer>): Promise<Answer> {
    const [supervisor, refusal] = [supervisorOf(name), roster.refusalFor(name)];
    return refusal ? Promise.reject(refusal) : supervisor.take(call);
  }

  /** One that a request made has no definition at hand until its store has been read. */
  async function plannedFor(name: string): Promise<NonNullable<Supervisor["planned"]>> {
    await take(name, { units: [], urgent: true, run: () => {} }).catch((error) => {
      if (!(error instanceof Down && supervisorOf(name).planned)) throw error;
    });
    return supervisorOf(name).planned!;
  }

  async function decide(name: string, given: unknown): Promise<Decided | Decided[]> {
    const supervisor = supervisorOf(name);
    const { spec } = (supervisor.planned ?? await plannedFor(name)).plan;
    const questions = eachOf(listOf(given), (request) => questionOf(request, spec));
    let answers: Decided[];
    try {
      answers = await take(name, {
        units: questions,
        urgent: true,
        run: (experiment, hashes, known) => experiment.decide(questions, hashes, known),
      });
    } catch (error) {
      if (!(error instanceof Down)) throw error;
      answers = questions.map(() => ({ ...supervisor.fallback!, probability: 1, decision: null }));
    }
    return Array.isArray(given) ? answers : answers[0];
  }

  async function observe(name: string, given: unknown): Promise<Observed | Observed[]> {
    supervisorOf(name);
    const checked = listOf(given).map((request) => attempt(() => observationOf(request)));
    const sound = checked.filter((one): one is Observation => !(one instanceof GuardError));
    const taken = await take(name, {
      units: sound,
      run: (experiment, hashes, known) =>
        sound.map((one, i) => experiment.observe(one, known.get(hashes[i]))),
    });
    let next = 0;
    const answers = checked.map((one): Observed =>
      one instanceof GuardError ? { status: "invalid", error: one.message } : taken[next++]
    );
    if (Array.isArray(given)) return answers;
    const [{ status, error }] = answers;
    if (status === "unknown" || status === "invalid") throw new GuardError(status, error!);
    return answers[0];
  }

  async function control(
    name: string,
    run: (experiment: Experiment) => ExperimentStatus,
    urgent: boolean = false,
  ): Promise<ExperimentStatus> {
    return await take(name, { units: [], urgent, run });
  }

  async function status(name: string): Promise<ExperimentStatus> {
    return await control(name, (experiment) => experiment.status()).catch((error) => {
      return error instanceof Down && supervisorOf(name).glance() || Promise.reject(error);
    });
  }

  async function overview(): Promise<Outline[]> {
    const [outlines, timeSlice]: [Outline[], TimeSlice] = [[], new TimeSlice()];
    for (const [name, supervisor] of [...roster.all]) {
      const refusal = roster.refusalFor(name);
      outlines.push(refusal ? unknownOutline(name, refusal.message) : digestOf(supervisor).outline);
      if (timeSlice.isDue) await timeSlice.giveWay();
    }
    return structuredClone(outlines);
  }

  return {
    get experiments(): readonly string[] {
      return [...roster.all.keys()];
    },
    get readiness(): Readiness {
      return roster.readiness;
    },
    roster,
    held: roster.held,
    shares: roster.address !== undefined,
    ownerOf(name): string | null | undefined {
      if (roster.owners.has(name)) return roster.owners.get(name) || null;
      // While a new file is rolled out, it may be in another server's alone.
      return roster.leftOut(name)?.owner || undefined;
    },
    survey: () => store.shared ? roster.survey() : Promise.resolve(),
    async join(address: string): Promise<void> {
      if (roster.address === undefined) return;
      roster.address = address;
      await roster.survey();
    },
    async reload(next: GuardFile): Promise<string> {
      // A module may never finish loading, so a later file does not wait for this one.
      const plans = await planner.ofFile(newest = next);
      if (newest !== next) throw new InputError("it has been read again since");
      const differences = await amendments.reload(plans);
      file = next;
      return differences;
    },
    define: (name, definition, options) =>
      amendments.define(name, definition, options).then(() => status(name)),
    definition: async (name) => structuredClone((await plannedFor(name)).given.text),
    async remove(name, options): Promise<void> {
      if (!roster.leftOut(name)) {
        await plannedFor(name).catch((error) => error instanceof Down || Promise.reject(error));
      }
      await amendments.remove(name, options?.force === true);
      // A request is not kept open while a long history goes.
      await (isServer ? within(retention.purge()) : retention.purge());
    },
    overview,
    arms: (name) => supervisorOf(name).planned?.plan.spec.arms ?? [],
    decide: decide as Guard["decide"],
    observe: observe as Guard["observe"],
    status,
    pause: (name) => control(name, (experiment) => experiment.turnTo("paused"), true),
    resume: (name) => control(name, (experiment) => experiment.turnTo("running"), true),
    finish: (name, request) => control(name, (one) => one.finish(parse(FINISH_REQUEST, request))),
    restore: (name, request) =>
      control(name, (one) => one.restore(parse(RESTORE_REQUEST, request).arm)),
    events(name: string): Observable<LiveEvent> {
      supervisorOf(name);
      if (!streams.has(name)) streams.set(name, new Subject());
      // A subscriber could otherwise change what the guard holds.
      return streams.get(name)!.pipe(map((event) => structuredClone(event)));
    },
    close: () =>
      roster.close(isServer ? undefined : (experiment) => experiment.settleOverdue())
        .finally(() => streams.forEach((events) => events.complete())),
  };
}

function whyUnknown({ all, listings, file }: Roster, name: string): string {
  const listing = listings.get(name);
  if (!listing) return all.size > 0 ? nearest(name, [...all.keys()]) : "the guard has none";
  if (!listing.deleted) return "it has been left out of the file, and its history is kept";
  return `it was deleted${
    file.has(name) ? ", and stays so until its entry in the file changes" : ""
  }`;
}

/** The first opening, whose failure is the user's to mend. */
async function start(roster: Roster, isServer: boolean): Promise<void> {
  const { store, notify } = roster.host;
  try {
    await store.connect();
    await demandFit(roster, roster.file);
    const starting = Promise.all(await roster.begin());
    const errors = await (isServer ? within(starting) : starting) ?? [];
    const refused = errors.find((error) => error instanceof InputError);
    if (refused ?? roster.refusal) throw refused ?? roster.refusal!.cause;
  } catch (error) {
    await roster.close();
    throw unusable(store.name, error);
  }
  const fresh = [...roster.held].filter((name) => roster.all.get(name)!.isFresh);
  if (store.durable && roster.held.size > 0) {
    notify(startNotice(store.name, roster.held.size, fresh));
  }
}
