import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../../streams/model/errors.ts";
import { asInputError } from "../files/system.ts";
import type { RunResult } from "../results/result.ts";
import { type About, page } from "./page.ts";

/** The files that some report may have left. Whatever else is among them is the user's. */
const CHART_FILE = new RegExp(
  "^(setting-\\d+-)?(value|realised|slack|regret|gain|bounds|weight|handover|violations|share|measured|lift)\\.svg$|" +
    "^(price|regret|baseline-\\w+|violations-\\d+)-by-setting(-\\d+)?\\.svg$",
);

/** Writes `report.html` in `dir`, and each of its charts under `charts/`. Gives the page's path. */
export async function writeReport(
  dir: string,
  title: string,
  results: readonly RunResult[],
  about: About = {},
): Promise<string> {
  if (results.length === 0) {
    throw new InputError(`no run of ${title} has finished, so there is nothing to report`);
  }
  // Vega is slow to load, and only drawing needs it.
  const { compose } = await import("./compose.ts");
  const report = await compose(title, about, results);
  const figures = [...report.overview, ...report.sections.flatMap(({ figures }) => figures)];
  const path = join(dir, "report.html");
  try {
    mkdirSync(join(dir, "charts"), { recursive: true });
    for (const file of readdirSync(join(dir, "charts"))) {
      if (CHART_FILE.test(file)) rmSync(join(dir, "charts", file));
    }
    for (const { name, svg } of figures) {
      // A chart gets published, and what its marks say when pointed at holds the user's paths.
      const bare = svg.replace(/<path aria-label="[^"]*"/g, "<path");
      writeFileSync(join(dir, "charts", `${name}.svg`), bare);
    }
    writeFileSync(path, page(report));
  } catch (error) {
    throw asInputError(error, `write the report in ${dir}`);
  }
  return path;
}
