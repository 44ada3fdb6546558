/**
 * A sweep on one core against the same sweep on two, from the command's start to its end, with logs.
 *
 *     deno run -A bench/sweep.ts [seeds] [repeats]
 */

import { fileURLToPath } from "node:url";
import { medianOf } from "./median.ts";

const [seeds = 12, repeats = 3] = Deno.args.map(Number);
const root = fileURLToPath(new URL("..", import.meta.url));

async function timed(jobs: number): Promise<{ seconds: number; statistics: string }> {
  const out = await Deno.makeTempDir({ prefix: "belay-bench-" });
  const flags = ["--seeds", `${seeds}`, "--jobs", `${jobs}`, "--out", out, "--no-report", "--json"];
  const command = new Deno.Command(Deno.execPath(), {
    args: ["task", "--quiet", "scenario", "tabular", ...flags],
    cwd: root,
  });
  const began = performance.now();
  const { success, stdout, stderr } = await command.output();
  const seconds = (performance.now() - began) / 1000;
  await Deno.remove(out, { recursive: true });
  if (!success) throw new Error(new TextDecoder().decode(stderr));
  const { statistics } = JSON.parse(new TextDecoder().decode(stdout));
  return { seconds, statistics: JSON.stringify(statistics) };
}

console.log(
  `tabular over ${seeds} seeds, on a machine with ${navigator.hardwareConcurrency} cores`,
);
const ratios: number[] = [];
for (let repeat = 0; repeat < repeats; repeat++) {
  const [one, two] = [await timed(1), await timed(2)];
  if (one.statistics !== two.statistics) throw new Error("one job and two gave different results");
  ratios.push(one.seconds / two.seconds);
  console.log(
    `one job ${one.seconds.toFixed(1)} s, two jobs ${two.seconds.toFixed(1)} s: ` +
      `${ratios.at(-1)!.toFixed(2)} times as fast`,
  );
}
console.log(`median: ${medianOf(ratios).toFixed(2)}`);
