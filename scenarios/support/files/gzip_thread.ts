// Gzips one chunk of a log while the run writes the next. Deno's own asynchronous gzip stays on the
// calling thread. This file is the thread's entry too, so a bundle needs no path to another.
import { Worker, workerData } from "node:worker_threads";
import { gzipSync } from "node:zlib";

const ROLE = "belay-gzip";
const SIZE = 2 ** 20;
/** Room for `control`. V8 copies shared memory byte by byte unless it starts at a multiple of 8. */
const HEAD = 16;
/** A chunk takes a few milliseconds, so a thread that is silent for this long is not waited for. */
const PATIENCE_MS = 2000;

/** The places in `control`, and the states of the first, which is 0 until the thread has started. */
const [STATE, GIVEN, ZIPPED] = [0, 1, 2];
const [IDLE, BUSY, DONE] = [1, 2, 3];

/** The memory that the two threads share. */
interface SharedBuffers {
  readonly control: Int32Array;
  readonly input: Uint8Array;
  readonly output: Uint8Array;
}

function buffersOn(memory: SharedArrayBuffer): SharedBuffers {
  return {
    control: new Int32Array(memory, 0, 3),
    input: new Uint8Array(memory, HEAD, SIZE),
    output: new Uint8Array(memory, HEAD + SIZE),
  };
}

/** One gzip member. */
export function gzip(bytes: Uint8Array): Uint8Array {
  return gzipSync(bytes, { level: 1, chunkSize: 2 ** 17 });
}

/** A thread that takes one chunk at a time. It starts at the first, and keeps no process alive. */
export class GzipThread {
  readonly #memory = new SharedArrayBuffer(3 * SIZE);
  readonly #buffers = buffersOn(this.#memory);
  #worker: Worker | undefined;

  /** Whether it took a copy of the chunk. If it did, `take` must follow. */
  give(bytes: Uint8Array): boolean {
    const { control, input } = this.#buffers;
    this.#worker ??= this.#start();
    if (bytes.length > SIZE || Atomics.load(control, STATE) !== IDLE) return false;
    input.set(bytes);
    control[GIVEN] = bytes.length;
    move(control, BUSY);
    return true;
  }

  /** Waits for the chunk, gzipped. The next `give` overwrites it. */
  take(): Uint8Array {
    const { control, input, output } = this.#buffers;
    if (Atomics.wait(control, STATE, BUSY, PATIENCE_MS) === "timed-out") {
      return gzip(input.subarray(0, control[GIVEN]));
    }
    Atomics.store(control, STATE, IDLE);
    return output.subarray(0, control[ZIPPED]);
  }

  close(): void {
    this.#worker?.terminate();
  }

  #start(): Worker {
    const worker = new Worker(new URL(import.meta.url), { workerData: { [ROLE]: this.#memory } });
    // A thread that has failed is never idle, so it is given nothing.
    worker.on("error", () => {}).unref();
    return worker;
  }
}

function move(control: Int32Array, state: number): void {
  Atomics.store(control, STATE, state);
  Atomics.notify(control, STATE);
}

function work({ control, input, output }: SharedBuffers): never {
  move(control, IDLE);
  for (;;) {
    for (let state; (state = Atomics.load(control, STATE)) !== BUSY;) {
      Atomics.wait(control, STATE, state);
    }
    const zipped = gzip(input.subarray(0, control[GIVEN]));
    output.set(zipped);
    control[ZIPPED] = zipped.length;
    move(control, DONE);
  }
}

if (workerData?.[ROLE]) work(buffersOn(workerData[ROLE]));
