import { Buffer } from "node:buffer";
import { setTimeout as sleep } from "node:timers/promises";
import type { Queue } from "bullmq";
import type { Redis } from "ioredis";
import type { FileInfo } from "../../streams/events/header.ts";
import { InputError } from "../../streams/model/errors.ts";
import { pathsOf } from "../define/spec/paths.ts";
import { entryOf } from "../support/collections.ts";
import { Files, sha256Of } from "../support/files/files.ts";
import {
  connect,
  droppedKey,
  fileKey,
  JOB_VERSION,
  loadBullMq,
  QUEUE_NAME,
  type QueuedRun,
  RESULT_SECONDS,
  serverOf,
  TIDY_MS,
  within,
} from "./redis.ts";
import { checkOutcome } from "./stored.ts";
import { type Controls, type Outcome, type Runner, RunnerLost, type Task } from "./task.ts";
import manifest from "../../deno.json" with { type: "json" };

/** A file stays on the server for this long after the last sweep that uses it was heard from. */
const FILE_SECONDS = 3600;
const RENEW_FILES_SECONDS = 60;
const POLL_MS = 200;
const WORKERLESS_SECONDS = 3;
/** A server that answers nothing for this long is lost. Each megabyte on its way adds a second. */
const SILENT_SECONDS = 10;

/** A run whose result has not been read. */
interface Pending {
  readonly controls: Controls;
  /** Whether the server has it yet. */
  sent: boolean;
  /** How many workers have gone silent with it. */
  stalls: number;
  resolve(value: unknown): void;
  reject(error: Error): void;
}

/**
 * Plays runs by putting them on a BullMQ queue, for workers on any machine to take. It asks the
 * server how each run stands, and trusts no event: one that is missed would never come again.
 */
export class QueueRunner implements Runner {
  /** More than any set of workers takes, and few enough that a killed sweep leaves little behind. */
  readonly capacity = 1000;
  readonly #sweep = crypto.randomUUID();
  readonly #pending = new Map<string, Pending>();
  readonly #uploads = new Map<string, Promise<void>>();
  /** Aborted, with the reason, when no more results can come. */
  readonly #end = new AbortController();
  /** Seconds are counted, not read from a clock, since a suspended sweep has not been waiting. */
  readonly #clock = setInterval(() => this.#tick(), 1000);
  readonly #seconds = { all: 0, silent: 0, workerless: 0 };
  #megabytes = 0;
  #count = 0;
  #closing: Promise<void> | undefined;

  static async connect(url: string): Promise<QueueRunner> {
    const server = serverOf(url);
    const connection = await connect(server, true);
    const { Queue } = await loadBullMq();
    return new QueueRunner(server.name, connection, new Queue(QUEUE_NAME, { connection }));
  }

  private constructor(
    private readonly name: string,
    private readonly redis: Redis,
    private readonly queue: Queue<QueuedRun>,
  ) {
    // A connection that drops is made again, and a server that stays away is found by its silence.
    queue.on("error", () => {});
    this.#watch().catch(({ message }) => this.#lose(message));
  }

  async play(task: Task, controls: Controls): Promise<Outcome | undefined> {
    this.#end.signal.throwIfAborted();
    const { signal } = controls;
    const id = `${this.#sweep}-${this.#count++}`;
    const { promise, resolve, reject } = Promise.withResolvers<unknown>();
    const stop = (): void => resolve(undefined);
    signal?.addEventListener("abort", stop);
    const run = { controls, sent: false, stalls: 0, resolve, reject };
    this.#pending.set(id, run);
    this.#add(id, task).then(
      () => run.sent = true,
      ({ message }) => this.#lose(`it took no runs: ${message}`),
    );
    const value = await promise.finally(() => signal?.removeEventListener("abort", stop));
    return value === undefined ? undefined : checkOutcome(value, task.spec, "a worker's result");
  }

  close(): Promise<void> {
    clearInterval(this.#clock);
    this.#lose("it was closed");
    return this.#closing ??= within(TIDY_MS + this.#pending.size, this.#withdraw())
      .then(() => this.redis.disconnect());
  }

  /** A run that a worker holds cannot be removed, so that worker is told to drop it. */
  async #withdraw(): Promise<void> {
    await Promise.all([...this.#pending.keys()].map(async (id) => {
      if (await this.queue.remove(id)) return;
      await this.redis.set(droppedKey(id), "", "EX", RESULT_SECONDS);
    }));
    await this.queue.close();
  }

  #lose(why: string): void {
    this.#end.abort(new RunnerLost(`lost the queue at ${this.name} (${why})`));
    for (const { reject } of this.#pending.values()) reject(this.#end.signal.reason);
  }

  #tick(): void {
    const seconds = this.#seconds;
    if (++seconds.silent > SILENT_SECONDS + this.#megabytes) this.#lose("it does not answer");
    const [first] = this.#pending.values();
    if (first?.sent && ++seconds.workerless === WORKERLESS_SECONDS && seconds.silent < 2) {
      first.controls.onNote?.(`Waiting for a worker to take runs from ${this.name}.`);
    }
    if (++seconds.all % RENEW_FILES_SECONDS !== 0) return;
    for (const key of this.#uploads.keys()) this.redis.expire(key, FILE_SECONDS).catch(() => {});
  }

  async #watch(): Promise<void> {
    while (!this.#end.signal.aborted) {
      await this.redis.ping();
      this.#seconds.silent = 0;
      const sent = [...this.#pending].filter(([, run]) => run.sent);
      // A job can outlast its place in the queue. Any such job is the oldest in the end.
      if (sent[0] && await this.queue.getJobState(sent[0][0]) === "unknown") throw lostRunsError();
      await Promise.all(sent.map(([id, run]) => this.#ask(id, run)));
      await sleep(POLL_MS);
    }
  }

  async #ask(id: string, run: Pending): Promise<void> {
    const key = this.queue.toKey(id);
    const [name, taken, finished, progress, stalls] = await this.redis
      .hmget(key, "name", "processedOn", "finishedOn", "progress", "stc");
    this.#seconds.silent = 0;
    if (name === null) throw lostRunsError();
    if (taken === null) return;
    if (Number(stalls) > run.stalls) {
      run.controls.onNote?.("A worker went silent; its run is back on the queue.");
    }
    run.stalls = Number(stalls);
    if (finished !== null || await this.redis.exists(`${key}:lock`)) this.#seconds.workerless = 0;
    if (finished === null) return run.controls.onProgress?.(Number(progress));
    const job = await this.queue.getJob(id);
    if (!job) throw lostRunsError();
    if (job.returnvalue) run.resolve(job.returnvalue);
    else run.reject(new InputError(`on a worker: ${job.failedReason}`));
    await this.queue.remove(id);
    this.#pending.delete(id);
  }

  async #add(jobId: string, { spec, source, files: all }: Task): Promise<void> {
    const paths = pathsOf(spec.scenario).map(({ path }) => path);
    const files = all.filter(({ path }) => paths.includes(path));
    const { plannedBy: belay = manifest.version, ...run } = spec;
    const data = { formatVersion: JOB_VERSION, belay, ...run, files } as const;
    await Promise.all(files.map((file) => this.#upload(file, source as string)));
    this.#end.signal.throwIfAborted();
    const kept = { age: RESULT_SECONDS };
    await this.queue.add("run", data, { jobId, removeOnComplete: kept, removeOnFail: kept });
  }

  /** Sends a file once, and not at all if the server has it. Workers check what they get. */
  #upload({ path, sha256 }: FileInfo, source: string): Promise<void> {
    const key = fileKey(sha256);
    const send = async (): Promise<void> => {
      if (await this.redis.expire(key, FILE_SECONDS)) return;
      const bytes = Files.under(source).bytes(path);
      if (sha256Of(bytes) !== sha256) throw new Error(`${path} has changed since the sweep began`);
      this.#megabytes += bytes.length / 2 ** 20;
      await this.redis.set(key, Buffer.from(bytes), "EX", FILE_SECONDS);
      this.#megabytes -= bytes.length / 2 ** 20;
    };
    return entryOf(this.#uploads, key, send);
  }
}

function lostRunsError(): Error {
  return new Error("it has forgotten this sweep's runs");
}
