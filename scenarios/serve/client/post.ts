// Gets a call to one of the guard's servers, and its answer back.
import { isLocal, moduleFor, sendByFetch, sendDirectly } from "./send.ts";

/** The fields of an answer. */
export type Answer = Readonly<Record<string, unknown>>;

/** How long a call may take. */
export interface Patience {
  /** In all. */
  readonly ms: number;
  /** For the first attempt at every server, shared equally. Each later round has twice as long. */
  readonly roundMs: number;
  readonly retries: number;
}

/** With no request, it is a GET. */
type Post = (
  call: string,
  request: object | undefined,
  isAnswer: (answer: Answer) => boolean,
  patience: Patience,
) => Promise<Answer>;

/** An answer that asking again would not change. */
export class Refusal extends Error {
  constructor(message: string, readonly code: unknown) {
    super(message);
  }
}

/** A timer cannot be set to Infinity. */
const LONGEST_ATTEMPT_MS = 3_600_000;

/** Makes the function that posts an experiment's calls. It stays with the server that answers. */
export function posterFor(urls: readonly string[], experiment: string, secret?: string): Post {
  // A secret kept in a file usually ends with a line break.
  const token = secret?.trim() ?? "";
  if (!/^[!-~]*$/.test(token)) {
    throw new TypeError("the token must be printable ASCII with no spaces, to fit in a header");
  }
  const headers = {
    "content-type": "application/json",
    ...token ? { authorization: `Bearer ${token}` } : {},
  };
  const path = `/v1/experiments/${encodeURIComponent(experiment)}/`;
  // Node's `fetch` refuses a URL with a password, in an error that quotes it.
  const routes = urls.map((url) =>
    Object.assign(new URL(url.trim().replace(/\/+$/, "") + path), { username: "", password: "" })
  );
  // Loading takes a while, which the first call cannot spare. A failure shows in that call.
  for (const url of routes) if (isLocal(url)) moduleFor(url).catch(() => {});
  let current = 0;

  function failureOf(status: number, { error, code }: Answer): Error {
    // A gateway that has lost its route may answer 404 in JSON too, but with no code.
    if (status < 400 || typeof error !== "string" || status === 404 && typeof code !== "string") {
      return new Error(`something other than the guard answered ${status}`);
    }
    // A gateway's error may quote the token.
    const said = token ? error.replaceAll(token, "[token]") : error;
    const message = `the guard answered ${status}: ${said}`;
    const mayPass = status >= 500 || status === 408 || status === 429;
    return mayPass ? new Error(message) : new Refusal(message, code);
  }

  return async (call, request, isAnswer, { ms, roundMs, retries }) => {
    const body = JSON.stringify(request, withoutBigInts);
    const method = request ? "POST" : "GET";
    const deadline = performance.now() + ms;
    for (let attempt = 0;; attempt++) {
      const server = current;
      const share = roundMs / routes.length * 2 ** Math.floor(attempt / routes.length);
      const limit = Math.max(1, Math.ceil(Math.min(share, deadline - performance.now())));
      try {
        const url = new URL(call, routes[server]);
        const send = isLocal(url) ? sendDirectly : sendByFetch;
        const signal = AbortSignal.timeout(Math.min(limit, LONGEST_ATTEMPT_MS));
        const [status, text] = await send(url, { method, headers, body, signal });
        const answer = objectIn(text);
        if (status === 200 && isAnswer(answer)) return answer;
        throw failureOf(status, answer);
      } catch (error) {
        if (error instanceof Refusal) throw error;
        if (current === server) current = (server + 1) % routes.length;
        const pause = Math.min(1000, 20 * 2 ** attempt) * (0.5 + Math.random() / 2);
        if (attempt >= retries || performance.now() + pause >= deadline) throw error;
        await new Promise((resolve) => setTimeout(resolve, pause));
      }
    }
  };
}

/** JSON has no BigInt, and a number past 2⁵³ would lose digits. */
function withoutBigInts(_key: string, value: unknown): unknown {
  if (typeof value !== "bigint") return value;
  return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
}

/** A proxy's pages are not JSON. */
function objectIn(text: string): Answer {
  try {
    return Object(JSON.parse(text));
  } catch {
    return {};
  }
}
