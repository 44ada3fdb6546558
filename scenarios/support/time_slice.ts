import { setImmediate, setTimeout } from "node:timers/promises";

/**
 * Milliseconds. Any other call may meet a slice of long work, so slices are short while others have
 * work. Each rest takes over a millisecond, so they are longer once there has been none for `CALM`.
 */
const [SHORT_SLICE, LONG_SLICE, CALM] = [1, 8, 1000];

/** A call that has been read is answered within this many passes of the event loop. */
const PASSES = 3;

/** A rest that took longer than this many milliseconds shows that others have work. */
const IDLE_REST = 2.5;

/** However busy they are, long work goes on after this many rests. */
const MOST_RESTS = 5;

/** When a rest on this thread last showed that others have work. */
let othersWorkedAt = -Infinity;

/** Cuts long work into slices that give way to other calls, since all experiments share one thread. */
export class TimeSlice {
  #since = performance.now();

  get isDue(): boolean {
    const slice = this.#since - othersWorkedAt < CALM ? SHORT_SLICE : LONG_SLICE;
    return performance.now() - this.#since > slice;
  }

  async giveWay(): Promise<void> {
    for (let rests = 0; rests < MOST_RESTS; rests++) {
      const began = performance.now();
      // Deno reads sockets only while it waits, which no run of `setImmediate`s makes it do.
      await setTimeout(0);
      for (let pass = 0; pass < PASSES; pass++) await setImmediate();
      this.#since = performance.now();
      if (this.#since - began <= IDLE_REST) return;
      othersWorkedAt = this.#since;
    }
  }
}
