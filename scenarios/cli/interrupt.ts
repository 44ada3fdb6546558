import process from "node:process";

const SIGNALS = ["SIGINT", "SIGTERM"] as const;

/** A launcher passes on the Ctrl-C that the terminal also sent, so one press can arrive twice. */
const ECHO_MS = 500;

/** Does work that the first Ctrl-C asks to stop. A second one ends the program at once. */
export async function interruptible<Result>(
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const stop = new AbortController();
  let firstAt: number | undefined;
  const interrupt = (): void => {
    firstAt ??= performance.now();
    if (performance.now() - firstAt > ECHO_MS) process.exit(130);
    stop.abort();
  };
  for (const signal of SIGNALS) process.on(signal, interrupt);
  try {
    return await work(stop.signal);
  } finally {
    const forget = (): void => SIGNALS.forEach((signal) => process.off(signal, interrupt));
    // A late echo must not end the program while it says how to resume.
    if (stop.signal.aborted) Deno.unrefTimer(Number(setTimeout(forget, ECHO_MS)));
    else forget();
  }
}
