/**
 * A client for `belay serve`. It serves the baseline whenever the guard gives no answer.
 *
 * @module
 */

import { type Answer, posterFor, Refusal } from "./post.ts";

/** Where an experiment is served, and what to show without the guard. */
export interface ClientOptions<Value> {
  /** The server, or a server and its standbys. */
  readonly url: string | readonly string[];
  /** The experiment's name. */
  readonly experiment: string;
  /** The baseline, as the guard's file has it. */
  readonly baseline: { readonly arm: string; readonly value: Value };
  /** The server's `BELAY_TOKEN`. White space around it is ignored. */
  readonly token?: string;
  /** How long `decide` may take, retries included. The default is 500. */
  readonly timeoutMs?: number;
  /** How many more times `decide` tries after a failure that may pass. The default is 2. */
  readonly retries?: number;
  /** How long `observe` keeps trying. The default is 10,000. */
  readonly observeTimeoutMs?: number;
  /** Told why `decide` fell back. The default is `console.warn`. */
  readonly onFallback?: (error: Error) => void;
  /** Told of each reward that the guard clipped to the range. */
  readonly onClipped?: (unit: string) => void;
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
  /** Where some metrics are `graded`: those to measure for this unit. Absent on a fallback. */
  readonly grade?: readonly string[];
}

/** Numbers by the names of their metrics. */
export type Amounts = Readonly<Record<string, number>>;

/** One experiment's two calls. */
export interface Client<Value> {
  /** What to show a unit. If the guard fails or refuses, this gives the baseline. */
  decide(
    unit: string,
    request?: {
      readonly context?: Readonly<Record<string, unknown>>;
      readonly candidate?: string;
      /** Arms that this unit must not get. Not the baseline. */
      readonly exclude?: readonly string[];
    },
  ): Promise<Choice<Value>>;
  /**
   * Reports a unit's total reward so far, or an amount to `add` to it, which counts once for each
   * `id`. With named metrics, give the totals as `metrics`, or `add` by name. It rejects if the
   * guard could not be told. `unknown` means that the guard holds no decision for the unit, as
   * after a pause. Pass `fallback` on from `decide` if another process decided: a client remembers
   * only its own.
   */
  observe(
    unit: string,
    reward: number | { readonly metrics: Amounts } | {
      readonly add: number | Amounts;
      readonly id: string;
    },
    report?: { readonly final?: boolean; readonly fallback?: boolean },
  ): Promise<"recorded" | "late" | "unknown">;
}

const REMEMBERED_FALLBACKS = 100_000;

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
  const { experiment, baseline, timeoutMs = 500, retries = 2 } = options;
  const { observeTimeoutMs = 10_000, onFallback = warn, onClipped } = options;
  const post = posterFor([options.url].flat(), experiment, options.token);
  const fellBack = new Set<string>();

  return {
    async decide(unit, request): Promise<Choice<Value>> {
      try {
        const patience = { ms: timeoutMs, roundMs: timeoutMs, retries };
        const choice = await post("decide", { ...request, unit }, isDecision, patience);
        return { ...choice as unknown as Choice<Value>, fallback: false };
      } catch (error) {
        // The guard takes 7 and "7" for one unit.
        fellBack.add(String(unit));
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
      const amount = typeof reward === "object" ? reward : { reward };
      // Without types, the flags may come beside the amount, as they do over HTTP.
      const report = { unit, final, fallback: false, ...amount };
      report.fallback ||= fallback || fellBack.has(String(unit));
      const patience = { ms: observeTimeoutMs, roundMs: observeTimeoutMs / 4, retries: Infinity };
      try {
        const { status, clipped } = await post("observe", report, isReceipt, patience);
        if (clipped) onClipped?.(unit);
        return status as "recorded" | "late";
      } catch (error) {
        if (error instanceof Refusal && error.code === "unknown-unit") return "unknown";
        throw error;
      }
    },
  };
}

function isDecision({ arm, value, probability, decision }: Answer): boolean {
  return typeof arm === "string" && value !== undefined && typeof probability === "number" &&
    (decision === null || typeof decision === "number");
}

function isReceipt({ status }: Answer): boolean {
  return status === "recorded" || status === "late";
}

function warn(error: Error): void {
  console.warn("belay: serving the baseline: %s", error.message);
}
