import { demand } from "../../streams/model/errors.ts";
import { errorOf, type Reply, type Request } from "./messages.ts";
import type { Controls, Inspection, LocalRunner, Outcome, Runner, Task } from "./task.ts";
import { ThreadRunner } from "./thread_runner.ts";

/** Each job holds a heap of its own, so a slip of the finger could exhaust the memory. */
const MAX_JOBS = 1024;

/** How many runs to play at a time: as asked, or one for each core. */
export function jobCount(jobs: number | undefined): number {
  if (jobs === undefined) return navigator.hardwareConcurrency;
  const valid = Number.isInteger(jobs) && jobs >= 1 && jobs <= MAX_JOBS;
  demand(valid, "jobs", jobs, `a whole number from 1 to ${MAX_JOBS}`);
  return jobs;
}

/** This thread, when there is one job or one run; otherwise Web Workers. */
export function localRunner(jobs: number | undefined, runs: number): LocalRunner {
  const capacity = Math.min(jobCount(jobs), runs);
  return capacity > 1 ? new Pool(capacity) : new ThreadRunner();
}

/** Workers on any machine, through the Redis server at `url`. Only this loads BullMQ. */
export async function queueRunner(url: string): Promise<Runner> {
  return (await import("./queue.ts")).QueueRunner.connect(url);
}

/** Web Workers, started as they are needed. Callers keep to its capacity. */
export class Pool implements LocalRunner {
  readonly #all = new Set<Worker>();
  /** The last to finish is the next to start, since it has the data at hand. */
  #idle: Worker[] = [];

  constructor(readonly capacity: number) {}

  inspect(task: Task): Promise<Inspection> {
    return this.#ask({ type: "inspect", task }, {});
  }

  play(task: Task, controls: Controls): Promise<Outcome> {
    return this.#ask({ type: "play", task }, controls);
  }

  close(): void {
    for (const worker of this.#all) this.#dismiss(worker);
  }

  async #ask<Value>(request: Request, { signal, onProgress }: Controls): Promise<Value> {
    const worker = this.#idle.pop() ?? this.#start();
    const stop = (): void => worker.postMessage({ type: "stop" } satisfies Request);
    const { promise, resolve, reject } = Promise.withResolvers<Value>();
    worker.onmessage = ({ data: reply }: MessageEvent<Reply>): void => {
      if (reply.type === "progress") onProgress?.(reply.episodes);
      else if (reply.type === "done") resolve(reply.value as Value);
      else reject(errorOf(reply.error));
    };
    // An error outside the run, as on a timer that a user's module set, ends that worker alone.
    worker.onerror = (event): void => {
      event.preventDefault();
      this.#dismiss(worker);
      reject(errorOf({ name: "Error", message: event.message }));
    };
    worker.postMessage(request);
    if (signal?.aborted) stop();
    signal?.addEventListener("abort", stop);
    try {
      return await promise;
    } finally {
      signal?.removeEventListener("abort", stop);
      if (this.#all.has(worker)) this.#idle.push(worker);
    }
  }

  #start(): Worker {
    const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
    this.#all.add(worker);
    return worker;
  }

  #dismiss(worker: Worker): void {
    worker.terminate();
    this.#all.delete(worker);
    this.#idle = this.#idle.filter((other) => other !== worker);
  }
}
