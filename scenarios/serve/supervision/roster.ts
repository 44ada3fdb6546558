import { hash } from "node:crypto";
import { clearTimeout, setTimeout } from "node:timers";
import { InputError } from "../../../streams/model/errors.ts";
import { quote } from "../../support/text/words.ts";
import { GuardError, type Readiness } from "../calls/api.ts";
import { TimeSlice } from "../../support/time_slice.ts";
import type { Call } from "../driver/turns.ts";
import { DamagedHistory } from "../stores/lost.ts";
import { messageOf } from "../stores/open.ts";
import type { Listing, MaybePromise, Survey } from "../stores/store.ts";
import { isServed, type Planned } from "./definitions.ts";
import { Sharing } from "./sharing.ts";
import { type Host, Supervisor } from "./supervisor.ts";

/** Milliseconds between two looks at the windows and the store, and between two tries to open it. */
const TICK = 1000;
const RETRY = 250;

/** Another guard became an experiment's writer first. */
export class Taken extends GuardError {
  constructor(experiment: string) {
    super("unavailable", `another guard writes ${quote(experiment)}`);
  }
}

/**
 * A guard's hold on its store: which experiments it serves, which of those it writes, and who writes
 * the rest. It changes in steps, one at a time.
 */
export class Roster {
  readonly host: Host;
  /** Every experiment that it serves, the file's first. */
  readonly all = new Map<string, Supervisor>();
  /** Those whose locks it holds. */
  readonly held = new Set<string>();
  /** The others' writers: an address, "" for a guard that has none, or null for no writer. */
  owners = new Map<string, string | null>();
  /** What the store last listed, for the names that it does not serve. */
  listings = new Map<string, Listing>();
  file: ReadonlyMap<string, Planned>;
  /** Where other servers reach this one: null until that is known, and undefined for no server. */
  address: string | null | undefined;
  /** Called each second, in a step of its own. */
  upkeep: () => Promise<void> = () => Promise.resolve();
  /** Why no call is answered. */
  #refusal: GuardError | undefined = new GuardError("unavailable", "the guard is starting");
  #steps: Promise<unknown> = Promise.resolve();
  #nextSurvey: Promise<void> | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #closing: Promise<void> | undefined;
  #ticking: Promise<void> | undefined;
  /** How many failures have yet to be followed by their reset. */
  #resetsOwed = 0;
  #lastNotice = "";
  readonly #sharing = new Sharing();

  constructor(host: Omit<Host, "storeFailed">, file: Roster["file"]) {
    this.host = { ...host, storeFailed: (error) => this.#fail(error) };
    this.file = file;
  }

  get readiness(): Readiness {
    if (this.#closing) return "closed";
    if (this.#refusal) return "recovering";
    if (this.held.size > 0 || this.owners.size === 0) return "ready";
    if (this.address === undefined) return "standby";
    // A server passes calls on, to any writer that has an address.
    const owners = [...this.owners.values()];
    return owners.includes("") && !owners.some(Boolean) ? "standby" : "ready";
  }

  /** Why this guard cannot answer for an experiment, if it cannot. */
  refusalFor(name: string): GuardError | undefined {
    if (this.#refusal || this.held.has(name)) return this.#refusal;
    if (this.readiness === "standby") return new GuardError("unavailable", this.#standingBy);
    const owner = this.address !== undefined && this.owners.get(name);
    const why = owner
      ? `the server that writes ${quote(name)} does not answer at ${owner}; if that is the ` +
        `wrong address, give it --advertise`
      : `another guard writes ${quote(name)}, or is about to`;
    return new GuardError("unavailable", why);
  }

  /** An experiment that has a history, and that the file has left out. */
  leftOut(name: string): Listing | undefined {
    const listing = this.listings.get(name);
    return this.all.has(name) || listing?.deleted ? undefined : listing;
  }

  get refusal(): GuardError | undefined {
    return this.#refusal;
  }

  get #standingBy(): string {
    return `another guard is writing to ${this.host.store.name}, so this one stands by`;
  }

  /** Runs a step once the earlier ones are over. */
  step<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.#steps.then(work);
    this.#steps = result.catch(() => {});
    return result;
  }

  /** Asks the store something, and starts afresh if it fails. */
  async asking<Result>(work: () => MaybePromise<Result>): Promise<Result> {
    if (this.#refusal) throw this.#refusal;
    try {
      return await work();
    } catch (error) {
      throw error instanceof DamagedHistory ? error : this.#fail(error);
    }
  }

  /** Takes its experiments from a store that is connected, and gives their starts. */
  begin(): Promise<Promise<unknown>[]> {
    return this.step(async () => {
      const starts = await this.#survey(false);
      if (this.#resetsOwed === 0) this.#refusal = undefined;
      this.#tellReadiness();
      this.#later();
      return starts;
    });
  }

  /** Looks at the store afresh. Callers who ask together share one look. */
  survey(): Promise<void> {
    return this.#nextSurvey ??= this.step(async () => {
      this.#nextSurvey = undefined;
      await this.surveyNow();
    });
  }

  /** The same, within a step. */
  async surveyNow(): Promise<void> {
    await this.asking(() => this.#survey(false)).catch(() => {});
  }

  /** What the store lists. It takes and gives up nothing. */
  look(): MaybePromise<Survey> {
    // Only servers with the same experiments in their files can take each other's.
    const team = hash("sha256", JSON.stringify([...this.file.keys()].sort()), "base64");
    return this.host.store.survey(team, this.address ?? undefined);
  }

  async #survey(mayGive: boolean): Promise<Promise<unknown>[]> {
    const { store } = this.host;
    const { listings, servers } = await this.look();
    await this.#enrol(this.listings = new Map(listings.map((one) => [one.name, one])));
    const others = [...this.owners.keys()];
    const free = others.filter((name) => this.owners.get(name) === null);
    if (this.address === undefined) {
      // It cannot pass a call on, so it stands by unless it can have them all.
      const wanted = this.held.size > 0 ? free : others;
      const isTaken = wanted.length > 0 && await store.acquire(wanted);
      if (!isTaken) { for (const name of wanted) this.owners.set(name, ""); }
      return isTaken ? await this.#startAll(wanted) : [];
    }
    const counts = { total: this.all.size, holding: this.held.size, servers: servers + 1 };
    const open = [...this.held].filter((name) => this.all.get(name)!.isOpen);
    const { take, give } = this.#sharing.moves(counts, open, free);
    const taken: string[] = [];
    for (const name of take) {
      if (await store.acquire([name])) taken.push(name);
      else this.owners.set(name, "");
    }
    for (const name of mayGive ? give : []) if (this.held.has(name)) await this.release(name);
    return await this.#startAll(taken);
  }

  /** A lock may have been free because its experiment was deleted during the survey, so it looks again. */
  async #startAll(locked: readonly string[]): Promise<Promise<unknown>[]> {
    const { store } = this.host;
    if (locked.length === 0) return [];
    const { listings } = await this.look();
    const gone = listings.filter((one) => one.deleted && !isServed(this.file.get(one.name), one))
      .map(({ name }) => name).filter((name) => locked.includes(name));
    for (const name of gone) {
      this.all.delete(name);
      this.owners.delete(name);
      await store.release(name);
    }
    return locked.filter((name) => !gone.includes(name)).map((name) => this.#hold(name).start());
  }

  /** Brings the list up to what the file and the store say. */
  async #enrol(listings: ReadonlyMap<string, Listing>): Promise<void> {
    const owners = new Map<string, string | null>();
    for (const name of new Set([...this.file.keys(), ...listings.keys(), ...this.all.keys()])) {
      const [inFile, listing] = [this.file.get(name), listings.get(name)];
      if (this.held.has(name)) {
        if (!inFile && this.all.get(name)!.inFile) await this.drop(name);
      } else if (!isServed(inFile, listing)) this.all.delete(name);
      else {
        // It may have been deleted and made anew, so nothing is remembered of another's.
        if (!this.all.has(name) || listing?.deleted || listing?.owner) this.add(name);
        this.all.get(name)!.inFile = inFile;
        owners.set(name, listing?.owner ?? null);
        this.#sharing.see(name, inFile?.stored.file ?? undefined, listing?.file);
      }
    }
    this.owners = owners;
  }

  add(name: string): Supervisor {
    const supervisor = new Supervisor(name, this.file.get(name), this.host);
    this.all.set(name, supervisor);
    return supervisor;
  }

  #hold(name: string): Supervisor {
    if (this.#resetsOwed > 0 || this.#closing) throw this.#refusal;
    this.held.add(name);
    this.owners.delete(name);
    return this.all.get(name) ?? this.add(name);
  }

  /** Becomes the writer of an experiment, which has yet to be started, unless another is. */
  async acquire(name: string): Promise<Supervisor> {
    if (await this.asking(() => this.host.store.acquire([name]))) return this.#hold(name);
    throw new Taken(name);
  }

  /** Stops an experiment, and lets go of its lock. */
  async release(name: string): Promise<void> {
    this.held.delete(name);
    this.owners.set(name, null);
    await this.all.get(name)!.stop(this.refusalFor(name)!, true);
    this.add(name);
    await this.asking(() => this.host.store.release(name));
  }

  async drop(name: string): Promise<void> {
    await this.release(name);
    this.all.delete(name);
    this.owners.delete(name);
  }

  #later(): void {
    if (this.#closing) return;
    const isWaiting = this.readiness !== "ready";
    this.#timer = setTimeout(() => this.#tick(), isWaiting ? RETRY : TICK);
    // A program that has nothing else to do may end.
    if (!isWaiting) this.#timer.unref();
  }

  /** Gives each experiment its tick. A few share a commit, and other calls are let in between. */
  async #tickExperiments(): Promise<void> {
    const timeSlice = new TimeSlice();
    let turns = 0;
    for (const name of [...this.held]) {
      const tookTurn = !this.#refusal && this.held.has(name) && this.all.get(name)!.tick();
      if (tookTurn && ++turns % 8 === 0 || timeSlice.isDue) await timeSlice.giveWay();
    }
  }

  async #tick(): Promise<void> {
    const { store, clock } = this.host;
    clock.now();
    this.#ticking ??= this.#tickExperiments().finally(() => this.#ticking = undefined);
    await this.step(async () => {
      if (this.#closing || this.#resetsOwed > 0) return;
      if (this.#refusal) await store.connect();
      else await store.check();
      if (store.shared || this.#refusal) await this.#survey(true);
      // A failure meanwhile stands until its reset, which lets go of the locks.
      if (this.#closing || this.#resetsOwed > 0) return;
      this.#refusal = undefined;
      this.#tellReadiness();
      await this.upkeep();
    }).catch((error) => this.#fail(error, true));
    await this.#steps;
    this.#later();
  }

  #tellReadiness(): void {
    const ready = `the guard is ready, and writes to ${this.host.store.name}`;
    if (this.readiness === "standby") this.#tell(this.#standingBy);
    else if (this.readiness === "ready" && this.#lastNotice) this.#tell(ready);
  }

  #tell(message: string): void {
    if (message !== this.#lastNotice) this.host.notify(message);
    this.#lastNotice = message;
  }

  /** The locks may be gone, so every experiment stops. */
  #fail(error: unknown, isStep: boolean = false): GuardError {
    if (this.#closing || error === this.#refusal) return this.#refusal!;
    if (this.#refusal && this.held.size === 0 && !isStep) return this.#refusal;
    const { store } = this.host;
    const message = error instanceof InputError
      ? `the guard cannot go on: ${error.message}`
      : `the guard cannot use its store ${store.name}, and keeps trying: ${messageOf(error)}`;
    const refusal = this.#refusal = new GuardError("unavailable", message, { cause: error });
    this.#tell(message);
    this.#resetsOwed++;
    const stopping = [...this.held].map((name) => this.all.get(name)!.stop(refusal, false));
    this.held.clear();
    // A connection that cannot even be closed is dropped all the same.
    this.step(() =>
      Promise.all(stopping).then(() => store.reset()).finally(() => this.#resetsOwed--)
    ).catch(() => {});
    return refusal;
  }

  /** `last` is each experiment's last call. */
  close(last?: Call["run"]): Promise<void> {
    const refusal = this.#refusal = new GuardError("unavailable", "the guard has been closed");
    clearTimeout(this.#timer);
    return this.#closing ??= this.step(async () => {
      await Promise.all(
        [...this.held].map((name) => this.all.get(name)!.stop(refusal, true, last)),
      );
      await this.host.store.close();
    });
  }
}
