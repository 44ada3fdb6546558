// Changes to a running server, as an admin makes them.
import assert from "node:assert/strict";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { started, testIn, until } from "../../machine.ts";
import { start } from "../cli/start.ts";
import { SHOP } from "./driving.ts";
import { heldBy } from "./http/cluster.ts";
import { call, SERVE, serveIn } from "./http/server.ts";
import { NO_POSTGRES, startPostgres } from "./postgres.ts";

function writeFile(dir, experiments) {
  writeFileSync(join(dir, "guard.yaml"), JSON.stringify({ experiments }));
}

const at = ({ url }, path) => `${url}/v1/experiments/${path}`;
const withArms = (...more) => ({ ...SHOP, arms: [...SHOP.arms, ...more] });

async function put(server, path, definition, headers = {}) {
  const body = JSON.stringify(definition);
  const answer = await fetch(at(server, path), { method: "PUT", body, headers });
  return await answer.text().then(() => answer.status);
}

async function demandConditions(one, other) {
  for (const server of [one, other]) {
    await put(server, "shop", SHOP);
    const read = await fetch(at(server, "shop/definition"));
    assert.deepEqual(await read.json(), SHOP);
    const condition = { "if-match": read.headers.get("etag") };
    const race = () =>
      Promise.all([one, other].map((via, i) => put(via, "shop", withArms(`${i}`), condition)));
    const statuses = await race();
    assert.deepEqual(statuses.toSorted(), [200, 412]);
    assert.deepEqual(await race(), statuses);
    const { body } = await call(at(server, "shop/definition"));
    assert.deepEqual(body, withArms(`${statuses.indexOf(200)}`));
  }
  assert.equal(await put(one, "a%00", SHOP), 422);
  for (const server of [one, other]) {
    const { headers } = await fetch(at(server, "shop/definition"), { method: "HEAD" });
    assert.ok(headers.get("content-length") > 0);
  }
  assert.equal(await put(one, "none", SHOP, { "if-match": "*" }), 404);

  const create = (name, ...both) =>
    Promise.all([one, other].map((via, i) => put(via, `${name}?only=new`, both[i])));
  assert.deepEqual(await create("twice", SHOP, SHOP), [200, 200]);
  assert.deepEqual((await create("raced", SHOP, withArms("x"))).sort(), [200, 409]);
  await call(at(one, "twice/finish"), { arm: "old" });
  assert.deepEqual(await create("twice", SHOP, SHOP), [409, 409]);
  assert.equal(await put(one, "raced?only=New", withArms("y")), 422);
}

testIn("a conditional PUT loses no other admin's change, and may be repeated", async (dir) => {
  writeFile(dir, { shop: SHOP });
  await using server = await serveIn(dir);
  await demandConditions(server, server);
});

testIn("the same holds through either of two servers", async (dir) => {
  writeFile(dir, { shop: SHOP, more: SHOP });
  await using database = await startPostgres();
  await using one = await serveIn(dir, ["--store", database.url]);
  await using other = await serveIn(dir, ["--store", database.url]);
  await until(async () => (await heldBy(other)).length === 1);
  await demandConditions(one, other);
}, NO_POSTGRES);

testIn("force deletes a damaged experiment, and never a sound one", async (dir) => {
  writeFile(dir, { filed: SHOP, sound: SHOP });
  {
    await using server = await serveIn(dir);
    await put(server, "requested", SHOP);
    await server.stop("SIGTERM");
    using database = new DatabaseSync(join(dir, "guard.sqlite"));
    database.exec(`update events set body = x'00ff'
      where experiment in (select id from experiments where name != 'sound')`);
  }
  await using server = await serveIn(dir);
  const remove = (path) => call(at(server, path), undefined, undefined, "DELETE");
  const checked = await start(dir, ["check", "guard.yaml"]).done;
  assert.equal(checked.status, 0);
  assert.match(
    checked.stdout,
    /^"filed": would give the baseline, .*damaged.*\n"sound": no change/,
  );
  for (const name of ["filed", "requested"]) {
    const { arm, decision } = (await call(at(server, `${name}/decide`), { unit: "a" })).body;
    assert.deepEqual([arm, decision], ["old", null]);
    const { status, body } = await remove(name);
    assert.equal(status, 409);
    assert.match(body.error, /damaged.*force=true/);
    assert.deepEqual((await remove(`${name}?force=true`)).body, { deleted: name });
  }
  assert.match((await remove("sound?force=true")).body.error, /finish it first/);
  assert.deepEqual((await call(`${server.url}/v1/experiments`)).body.experiments, ["sound"]);
  assert.equal(await put(server, "filed", SHOP), 200);
  assert.equal((await call(at(server, "filed/decide"), { unit: "a" })).body.decision, 1);
});

testIn("a SIGHUP that comes while the server starts is taken once it has", async (dir) => {
  writeFileSync(
    join(dir, "learner.js"),
    `console.error("importing");
    while (!Deno.readTextFileSync("guard.yaml").endsWith("#")) await new Promise((go) => setTimeout(go, 20));
    export default () => ({ name: "odd", create: () => ({ initial() {}, evolve() {}, decide() {} }) });`,
  );
  writeFile(dir, { odd: { ...SHOP, learner: "./learner.js" } });
  await using server = started(dir, [...SERVE, "guard.yaml", "--port=0"], {});
  await until(() => server.output.stderr.includes("importing"));
  server.send("SIGHUP");
  writeFileSync(join(dir, "guard.yaml"), "experiments: {} #");
  await Promise.race([server.done, once(server.child.stdout, "data")]);
  assert.match(server.output.stdout, /^http/);
  await until(() => server.output.stderr.includes("has read guard.yaml again"));
});

testIn("SIGHUP takes up a module that has been mended", async (dir) => {
  const writeLearner = (evolve) =>
    writeFileSync(
      join(dir, "learner.js"),
      `export default () => ({ name: "odd", create: () => ({ initial: () => 0, evolve: ${evolve},
        decide: () => ({ policy: { kind: "deterministic", actions: [[2]] } }) }) });`,
    );
  writeLearner(`(_, { type }) => { if (type === "EpisodeCompleted") throw Error("oops"); }`);
  writeFile(dir, { odd: { ...SHOP, learner: "./learner.js", wrappers: [] } });
  await using server = await serveIn(dir);
  const observe = () => call(at(server, "odd/observe"), { unit: "a", reward: 1, final: true });
  await call(at(server, "odd/decide"), { unit: "a" });
  assert.match((await observe()).body.error, /oops/);
  writeLearner("() => 0");
  server.send("SIGHUP");
  await until(() => /has read|refused/.test(server.output.stderr));
  assert.deepEqual((await observe()).body, { status: "recorded" }, server.output.stderr);
});

/** Sends SIGHUP, and gives what the server says of it. */
async function hangUp(server) {
  const { length } = server.output.stderr;
  const said = () => /.*guard\.yaml.*(?=\n)/.exec(server.output.stderr.slice(length))?.[0];
  server.send("SIGHUP");
  await until(said);
  return said();
}

function withLearner(dir, decide, prelude = "") {
  writeFileSync(
    join(dir, "learner.js"),
    `${prelude}
    export default () => ({ name: "odd", create: () => ({ initial() {}, evolve() {}, decide() {
      ${decide}; return { policy: { kind: "deterministic", actions: [[2]] } }; } }) });`,
  );
  return { ...SHOP, learner: "./learner.js" };
}

testIn("a module's stray errors end nothing, nor does one that never loads", async (dir) => {
  const strays = `for (const _ of [1, 2]) Promise.reject(Error("dropped"));
    setTimeout(() => { throw Error("timed"); })`;
  writeFile(dir, { odd: withLearner(dir, strays), shop: SHOP });
  await using server = await serveIn(dir);
  await call(at(server, "odd/decide"), { unit: "a" });
  await until(() => server.output.stderr.includes("timed"));
  assert.match(server.output.stderr, /goes on: Error: dropped\n.*learner\.js/);
  assert.equal(server.output.stderr.match(/dropped/g).length, 1);
  assert.equal((await call(at(server, "shop/decide"), { unit: "a" })).body.decision, 1);

  withLearner(dir, "", `console.error("importing"); await new Promise(() => {});`);
  server.send("SIGHUP");
  await until(() => server.output.stderr.includes("importing"));
  withLearner(dir, "");
  assert.match(await hangUp(server), /again: it changes "odd"$/);
  assert.equal(await server.stop("SIGTERM"), 0);
});

async function leaveOut(dir, flags) {
  writeFile(dir, { done: SHOP, running: SHOP, shop: SHOP });
  await using server = await serveIn(dir, flags);
  const remove = (path) => call(at(server, path), undefined, undefined, "DELETE");
  const why = async (name) => (await call(at(server, name))).body.error;
  await call(at(server, "done/finish"), { arm: "old" });
  assert.match(await hangUp(server), /again: no experiment differs$/);
  writeFile(dir, { shop: withArms("x"), more: SHOP });
  assert.match(
    await hangUp(server),
    /again: it changes "shop"; it adds "more"; it leaves out "done", "running"$/,
  );
  assert.match(await why("done"), /left out of the file, and its history is kept/);
  assert.equal((await remove("done")).status, 200);
  assert.match((await remove("running")).body.error, /unfinished.*force=true/);
  assert.equal((await remove("running?force=true")).status, 200);
  assert.equal((await remove("running")).status, 404);
  assert.equal(await put(server, "running?only=new", { ...SHOP, baseline: "good" }), 200);
  writeFile(dir, { done: SHOP });
  await hangUp(server);
  assert.match(await why("done"), /deleted, and stays so until its entry in the file changes/);
}

testIn("what a file leaves out is named, and can be deleted", (dir) => leaveOut(dir, []));

testIn("it can on PostgreSQL too", async (dir) => {
  await using database = await startPostgres();
  await leaveOut(dir, ["--store", database.url]);
}, NO_POSTGRES);

testIn(
  "a finished experiment's retain may change, and check foretells the deletion",
  async (dir) => {
    writeFile(dir, { filed: SHOP });
    await using server = await serveIn(dir);
    for (const name of ["made", "kept"]) await put(server, name, SHOP);
    for (const name of ["filed", "made", "kept"]) {
      await call(at(server, `${name}/finish`), { arm: "old" });
    }
    assert.equal(await put(server, "kept", { ...withArms("x"), retain: "9d" }), 409);
    assert.equal(await put(server, "kept", { ...SHOP, retain: "9d" }), 200);
    const file = { retain: "1ms", experiments: { filed: SHOP } };
    writeFileSync(join(dir, "guard.yaml"), JSON.stringify(file));
    const { stdout } = await start(dir, ["check", "guard.yaml"]).done;
    assert.match(stdout, /^"filed": .*delete it with its history at once$/m);
    assert.match(stdout, /^"made": .*at once$/m);
    assert.match(stdout, /^"kept": .*at \d{4}-.* UTC$/m);
    await hangUp(server);
    const names = async () => (await call(`${server.url}/v1/experiments`)).body.experiments;
    await until(async () => (await names()).length === 1);
    assert.deepEqual(await names(), ["kept"]);
  },
);

testIn("a server passes on calls for what is only in another's file", async (dir) => {
  await using database = await startPostgres();
  const flags = ["--store", database.url];
  writeFile(dir, {});
  await using old = await serveIn(dir, flags);
  writeFile(dir, { shop: SHOP });
  await using writer = await serveIn(dir, flags);
  assert.equal((await call(at(old, "shop/decide"), { unit: "a" })).body.decision, 1);
  assert.equal((await call(at(writer, "shop"))).body.decisions, 1);
}, NO_POSTGRES);

testIn("a writer that stands still is named, and holds up no overview", async (dir) => {
  await using database = await startPostgres();
  writeFile(dir, { shop: SHOP });
  await using writer = await serveIn(dir, ["--store", database.url]);
  await using other = await serveIn(dir, ["--store", database.url]);
  const faultOf = async () => (await call(`${other.url}/v1/experiments`)).body.overview[0].fault;
  assert.equal(await faultOf(), null);
  writer.send("SIGSTOP");
  // One takes the connection that is open, and the other a new one.
  const faults = await Promise.all([faultOf(), faultOf()]).finally(() => writer.send("SIGCONT"));
  for (const fault of faults) assert.ok(fault.includes(`does not answer at ${writer.url}`), fault);
}, NO_POSTGRES);

testIn("a PUT's mistake is named as it was sent", async (dir) => {
  writeFile(dir, { shop: SHOP });
  await using server = await serveIn(dir);
  const error = async (body) => (await call(at(server, "shop"), body, "", "PUT")).body.error;
  assert.match(await error({ ...SHOP, reward: { window: 2 } }), /^reward\.window is 2; /);
  assert.match(await error([]), /^the definition is \[\]; /);
  assert.match(await error({ ...SHOP, reward: { window: "7d" } }), /from 60 minutes to 7 days/);
});
