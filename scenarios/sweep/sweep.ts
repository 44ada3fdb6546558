import { InputError } from "../../streams/model/errors.ts";
import type { RunSpec } from "../define/spec/load.ts";
import { groupOf } from "../define/spec/portfolio.ts";
import { pacing } from "../simulate/run/pacing.ts";
import { settingsLabel } from "../support/text/phrases.ts";
import { quote } from "../support/text/words.ts";
import { oneOfEach, type PlannedRun, type SweepPlan } from "./plan.ts";
import { remarksOf } from "./remarks.ts";
import {
  type Inspection,
  type LocalRunner,
  type Outcome,
  type Runner,
  RunnerLost,
  type Task,
} from "./task.ts";

/** What a sweep is told, and tells, as it goes. */
export interface SweepControls {
  /** Stops the runs under way at their next episode, and starts no more. */
  readonly signal?: AbortSignal;
  /** Where a run logs; by default nowhere. */
  readonly logOf?: (run: PlannedRun) => string | null;
  readonly onProgress?: (run: PlannedRun, episodes: number) => void;
  readonly onNote?: (text: string) => void;
  readonly onOutcome: (run: PlannedRun, outcome: Outcome) => void;
  /** Unless this throws, the other runs go on. */
  readonly onFailure: (run: PlannedRun, error: unknown) => void;
}

/**
 * Assembles one run of each agent and setting, so that bad input fails before any work is done.
 * It happens on the runner, which then has the data loaded for the runs themselves. `origin`
 * is the scenario as the user named it.
 */
export async function inspect(
  plan: SweepPlan,
  runner: LocalRunner,
  origin: string,
  { begun }: Pick<Task, "begun"> = {},
): Promise<Inspection> {
  const runs = oneOfEach(plan.runs);
  const found: Inspection[] = [];
  await eachOf(runs, runner.capacity, undefined, async (run, index) => {
    try {
      found[index] = await runner.inspect({ ...taskOf(plan, run, null), begun });
    } catch (error) {
      // Any other error is that run's own: it will fail in its turn, and the rest will go on.
      if (!(error instanceof InputError)) return;
      const swept = settingsLabel(run.settings);
      const place = [origin, swept && `with ${swept}`, groupText(run)].filter(Boolean).join(", ");
      throw new InputError(`${place}: ${error.message}`);
    }
  });
  return {
    remarks: remarksOf(found.flatMap(({ remarks }, index) => [{ run: runs[index], remarks }])),
    monitors: [...new Set(found.flatMap(({ monitors }) => monitors))],
  };
}

/** Plays a plan's runs, as many at a time as the runner takes. */
export function sweep(plan: SweepPlan, runner: Runner, controls: SweepControls): Promise<void> {
  const { signal, logOf, onProgress, onNote, onOutcome, onFailure } = controls;
  return eachOf(plan.runs, runner.capacity, signal, async (run) => {
    const task = taskOf(plan, run, logOf?.(run) ?? null);
    await runner.play(task, {
      signal,
      onNote,
      onProgress: (episodes) => onProgress?.(run, episodes),
    }).then(
      (outcome) => outcome && onOutcome(run, outcome),
      (error) => {
        if (error instanceof RunnerLost) throw error;
        onFailure(run, error);
      },
    );
  });
}

/** Which run this is, for a message. */
export function runText(run: RunSpec): string {
  const { agents: [{ name }], seed } = run.scenario;
  const parts = [name, `seed ${seed}`, settingsLabel(run.settings), groupText(run)];
  return parts.filter(Boolean).join(", ");
}

function groupText({ scenario }: RunSpec): string {
  const group = groupOf(scenario);
  return group === undefined ? "" : `in the group ${quote(group)}`;
}

export function taskOf({ source, files }: SweepPlan, run: PlannedRun, log: string | null): Task {
  const { scenario, settings, plannedBy } = run;
  return { spec: { scenario, settings, plannedBy }, source, files, log };
}

/** After an error nothing more is started, and that of the earliest item is thrown. */
async function eachOf<Item>(
  items: readonly Item[],
  width: number,
  signal: AbortSignal | undefined,
  act: (item: Item, index: number) => Promise<void>,
): Promise<void> {
  const errors = new Map<number, unknown>();
  const pause = pacing();
  let next = 0;
  await Promise.all(Array.from({ length: Math.min(width, items.length) }, async () => {
    while (next < items.length && errors.size === 0 && !signal?.aborted) {
      const index = next++;
      await act(items[index], index).catch((error) => errors.set(index, error));
      // Short runs in this thread never pause, and Ctrl-C must get in between them.
      await pause(index);
    }
  }));
  if (errors.size > 0) throw errors.get(Math.min(...errors.keys()));
}
