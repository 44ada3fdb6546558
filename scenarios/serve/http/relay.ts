// Passing a call on to the server that writes its experiment.
import http from "node:http";
import https from "node:https";
import { clearTimeout, setTimeout } from "node:timers";
import { setTimeout as pause } from "node:timers/promises";
import type { Outline } from "../calls/api.ts";
import { abandon } from "../client/send.ts";
import type { ServedGuard } from "../guard.ts";
import { Taken } from "../supervision/roster.ts";
import { type Answer, HEADERS } from "./body.ts";

/** A call that has this header goes no further. */
const HOP = "belay-hop";

/** A 503 that has this header is about the experiment itself, so asking again will not help. */
export const WRITERS_OWN = "belay-down";

/** How long a call waits for its experiment to have a writer, and between two looks. */
const HANDOVER_MS = 3000;
const LOOK_MS = 50;

/** By then the store has given a silent server's experiments to another. */
const ANSWER_MS = 10_000;

const LISTING_MS = 2000;

/** Shorter than any server's own limit, so that a connection is never used as it closes. */
const IDLE_MS = 30_000;

const PASSED_ON = [...Object.keys(HEADERS), "content-security-policy", "www-authenticate", "etag"];

const agents: Record<string, http.Agent> = {};

/** Not by `fetch`, which obeys `http_proxy` and would hand it the caller's token. */
function ask(
  address: string,
  { url, method, headers: { authorization, "if-match": tag } }: http.IncomingMessage,
  body: Uint8Array,
  milliseconds: number,
): Promise<Answer> {
  return new Promise((resolve, reject) => {
    const origin = new URL(address);
    const { Agent, request } = origin.protocol === "https:" ? https : http;
    const agent = agents[origin.protocol] ??= new Agent({ keepAlive: true, timeout: IDLE_MS });
    const headers = {
      [HOP]: "1",
      "content-length": body.length,
      ...authorization && { authorization },
      ...tag !== undefined && { "if-match": tag },
    };
    // The answer to HEAD gives the length of a body, so that must come.
    const options = { path: url, method: method === "HEAD" ? "GET" : method, headers, agent };
    const asking = request(origin, options, (response) => {
      let text = "";
      response.setEncoding("utf8").on("data", (chunk) => text += chunk).on("error", reject);
      response.on(
        "end",
        () => resolve({ status: response.statusCode!, headers: response.headers, text }),
      );
    });
    const timer = setTimeout(() => {
      reject(new Error("no answer came"));
      abandon(asking);
    }, milliseconds);
    asking.on("error", reject).on("close", () => clearTimeout(timer)).end(body);
  });
}

/**
 * The answer of the experiment's writer, which is `own` if that turns out to be this server, or if
 * none is found in time. Every call may be repeated, so one that meets a writer as it goes is tried
 * again.
 */
export async function relay(
  guard: ServedGuard,
  name: string,
  request: http.IncomingMessage,
  body: Uint8Array,
  own: () => Answer | Promise<Answer>,
): Promise<Answer> {
  const deadline = performance.now() + HANDOVER_MS;
  if (!guard.ownerOf(name) || request.headers[HOP]) await guard.survey();
  while (!request.headers[HOP] && guard.readiness === "ready") {
    const [owner, isLast] = [guard.ownerOf(name), performance.now() > deadline];
    if (owner === undefined) {
      try {
        return await own();
      } catch (error) {
        // Another server is making the same new experiment.
        if (!(error instanceof Taken)) throw error;
      }
    }
    const answer = owner && await ask(owner, request, body, ANSWER_MS).catch(() => {});
    if (answer && (answer.status !== 503 || answer.headers[WRITERS_OWN] || isLast)) {
      const headers = Object.entries(answer.headers).filter(([name]) => PASSED_ON.includes(name));
      return { ...answer, headers: Object.fromEntries(headers) };
    }
    if (isLast) break;
    await pause(LOOK_MS);
    await guard.survey();
  }
  return await own();
}

/** Every experiment's outline, each from its writer. */
export async function gatheredOverview(
  guard: ServedGuard,
  request: http.IncomingMessage,
): Promise<Outline[]> {
  if (request.headers[HOP]) return await guard.overview();
  await guard.survey();
  const own = await guard.overview();
  const peers = Map.groupBy(own, ({ experiment }) => guard.ownerOf(experiment));
  const found = new Map<string, Outline>();
  await Promise.allSettled([...peers].map(async ([address, outlines]) => {
    if (!address) return;
    const { overview } = JSON.parse(
      (await ask(address, request, new Uint8Array(), LISTING_MS)).text,
    );
    const theirs = new Set(outlines.map(({ experiment }) => experiment));
    for (const one of overview as Outline[]) {
      if (theirs.has(one.experiment)) found.set(one.experiment, one);
    }
  }));
  return own.map((one) => found.get(one.experiment) ?? one);
}
