import { statSync } from "node:fs";
import { basename, dirname } from "node:path";
import { demand, InputError } from "../../../streams/model/errors.ts";
import { isLive, stemOf } from "../../support/files/log_file.ts";
import { attempting } from "../../support/files/system.ts";
import { foldLog } from "../../inspect/history/replay.ts";
import { SCALES, type Style } from "../../inspect/report/drawing/style.ts";
import { savePage, writeReport } from "../../inspect/report/write.ts";
import { CurveRecorder } from "../../inspect/results/curve.ts";
import type { RunResult } from "../../inspect/results/result.ts";
import type { Scenario } from "../../define/spec/schema.ts";
import { Folder } from "../../sweep/folder.ts";
import { printable } from "../../support/text/printable.ts";
import { say } from "../terminal/terminal.ts";
import { foldLiveLog } from "../../inspect/history/replay_live.ts";
import { statusOf } from "../../../actors/experiment/summary.ts";

interface ReportFlags extends Style {
  readonly out?: string;
}

/** Makes the report on a sweep's folder, or on one log, and prints where it is. */
export async function report(path: string, { out, ...style }: ReportFlags): Promise<void> {
  for (const [flag, scale] of [["--x-scale", style.xScale], ["--y-scale", style.yScale]] as const) {
    demand(scale === undefined || SCALES.includes(scale), flag, scale, "linear or log");
  }
  say(printable(await pageOf(path, out, style)));
}

async function pageOf(path: string, out: string | undefined, style: Style): Promise<string> {
  if (attempting(`read ${path}`, () => statSync(path)).isDirectory()) {
    const folder = Folder.open(path);
    return writeReport(out ?? path, folder.plan.name, folder.results(), folder.plan, style);
  }
  // The log's own folder may hold the report on its whole sweep.
  const dir = out ?? `${stemOf(path)}-report`;
  if (!await isLive(path)) {
    const about = { warnings: warningsOn(path) };
    return writeReport(dir, basename(stemOf(path)), [await resultOf(path)], about, style);
  }
  if (style.xScale || style.yScale || style.patterns || style.sources || style.titles === false) {
    throw new InputError(
      `${path} is a live log, whose page saves no charts; give no flag but --out`,
    );
  }
  const { statusReport } = await import("../../serve/page/report.ts");
  const state = await foldLiveLog(path);
  return savePage(dir, await statusReport(statusOf(state), state.at));
}

/** A log holds no warnings about its data, but the plan of its sweep does. */
function warningsOn(log: string): readonly string[] | undefined {
  try {
    const { runs, warnings } = Folder.open(dirname(log)).plan;
    const run = basename(stemOf(log)).replace(/(-fork-\d+)+$/, "");
    return runs.some(({ name }) => name === run) ? warnings : undefined;
  } catch (error) {
    // A log is whole without its sweep, so it may lie in any folder.
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

async function resultOf(log: string): Promise<RunResult> {
  const recorder = new CurveRecorder();
  const { summary, headers } = await foldLog(log, { onEvent: (event) => recorder.evolve(event) });
  const header = headers.at(-1)!;
  const scenario = header.scenario as Scenario | null;
  return { summary, header, scenario, curve: recorder.curve, log, remake: null };
}
