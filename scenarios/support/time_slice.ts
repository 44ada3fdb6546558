import { setImmediate, setTimeout } from "node:timers/promises";

/**
 * Milliseconds. Any other call may meet a slice of long work, so slices are short while others have
 * work. Each rest takes over a millisecond, so they are longer while none has.
 */
const [SHORT_SLICE, LONG_SLICE] = [1, 8];

/** A call that has been read is answered within this many passes of the event loop. */
const PASSES = 3;

/** A rest that took longer than this many milliseconds shows that others have work. */
const IDLE_REST = 2.5;

/** A pause of the machine looks the same, so it takes this share of the latest rests. */
const BUSY = 0.07;

/** However busy they are, long work goes on after this many rests. */
const MOST_RESTS = 5;

/** When this thread's last rest ended, and the share of the last twenty or so that were long. */
const thread = { restedAt: 0, busyShare: 0 };

/** Cuts long work into slices that give way to other calls, since all experiments share one thread. */
export class TimeSlice {
  readonly #madeAt = performance.now();

  /** One rest does for all the slices that the work is inside. */
  get isDue(): boolean {
    const slice = thread.busyShare > BUSY ? SHORT_SLICE : LONG_SLICE;
    return performance.now() - Math.max(this.#madeAt, thread.restedAt) > slice;
  }

  async giveWay(): Promise<void> {
    for (let rests = 0, isBusy = true; isBusy && rests < MOST_RESTS; rests++) {
      const began = performance.now();
      // Deno reads sockets only while it waits, which no run of `setImmediate`s makes it do.
      await setTimeout(0);
      for (let pass = 0; pass < PASSES; pass++) await setImmediate();
      thread.restedAt = performance.now();
      isBusy = thread.restedAt - began > IDLE_REST;
      thread.busyShare += (Number(isBusy) - thread.busyShare) / 20;
    }
  }
}
