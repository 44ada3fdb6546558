// Both clients play the same scripts, against stand-ins that fail on cue.
import assert from "node:assert/strict";
import { execFile, spawnSync } from "node:child_process";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";
import { createClient } from "../../../../scenarios/serve/client/mod.ts";
import { freePort, ROOT, started } from "../../../machine.ts";

const PYTHON = `
import json, sys
from belay_client import Client, GuardError
url, ms, calls, token = json.loads(sys.argv[1])
client = Client(url, "a/b c", "control", baseline_value=0, token=token,
                timeout=ms / 1000, observe_timeout=ms / 1000)
def play(call, *args):
    *plain, named = args
    try:
        answer = getattr(client, call)(*plain, **named)
        if call != "decide":
            return answer
        return {**answer._asdict(), **({"grade": answer.grade} if answer.grade else {})}
    except GuardError as error:
        return {"thrown": str(error)}
print(json.dumps([play(*call) for call in calls]))
`;

const CLIENTS = {
  async TypeScript(url, calls, ms = 20_000, token = "secret") {
    const client = createClient({
      url,
      experiment: "a/b c",
      baseline: { arm: "control", value: 0 },
      token,
      timeoutMs: ms,
      observeTimeoutMs: ms,
      onFallback() {},
    });
    const answers = [];
    for (const [call, ...args] of calls) {
      answers.push(await client[call](...args).catch(({ message }) => ({ thrown: message })));
    }
    return answers;
  },
  async Python(url, calls, ms = 20_000, token = "secret") {
    const args = ["-B", "-c", PYTHON, JSON.stringify([url, ms, calls, token])];
    const cwd = join(ROOT, "scenarios/serve/client");
    return JSON.parse((await promisify(execFile)("python3", args, { cwd })).stdout);
  },
};

/** An answer that is never whole, though a byte comes every 10 ms. */
function trickle(ended) {
  return new Response(ReadableStream.from(async function* () {
    while (!await Promise.race([ended, setTimeout(10)])) yield Uint8Array.of(32);
  }()));
}

/** Gives each `[status, body]` in turn. For "hang", it waits until the test ends. */
function standIn(...answers) {
  const asked = [];
  const ports = new Set();
  const ended = Promise.withResolvers();
  const server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    async (request, { remoteAddr }) => {
      const { pathname } = new URL(request.url);
      ports.add(remoteAddr.port);
      asked.push([pathname, request.headers.get("authorization"), await request.json()]);
      const answer = answers.shift();
      if (answer === "hang") return await ended.promise;
      if (answer === "trickle") return trickle(ended.promise);
      const [status, body] = answer;
      return new Response(typeof body === "string" ? body : JSON.stringify(body), { status });
    },
  );
  return {
    url: `http://127.0.0.1:${server.addr.port}`,
    asked,
    ports,
    [Symbol.asyncDispose]() {
      ended.resolve(new Response());
      return server.shutdown();
    },
  };
}

const VIDEO = { arm: "video", value: 2, probability: 0.1, decision: 7 };
const BASELINE = { arm: "control", value: 0, probability: null, decision: null, fallback: true };
const BUSY = [503, { error: "standing by", code: "unavailable" }];
const RECORDED = [200, { status: "recorded" }];

for (const [language, play] of Object.entries(CLIENTS)) {
  const ignore = language === "Python" && spawnSync("python3", ["--version"]).status !== 0;
  const test = (name, body) => Deno.test(`the ${language} client ${name}`, { ignore }, body);

  test("keeps its deadline when a server that has answered falls silent", async () => {
    await using guard = standIn([200, VIDEO], [200, VIDEO], "hang", "hang", "hang");
    const playing = play(guard.url, ["a", "b", "c"].map((unit) => ["decide", unit, {}]), 500);
    const answers = await Promise.race([playing, setTimeout(10_000, ["hung"], { ref: false })]);
    assert.deepEqual(answers.at(-1), BASELINE);
  });

  test("sends the token, the context and the reward", async () => {
    await using guard = standIn([200, VIDEO], RECORDED);
    const answers = await play(`${guard.url}/`, [
      ["decide", "é", { context: { age: 3 } }],
      ["observe", "é", 0.5, { final: true }],
    ]);
    assert.deepEqual(answers, [{ ...VIDEO, fallback: false }, "recorded"]);
    const route = "/v1/experiments/a%2Fb%20c";
    assert.deepEqual(guard.asked, [
      [`${route}/decide`, "Bearer secret", { unit: "é", context: { age: 3 } }],
      [`${route}/observe`, "Bearer secret", {
        unit: "é",
        reward: 0.5,
        final: true,
        fallback: false,
      }],
    ]);
  });

  test("sends metrics and excluded arms, and hears what to grade", async () => {
    await using guard = standIn([200, { ...VIDEO, grade: ["quality"] }], RECORDED, RECORDED);
    const reports = [{ metrics: { orders: 1 } }, { add: { revenue: 80 }, id: "7" }];
    const [choice] = await play(guard.url, [
      ["decide", "u", { exclude: ["short"] }],
      ...reports.map((report) => ["observe", "u", report]),
    ]);
    assert.deepEqual(choice.grade, ["quality"]);
    const [asked, ...sent] = guard.asked.map(([, , { final: _, fallback: __, ...body }]) => body);
    assert.deepEqual(asked, { unit: "u", exclude: ["short"] });
    assert.deepEqual(sent, reports.map((report) => ({ unit: "u", ...report })));
  });

  test("tries twice more, then falls back and says so with that unit's reward alone", async () => {
    await using guard = standIn(BUSY, [502, "<html>"], BUSY, RECORDED, RECORDED, RECORDED);
    const answers = await play(guard.url, [
      ["decide", "u", {}],
      ["observe", "u", 1, {}],
      ["observe", "v", 1, {}],
      ["observe", "w", 1, { fallback: true }],
    ]);
    assert.deepEqual(answers, [BASELINE, "recorded", "recorded", "recorded"]);
    assert.deepEqual(guard.asked.slice(3).map(([, , body]) => body.fallback), [true, false, true]);
  });

  test("falls back when the guard hangs, refuses or is not there", async () => {
    await using guard = standIn("hang");
    assert.deepEqual(await play(guard.url, [["decide", "u", {}]], 100), [BASELINE]);
    await using strict = standIn([401, { error: "the token is wrong" }]);
    assert.deepEqual(await play(strict.url, [["decide", "u", {}]]), [BASELINE]);
    assert.equal(strict.asked.length, 1);
    const calls = [["decide", "u", {}], ["observe", "u", 1, {}]];
    const [choice, receipt] = await play(`http://127.0.0.1:${freePort()}`, calls, 100);
    assert.deepEqual(choice, BASELINE);
    assert.ok(receipt.thrown);
  });

  test("moves on from a standby, and stays with the server that answers", async () => {
    await using standby = standIn(BUSY);
    await using writer = standIn([200, VIDEO], [200, VIDEO]);
    const calls = [["decide", "u", {}], ["decide", "v", {}]];
    const answers = await play([standby.url, writer.url], calls);
    assert.deepEqual(answers.map(({ arm }) => arm), ["video", "video"]);
    assert.equal(standby.asked.length, 1);
  });

  test("trims the token, and keeps it out of its errors", async () => {
    await using guard = standIn([401, { error: "secret is wrong" }]);
    assert.deepEqual(await play(guard.url, [["observe", "u", 1, {}]], 20_000, "\ufeffsecret\r\n"), [
      { thrown: "the guard answered 401: [token] is wrong" },
    ]);
    assert.equal(guard.asked[0][1], "Bearer secret");
    await assert.rejects(
      play(guard.url, [], 100, "hush\nhush"),
      ({ message, stderr = message }) =>
        /must be printable ASCII/.test(stderr) && !/hush/.test(stderr),
    );
  });

  test("takes no other 200 for the guard's answer", async () => {
    const bodies = ["<html>", "", "null", [], { status: "ok" }, { arm: "video" }];
    await using proxy = standIn(...bodies.map((body) => [200, body]));
    assert.deepEqual(await play(proxy.url, Array(2).fill(["decide", "u", {}])), [
      BASELINE,
      BASELINE,
    ]);
    await using both = standIn([200, { status: "ok" }], [200, "<html>"], [404, "<html>"], RECORDED);
    assert.deepEqual(await play(both.url, [["observe", "u", 1, {}]]), ["recorded"]);
    assert.equal(both.asked.length, 4);
  });

  test("leaves time for the second server when the first hangs", async () => {
    await using stuck = standIn("hang", "trickle");
    await using writer = standIn([200, VIDEO], RECORDED);
    const urls = [stuck.url, writer.url];
    assert.equal((await play(urls, [["decide", "u", {}]], 1500))[0].arm, "video");
    assert.deepEqual(await play(urls, [["observe", "u", 1, {}]], 3000), ["recorded"]);
  });

  test("keeps flags that are given beside the amount", async () => {
    await using guard = standIn(RECORDED);
    const report = { metrics: { orders: 1 }, final: true, fallback: true };
    await play(guard.url, [["observe", "u", report]]);
    assert.deepEqual(guard.asked[0][2], { unit: "u", ...report });
  });

  test("moves on from a gateway that answers 404 in JSON", async () => {
    await using gateway = standIn([404, { error: "Not Found" }]);
    await using writer = standIn(RECORDED);
    const answers = await play([gateway.url, writer.url], [["observe", "u", 1, {}]]);
    assert.deepEqual(answers, ["recorded"]);
  });

  test("takes a time limit that is longer than any timer's", async () => {
    await using guard = standIn([200, VIDEO]);
    assert.equal((await play(guard.url, [["decide", "u", {}]], 1e300))[0].arm, "video");
  });

  test("neither sends nor tells a URL's password", async () => {
    await using guard = standIn([200, VIDEO]);
    await play(guard.url.replace("//", "//me:hush@"), [["decide", "u", {}]], 20_000, "");
    assert.equal(guard.asked[0][1], null);
  });

  test("keeps its connection alive", async () => {
    await using guard = standIn(...Array(3).fill([200, VIDEO]));
    await play(guard.url, Array(3).fill(["decide", "u", {}]));
    assert.deepEqual([guard.asked.length, guard.ports.size], [3, 1]);
  });

  test("keeps trying a reward, and tells an unknown unit from a mistake", async () => {
    await using guard = standIn(
      ...[BUSY, BUSY, BUSY, BUSY, [200, { status: "late" }]],
      [404, { error: "no such unit", code: "unknown-unit" }],
      [404, { error: "no such experiment", code: "unknown-experiment" }],
    );
    assert.deepEqual(await play(guard.url, Array(3).fill(["observe", "u", 1, {}])), [
      "late",
      "unknown",
      { thrown: "the guard answered 404: no such experiment" },
    ]);
  });
}

Deno.test("a program ends though a server that has answered falls silent", async () => {
  await using guard = standIn([200, VIDEO], "hang", "hang");
  const code = `
import { createClient } from "./scenarios/serve/client/mod.ts";
const options = { url: "${guard.url}", experiment: "e", baseline: {} };
await createClient({ ...options, timeoutMs: 60000 }).decide("u");
await createClient({ ...options, timeoutMs: 100 }).decide("v");`;
  await using program = started(ROOT, [Deno.execPath(), "eval", "--no-config", code], {});
  const ending = await Promise.race([program.done, setTimeout(10_000, {}, { ref: false })]);
  assert.deepEqual([ending.status, guard.asked.length], [0, 2]);
});
