import assert from "node:assert/strict";
import { join } from "node:path";
import { loadGuardFile } from "../../../scenarios/define/experiment/file.ts";
import { guardOn } from "../../../scenarios/serve/guard.ts";
import { NewsWatcher } from "../../../scenarios/serve/news/news_watcher.ts";
import { newsOf } from "../../../scenarios/serve/news/news.ts";
import { Webhook, webhookAddress } from "../../../scenarios/serve/news/webhook.ts";
import { storeAt } from "../../../scenarios/serve/stores/open.ts";
import { ROOT, started, testIn, until } from "../../machine.ts";
import { HOUR, scratch, testClock } from "./driving.ts";
import { heldBy } from "./http/cluster.ts";
import { BROKEN, RELEASE, sendRequests, SOUND, untilVerdict } from "./http/releases.ts";
import { call, serveIn } from "./http/server.ts";
import { NO_POSTGRES, startPostgres } from "./postgres.ts";

/** Answers with these statuses in turn, and then with 200. At "hang" it gives no answer. */
function receiver(...statuses) {
  const [got, ended] = [[], Promise.withResolvers()];
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    if (hook.isDown) return new Response("", { status: 503 });
    got.push(await request.json());
    const status = statuses.shift() ?? 200;
    if (status !== "hang") return new Response("", { status, headers: { location: "/other" } });
    return ended.promise.then(() => new Response());
  });
  const hook = {
    got,
    isDown: false,
    url: new URL(`http://127.0.0.1:${server.addr.port}/s3cret`),
    [Symbol.asyncDispose]: () => (ended.resolve(), server.shutdown()),
  };
  return hook;
}

const fault = (words) => newsOf("shop", "fault", words, words);

Deno.test("a webhook asks for what may pass to be tried again, and sends text as text", async () => {
  await using hook = receiver(500, 429, 200, 404, 302, "hang");
  const reports = [];
  const webhook = new Webhook(hook.url, (line) => reports.push(line));
  const outcomes = [];
  for (const words of ["a", "a", "<!channel> @all & [x](y)", "b", "c"]) {
    outcomes.push(await webhook.send(fault(words)));
  }
  const hanging = webhook.send(fault("d"));
  await until(() => hook.got.length === 6);
  webhook.close();
  assert.deepEqual([...outcomes, await hanging], [false, false, true, true, true, false]);
  assert.equal(hook.got[2].text, 'Belay: "shop" &lt;!channel&gt; @\u200ball &amp; [x]\u200b(y)');
  assert.deepEqual(reports, [
    "the webhook answered 500, and will be tried again",
    'the webhook answered 404, and was not told: "shop" b',
    'the webhook answered 302, and was not told: "shop" c',
    "the webhook gave no answer, and will be tried again",
  ]);
});

Deno.test("a webhook on loopback gives no proxy its secret address", async () => {
  await using hook = receiver();
  await using proxy = receiver();
  const code = `
import { Webhook } from "./scenarios/serve/news/webhook.ts";
await new Webhook(new URL("${hook.url}"), console.log).send({ text: "news" });`;
  const { origin } = proxy.url;
  const env = { http_proxy: origin, HTTP_PROXY: origin, no_proxy: "", NO_PROXY: "" };
  await started(ROOT, [Deno.execPath(), "eval", code], env).done;
  assert.deepEqual([hook.got, proxy.got], [[{ text: "Belay: news" }], []]);
});

Deno.test("a bad address is refused without being printed", () => {
  assert.equal(webhookAddress(undefined, " "), undefined);
  assert.equal(webhookAddress(undefined, "http://127.0.0.1/a\n").href, "http://127.0.0.1/a");
  for (const given of ["", "s3cret", "file:///s3cret"]) {
    assert.throws(() => webhookAddress(given, "http://127.0.0.1/"), {
      message: "--webhook must be an address that starts with https:// or http://",
    });
  }
});

/** A guard with a watcher, whose `look` gives what it posted. `takes` says whether a post gets through. */
async function watched(experiments, store, clock, takes = () => true) {
  const options = { now: clock.now, seed: 1 };
  const guard = await guardOn(loadGuardFile({ experiments }), await storeAt(store), options);
  const posted = [];
  const watcher = new NewsWatcher(guard.roster, (news) => (posted.push(news), takes(news)));
  return Object.assign(guard, {
    [Symbol.asyncDispose]: guard.close,
    look: () => watcher.look().then(() => posted.splice(0).map(headline)),
  });
}

const headline = ({ experiment, kind }) => `${experiment} ${kind}`;
const BAD = {
  ...RELEASE,
  learner: "caller",
  tolerance: 0.1,
  constraint: { alpha: 0.3, allowance: 500 },
};
const WRONG = { ...RELEASE, wrappers: [{ kind: "ramp", baselineAtMost: 0.2 }] };

async function untilDropped(guard, name) {
  const decide = (name, units) =>
    guard.decide(name, units.map((one) => ({ ...one, candidate: "candidate" })));
  for (let round = 0; (await guard.status(name)).arms[1].verdict !== "dropped"; round++) {
    assert.ok(round < 100, `${name} never dropped its arm`);
    await sendRequests({ decide, observe: guard.observe }, name, 50, BROKEN);
  }
}

Deno.test("a winner, each drop and each stop of the rewards are told once", async () => {
  const clock = testClock();
  const auto = { ...RELEASE, finish: "auto" };
  await using guard = await watched({ good: RELEASE, auto, bad: BAD }, "memory", clock);
  assert.deepEqual(await guard.look(), []);
  for (const name of ["good", "auto"]) await untilVerdict(guard, name, "pass", SOUND);
  assert.deepEqual(await guard.look(), ["good winner-ready", "auto winner-ready"]);
  for (let round = 0; round < 2; round++) {
    await untilDropped(guard, "bad");
    clock.pass(1000);
    await guard.decide("good", Array.from({ length: 30 }, () => ({ unit: crypto.randomUUID() })));
    assert.deepEqual(await guard.look(), ["bad arm-dropped"]);
    clock.pass(HOUR);
    assert.deepEqual([await guard.look(), await guard.look()], [["good rewards-stopped"], []]);
    await guard.restore("bad", { arm: "candidate" });
    await sendRequests(guard, "good", 50, SOUND);
  }
});

Deno.test("news that did not get through outlasts a restart, and holds up no other", async () => {
  using place = scratch();
  const [clock, experiments] = [testClock(), { bad: BAD, wrong: WRONG, old: RELEASE }];
  const isRefutation = ({ kind }) => kind === "refuted";
  {
    await using guard = await watched(experiments, place.store, clock, isRefutation);
    await untilVerdict(guard, "old", "pass", SOUND);
    await guard.finish("old", { arm: "candidate" });
    clock.pass(24 * HOUR);
    await untilDropped(guard, "bad");
    await sendRequests(guard, "wrong", 100, SOUND);
    assert.deepEqual(await guard.look(), ["bad arm-dropped"]);
    assert.deepEqual(await guard.look(), ["wrong refuted", "bad arm-dropped"]);
    const tried = [];
    for (let second = 5; second <= 40; second += 5) {
      clock.pass(5000);
      if ((await guard.look()).length > 0) tried.push(second);
    }
    assert.deepEqual(tried, [5, 10, 25]);
  }
  for (const expected of [["bad arm-dropped"], []]) {
    await using guard = await watched(experiments, place.store, clock);
    assert.deepEqual(await guard.look(), expected);
  }
});

Deno.test("a fault is told once by its writer, and a start only if it is slow", async () => {
  let time = 0;
  const all = new Map();
  const host = { clock: { now: () => time * 1000 } };
  const roster = { readiness: "ready", held: new Set(["a", "b"]), all, host };
  const heard = [];
  const watcher = new NewsWatcher(roster, ({ experiment }) => heard.push([time, experiment]) > 0);
  for (time of [0, 5, 60, 65, 70, 700]) {
    const fault = time === 65 ? null : "in any words";
    for (const name of ["a", "b", "theirs"]) all.set(name, { fault, hasFailed: name !== "b" });
    await watcher.look();
  }
  roster.readiness = "recovering";
  await watcher.look();
  assert.deepEqual(heard, [[0, "a"], [60, "b"], [700, "a"], [700, null]]);
});

function callsTo({ url }) {
  const via = (route) => async (name, body) =>
    (await call(`${url}/v1/experiments/${name}${route}`, body)).body;
  return { decide: via("/decide"), observe: via("/observe"), status: via("") };
}

testIn("belay serve posts its news after a crash, and a restart repeats none", async (dir) => {
  await using hook = receiver();
  const experiments = { bad: BAD, wrong: WRONG, good: RELEASE };
  Deno.writeTextFileSync(join(dir, "guard.yaml"), JSON.stringify({ experiments }));
  hook.isDown = true;
  await using server = await serveIn(dir, [`--webhook=${hook.url}`]);
  await untilDropped(callsTo(server), "bad");
  await sendRequests(callsTo(server), "wrong", 100, SOUND);
  await server.stop("SIGKILL");
  hook.isDown = false;
  for (const isFirst of [true, false]) {
    await using again = await serveIn(dir, [], { BELAY_WEBHOOK: hook.url.href });
    if (isFirst) await untilVerdict(callsTo(again), "good", "pass", SOUND);
    assert.equal(await again.stop("SIGTERM"), 0);
    assert.doesNotMatch(again.output.stderr, /s3cret/);
  }
  assert.deepEqual(hook.got.map(headline), [
    "bad arm-dropped",
    "wrong refuted",
    "good winner-ready",
  ]);
  assert.match(hook.got[0].text, /^Belay: "bad" has dropped "candidate": its reward was proven/);
});

testIn("on PostgreSQL each piece is told once, and an heir tells what was not", async (dir) => {
  await using hook = receiver();
  await using database = await startPostgres();
  const experiments = { a: BAD, b: BAD };
  Deno.writeTextFileSync(join(dir, "guard.yaml"), JSON.stringify({ experiments }));
  const start = () => serveIn(dir, ["--store", database.url], { BELAY_WEBHOOK: hook.url.href });
  await using first = await start();
  await using second = await start();
  await until(async () => (await heldBy(second)).length === 1);
  for (const name of ["a", "b"]) await untilDropped(callsTo(first), name);
  await until(() => hook.got.length === 2);

  hook.isDown = true;
  const [name] = await heldBy(first);
  await call(`${second.url}/v1/experiments/${name}/restore`, { arm: "candidate" });
  await untilDropped(callsTo(second), name);
  await until(() => first.output.stderr.includes("the webhook answered 503"));
  await first.stop("SIGKILL");
  hook.isDown = false;
  await until(() => hook.got.length >= 3);
  assert.equal(await second.stop("SIGTERM"), 0);
  assert.deepEqual(hook.got.map(({ experiment }) => experiment).sort(), ["a", "b", name].sort());
  assert.equal(new Set(hook.got.map(({ id }) => id)).size, 3);
}, NO_POSTGRES);
