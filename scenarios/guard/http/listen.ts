import { InputError } from "../../../streams/model/errors.ts";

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
  let server: Deno.HttpServer<Deno.NetAddr>;
  try {
    server = Deno.serve({ hostname, port, onListen() {} }, (request) => handle(request));
  } catch (error) {
    const cause = error instanceof Deno.errors.AddrInUse
      ? "it is in use; choose another with --port"
      : (error as Error).message;
    throw new InputError(`cannot listen on port ${port} of ${hostname}: ${cause}`);
  }
  const address = server.addr.hostname;
  return {
    url: `http://${address.includes(":") ? `[${address}]` : address}:${server.addr.port}`,
    drain: () =>
      new Promise((resolve, reject) => {
        // A client that never finishes its request must not keep the process alive.
        const timer = setTimeout(() => resolve(server.unref()), DRAIN_MS);
        server.shutdown().then(resolve, reject).finally(() => clearTimeout(timer));
      }),
  };
}
