import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import { InputError } from "../../../streams/model/errors.ts";
import { json } from "./body.ts";

/** How long a stop waits for requests under way. Supervisors commonly kill after ten seconds. */
const DRAIN_MS = 5000;

export interface Server {
  readonly url: string;
  /** Takes no more requests, and waits for those that it has. */
  drain(): Promise<void>;
}

export function listen(
  handle: (request: Request) => Response | Promise<Response>,
  hostname: string,
  port: number,
): Server {
  let [underWay, draining] = [0, false];
  async function counted(request: Request): Promise<Response> {
    if (draining) {
      const body = { error: "the server is stopping", code: "unavailable" };
      return json(body, 503, { connection: "close" });
    }
    underWay++;
    try {
      return await handle(request);
    } finally {
      underWay--;
    }
  }

  let server: Deno.HttpServer<Deno.NetAddr>;
  try {
    server = Deno.serve({ hostname, port, onListen(): void {} }, counted);
  } catch (error) {
    const cause = error instanceof Deno.errors.AddrInUse
      ? "it is in use; choose another with --port"
      : (error as Error).message;
    throw new InputError(`cannot listen on port ${port} of ${hostname}: ${cause}`);
  }
  const address = server.addr.hostname;
  return {
    url: `http://${address.includes(":") ? `[${address}]` : address}:${server.addr.port}`,
    async drain(): Promise<void> {
      draining = true;
      // A client that never finishes its request must not keep the process alive.
      const late = AbortSignal.timeout(DRAIN_MS);
      // Deno's own shutdown cuts off a body that is still arriving.
      while (underWay > 0 && !late.aborted) await setTimeout(10);
      const closed = server.shutdown();
      if (!late.aborted) await Promise.race([closed, once(late, "abort")]);
    },
  };
}
