// The server is node:http's, since Deno.serve has no time limits, and answers an empty 400 to
// `Upgrade: h2c`, which Java's default client sends.
import { Buffer } from "node:buffer";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo, Socket } from "node:net";
import { setTimeout } from "node:timers/promises";
import { InputError } from "../../../streams/model/errors.ts";
import { type Answer, json } from "./body.ts";

/** How long a stop waits for requests under way. Supervisors commonly kill after ten seconds. */
const DRAIN_MS = 5000;

/** How long a request may take to arrive, body and all. */
const ARRIVAL_MS = 10_000;

/** Longer than a load balancer's usual minute, so that it never reuses a connection as it closes. */
const IDLE_MS = 75_000;

const STOPPING = json({ error: "the server is stopping", code: "unavailable" }, 503, {
  connection: "close",
});

export interface Server {
  readonly url: string;
  /** Takes no more requests, and waits for those that it has. */
  drain(): Promise<void>;
}

function send(response: ServerResponse, { status, headers, text }: Answer): void {
  const length = `${Buffer.byteLength(text)}`;
  response.writeHead(status, { ...headers, "content-length": length }).end(text);
}

export async function listen(
  handle: (request: IncomingMessage) => Promise<Answer>,
  hostname: string,
  port: number,
  arrivalMs: number = ARRIVAL_MS,
  idleMs: number = IDLE_MS,
): Promise<Server> {
  let draining = false;
  /** Each connection's last response. One that waits behind another never closes if the client goes. */
  const latest = new Map<Socket, ServerResponse>();
  const isBusy = (): boolean => latest.values().some((response) => !response.writableFinished);
  const server = createServer({
    requestTimeout: arrivalMs,
    headersTimeout: arrivalMs,
    connectionsCheckingInterval: Math.ceil(arrivalMs / 10),
    // This limit, like `timeout`, would set timers for each request. `endIdle` does its work.
    keepAliveTimeout: 0,
  }, async (request, response) => {
    latest.set(request.socket, response);
    try {
      send(response, draining ? STOPPING : await handle(request));
    } catch (error) {
      // Left unhandled, it would end the process.
      send(response, json({ error: `no answer could be sent: ${error}`, code: "internal" }, 500));
    }
  });
  server.on("connection", (socket) => socket.on("close", () => latest.delete(socket)));
  try {
    await once(server.listen(port, hostname.replace(/^\[(.*)\]$/, "$1")), "listening");
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const cause = code === "EADDRINUSE" ? "it is in use; choose another with --port" : message;
    throw new InputError(`cannot listen on port ${port} of ${hostname}: ${cause}`);
  }
  let before = new Map(latest);
  /** Ends the connections that have had no request since the last call, or never read its answer. */
  function endIdle(): void {
    for (const [socket, response] of before) if (latest.get(socket) === response) socket.destroy();
    before = new Map(latest);
  }
  const sweep = setInterval(endIdle, idleMs);
  const { address, port: bound } = server.address() as AddressInfo;
  return {
    url: `http://${address.includes(":") ? `[${address}]` : address}:${bound}`,
    async drain(): Promise<void> {
      draining = true;
      clearInterval(sweep);
      const deadline = performance.now() + DRAIN_MS;
      while (isBusy() && performance.now() < deadline) await setTimeout(10);
      const closed = once(server.close(), "close");
      server.closeAllConnections();
      await closed;
    },
  };
}
