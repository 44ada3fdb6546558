/**
 * A client for `belay serve`. It needs only `fetch`, and serves the baseline whenever the guard
 * gives no answer.
 *
 * @module
 */

/** Where an experiment is served, and what to show without the guard. */
export interface ClientOptions<Value> {
  /** The server, or a server and its standbys. */
  readonly url: string | readonly string[];
  /** The experiment's name. */
  readonly experiment: string;
  /** The baseline, as the guard's file has it. */
  readonly baseline: { readonly arm: string; readonly value: Value };
  /** The server's `BELAY_TOKEN`. */
  readonly token?: string;
  /** How long `decide` may take, retries included. The default is 500. */
  readonly timeoutMs?: number;
  /** How many more times `decide` tries after a failure that may pass. The default is 2. */
  readonly retries?: number;
  /** How long `observe` keeps trying. The default is 10,000. */
  readonly observeTimeoutMs?: number;
  /** Told why `decide` fell back. The default is `console.warn`. */
  readonly onFallback?: (error: Error) => void;
}

/** What to show a unit. */
export interface Choice<Value> {
  /** The arm's name. */
  readonly arm: string;
  /** What the file serves with the arm. */
  readonly value: Value;
  /** The chance that this arm had, or null on a fallback. */
  readonly probability: number | null;
  /** The decision's number, or null if none is known to be recorded. */
  readonly decision: number | null;
  /** Whether the guard gave no answer, so that this is the baseline. */
  readonly fallback: boolean;
}

/** One experiment's two calls. */
export interface Client<Value> {
  /** What to show a unit. If the guard fails or refuses, this gives the baseline. */
  decide(
    unit: string,
    request?: { readonly context?: Readonly<Record<string, unknown>>; readonly candidate?: string },
  ): Promise<Choice<Value>>;
  /**
   * Reports a unit's reward, and rejects if the guard could not be told. `unknown` means that it
   * holds no decision for the unit, as after a pause. Pass `fallback` on from `decide` if another
   * process decided: a client remembers only its own.
   */
  observe(
    unit: string,
    reward: number,
    report?: { readonly final?: boolean; readonly fallback?: boolean },
  ): Promise<"recorded" | "late" | "unknown">;
}

const REMEMBERED_FALLBACKS = 100_000;

/** An answer that asking again would not change. */
class Refusal extends Error {
  constructor(status: number, readonly body: { error?: string; code?: string }) {
    super(`the guard answered ${status}: ${body.error}`);
  }
}

/**
 * Makes a client for one experiment.
 *
 * ```ts ignore
 * import { createClient } from "@belay/belay/client";
 *
 * const checkout = createClient({
 *   url: "http://127.0.0.1:8080",
 *   experiment: "checkout",
 *   baseline: { arm: "control", value: "control" },
 * });
 * const { arm } = await checkout.decide("visitor-1");
 * await checkout.observe("visitor-1", 1);
 * ```
 */
export function createClient<Value>(options: ClientOptions<Value>): Client<Value> {
  const { experiment, baseline, token, timeoutMs = 500, retries = 2 } = options;
  const { observeTimeoutMs = 10_000, onFallback = warn } = options;
  const routes = [options.url].flat().map((url) =>
    new URL(`${url.replace(/\/$/, "")}/v1/experiments/${encodeURIComponent(experiment)}/`)
  );
  const headers = {
    "content-type": "application/json",
    ...token ? { authorization: `Bearer ${token}` } : {},
  };
  const fellBack = new Set<string>();
  let current = 0;

  async function post<Answer>(
    call: string,
    request: object,
    ms: number,
    retries: number,
  ): Promise<Answer> {
    const body = JSON.stringify(request);
    const deadline = performance.now() + ms;
    for (let attempt = 0;; attempt++) {
      const server = current;
      const signal = AbortSignal.timeout(Math.max(1, Math.ceil(deadline - performance.now())));
      try {
        const url = new URL(call, routes[server]);
        const response = await fetch(url, { method: "POST", headers, body, signal });
        const text = await response.text();
        if (response.ok) return JSON.parse(text) as Answer;
        if (response.status < 500 && response.status !== 429) {
          throw new Refusal(response.status, errorIn(text));
        }
        throw new Error(`the guard answered ${response.status}: ${errorIn(text).error}`);
      } catch (error) {
        if (error instanceof Refusal) throw error;
        current = (server + 1) % routes.length;
        const pause = Math.min(1000, 20 * 2 ** attempt) * (0.5 + Math.random() / 2);
        if (attempt >= retries || performance.now() + pause >= deadline) throw error;
        await new Promise((resolve) => setTimeout(resolve, pause));
      }
    }
  }

  return {
    async decide(unit, request): Promise<Choice<Value>> {
      try {
        const choice = await post<Choice<Value>>(
          "decide",
          { ...request, unit },
          timeoutMs,
          retries,
        );
        return { ...choice, fallback: false };
      } catch (error) {
        fellBack.add(unit);
        if (fellBack.size > REMEMBERED_FALLBACKS) fellBack.delete(fellBack.keys().next().value!);
        onFallback(error as Error);
        return { ...baseline, probability: null, decision: null, fallback: true };
      }
    },

    async observe(
      unit,
      reward,
      { final, fallback } = {},
    ): Promise<"recorded" | "late" | "unknown"> {
      const report = { unit, reward, final, fallback: fallback || fellBack.has(unit) };
      type Receipt = { status: "recorded" | "late" };
      try {
        return (await post<Receipt>("observe", report, observeTimeoutMs, Infinity)).status;
      } catch (error) {
        if (error instanceof Refusal && error.body.code === "unknown-unit") return "unknown";
        throw error;
      }
    },
  };
}

/** A proxy's error pages are not JSON. */
function errorIn(text: string): Refusal["body"] {
  try {
    return { ...JSON.parse(text) };
  } catch {
    return { error: text.slice(0, 200) };
  }
}

function warn(error: Error): void {
  console.warn("belay: serving the baseline: %s", error.message);
}
