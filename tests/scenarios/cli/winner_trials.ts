import assert from "node:assert/strict";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Papa from "papaparse";
import { scratch } from "../../machine.ts";
import { start } from "./start.ts";

const SCENARIO = `{ episodes: 1500, seeds: 2, finish: auto, feedback: { perHour: 10, batch: 2h },
  environment: { kind: bandit, labels: [old, "<b>new", bad], means: [0.4, 0.9, 0] },
  baseline: { kind: arm, arm: old }, constraint: { alpha: 0.2 },
  agents: [{ name: guarded, learner: thompson, wrappers: [{ kind: ramp, baselineAtMost: 0.5 }] }] }`;

Deno.test("a winner reaches the terminal, the summaries and the page, however it was run", async () => {
  using folder = scratch();
  const belay = (...args: string[]) => start(folder.dir, args).done;
  const read = (path: string) => readFileSync(join(folder.dir, path), "utf8");
  const wins = (runs) => runs.map(({ winner, wonAt }) => [winner, Number(wonAt)]);
  writeFileSync(join(folder.dir, "shop.yaml"), SCENARIO);
  const { stdout } = await belay("scenario", "shop.yaml", "--jobs", "2", "--out", "out");
  const answer = /^“<b>new” won: .* in both runs, .*?after [\d,]+ episodes \([\d.]+ (day|hour)s\)/;
  assert.match(stdout.replaceAll("\n", " "), answer);
  const [page, won] = [read("out/report.html"), wins(JSON.parse(read("out/summary.json")).runs)];
  assert.deepEqual(won.map(([arm, at]) => [arm, at > 0]), [["<b>new", true], ["<b>new", true]]);
  assert.deepEqual(wins(Papa.parse(read("out/summary.csv").trim(), { header: true }).data), won);
  assert.match(
    page,
    /class="won">“&#60;b&#62;new” won.*data-chart="arms".*data-chart="narrowing"/s,
  );
  assert.doesNotMatch(page, /<b>new|NaN/);

  rmSync(join(folder.dir, "out/results/guarded-2.json"));
  assert.equal((await belay("resume", "out", "--jobs", "1")).stdout, stdout);
  assert.ok(read("out/report.html") === page);
  await belay("report", "out/guarded-1.jsonl.gz", "--out", "one");
  assert.match(
    read("one/report.html"),
    new RegExp(`class="won">.*after ${won[0][1]} episodes \\(`),
  );
});

Deno.test("explain blames the finish for a winner that went bad, and its remedy works", async () => {
  using folder = scratch();
  const belay = async (...args: string[]) => (await start(folder.dir, args).done).stdout;
  writeFileSync(
    join(folder.dir, "shop.yaml"),
    `{ episodes: 1500, finish: auto, baseline: { kind: arm, arm: 0 }, constraint: { alpha: 0.2 },
      environment: { kind: bandit, means: [0.5, 1], changes: [{ at: 400, means: [0.5, 0] }] },
      agents: [{ name: guarded, learner: thompson, wrappers: [ramp] }] }`,
  );
  await belay("scenario", "shop.yaml", "--no-report", "--out", "out");
  const text = await belay("explain", "out/guarded-1.jsonl.gz");
  assert.match(text, /Violated cumulative.*Cause: a winner that everyone was given/s);
  assert.doesNotMatch(text, /The learner proposed|did not keep its constraint/);
  const remedy = text.match(/ (fork .*)/)![1].replaceAll("'", "").split(" ");
  const { parent, fork } = JSON.parse(await belay(...remedy, "--json"));
  assert.deepEqual([parent.violations.cumulative > 0, fork.violations.cumulative], [true, 0]);
});
