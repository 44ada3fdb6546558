/**
 * The guard's speed, memory and restart, each measured in a process of its own.
 * Usage: deno run -A bench/guard.ts [scale]. At the default scale of 1 it takes some minutes, and
 * 4 GB of the temporary folder. bench/guard_safety.ts plays the hostile worlds.
 */
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { quickestOfEach } from "./fresh.ts";
import type { Measured } from "./guard_trials.ts";

const TRIALS = fileURLToPath(new URL("guard_trials.ts", import.meta.url));
const scale = Number(Deno.args[0] ?? 1);
const folder = mkdtempSync(join(tmpdir(), "belay-bench-"));

const whole = (value: number): string => Math.round(value).toLocaleString("en");
const rate = ({ decisions, seconds }: Measured): string => `${whole(decisions / seconds)} a second`;

function trial(name: string, count: number, store: string = "", rounds: number = 1): Measured {
  const args = [name, String(Math.round(count * scale)), store && join(folder, store)];
  return quickestOfEach<Measured>(TRIALS, [args], rounds)[0];
}

try {
  console.log("In process, in memory, one awaited call at a time");
  console.log(`  decide: ${rate(trial("decide", 1e6, "", 3))}`);
  console.log(`  decide, and a final reward for each: ${rate(trial("both", 1e6, "", 3))}`);

  console.log("On SQLite, 64 callers at once, without HTTP");
  const [bare, durable] = [trial("bare", 2e5, "bare.db"), trial("callers", 2e5, "callers.db")];
  console.log(`  a hash and two inserts, committed in groups: ${rate(bare)}`);
  console.log(
    `  decide: ${rate(durable)}, or ${(bare.seconds / durable.seconds).toFixed(2)} of that`,
  );

  console.log("On SQLite, settled decisions");
  const settled = trial("settled", 5e6, "settled.db");
  console.log(
    `  heap at each fifth of ${whole(settled.decisions)}: ${settled.heaps!.join(", ")} MB`,
  );
  const bytes = statSync(join(folder, "settled.db")).size / settled.decisions;
  console.log(`  peak resident: ${settled.peak} MB; on disk: ${whole(bytes)} bytes a decision`);
  const restart = (store: string): string => `${trial("restart", 1, store).seconds.toFixed(2)} s`;
  console.log(
    `  restart after an exit without close: ${restart("settled.db")}`,
  );

  console.log("Pending decisions");
  for (const store of ["pending.db", ""]) {
    const { decisions, peak } = trial("pending", 1e7, store);
    console.log(
      `  ${whole(decisions)} ${store ? "on SQLite" : "in memory"}: ${peak} MB at the peak`,
    );
  }
  console.log(`  restart with those on SQLite: ${restart("pending.db")}`);
} finally {
  rmSync(folder, { recursive: true });
}
