import process from "node:process";
import { tell } from "./terminal.ts";

const SIGNALS = ["SIGINT", "SIGTERM"] as const;

/** A launcher passes on the Ctrl-C that the terminal also sent, so one press can arrive twice. */
const ECHO_MS = 500;
/** A supervisor sends one signal only, so no work may take longer than this to stop. */
const LIMIT_MS = 3000;

/** A module's own status, 0 above all, would pass for the command's. */
function endedEarly(status: number): void {
  tell(
    `error: the command ended early, with status ${status}: a module exits, or waits for what ` +
      `can never happen`,
  );
  process.exitCode = 1;
}

/** From here on, an end that `exit` did not ask for is a failure. */
export function guardExit(): void {
  process.on("exit", endedEarly);
}

/** Ends the program, whatever timers, threads and connections are left. */
export function exit(status?: number): never {
  process.off("exit", endedEarly);
  process.exit(status ?? process.exitCode ?? 0);
}

/** Does work that the first Ctrl-C asks to stop. A second one ends the program at once. */
export async function interruptible<Result>(
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const stop = new AbortController();
  let firstAt: number | undefined;
  let limit: ReturnType<typeof setTimeout> | undefined;
  const interrupt = (): void => {
    firstAt ??= performance.now();
    if (performance.now() - firstAt > ECHO_MS) exit(130);
    limit ??= setTimeout(() => {
      tell("Stopped without waiting for the work under way. What was written is kept.");
      exit(130);
    }, LIMIT_MS);
    stop.abort();
  };
  for (const signal of SIGNALS) process.on(signal, interrupt);
  try {
    return await work(stop.signal);
  } finally {
    clearTimeout(limit);
    const forget = (): void => SIGNALS.forEach((signal) => process.off(signal, interrupt));
    // A late echo must not end the program while it says how to resume.
    if (stop.signal.aborted) Deno.unrefTimer(Number(setTimeout(forget, ECHO_MS)));
    else forget();
  }
}
