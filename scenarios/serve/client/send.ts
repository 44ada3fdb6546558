// Sends one request, and gives it up when its signal aborts.
import type * as Http from "node:http";

interface Sending {
  readonly method: "GET" | "POST";
  readonly headers: Record<string, string>;
  readonly body?: string;
  readonly signal: AbortSignal;
}

type Reply = readonly [status: number, text: string];

/** This machine, as `URL` spells it. */
const LOCAL = /^((.+\.)?localhost\.?|127(\.\d+){3}|0\.0\.0\.0|\[::1?\]|\[::ffff:7f..:\w+\])$/;

/** A firewall may forget a connection that idles, and then drops what is sent on it. */
const IDLE_MS = 30_000;

export function isLocal({ hostname }: URL): boolean {
  return LOCAL.test(hostname);
}

export async function sendByFetch(url: URL, sending: Sending): Promise<Reply> {
  const response = await fetch(url, sending);
  return [response.status, await response.text()];
}

/** Loaded on demand, so that the client runs where there is only `fetch`. */
export function moduleFor({ protocol }: URL): Promise<Pick<typeof Http, "Agent" | "request">> {
  return protocol === "https:" ? import("node:https") : import("node:http");
}

const agents: Record<string, Http.Agent> = {};

/** `fetch` may obey `http_proxy`, which would hand secrets to a proxy that cannot reach us. */
export async function sendDirectly(
  url: URL,
  { body, signal, ...options }: Sending,
): Promise<Reply> {
  const http = await moduleFor(url);
  const agent = agents[url.protocol] ??= new http.Agent({ keepAlive: true, timeout: IDLE_MS });
  signal.throwIfAborted();
  let giveUp: () => void;
  return await new Promise<Reply>((resolve, reject) => {
    const request = http.request(url, { ...options, agent }, (response) => {
      let text = "";
      response.setEncoding("utf8").on("data", (chunk) => text += chunk).on("error", reject);
      response.on("end", () => resolve([response.statusCode!, text]));
    });
    giveUp = () => (reject(signal.reason), abandon(request));
    signal.addEventListener("abort", giveUp);
    request.on("error", reject).end(body);
    // A signal with a listener would keep the program from ending.
  }).finally(() => signal.removeEventListener("abort", giveUp));
}

/**
 * Ends a request for good. If its connection has been used before, Deno takes the end for a stale
 * connection, and opens another that nothing closes.
 */
export function abandon(request: Http.ClientRequest): void {
  request.reusedSocket = false;
  request.destroy();
}
