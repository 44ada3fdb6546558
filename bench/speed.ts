/**
 * Episodes a second through the real event stream, beside a bare loop that does the same work.
 * Usage: deno task bench [workload]. Each figure is the best of three fresh processes.
 */
import { join } from "node:path";
import { assemble, quiet } from "../scenarios/assemble.ts";
import { Files } from "../scenarios/io/files.ts";
import { loadScenario } from "../scenarios/load.ts";
import { playRun } from "../scenarios/run.ts";
import { bareLoop } from "./bare.ts";
import { inFreshProcess } from "./fresh.ts";
import { WORKLOADS } from "./workloads.ts";

interface Timing {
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
  const rate = episodes / (performance.now() - start) * 1000;
  Deno.removeSync(folder, { recursive: true });
  return { rate, regret };
}

const [only, mode] = Deno.args;
if (mode) console.log(JSON.stringify(await time(only, mode)));
else {
  const rows: Record<string, Record<string, number>> = {};
  for (const name of only ? [only] : Object.keys(WORKLOADS)) {
    const [bare, plain, logged] = ["bare", "plain", "log"].map((mode) =>
      [1, 2, 3].map(() => inFreshProcess<Timing>(import.meta.url, name, mode))
        .reduce((best, next) => next.rate > best.rate ? next : best)
    );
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
