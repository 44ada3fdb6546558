import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { createClient } from "../../../scenarios/serve/client/mod.ts";
import { freePort, ROOT, until } from "../../machine.ts";
import { folderWith } from "../serve/http/crashes.ts";
import { call, launch, SERVE, serveIn, writerAmong } from "../serve/http/server.ts";
import { Witness } from "../serve/http/witness.ts";
import { NO_POSTGRES, startPostgres } from "../serve/postgres.ts";
import { start } from "./start.ts";

const NO_TOKENS = { BELAY_TOKEN: "", BELAY_ADMIN_TOKEN: "" };

async function refusal(dir, args, env = {}) {
  const { status, stdout, stderr } = await start(dir, ["serve", ...args], { ...NO_TOKENS, ...env })
    .done;
  assert.deepEqual([status, stdout], [2, ""], stderr);
  return stderr;
}

Deno.test("serve keeps its history beside the file, wherever it is started from", async () => {
  using tmp = folderWith();
  const env = { BELAY_TOKEN: "secret\n" };
  const ask = (url, unit) => {
    const baseline = { arm: "control", value: "control" };
    return createClient({
      url,
      experiment: "checkout",
      baseline,
      token: "secret",
      timeoutMs: 20_000,
    })
      .decide(unit);
  };
  await using first = await serveIn(tmp.dir, [], env);
  assert.match(first.url, /^http:\/\/127\.0\.0\.1:\d+$/);
  assert.equal(
    (await call(`${first.url}/v1/experiments/checkout/decide`, { unit: "u" })).status,
    401,
  );
  await ask(first.url, "u");
  const choice = await ask(first.url, "v");
  assert.deepEqual([choice.decision, choice.fallback], [2, false]);
  assert.match(await refusal(tmp.dir, ["guard.yaml", "--port=0"]), /guard\.sqlite/);
  const port = `--port=${new URL(first.url).port}`;
  assert.match(await refusal(tmp.dir, ["guard.yaml", port, "--store=b.db"]), /in use.*--port/);
  assert.equal(await first.stop("SIGINT"), 0);

  assert.ok(existsSync(join(tmp.dir, "guard.sqlite")));
  await using second = await launch(ROOT, [...SERVE, join(tmp.dir, "guard.yaml"), "--port=0"], env);
  assert.deepEqual(await ask(second.url, "v"), choice);
});

Deno.test("SIGTERM answers the request under way, outlasts a stalled one, and exits with 0", async () => {
  using tmp = folderWith();
  await using server = await serveIn(tmp.dir);
  const { host, port } = new URL(server.url);
  const begin = async () => {
    const socket = connect(Number(port), "127.0.0.1").on("error", () => {});
    await once(socket, "connect");
    socket.write(`POST /v1/experiments/checkout/resume HTTP/1.1\r\nHost: ${host}\r\n`);
    socket.write("Content-Length: 2\r\n\r\n{");
    return socket;
  };
  const [slow, stalled] = [await begin(), await begin()];
  const witness = new Witness();
  let stopped;
  await witness.interrupt(server.url, () => void (stopped = server.stop("SIGTERM")));
  slow.write("}");
  assert.match(await text(slow), /^HTTP\/1.1 200 /);
  assert.equal(await stopped, 0, server.output.stderr);
  stalled.destroy();
  assert.deepEqual([...witness.failures], [503]);
  await using next = await serveIn(tmp.dir);
  await witness.check(next.url);
});

Deno.test("serve refuses bad flags before it stores anything, and repeats no password", async () => {
  using tmp = folderWith();
  const nowhere = `127.0.0.1:${freePort()}/db`;
  for (
    const [args, cause, env] of [
      [["guard.yaml", "--host=0.0.0.0"], /set BELAY_TOKEN and BELAY_ADMIN_TOKEN/],
      [["guard.yaml", "--host=0.0.0.0"], /set BELAY_ADMIN_TOKEN/, { BELAY_TOKEN: "hush" }],
      [["guard.yaml"], /BELAY_TOKEN must be/, { BELAY_TOKEN: "hush hush" }],
      [["guard.yaml", "--port=65536"], /--port is 65536/],
      [["guard.yaml", "--store="], /--store is empty/],
      [["gaurd.yaml"], /gaurd\.yaml/],
      [["guard.yaml", `--store=postgres://me:hush@${nowhere}`], /127\.0\.0\.1/],
      [["guard.yaml", `--store=postgres://me:hush#/@${nowhere}`], /URL|postgres/i],
      [["guard.yaml", `--store=postgresql://${nowhere}?password=hush`], /127\.0\.0\.1/],
      [["guard.yaml", `--stor=postgres://me:hush@${nowhere}`], /--stor/],
      [[`postgres://${nowhere}?password=hush`], /postgres/],
    ]
  ) {
    const message = await refusal(tmp.dir, args, env);
    assert.match(message, cause);
    assert.doesNotMatch(message, /hush/);
  }
  assert.ok(!existsSync(join(tmp.dir, "guard.sqlite")));
});

const ODD = `'); DROP TABLE events; -- "é" \\ $1 ?`;
const ODD_FILE = JSON.stringify({
  experiments: {
    [ODD]: {
      baseline: ODD,
      reward: { range: [0, 1], window: "1h", default: 0 },
      constraint: { alpha: 0.9 },
      learner: "caller",
    },
  },
});

async function assertNamesSurvive(flags) {
  using tmp = folderWith(ODD_FILE);
  const requests = Array.from({ length: 20 }, (_, i) => ({
    unit: `${ODD}\0${i}`,
    candidate: `${ODD}2`,
    context: { [ODD]: ODD },
  }));
  const ask = async (requests) => {
    await using server = await serveIn(tmp.dir, flags);
    const route = `${(await writerAmong(server)).url}/v1/experiments/${encodeURIComponent(ODD)}`;
    return (await call(`${route}/decide`, requests)).body;
  };
  const before = await ask(requests);
  assert.ok(before.some(({ arm }) => arm === `${ODD}2`));
  assert.deepEqual(await ask(requests.toReversed()), before.toReversed());
}

Deno.test("names and contexts stay text in SQLite", () => assertNamesSurvive([]));

Deno.test("names and contexts stay text in PostgreSQL", { ignore: NO_POSTGRES }, async () => {
  await using database = await startPostgres();
  await assertNamesSurvive(["--store", database.url]);
});

Deno.test("serve outlives what a module leaves uncaught, and says where it came from", async () => {
  using tmp = folderWith();
  const shop = { arms: ["old", "new"], baseline: "old", constraint: { alpha: 0.1 } };
  const experiments = { shop, odd: { ...shop, learner: "./odd.js" } };
  writeFileSync(join(tmp.dir, "guard.yaml"), JSON.stringify({ experiments }));
  writeFileSync(
    join(tmp.dir, "odd.js"),
    `function decide() {
      setTimeout(() => { throw Error("on a timer"); });
      Promise.reject(Error("in a promise"));
      return { policy: { kind: "deterministic", actions: [[1]] } };
    }
    export default () => ({ name: "odd", create: () => ({ initial() {}, evolve() {}, decide }) });`,
  );
  await using server = await serveIn(tmp.dir);
  const decide = (name) => call(`${server.url}/v1/experiments/${name}/decide`, { unit: "u" });
  assert.equal((await decide("odd")).body.decision, 1);
  for (const where of ["on a timer", "in a promise"]) {
    await until(() =>
      new RegExp(`goes on: Error: ${where}\\n.*odd\\.js`).test(server.output.stderr)
    );
  }
  assert.equal((await decide("shop")).body.decision, 1);
  assert.equal(await server.stop("SIGTERM"), 0);
});
