/** The entry of each Web Worker: it performs one task at a time for a pool. */

import { plainError, type Reply, type Request } from "./messages.ts";
import { ThreadRunner } from "./thread_runner.ts";

/** The two members of a worker's global scope that are used, which a window's types lack. */
interface Scope {
  onmessage(event: MessageEvent<Request>): void;
  postMessage(reply: Reply): void;
}

const scope = self as unknown as Scope;
const runner = new ThreadRunner();
let stop = new AbortController();

scope.onmessage = async ({ data: request }): Promise<void> => {
  if (request.type === "stop") return stop.abort();
  stop = new AbortController();
  try {
    const value = request.type === "inspect"
      ? await runner.inspect(request.task)
      : await runner.play(request.task, {
        signal: stop.signal,
        onProgress: (episodes) => scope.postMessage({ type: "progress", episodes }),
      });
    scope.postMessage({ type: "done", value });
  } catch (error) {
    scope.postMessage({ type: "failed", error: plainError(error) });
  }
};
