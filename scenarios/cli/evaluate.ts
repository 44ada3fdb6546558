import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../../streams/model/errors.ts";
import { evaluate, type EvaluateOptions, type Evaluation } from "../inspect/evaluate/evaluate.ts";
import { columnsOf, gapLines, headline, setting, shown } from "../inspect/evaluate/wording.ts";
import { makeFolder, newFolder } from "../support/files/folders.ts";
import { attempting, demandNew } from "../support/files/system.ts";
import { printable } from "../support/text/printable.ts";
import { bullets, paragraph, plainTable, textColumn } from "./terminal/layout.ts";
import { paint, say, sayJson, tell } from "./terminal/terminal.ts";

interface EvaluateFlags extends Omit<EvaluateOptions, "policies"> {
  readonly policy?: readonly string[];
  readonly out?: string;
  readonly report: boolean;
  readonly json?: boolean;
}

const PAGE = "report.html";

/** Judges policies on a log, prints the verdicts, and writes the report. */
export async function evaluateCommand(
  log: string,
  { policy: policies, out, report: reports, json, ...options }: EvaluateFlags,
): Promise<void> {
  if (reports && out !== undefined) demandNew(join(out, PAGE), "name another folder");
  const evaluation = await evaluate(log, { ...options, policies }).catch((error) => {
    throw error instanceof InputError ? new InputError(inFlags(error.message)) : error;
  });
  for (const note of evaluation.notes) tell(note);
  const report = reports ? await writeReport(evaluation, out) : null;
  if (json) return sayJson({ ...evaluation, report });
  say(
    paint("bold", paragraph(headline(evaluation))),
    paragraph(setting(evaluation)),
    plainTable(shown(evaluation), [
      textColumn("policy", ({ policy }) => policy),
      ...columnsOf(evaluation).map((one) => ({ ...one, heading: one.heading.replace(" ", "\n") })),
    ]),
    bullets("What the log does not cover:", gapLines(evaluation)),
    bullets("It assumes:", evaluation.assumptions),
    report && `Report: ${printable(report)}`,
  );
}

/** The reader of tables advises a scenario's keys, which here are flags. */
function inFlags(message: string): string {
  return message.replace(/beside the file's name, /g, "")
    .replace(
      /\b(accept|header): \[([^\]]*)\]/g,
      (_, key, list) => `--${key} ${list.replaceAll(", ", ",")}`,
    )
    .replace(/\b(better|decimal|header|lookalikes|sheet): (?=["a-z])/g, "--$1 ");
}

async function writeReport(evaluation: Evaluation, out: string | undefined): Promise<string> {
  // The chart's libraries take a while to load.
  const { evaluationPage } = await import("../inspect/evaluate/report.ts");
  const page = await evaluationPage(evaluation);
  if (out !== undefined) makeFolder(out);
  const path = join(out ?? newFolder("evaluate"), PAGE);
  attempting(`write ${path}`, () => writeFileSync(path, page, { flag: "wx" }));
  return path;
}
