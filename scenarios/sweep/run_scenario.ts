import type { Summary } from "../../streams/events/summary.ts";
import { loadScenario } from "../spec/load.ts";
import { type PlannedRun, planOf } from "./plan.ts";
import { localRunner } from "./pool.ts";
import { inspect, sweep } from "./sweep.ts";

/** Options of {@linkcode runScenario}. */
export interface ScenarioOptions {
  /** New values by their dotted path, as `--set` takes them: `{ "constraint.alpha": 0.1 }`. */
  readonly set?: Readonly<Record<string, unknown>>;
  /** How many runs to play at a time, in Web Workers. By default one, in this thread. */
  readonly jobs?: number;
  /** Starts no more runs, and leaves those under way `incomplete`. */
  readonly signal?: AbortSignal;
  /** Called once with each note or warning about the scenario's data. */
  readonly onNote?: (text: string) => void;
}

/**
 * Plays every run of a built-in scenario or a scenario file, and gives their summaries: by swept
 * setting, then seed, then agent. It writes nothing. Bad input rejects with an `InputError` before
 * any run starts, and a run that fails rejects with its error. It needs `--allow-env`, for the
 * YAML parser, and `--allow-read` for files and for Web Workers.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { runScenario } from "@belay/belay";
 *
 * const runs = await runScenario("tabular", { set: { episodes: 200, seeds: 2 } });
 * const guarded = runs.filter(({ agent }) => agent === "step-mix");
 * assert.deepEqual(guarded.map(({ violations }) => violations["per-episode"]), [0, 0]);
 * ```
 */
export async function runScenario(
  nameOrFile: string,
  { set, jobs = 1, signal, onNote }: ScenarioOptions = {},
): Promise<Summary[]> {
  const plan = planOf(loadScenario(nameOrFile, set));
  const runner = localRunner(jobs, plan.runs.length);
  const summaries = new Map<PlannedRun, Summary>();
  try {
    for (const remark of (await inspect(plan, runner, nameOrFile)).remarks) onNote?.(remark);
    await sweep(plan, runner, {
      signal,
      onOutcome: (run, { summary }) => summaries.set(run, summary),
      onFailure(_run, error): never {
        throw error;
      },
    });
  } finally {
    runner.close();
  }
  return plan.runs.flatMap((run) => summaries.get(run) ?? []);
}
