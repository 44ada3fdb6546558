import { isAbsolute, relative, resolve, sep } from "node:path";
import { roundsOf } from "../../../actors/environments/rounds.ts";
import { InputError } from "../../../streams/model/errors.ts";
import type { MarkovPolicy } from "../../../streams/model/policy.ts";
import { create } from "../../define/catalogue/component.ts";
import { HISTORIES } from "../../define/catalogue/data.ts";
import { openTables } from "../../define/data/sheet/formats.ts";
import { resolveScenario } from "../../define/spec/load.ts";
import { type Overrides, withOverrides } from "../../define/spec/overrides.ts";
import { mapPaths, pathsOf } from "../../define/spec/paths.ts";
import type { Scenario } from "../../define/spec/schema.ts";
import { dataDirOf } from "../../simulate/run/assemble.ts";
import { quiet, refuse } from "../../support/files/context.ts";
import { Files } from "../../support/files/files.ts";
import { firstMismatch } from "./difference.ts";
import {
  folderOf,
  type HeaderEvent,
  partsFor,
  reassemble,
  reopen,
  type Reopened,
  type ReopenOptions,
  scenarioOf,
  trustedFiles,
} from "./reopen.ts";
import { rescoring } from "./rescoring.ts";

/** Marks the paths that come from the log, to tell them from those that the user sets. */
const INHERITED = "\0";

/** The run that a fork's settings make, and those settings as its log stores them. */
export async function changedRun(
  parent: string,
  header: HeaderEvent,
  baseline: MarkovPolicy,
  options: ReopenOptions & { readonly set?: Overrides; readonly log: string },
): Promise<{ prepared: Reopened; changes: Overrides }> {
  const { set = {} } = options;
  const parts = partsFor(parent, header, options);
  if (parts && Object.keys(set).length > 0) {
    throw new InputError(`${parent} holds no scenario to change; put the changes in "parts"`);
  }
  if (parts) return { prepared: await reopen(parent, header, options, baseline), changes: {} };
  const folder = header.dataDir === null && !options.data ? "." : folderOf(parent, header, options);
  const place = (): string => `${parent}, with the settings ${Object.keys(set).join(", ")}`;
  const marked = mapPaths(scenarioOf(parent, header), (path) => INHERITED + path);
  const checked = resolveScenario(withOverrides(marked, set), ".", place);
  demandOneWorld(marked, checked);
  // The user's paths start from where the user stands, and are stored from the scenario's folder.
  const stored = (path: string): string => relative(folder, resolve(path)).split(sep).join("/");
  const [inherited, given] = [[] as object[], new Set<string>()];
  const scenario = mapPaths(checked, (path, key) => {
    if (path.startsWith(INHERITED)) {
      inherited.push({ [key]: path.slice(1) });
      return path.slice(1);
    }
    given.add(resolve(path));
    return stored(path);
  });
  trustedFiles(parent, header, inherited, options);
  const changes = JSON.parse(
    JSON.stringify(set),
    (_, value) =>
      typeof value === "string" && isAbsolute(value) && given.has(resolve(value))
        ? stored(value)
        : value,
  );
  const dataDir = dataDirOf(options.log, folder);
  const prepared = await reassemble(scenario, Files.under(folder), dataDir, header, baseline);
  if (scenario.history && firstMismatch(marked.history, checked.history)) {
    // A history that the fork brings is read as a new run would read it, refusals included. Its
    // other files are the parent's, which must be read as they were then.
    const [files, { environment }] = [Files.under(folder), prepared];
    await openTables(files, pathsOf(scenario.history));
    await create(HISTORIES, scenario.history, { ...quiet(files), refuse, environment });
  }
  const isCode = scenario.environment.kind === "module";
  return { prepared: isCode ? rescoring(parent, prepared) : prepared, changes };
}

/** Periods take their shares of the run's length, and the seed draws the visitors. */
export function demandSameRounds(
  { environment: { rounds }, header }: Reopened,
  parent: HeaderEvent,
  played: number,
): void {
  const reseeded = header.seed !== parent.seed;
  if (!rounds || (!reseeded && header.episodes === parent.episodes)) return;
  const [before, after] = [roundsOf(rounds, parent), roundsOf(rounds, header)];
  for (let episode = 1; episode <= Math.min(played, header.episodes); episode++) {
    const means = Array.from(before(episode).means);
    if (!firstMismatch(means, after(episode).means)) continue;
    throw new InputError(
      `a fork cannot change ${reseeded ? "the seed" : "episodes"} in this environment, since ` +
        `episode ${episode} would then have other rates than the log's; run the scenario again ` +
        `with these settings`,
    );
  }
}

function demandOneWorld(before: Scenario, after: Scenario): void {
  const drawn = {
    environment: before.environment.resample,
    baseline: typeof before.baseline.trajectories === "number",
    metrics: false,
    goal: false,
  };
  for (const key of ["environment", "baseline", "metrics", "goal"] as const) {
    const redrawn = drawn[key] && after.seed !== before.seed;
    if (!redrawn && !firstMismatch(before[key], after[key])) continue;
    throw new InputError(
      `a fork cannot change the ${key}${redrawn ? ", which the seed draws" : ""}, since its ` +
        `history was played with the old one; run the scenario again with these settings`,
    );
  }
  if (after.agents.length > 1 || after.seeds > 1 || after.sweep) {
    throw new InputError("a fork is one run, with one agent and one seed; fork once for each");
  }
  if (firstMismatch(before.expect, after.expect)) {
    throw new InputError("a fork checks no expectations; put expect in a scenario, and run that");
  }
}
