import { InputError } from "../../../streams/model/errors.ts";
import { isFinished } from "../../inspect/results/result.ts";
import type { Folder } from "../../sweep/folder.ts";
import { plainError } from "../../sweep/messages.ts";
import type { PlannedRun } from "../../sweep/plan.ts";
import { runText, sweep } from "../../sweep/sweep.ts";
import { type Outcome, type Runner, RunnerLost } from "../../sweep/task.ts";
import { printable } from "../../support/text/printable.ts";
import { interruptible } from "../terminal/interrupt.ts";
import { Progress } from "../terminal/progress.ts";
import { conclude, type OutputFlags } from "./conclude.ts";
import type { Failure } from "../../sweep/digest.ts";
import { groupOf } from "../../define/spec/portfolio.ts";

/** Workers on any machine, through the Redis server at `url`. Only this loads BullMQ. */
export async function queueRunner(url: string): Promise<Runner> {
  return (await import("../../sweep/queue.ts")).QueueRunner.connect(url);
}

/** Plays the runs that have no outcome yet, closes the runner, and says what the sweep came to. */
export async function finishSweep(
  folder: Folder,
  runner: Runner,
  flags: OutputFlags,
  outcomes: Map<PlannedRun, Outcome> = new Map(),
): Promise<void> {
  const { plan } = folder;
  const runs = plan.runs.filter((run) => !outcomes.has(run));
  const places = new Map(runs.map((run, place) => [run, place]));
  const errors = new Map<PlannedRun, string>();
  const printed = new Set<string>();
  const progress = new Progress(runs.map(({ scenario }) => scenario.episodes));
  const interrupted = await interruptible(async (signal) => {
    await sweep({ ...plan, runs }, runner, {
      signal,
      logOf: (run) => folder.outputs.log ? folder.logOf(run) : null,
      onProgress: (run, episodes) => progress.advance(places.get(run)!, episodes),
      onNote: (text) => progress.tell(text),
      onOutcome(run, outcome): void {
        outcomes.set(run, outcome);
        if (!isFinished(outcome)) return;
        folder.keep(run, outcome);
        progress.end(places.get(run)!);
      },
      onFailure(run, error): void {
        const { name, message, stack } = plainError(error);
        // Where it was thrown helps the author of a module, the first time.
        const detail = name === "InputError" || printed.has(message) ? message : stack ?? message;
        printed.add(message);
        errors.set(run, message);
        progress.end(places.get(run)!);
        progress.tell(`error: ${printable(runText(run))} failed: ${detail}`);
      },
    });
    return signal.aborted;
  }).catch((error) => {
    if (!(error instanceof RunnerLost)) throw error;
    throw new InputError(
      `${error.message}; the finished runs are kept, and this runs the rest: ` +
        folder.command("resume", folder.dir),
    );
  }).finally(() => {
    progress.stop();
    return runner.close();
  });
  const results = plan.runs.filter((run) => outcomes.has(run))
    .map((run) => folder.resultOf(run, outcomes.get(run)!));
  const failures = runs.filter((run) => errors.has(run)).map((run): Failure => ({
    agent: run.scenario.agents[0].name,
    seed: run.scenario.seed,
    settings: run.settings,
    group: groupOf(run.scenario),
    error: errors.get(run)!,
  }));
  await conclude(folder, results, failures, interrupted, flags);
}
