import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Page } from "playwright-core";
import { writeReport } from "../../../scenarios/report/write.ts";
import type { RunResult } from "../../../scenarios/results/result.ts";
import { testIn } from "../history/logs.ts";
import { guarding, played, resultOf } from "../results/runs.ts";

const CHROMIUM = (Deno.env.get("PATH") ?? "").split(delimiter)
  .map((folder) => join(folder, "chromium")).find((path) => existsSync(path));

const chartsIn = (dir: string) =>
  readdirSync(join(dir, "charts")).map((file) => file.slice(0, -4)).sort();

/** Opens a report with no network, and fails on any error, dialog or request for another file. */
async function inBrowser(path: string, look: (page: Page) => Promise<void>) {
  const { chromium } = await import("playwright-core");
  const browser = await chromium.launch({ executablePath: CHROMIUM });
  try {
    const page = await browser.newPage({ offline: true, viewport: { width: 1240, height: 900 } });
    const faults: unknown[] = [];
    page.on("pageerror", (error) => faults.push(error));
    page.on("console", (message) => faults.push(message.text()));
    page.on("dialog", (dialog) => faults.push(dialog.message()) && dialog.dismiss());
    page.on("request", (request) => request.isNavigationRequest() || faults.push(request.url()));
    await page.goto(pathToFileURL(path).href);
    await look(page);
    assert.deepEqual(faults, []);
  } finally {
    await browser.close();
  }
}

testIn("in Chromium, the report draws offline and explains a violation", async (dir) => {
  const results = await played("tabular", { episodes: 300 });
  const path = await writeReport(dir, "tabular", results);
  const charts = "bounds gain handover realised regret slack value violations weight".split(" ");
  assert.deepEqual(chartsIn(dir), charts);
  await inBrowser(path, async (page) => {
    assert.match(await page.locator(".headline").innerText(), /^Every certified guarantee held\./);
    assert.equal(await page.locator(".bad, .broken").count(), 0);
    for (const name of charts) {
      const { width, height } = (await page.locator(`[data-chart=${name}] svg`).boundingBox())!;
      assert.ok(width > 500 && height > 150 && height < 600, `${name} is ${width} by ${height}`);
    }
    const [first] = results[0].curve.breaches;
    const mark = page.locator("[data-chart=value] .violation_marks path").first();
    await mark.hover();
    const tip = await page.locator("#tip").innerText();
    assert.deepEqual([first.episode, first.value], [1, 0]);
    assert.match(tip, /^ucbvi, seed 1, episode 1\n.* measured 0 against a floor of 3\.016/);
    await mark.click();
    await page.mouse.move(5, 5);
    assert.match(
      await page.evaluate<string>("getSelection().toString()"),
      /explain runs\/ucbvi-1\.jsonl\.gz --episode 1$/,
    );
    assert.ok(await page.locator("#tip").isVisible());
    await page.keyboard.press("Escape");
    assert.ok(await page.locator("#tip").isHidden());
    await page.setViewportSize({ width: 400, height: 800 });
    assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 400);
  });
}, !CHROMIUM);

testIn("in Chromium, users' labels stay text, and every saved chart is valid SVG", async (dir) => {
  const label = `</script><img src=x onerror=alert(1)>"'&amp;\\`;
  const names = [label, "constructor", "__proto__", "bell\x07 \u202e \uffff \ud800"];
  const results = [label, "toString"].flatMap((value) =>
    names.map((agent, index) =>
      resultOf([1, 8], {
        ...index > 0 && { ...guarding("cumulative", "tuned"), reasons: [label] },
        agent,
        settings: { [label]: value },
        observedWinner: { arm: label, value: 6 },
      })
    )
  );
  await inBrowser(await writeReport(dir, label, results), async (page) => {
    assert.equal(await page.locator("h1").innerText(), label);
    assert.equal(await page.locator("article .agent").first().innerText(), label);
    await page.locator("[data-chart=setting-1-violations] .violation_marks path").first().hover();
    assert.equal(await page.locator("#tip b").innerText(), `${label}, seed 1, episode 1`);
    assert.deepEqual([await page.locator("img").count(), await page.locator("script").count()], [
      0,
      1,
    ]);
    for (const name of chartsIn(dir)) {
      await page.goto(pathToFileURL(join(dir, "charts", `${name}.svg`)).href);
      const shown = await page.locator("svg").textContent();
      assert.equal(await page.locator("parsererror, img").count(), 0, name);
      assert.match(shown!, /constructor/, name);
    }
  });
}, !CHROMIUM);

testIn(
  "a broken guarantee is flagged, and its setting is the one that stands open",
  async (dir) => {
    const results = [5, 1].map((value, k) =>
      resultOf([value], { ...guarding("cumulative"), settings: { k } })
    );
    const page = readFileSync(await writeReport(dir, "t", results), "utf8");
    assert.match(page, /class="headline bad">A certified guarantee failed for free\./);
    assert.match(page, /<details open><summary>k = 1\s+<span class="badge broken">/);
    const slack = (n: number) =>
      readFileSync(join(dir, "charts", `setting-${n}-slack.svg`), "utf8");
    assert.deepEqual([1, 2].map((n) => slack(n).includes("Violation of a certified")), [
      false,
      true,
    ]);
  },
);

testIn(
  "a million violating episodes, over many seeds and settings, stay under 5 MB",
  async (dir) => {
    const run = resultOf(
      Array.from({ length: 1e6 }, (_, i) => 2 + i % 7 / 3),
      guarding("per-episode"),
    );
    const results: RunResult[] = [];
    for (let k = 0; k < 30; k++) {
      for (let seed = 1; seed <= 20; seed++) {
        for (const agent of ["a", "b", "c"]) {
          results.push({ ...run, summary: { ...run.summary, agent, seed, settings: { k } } });
        }
      }
    }
    const path = await writeReport(dir, "large", results);
    assert.ok(statSync(path).size < 5e6);
    const page = readFileSync(path, "utf8");
    assert.match(page, /24 of the 30 settings are drawn/);
    const linked = [...page.matchAll(/href="charts\/(.*?)\.svg"|data-chart="(.*?)"/g)];
    assert.deepEqual(linked.map((match) => match[1] ?? match[2]).sort(), chartsIn(dir));
  },
);

testIn("two swept paths, one of them a list, each get the price against them", async (dir) => {
  const sweep = {
    "episodes": [5, 100],
    "environment.means": [[0.5, 0.6], [0.5, 0.6, 0.4, 0.4, 0.4, 0.4]],
  };
  await writeReport(dir, "t", await played("bandit", { seeds: 2, sweep }));
  const chart = (n: number) =>
    readFileSync(join(dir, "charts", `price-by-setting-${n}.svg`), "utf8");
  assert.match(
    chart(1),
    />environment\.means = \[0\.5, 0\.6\]</,
  );
  assert.match(chart(2), />\[0\.5, 0\.6, 0\.4, … 6 in all\]</);
});

testIn("runs at the edges give no NaN in any chart or sentence", async (dir) => {
  const flat = { baselineValue: 0, optimalValue: 0, floor: 0 };
  const negative = { baselineValue: -5, optimalValue: -2, floor: -6 };
  for (
    const results of [
      [resultOf([], { episodes: 9 })],
      [resultOf([5])],
      [resultOf([0, 0, 0], flat)],
      [resultOf([-9, -5, -2], negative), resultOf([-5], { ...negative, seed: 2, floor: -7 })],
    ]
  ) {
    const page = readFileSync(await writeReport(dir, "t", results), "utf8");
    assert.doesNotMatch(page, /NaN|Infinity|undefined|\bnull\b/);
    assert.equal(page.includes('data-chart="value"'), results[0].summary.episodes > 0);
  }
});

testIn("no runs, or a folder that cannot be written, is bad input", async (dir) => {
  await assert.rejects(writeReport(dir, "t", []), {
    name: "InputError",
    message: /nothing to report/,
  });
  writeFileSync(join(dir, "file"), "");
  await assert.rejects(writeReport(join(dir, "file"), "t", [resultOf([5])]), {
    name: "InputError",
    message: /cannot write the report in /,
  });
});
