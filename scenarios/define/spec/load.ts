import { basename, dirname, resolve } from "node:path";
import { InputError } from "../../../streams/model/errors.ts";
import { BUILT_IN } from "../builtin/mod.ts";
import { openTables } from "../data/sheet/formats.ts";
import { Files } from "../../support/files/files.ts";
import { parseYaml } from "../../support/files/yaml.ts";
import { suggest } from "../../support/text/words.ts";
import { check, type Locate } from "./check.ts";
import { demandAgents } from "./expect.ts";
import { withFittedDefaults } from "./fitted.ts";
import { demandFewRuns, demandWithinLimits } from "./limits.ts";
import { type Overrides, withOverrides } from "./overrides.ts";
import { readPasted, readSettings } from "./pasted.ts";
import { withPathsFrom } from "./paths.ts";
import { eachGroup, isPortfolio } from "./portfolio.ts";
import { type Scenario, scenarioSchema } from "./schema.ts";

/** One run, as plain data that can go to a worker, a queue or a log. */
export interface RunSpec {
  /** A whole scenario of its own, with one agent, one seed and no sweep. */
  readonly scenario: Scenario;
  /** The values that the sweep gave this run. */
  readonly settings: Overrides;
  /** The version of Belay that planned it, if that may be an earlier one. */
  readonly plannedBy?: string;
}

/** A scenario, checked and expanded into its runs. */
export interface LoadedScenario {
  readonly name: string;
  /** The scenario with the overrides, before the sweep. */
  readonly scenario: Scenario;
  /** The folder that its paths start from. */
  readonly folder: string;
  /** By setting, group, seed and agent; so runs that share an environment are neighbours. */
  readonly runs: readonly RunSpec[];
}

/** `loadScenario`, for a portfolio in a file of any format, which must first be decoded. */
export async function openScenario(
  nameOrFile: string,
  overrides: Overrides = {},
): Promise<LoadedScenario> {
  const whole = loadScenario(nameOrFile, overrides, (one) => [one]);
  const portfolios = whole.runs.map(({ scenario }) => scenario).filter(isPortfolio);
  if (portfolios.length === 0) return whole;
  const files = Files.under(whole.folder);
  await openTables(
    files,
    portfolios.map(({ environment }) => ({ path: String(environment.file) })),
  );
  return loadScenario(nameOrFile, overrides, (one) => eachGroup(one, files));
}

/** Reads a built-in scenario or a file, and expands its sweep, its groups and its seeds. */
export function loadScenario(
  nameOrFile: string,
  overrides: Overrides = {},
  split: typeof eachGroup = eachGroup,
): LoadedScenario {
  const builtIn = Object.hasOwn(BUILT_IN, nameOrFile);
  const text = builtIn ? BUILT_IN[nameOrFile] : readScenario(nameOrFile);
  const folder = builtIn ? "." : dirname(resolve(nameOrFile));
  return readPasted(
    text,
    nameOrFile,
    (text) => loadText(text, nameOrFile, folder, overrides, split),
  );
}

function loadText(
  text: string,
  nameOrFile: string,
  folder: string,
  overrides: Overrides,
  split: typeof eachGroup,
): LoadedScenario {
  const parsed = parseYaml(text, nameOrFile);
  if (typeof parsed.data !== "object" || parsed.data === null || Array.isArray(parsed.data)) {
    throw new InputError(
      `${nameOrFile}:1: this is not a scenario, which is YAML or JSON with the keys episodes, ` +
        `environment, constraint and agents, saved as UTF-8`,
    );
  }
  const locate = (changed: Overrides, by: string, otherwise: Locate): Locate => (path) => {
    const key = Object.keys(changed).findLast((key) => touches(key, path));
    return key === undefined ? otherwise(path) : `${nameOrFile}, with ${by} ${key}`;
  };
  const inFile = locate(overrides, "the setting", (path) => `${nameOrFile}:${parsed.lineOf(path)}`);
  const data = withOverrides(parsed.data, overrides);
  const scenario = resolveScenario(withFittedDefaults(data), folder, inFile);
  // A value that the user sets is no longer swept.
  const swept = Object.entries(scenario.sweep ?? {}).filter(([path]) => !(path in overrides));
  const count = swept.reduce((n, [, values]) => n * values.length, 1);
  demandFewRuns(nameOrFile, count * scenario.seeds * scenario.agents.length);
  const files = Files.under(folder);
  const resolved = combinations(swept).flatMap((settings) => {
    const place = locate(settings, "the sweep of", inFile);
    const one = resolveScenario(withFittedDefaults(withOverrides(data, settings)), folder, place);
    demandWithinLimits(one, place);
    // Runs that differ only in seed and agent are known by sharing one `settings` object.
    return split(one, files).map((one) => ({ one, settings: { ...settings } }));
  });
  // The seeds and the agents may themselves be swept.
  const total = resolved.reduce((n, { one }) => n + one.seeds * one.agents.length, 0);
  demandFewRuns(nameOrFile, total, resolved.length > count);
  const runs = resolved.flatMap(({ one, settings }) => runsOf(one, settings));
  const agents = new Set(resolved.flatMap(({ one }) => one.agents.map(({ name }) => name)));
  demandAgents(scenario.expect ?? [], [...agents], inFile);
  const stem = basename(nameOrFile).replace(/\.\w+$/, "");
  // A file called scenario.yaml is known by its folder.
  const name = stem === "scenario" ? basename(folder) || stem : stem;
  return { name, scenario, folder, runs };
}

/** Checks a scenario and fills in its defaults. No path stays absolute, since logs hold it. */
export function resolveScenario(data: unknown, folder: string, locate: Locate): Scenario {
  return withPathsFrom(folder, check(scenarioSchema, data, locate));
}

function readScenario(path: string): string {
  if (!/[./\\]/.test(path)) {
    throw new InputError(
      `no built-in scenario is called "${path}"; ${suggest(path, Object.keys(BUILT_IN))}`,
    );
  }
  return readSettings(path, "a scenario; keep data in CSV files");
}

/** Whether an override's path ends in a key that an error's path goes through. */
function touches(key: string, path: readonly PropertyKey[]): boolean {
  return key.split(",").some((one) => {
    const steps = one.trim().split(".");
    return path.includes(steps[0]) &&
      (path.includes(steps.at(-1)!) || steps.includes(String(path.at(-1))));
  });
}

function combinations(swept: readonly [string, readonly unknown[]][]): Overrides[] {
  return swept.reduce<Overrides[]>(
    (all, [path, values]) =>
      all.flatMap((some) => values.map((value) => ({ ...some, [path]: value }))),
    [{}],
  );
}

/** The runs of one setting of a sweep: by seed, then agent. */
export function runsOf(all: Scenario, settings: Overrides): RunSpec[] {
  const { sweep: _sweep, description: _description, expect: _expect, ...scenario } = all;
  return Array.from({ length: all.seeds }, (_, i) => all.seed + i).flatMap((seed) =>
    all.agents.map((agent) => ({
      scenario: { ...scenario, seed, seeds: 1, agents: [agent] },
      settings,
    }))
  );
}
