import assert from "node:assert/strict";
import { liveSection } from "../../../../scenarios/serve/page/live_section.ts";
import { statusPage, statusSection } from "../../../../scenarios/serve/page/page.ts";
import { statusReport } from "../../../../scenarios/serve/page/report.ts";
import { armOf, START, statusOf } from "./statuses.ts";

const tipsIn = (html: string) =>
  [...new Set(html.match(/(?<=aria-label=")From [^"]*/g))].map((tip) => tip.split("&#xA;"));

Deno.test("the page allows its own script and style by hash, and nothing from elsewhere", () => {
  const { policy } = statusPage();
  assert.equal(
    policy.replace(/'sha256-[^']+'/g, "HASH"),
    "default-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; " +
      "style-src HASH; script-src HASH HASH; connect-src 'self'; img-src data:",
  );
});

Deno.test("the static page has the answers and the chart, and no controls", async () => {
  const html = await statusReport(statusOf(), START + 240_000);
  assert.match(html, /as it stood at 2026-03-01 09:04:00 UTC/);
  assert.match(html, /Waiting up to 24 hours/);
  assert.match(html, /2 minutes ago/);
  assert.doesNotMatch(html, /<button|<dialog|fetch\(/);
  assert.deepEqual(tipsIn(html), [
    ["From 2026-03-01 09:00:00 UTC: 100 decisions", "control: 90%", "video: 10%"],
    ["From 2026-03-01 09:01:00 UTC: 100 decisions", "control: 80%", "video: 20%"],
    ["From 2026-03-01 09:03:00 UTC: 100 decisions", "control: 60%", "video: 40%"],
  ]);
});

Deno.test("of thousands of arms, the most served are shown and the rest are summed", async () => {
  const others = Array.from({ length: 9999 }, (_, i) => armOf(`a${i}`, i === 5000 ? 8 : 4, 0.5));
  const shares = [0.3, ...Array(63).fill(0.01)];
  const html = await statusReport(
    statusOf({
      arms: [armOf("control", 0, null), ...others],
      traffic: [{ from: START, to: START + 1000, decisions: 100, shares }],
    }),
    START,
  );
  assert.equal(html.match(/<th scope="row">/g)!.length, 50);
  assert.match(html, /<th scope="row">a5000<.*the 50 most served of 10,000 arms/s);
  assert.deepEqual(tipsIn(html)[0].slice(-2), ["a8: 1%", "All other arms: 61%"]);
});

Deno.test("a chart that is kept does not hold back the words, or outlive its arms", async () => {
  const { traffic, arms } = statusOf();
  assert.equal(tipsIn(await liveSection(statusOf({ traffic: [] }))).length, 0);
  assert.equal(tipsIn(await liveSection(statusOf())).length, 3);
  const changes = { guarantee: "none", traffic: traffic.slice(1) };
  const kept = await liveSection(statusOf(changes));
  assert.match(kept, /Not guaranteed/);
  assert.equal(tipsIn(kept).length, 3);
  const more = [...arms, armOf("new", 0, null)];
  assert.equal(tipsIn(await liveSection(statusOf({ ...changes, arms: more }))).length, 2);
});

Deno.test("sections come back from their thread in turn, and one failure spoils no other", async () => {
  const answers = await Promise.allSettled(
    [statusOf({ experiment: "one" }), statusOf({ arms: null }), statusOf({ experiment: "two" })]
      .map(async (status) => /<h2.*?>(\w+)/.exec((await statusSection(status)).text)![1]),
  );
  assert.deepEqual(answers.map(({ value, reason }) => value ?? reason.name), [
    "one",
    "TypeError",
    "two",
  ]);
});
