import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../../../streams/model/errors.ts";
import { attempting } from "../../support/files/system.ts";
import type { RunResult } from "../results/result.ts";
import { saveCharts } from "./chart_files.ts";
import { type About, figuresOf, page } from "./page/page.ts";
import type { Style } from "./drawing/style.ts";

/** Writes `report.html` in `dir`, and each of its charts under `charts/`. Gives the page's path. */
export async function writeReport(
  dir: string,
  title: string,
  results: readonly RunResult[],
  about: About = {},
  style: Style = {},
): Promise<string> {
  if (results.length === 0) {
    throw new InputError(`no run of ${title} has finished, so there is nothing to report`);
  }
  // Vega is slow to load, and only drawing needs it.
  const { compose } = await import("./compose.ts");
  const report = await compose(title, about, results, style);
  const figures = [...report.overview, ...report.sections.flatMap(figuresOf)];
  const save = (): void => saveCharts(join(dir, "charts"), figures, style.sources ?? false);
  attempting(`write the report in ${dir}`, save);
  return savePage(dir, page(report));
}

/** Writes a page as `report.html` in `dir`, in place of any earlier one. Gives its path. */
export function savePage(dir: string, html: string): string {
  const path = join(dir, "report.html");
  attempting(`write the report in ${dir}`, () => {
    mkdirSync(dir, { recursive: true });
    writeFileSync(path, html);
  });
  return path;
}
