import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { assemble, dataDirOf } from "../assemble.ts";
import { Files } from "../io/files.ts";
import { parseSettings } from "../io/yaml.ts";
import { loadScenario } from "../load.ts";
import { playRun } from "../run.ts";

export interface ScenarioFlags {
  readonly episodes?: number;
  readonly seed?: number;
  readonly seeds?: number;
  readonly set?: readonly string[];
  readonly out?: string;
  readonly log: boolean;
}

/** Runs a scenario's runs in turn, and prints their summaries. */
export async function scenario(name: string, flags: ScenarioFlags): Promise<void> {
  const { episodes, seed, seeds, out = `runs/${Date.now()}` } = flags;
  const given = Object.entries({ episodes, seed, seeds }).filter(([, value]) =>
    value !== undefined
  );
  const loaded = loadScenario(name, {
    ...parseSettings(flags.set ?? []),
    ...Object.fromEntries(given),
  });
  const context = { files: Files.under(loaded.folder), note: console.error, warn: console.error };
  if (flags.log) mkdirSync(out, { recursive: true });
  const runs = [];
  for (const spec of loaded.runs) {
    const path = join(out, `${spec.scenario.agents[0].name}-${spec.scenario.seed}.jsonl.gz`);
    const log = flags.log ? path : undefined;
    const prepared = await assemble(spec, context, dataDirOf(path, loaded.folder));
    runs.push({ ...await playRun(prepared, { log }), log: log ?? null });
  }
  console.log(JSON.stringify({ runs }));
}
