// Tells what holds of a server's experiments and has not been told. The store notes what has, so
// there is no queue to lose, and whoever writes an experiment next goes on from there.
import { clearInterval, setInterval } from "node:timers";
import { TimeSlice } from "../../support/time_slice.ts";
import { entryOf } from "../../support/collections.ts";
import { GuardError } from "../calls/api.ts";
import { within } from "../driver/patience.ts";
import { digestOf } from "./outline.ts";
import type { Roster } from "../supervision/roster.ts";
import type { Supervisor } from "../supervision/supervisor.ts";
import { type News, newsOf } from "./news.ts";

const LOOK_MS = 5000;

/** After a post fails, it waits for the next look, and twice as long each time up to this. */
const LONGEST_WAIT_MS = 300_000;

/** A start is news only if it lasts this long, and rewards have as long to come after one. */
const START_MS = 60_000;

/** A fault that comes back within this time is the same one. */
const RELAPSE_MS = 600_000;

/** An experiment that finished longer ago than this has no news. */
const STALE_MS = 86_400_000;

/** A fault, from when it was first seen to when it last was. */
interface Spell {
  readonly since: number;
  last: number;
  news?: News;
  isTold?: boolean;
}

export class NewsWatcher {
  /** When each experiment was first seen deciding, and the ids that are known to have been told. */
  readonly #seen = new Map<Supervisor, { readonly since: number; readonly told: Set<string> }>();
  /** The store may be what has failed, so these are kept in memory. */
  readonly #faults = new Map<string | null, Spell>();
  /** How often each piece has failed since the last time that all were told. */
  readonly #failures = new Map<string, number>();
  #retry = { at: -Infinity, after: 0 };

  /** `post` gives false if the news is to be tried again. */
  constructor(readonly roster: Roster, readonly post: (news: News) => Promise<boolean>) {}

  /** Looks now, and every few seconds. What it returns gives a last look a moment, and ends that. */
  watch(report: (error: unknown) => void): () => Promise<void> {
    let looking: Promise<void> | undefined;
    const look = (): Promise<void> =>
      looking ??= this.look().catch(report).finally(() => looking = undefined);
    look();
    const timer = setInterval(look, LOOK_MS).unref();
    return () => (clearInterval(timer), within(look().then(look)));
  }

  async look(): Promise<void> {
    const { clock } = this.roster.host;
    this.#noteFaults(clock.now());
    if (clock.now() < this.#retry.at) return;
    const faults = [...this.#faults.values()].flatMap(({ news, isTold }) => !isTold && news || []);
    // One that the address cannot take does not keep the rest waiting for ever.
    const untold = [...faults, ...await this.#unknownNews()]
      .sort((a, b) => (this.#failures.get(a.id) ?? 0) - (this.#failures.get(b.id) ?? 0));
    for (const news of untold) {
      if (await (news.kind === "fault" ? this.#tellFault(news) : this.#tell(news))) {
        this.#retry.after = 0;
        continue;
      }
      this.#failures.set(news.id, (this.#failures.get(news.id) ?? 0) + 1);
      const after = Math.min(2 * this.#retry.after || LOOK_MS, LONGEST_WAIT_MS);
      return void (this.#retry = { at: clock.now() + after - LOOK_MS, after });
    }
    this.#failures.clear();
  }

  #noteFaults(now: number): void {
    const { held, all, readiness } = this.roster;
    const note = (name: string | null, words: string, isStart: boolean): void => {
      const spell = entryOf(this.#faults, name, (): Spell => ({ since: now, last: now }));
      spell.last = now;
      if (isStart && now - spell.since < START_MS) return;
      spell.news ??= newsOf(name, "fault", spell.since, words);
    };
    for (const [name, { last, news, isTold }] of this.#faults) {
      if (now - last > RELAPSE_MS && (isTold || !news)) this.#faults.delete(name);
    }
    if (readiness === "recovering") {
      note(null, "a server cannot use its store; its standard error says why", false);
    }
    for (const name of held) {
      const { fault, isOpen, hasFailed } = all.get(name)!;
      if (fault !== null) note(name, `makes no decisions, since ${fault}`, !isOpen && !hasFailed);
      else if (!this.#faults.get(name)?.news) this.#faults.delete(name);
    }
  }

  /** The news that is not known to have been told, though the store may know better. */
  async #unknownNews(): Promise<News[]> {
    const { held, all, host: { clock } } = this.roster;
    const open = new Set([...held].map((name) => all.get(name)!).filter(({ isOpen }) => isOpen));
    for (const one of this.#seen.keys()) if (all.get(one.name) !== one) this.#seen.delete(one);
    const [found, timeSlice, now]: [News[], TimeSlice, number] = [[], new TimeSlice(), clock.now()];
    for (const one of open) {
      if (one.hasFinishedFor(STALE_MS)) continue;
      const { since, told } = entryOf(this.#seen, one, () => ({ since: now, told: new Set() }));
      for (const news of digestOf(one).news) {
        const isEarly = news.kind === "rewards-stopped" && now - since < START_MS;
        if (!isEarly && !told.has(news.id)) found.push(news);
      }
      if (timeSlice.isDue) await timeSlice.giveWay();
    }
    return found;
  }

  async #tellFault(news: News): Promise<boolean> {
    return this.#faults.get(news.experiment)!.isTold = await this.post(news);
  }

  async #tell(news: News): Promise<boolean> {
    const { roster, roster: { host: { store } } } = this;
    const supervisor = roster.all.get(news.experiment!);
    const { told } = supervisor && this.#seen.get(supervisor) || {};
    if (!supervisor || !told) return true;
    try {
      if (!await roster.asking(() => store.wasTold(news.id))) {
        // A turn ends with its commit, so nothing is told that a crash could undo.
        await supervisor.take({ units: [], urgent: true, run: () => {} });
        if (!await this.post(news)) return false;
        await roster.asking(() => store.noteTold(supervisor.name, news.id));
      }
      told.add(news.id);
    } catch (error) {
      // It has failed or been handed over, so this is left to its next start.
      if (!(error instanceof GuardError)) throw error;
    }
    return true;
  }
}
