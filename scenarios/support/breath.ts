import { setImmediate, setTimeout } from "node:timers/promises";

/** Milliseconds. Long work can go on for minutes, and any other call may meet a slice of it. */
const SLICE = 2;

/** A call that has been read is answered within this many passes of the event loop. */
const PASSES = 3;

/** A rest that took longer than this many milliseconds shows that others have work. */
const IDLE_REST = 2.5;

/** However busy they are, long work goes on after this many rests. */
const MOST_RESTS = 5;

/** Cuts long work into slices that give way to other calls, since all experiments share one thread. */
export class Breath {
  #since = performance.now();

  get isDue(): boolean {
    return performance.now() - this.#since > SLICE;
  }

  async take(): Promise<void> {
    for (let rests = 0, took = Infinity; rests < MOST_RESTS && took > IDLE_REST; rests++) {
      const began = performance.now();
      // Deno reads sockets only while it waits, which no run of `setImmediate`s makes it do.
      await setTimeout(0);
      for (let pass = 0; pass < PASSES; pass++) await setImmediate();
      this.#since = performance.now();
      took = this.#since - began;
    }
  }
}
