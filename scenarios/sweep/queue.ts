import { Buffer } from "node:buffer";
import type { Queue, QueueEvents } from "bullmq";
import type { Redis } from "ioredis";
import manifest from "../../deno.json" with { type: "json" };
import type { FileInfo } from "../../streams/events/header.ts";
import { InputError } from "../../streams/model/errors.ts";
import { Files, sha256Of } from "../files/files.ts";
import { pathsOf } from "../spec/paths.ts";
import {
  connect,
  fileKey,
  JOB_VERSION,
  loadBullMq,
  QUEUE_NAME,
  type QueuedRun,
  serverOf,
} from "./redis.ts";
import { type Outcome, type Runner, type RunnerControls, RunnerLost, type Task } from "./task.ts";

/** A file stays on the server for this long after the last sweep that uses it was heard from. */
const FILE_SECONDS = 3600;
const RENEW_FILES_MS = 60_000;
const PATIENCE_MS = 3000;

/** A run that is on the queue, or with a worker. */
interface Pending {
  readonly controls: RunnerControls;
  resolve(outcome: Outcome): void;
  reject(error: Error): void;
}

/** Plays runs by putting them on a BullMQ queue, for workers on any machine to take. */
export class QueueRunner implements Runner {
  /** More than any set of workers takes, and few enough that a killed sweep leaves little behind. */
  readonly capacity = 1000;
  readonly #sweep = crypto.randomUUID();
  readonly #pending = new Map<string, Pending>();
  readonly #uploads = new Map<string, Promise<void>>();
  readonly #lost = Promise.withResolvers<never>();
  readonly #renewal = setInterval(() => this.#renewFiles(), RENEW_FILES_MS);
  #patience: ReturnType<typeof setTimeout> | undefined;
  #count = 0;
  #closing: Promise<void> | undefined;

  static async connect(url: string): Promise<QueueRunner> {
    const server = serverOf(url);
    const connection = await connect(server, false);
    const { Queue, QueueEvents } = await loadBullMq();
    const queue = new Queue<QueuedRun>(QUEUE_NAME, { connection });
    // From the stream's present end, so that nothing is missed while the listener starts.
    const [last] = await connection.xrevrange(queue.toKey("events"), "+", "-", "COUNT", 1);
    const events = new QueueEvents<Outcome>(QUEUE_NAME, {
      connection,
      lastEventId: last?.[0] ?? "0",
    });
    return new QueueRunner(server.name, connection, queue, events);
  }

  private constructor(
    private readonly name: string,
    private readonly redis: Redis,
    private readonly queue: Queue<QueuedRun>,
    private readonly events: QueueEvents<Outcome>,
  ) {
    // A server that restarted may have forgotten the runs, so waiting for it could be for ever.
    const lose = (): void => this.#lost.reject(new RunnerLost(`lost the queue at ${name}`));
    this.#lost.promise.catch(() => {});
    redis.on("end", lose);
    queue.on("error", lose);
    events.on("error", lose);
    const pending = (id: string): Pending | undefined => this.#pending.get(id);
    events.on("active", ({ jobId }) => pending(jobId) && clearTimeout(this.#patience));
    events.on("progress", ({ jobId, data }) => pending(jobId)?.controls.onProgress?.(Number(data)));
    events.on("completed", ({ jobId, returnvalue }) => pending(jobId)?.resolve(returnvalue));
    events.on("failed", ({ jobId, failedReason }) => {
      pending(jobId)?.reject(new InputError(`on a worker: ${failedReason}`));
    });
    events.on("stalled", ({ jobId }) => {
      pending(jobId)?.controls.onNote?.("A worker went silent; its run is back on the queue.");
    });
  }

  async play(task: Task, controls: RunnerControls): Promise<Outcome | undefined> {
    const { signal, onNote } = controls;
    const jobId = `${this.#sweep}-${this.#count++}`;
    const { promise, resolve, reject } = Promise.withResolvers<Outcome | undefined>();
    const stop = (): void => resolve(undefined);
    this.#pending.set(jobId, { controls, resolve, reject });
    this.#patience ??= setTimeout(
      () => onNote?.(`Waiting for a worker to take runs from ${this.name}.`),
      PATIENCE_MS,
    );
    signal?.addEventListener("abort", stop);
    try {
      const played = Promise.all([promise, this.#add(jobId, task)]);
      const [outcome] = await Promise.race([played, this.#lost.promise]);
      // A run that a worker holds cannot be removed; it finishes, and is forgotten.
      if (!outcome) await this.queue.remove(jobId);
      return outcome;
    } finally {
      signal?.removeEventListener("abort", stop);
      this.#pending.delete(jobId);
    }
  }

  close(): Promise<void> {
    clearInterval(this.#renewal);
    clearTimeout(this.#patience);
    return this.#closing ??= Promise.allSettled([this.events.close(), this.queue.close()])
      .then(() => this.redis.disconnect());
  }

  async #add(jobId: string, { spec, source, files: all }: Task): Promise<void> {
    const paths = pathsOf(spec.scenario).map(({ path }) => path);
    const files = all.filter(({ path }) => paths.includes(path));
    const data = { formatVersion: JOB_VERSION, belay: manifest.version, ...spec, files };
    try {
      await Promise.all(files.map((file) => this.#upload(file, source as string)));
      await this.queue.add("run", data, { jobId, removeOnComplete: true, removeOnFail: true });
    } catch (error) {
      throw new RunnerLost(`cannot put runs on ${this.name} (${(error as Error).message})`);
    }
  }

  /** Sends a file once, and not at all if the server has it. Workers check what they get. */
  #upload({ path, sha256 }: FileInfo, source: string): Promise<void> {
    const key = fileKey(sha256);
    const send = async (): Promise<void> => {
      if (await this.redis.expire(key, FILE_SECONDS)) return;
      const bytes = Files.under(source).bytes(path);
      if (sha256Of(bytes) !== sha256) throw new Error(`${path} has changed since the sweep began`);
      await this.redis.set(key, Buffer.from(bytes), "EX", FILE_SECONDS);
    };
    if (!this.#uploads.has(key)) this.#uploads.set(key, send());
    return this.#uploads.get(key)!;
  }

  #renewFiles(): void {
    // A lost connection is reported by the runs that wait on it.
    for (const key of this.#uploads.keys()) this.redis.expire(key, FILE_SECONDS).catch(() => {});
  }
}
