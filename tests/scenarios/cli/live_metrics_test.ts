// What the commands and the server say of a live experiment with several metrics.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { exportLog } from "../../../scenarios/serve/export.ts";
import { metricsOf } from "../../../scenarios/serve/http/metrics.ts";
import { evaluate } from "../../../scenarios/serve/http/ofrep.ts";
import { createGuard } from "../../../scenarios/serve/mod.ts";
import { floorAnswer, gainAnswer, shareAnswer } from "../../../scenarios/serve/page/answers.ts";
import { testIn } from "../../machine.ts";
import { shopOf, testClock, units } from "../serve/driving.ts";
import { start } from "./start.ts";

const metrics = {
  cost: { better: "lower", perArm: { strong: 2, weak: 1, other: 1 } },
  quality: { graded: 0.5, floor: { alpha: 0.1, allowance: 2 } },
  errors: { better: "lower", default: 0, floor: { alpha: 0.5, allowance: 500 } },
};

/** Errors are never reported, and so stay pending. Every tenth unit falls back. */
async function router(store = "memory") {
  const shop = { arms: ["strong", "weak", "other"], baseline: "strong", metrics };
  const options = { seed: 1, store, now: testClock().now };
  const guard = shopOf(await createGuard({ experiments: { shop } }, options));
  for (let first = 0; first < 300; first += 50) {
    const asked = units(first, first + 50, { exclude: ["other"] });
    await guard.decide(asked);
    await guard.observe(asked.map(({ unit }, i) => (
      { unit, metrics: { quality: 1 }, final: true, fallback: i % 10 === 9 }
    )));
  }
  return guard;
}

testIn("a log with metrics is verified, replayed, explained and tabled", async (dir) => {
  await using _ = await router(join(dir, "guard.db"));
  await exportLog(join(dir, "guard.db"), "shop", join(dir, "log.jsonl"));
  const text = readFileSync(join(dir, "log.jsonl"), "utf8");
  const forged = text.replace(/("MetricSettled".*"metric":1,.*"value":)1/, "$10");
  assert.notEqual(forged, text);
  writeFileSync(join(dir, "forged.jsonl"), forged);
  const [verified, refused, replayed, explained] = await Promise.all([
    ["verify", "log.jsonl"],
    ["verify", "forged.jsonl"],
    ["replay", "log.jsonl", "--csv", "rows.csv"],
    ["explain", "log.jsonl"],
  ].map((args) => start(dir, args).done));
  assert.deepEqual([verified.status, refused.status], [0, 1], verified.stdout + verified.stderr);
  assert.match(replayed.stdout, /held back by +quality/, replayed.stderr);
  const story = explained.stdout.replace(/\s+/g, " ");
  assert.match(story, /errors must be at most 150% of the baseline's/, explained.stderr);
  assert.match(story, /excluded "other".*floor on quality held the traffic back.*cost settled at/);

  const [header, ...rows] = readFileSync(join(dir, "rows.csv"), "utf8").trim().split("\n");
  assert.equal(
    header,
    "decision,time,day,arm,reward,probability,defaulted,cost,quality,errors," +
      "cost: goal / lower is better / 0 to 2,quality: higher is better / 0 to 1 / alpha 0.1," +
      "errors: lower is better / 0 to 1 / alpha 0.5",
  );
  const kinds = rows.map((row) => row.split(",").filter((_, i) => [3, 4, 7, 8, 9].includes(i)));
  assert.deepEqual(
    new Set(kinds.map(String)),
    new Set(["strong,2,2,1,", "strong,2,2,,", "weak,1,1,1,", "weak,1,1,,"]),
  );
});

Deno.test("the page, Prometheus and OFREP name the metrics, and read lower as better", async () => {
  await using shop = await router();
  const status = await shop.status();
  const words = (answer) => answer(status).details.filter(Boolean).join(" ");
  assert.match(words(floorAnswer), /quality must be at least 90%.*errors must be at most 150%/);
  assert.match(gainAnswer(status).verdict, /^Ahead/);
  assert.match(words(gainAnswer), /^About −[\d.]+ in total cost/);
  assert.match(words(shareAnswer), /^The floor on quality holds the traffic back/);

  const scraped = (await metricsOf(shop.guard).scrape()).text;
  assert.match(scraped, /belay_metric_holds_traffic{experiment="shop",metric="quality"} 1/);
  assert.match(scraped, /belay_metric_holds_traffic{experiment="shop",metric="errors"} 0/);
  assert.match(scraped, /belay_metric_mean{experiment="shop",arm="strong",metric="cost"} 2/);

  const flags = await Promise.all(Array.from({ length: 60 }, async (_, i) => {
    const context = { targetingKey: `flag${i}`, belayExclude: ["weak", "other"] };
    return JSON.parse((await evaluate(shop.guard, "shop", { context })).text);
  }));
  const seen = new Set(flags.map(({ variant, metadata }) => `${variant} ${metadata.grade}`));
  assert.deepEqual(seen, new Set(["strong ", "strong quality"]));
});
