/**
 * Episodes a second through the real event stream, beside a bare loop that does the same work.
 * Usage: deno task bench [workload]. Each figure is the best of five fresh processes.
 */
import { join } from "node:path";
import { quiet } from "../scenarios/files/context.ts";
import { Files } from "../scenarios/files/files.ts";
import { assemble } from "../scenarios/simulate/assemble.ts";
import { playRun } from "../scenarios/simulate/run.ts";
import { loadScenario } from "../scenarios/spec/load.ts";
import { bareLoop } from "./bare.ts";
import { quickestOfEach } from "./fresh.ts";
import { WORKLOADS } from "./workloads.ts";

interface Timing {
  readonly seconds: number;
  readonly rate: number;
  readonly regret: number;
}

async function time(name: string, mode: string): Promise<Timing> {
  const [spec] = loadScenario("bandit", WORKLOADS[name]).runs;
  const prepared = await assemble(spec, quiet(Files.under(".")));
  const { episodes, floor, optimalValue } = prepared.header;
  const folder = Deno.makeTempDirSync();
  const log = mode === "log" ? join(folder, "run.jsonl.gz") : undefined;
  const start = performance.now();
  const regret = mode === "bare"
    ? episodes * optimalValue - bareLoop(name, prepared.environment, floor, episodes)
    : (await playRun(prepared, { log })).regret;
  const seconds = (performance.now() - start) / 1000;
  Deno.removeSync(folder, { recursive: true });
  return { seconds, rate: episodes / seconds, regret };
}

const [only, mode] = Deno.args;
if (mode) console.log(JSON.stringify(await time(only, mode)));
else {
  const rows: Record<string, Record<string, number>> = {};
  for (const name of only ? [only] : Object.keys(WORKLOADS)) {
    const modes = ["bare", "plain", "log"].map((mode) => [name, mode]);
    const [bare, plain, logged] = quickestOfEach<Timing>(import.meta.url, modes, 5);
    const ratio = ({ rate }: Timing): number => Number((rate / bare.rate).toPrecision(2));
    rows[name] = {
      "bare /s": Math.round(bare.rate),
      "no log /s": Math.round(plain.rate),
      "no log : bare": ratio(plain),
      "log /s": Math.round(logged.rate),
      "log : bare": ratio(logged),
      "bare regret": Math.round(bare.regret),
      "regret": Math.round(plain.regret),
    };
  }
  console.table(rows);
}
