import { work, type WorkOptions } from "../../sweep/queue_worker.ts";
import { printable } from "../../support/text/printable.ts";
import { interruptible } from "../terminal/interrupt.ts";
import { tell } from "../terminal/terminal.ts";

type WorkerFlags = Pick<WorkOptions, "jobs" | "allowModules"> & { readonly queue: string };

/** Takes runs from a queue until Ctrl-C. */
export function worker({ queue, jobs, allowModules }: WorkerFlags): Promise<void> {
  return interruptible((signal) =>
    work(queue, { jobs, allowModules, signal, tell: (text) => tell(printable(text)) })
  );
}
