import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { ROOT, succeeds, testIn } from "../../../machine.ts";
import { call } from "../http/server.ts";
import { CHECKOUT, CHROMIUM, focused, inBrowser, isCut, serve, shows, visit } from "./browser.ts";

const PHONE = { viewport: { width: 390, height: 800 } };

testIn(
  "in Chromium, the overview puts trouble first, and keeps the keyboard's place",
  async (dir) => {
    await using server = await serve(dir, {
      ...Object.fromEntries(Array.from({ length: 110 }, (_, i) => [`calm-${i}`, CHECKOUT])),
      won: CHECKOUT,
      wrong: {
        ...CHECKOUT,
        features: { country: ["de", "fr"] },
        segments: ["country"],
        wrappers: [{ kind: "ramp", baselineAtMost: 0.2, bySegment: true }],
      },
    }, ["--store=memory"]);
    await visit(server.url, "won", 30, ["video"]);
    await visit(server.url, "wrong", 3, [], { country: "fr" });
    await inBrowser(server.url, PHONE, async (page) => {
      const first = async () => (await page.locator("#lines a").allTextContents()).slice(0, 4);
      await shows(page, "#summary", "112 experiments: 1 in trouble, 1 ready.");
      assert.deepEqual(await first(), ["wrong", "won", "calm-0", "calm-1"]);
      await shows(page, "#lines li", /^wrongRefutedIn the segment ".*fr"/);
      assert.equal(await isCut(page), false);

      for (let i = 0; i < 5; i++) await page.keyboard.press("Tab");
      await call(`${server.url}/v1/experiments/calm-109/pause`, {});
      await shows(page, "#lines li:nth-child(2)", "calm-109Paused");
      assert.equal(await focused(page), "calm-0");
      assert.equal(await page.title(), "(2 in trouble, 1 ready) Experiments · Belay");
      await page.getByRole("button", { name: "Show the other 12" }).press("Enter");
      assert.equal(await focused(page), "calm-97");

      await page.locator("#search").fill("REFUTED");
      assert.deepEqual(await first(), ["wrong"]);
      await page.keyboard.press("Enter");
      await shows(page, ".outcome", /In the segment ".*fr"/);
      assert.equal(await page.locator("section h2:focus").count(), 1);
      await page.goBack();
      await shows(page, "#lines a:focus", "wrong");

      // What was last known gives way to the reason that nothing is.
      await page.goto(`${server.url}/#/won`);
      await shows(page, "[data-answer=floor]", "Safe");
      const json = { code: "unavailable", error: "its history is <b>damaged</b>" };
      await page.route("**/page/won", (route) => route.fulfill({ status: 503, json }));
      await shows(page, "section", /^wonDelete…Not decidingIts history is <b>damaged<\/b>\.$/);
    });
  },
  !CHROMIUM,
);

testIn("in Chromium, an experiment is started, changed, called and deleted", async (dir) => {
  await using server = await serve(dir, {});
  const name = `it's <b>"new"</b> $HOME/?#`;
  const path = `${server.url}/v1/experiments/${encodeURIComponent(name)}`;
  const permissions = ["clipboard-read", "clipboard-write"];
  await inBrowser(server.url, { ...PHONE, permissions }, async (page) => {
    const use = (name) => page.getByRole("button", { name }).press("Enter");
    const fill = async (...texts) => {
      for (const [i, text] of texts.entries()) {
        await page.keyboard.type(text);
        await page.keyboard.press(i < texts.length - 1 ? "Tab" : "Enter");
      }
    };
    const start = async (arms) => {
      await use("Start an experiment…");
      await fill(name, "", arms, "7");
    };
    await shows(page, "#summary", "There are no experiments yet.");
    await start("blue\n green, red");
    await shows(page, "[data-answer=floor]", "93% of what the baseline");
    assert.equal(await focused(page), name);

    await page.locator("#back").press("Enter");
    await start("other");
    await shows(page, "#failure", "is taken");
    await page.keyboard.press("Escape");
    await page.getByRole("link", { name }).press("Enter");

    await use("Add an arm…");
    await fill("__proto__", '{"steps": 2}');
    await shows(page, "#failure", 'cannot be named "__proto__"');
    await page.locator("[name=arm]").fill("short");
    await use(/^Add$/);
    await shows(page, "#status", "Added “short”.");
    // Another admin's change comes between the page's reading and its writing.
    await page.route("**/definition", async (route) => {
      const response = await route.fetch();
      const definition = await response.json();
      await call(path, { ...definition, arms: { ...definition.arms, theirs: 1 } }, "", "PUT");
      await route.fulfill({ response });
    }, { times: 1 });
    await use("Retire an arm…");
    await page.locator("#choices label", { hasText: "green" }).press("Space");
    await use(/^Retire$/);
    await shows(page, "#status", "Retired “green”.");
    assert.deepEqual(
      (await call(path)).body.arms.map(({ arm, retired }) => retired ? `(${arm})` : arm),
      ["control", "blue", "(green)", "red", "short", "theirs"],
    );

    await use("Put back…");
    await page.keyboard.press("Tab");
    await fill('"green"');
    await shows(page, "#status", "Added “green”.");
    assert.ok((await call(path)).body.arms.every(({ retired }) => !retired));

    await use("Call it…");
    const programs = {
      curl: ["sh", "-ec"],
      TypeScript: [Deno.execPath(), "eval", `--config=${join(ROOT, "deno.json")}`],
      Python: ["python3", "-c"],
    };
    const env = {
      ...Deno.env.toObject(),
      no_proxy: "*",
      PYTHONPATH: join(ROOT, "scenarios/serve/client"),
    };
    for (const [language, [program, ...flags]] of Object.entries(programs)) {
      await use(`Copy ${language}`);
      await shows(page, "#waiting", `Copied the lines for ${language}.`);
      const lines = await page.evaluate("navigator.clipboard.readText()");
      assert.ok(lines.includes(server.url));
      const before = (await call(path)).body;
      execFileSync(program, [...flags, lines.replaceAll("visitor-1", language)], {
        env,
        stdio: "pipe",
      });
      const after = (await call(path)).body;
      assert.equal(after.decisions, before.decisions + 1);
      assert.ok(after.lastRewardAt > before.lastRewardAt);
    }
    await use("Close");

    await call(`${path}/finish`, { arm: "control" });
    await use("Delete…");
    await use(/^Delete$/);
    await shows(page, "#summary", "There are no experiments yet.");
    await start("again");
    await shows(page, "section tbody", "again");
  });
}, !CHROMIUM || !succeeds("curl", "--version") || !succeeds("python3", "--version"));
