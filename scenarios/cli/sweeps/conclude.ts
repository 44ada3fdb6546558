import process from "node:process";
import { promisedMonitors } from "../../inspect/results/breaks.ts";
import { byAgent, bySetting } from "../../inspect/results/groups.ts";
import { isFinished, type RunResult } from "../../inspect/results/result.ts";
import { csvOf, digestOf, type Failure } from "../../sweep/digest.ts";
import type { Folder } from "../../sweep/folder.ts";
import { counted, number } from "../../support/text/numbers.ts";
import { settingsLabel } from "../../support/text/phrases.ts";
import { printable, printableLines } from "../../support/text/printable.ts";
import { some } from "../../support/text/words.ts";
import { overview } from "./overview.ts";
import { say, tell } from "../terminal/terminal.ts";

/** How much of what a sweep came to is printed, and in what form. */
export interface OutputFlags {
  readonly json?: boolean;
  readonly details?: boolean;
}

/** Writes a folder's summaries and report, prints what it came to, and sets the exit status. */
export async function conclude(
  folder: Folder,
  results: readonly RunResult[],
  failures: readonly Failure[],
  interrupted: boolean,
  { json = false, details = false }: OutputFlags,
): Promise<void> {
  const { plan, outputs, dir } = folder;
  const finished = results.filter(isFinished);
  const digest = digestOf(plan, results, failures);
  const text = printableLines(JSON.stringify(digest, null, 2));
  folder.write("summary.json", text + "\n");
  folder.write("summary.csv", csvOf(digest));

  const show = (text: string): void => void (json || say(text));
  if (json) say(text);
  else if (finished.length > 0) show(overview(plan, finished, digest.statistics, details) + "\n");
  const hints = explainHints(folder, results, details);
  if (hints.length > 0) show(["To see why a violation happened:", ...hints, ""].join("\n"));
  const champion = finished.find(({ summary, log }) =>
    log && summary.champion?.proposedAt && !summary.estimated
  );
  if (champion && details) {
    const command = folder.command("replay", champion.log!, "--champion", "champion.csv");
    show(`To keep the champion as a policy table:\n  ${printable(command)}\n`);
  }
  show(`${outputs.log ? "Logs and summaries" : "Summaries"} are in ${printable(dir)}`);
  if (outputs.report && finished.length > 0 && !interrupted) {
    const { writeReport } = await import("../../inspect/report/write.ts");
    show(`The report is ${printable(await writeReport(dir, plan.name, finished, plan))}`);
  }

  if (!details && finished.length > 0) {
    show(`For more tables and notes: ${printable(folder.command("resume", dir, "--details"))}`);
  }

  const tripped = outputs.failOn.filter((monitor) => {
    const failed = results.filter(({ summary }) => summary.violations[monitor] > 0);
    if (failed.length === 0) return false;
    const runs = `${number(failed.length)} of ${counted(results.length, "run")}`;
    tell(
      printable(`failed: ${monitor} was violated in ${runs}, by ${violatorsText(failed, monitor)}`),
    );
    return true;
  });
  const unfinished = finished.length < plan.runs.length;
  const { unmet = [] } = digest;
  // Some of the runs can neither meet an expectation nor fail it.
  for (const { agent, settings, problem } of unfinished ? [] : unmet) {
    const where = settingsLabel(settings);
    tell(printable(`failed: ${where && `with ${where}, `}${agent} ${problem}`));
  }
  if (!unfinished && digest.unmet?.length === 0) show("Every expectation was met.");
  if (unfinished) {
    const what = interrupted ? "Stopped" : `${counted(failures.length, "run")} failed`;
    tell(
      `${what}, with ${number(finished.length)} of ${counted(plan.runs.length, "run")} finished. ` +
        `To run what is missing:\n  ${folder.command("resume", folder.dir)}`,
    );
  }
  if (unfinished && interrupted) process.exitCode = 130;
  else if (unfinished || tripped.length > 0 || unmet.length > 0) process.exitCode = 1;
}

/** The agents of some runs, each with its setting and where it violated the monitor. */
function violatorsText(runs: readonly RunResult[], monitor: string): string {
  return some(
    bySetting(runs).flatMap(byAgent).map((own) => {
      const { agent, settings } = own[0].summary;
      const listOf = (key: string, of: (run: RunResult) => string | string[]): string => {
        const all = [...new Set(own.flatMap(of))];
        return all.length === 0 ? "" : `${key}${all.length > 1 ? "s" : ""} ${some(all)}`;
      };
      const where = [
        settingsLabel(settings),
        listOf("seed", ({ summary }) => `${summary.seed}`),
        listOf("group", ({ summary }) => summary.group ?? []),
        listOf(
          "segment",
          ({ curve }) =>
            curve.breaches.filter((one) => one.monitor === monitor).flatMap(({ segment }) =>
              segment?.name ?? []
            ),
        ),
      ];
      return `${agent} (${where.filter(Boolean).join("; ")})`;
    }),
  );
}

/**
 * The way to explain each agent's broken promise, or with none the first violation. With `details`,
 * one for every agent that has a violation.
 */
function explainHints(folder: Folder, results: readonly RunResult[], details: boolean): string[] {
  const violated = results.filter(({ summary }) => summary.firstViolation);
  const brokenAt = (run: RunResult): number | undefined => {
    const promised = promisedMonitors(run);
    return run.curve.breaches.find(({ monitor }) => promised.includes(monitor))?.episode;
  };
  const agents = [...Map.groupBy(violated, ({ summary }) => summary.agent).values()];
  const broken = agents.filter((runs) => runs.some(brokenAt));
  return (details ? agents : broken.length > 0 ? broken : agents.slice(0, 1)).flatMap((runs) => {
    const run = runs.find(brokenAt) ?? runs[0];
    const [log, episode] = [run.log ?? run.remadeLog!, brokenAt(run)];
    const explain = folder.command("explain", log, ...episode ? ["--episode", episode] : []);
    return (run.remake ? [`  ${run.remake} &&`, `    ${explain}`] : [`  ${explain}`]).map(
      printable,
    );
  });
}
