import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { OFREPProvider } from "@openfeature/ofrep-provider";
import { OpenFeature } from "@openfeature/server-sdk";
import { Ajv2020 } from "ajv/dist/2020.js";
import { LIMITS } from "../../../../scenarios/guard/calls/limits.ts";
import { createApp } from "../../../../scenarios/guard/http/app.ts";
import { BODY_BYTES } from "../../../../scenarios/guard/http/body.ts";
import { listen } from "../../../../scenarios/guard/http/listen.ts";
import { ROUTES } from "../../../../scenarios/guard/http/routes.ts";
import { createGuard } from "../../../../scenarios/guard/mod.ts";
import { call } from "./server.ts";

const TOKENS = { service: "for-services", admin: "for-admins" };
const CHECKOUT = {
  arms: { control: { steps: 3 }, short: { steps: 1 } },
  baseline: "control",
  reward: { range: [0, 1], window: "24h", default: 0 },
  constraint: { alpha: 0.5 },
  learner: "thompson",
};

/** Each route: the token that it needs, and a good body. `finish` comes after those that it ends. */
const CALLS = [
  ["POST /v1/experiments/checkout/decide", "service", { unit: "u" }],
  ["POST /v1/experiments/checkout/observe", "service", { unit: "u", reward: 1 }],
  ["POST /ofrep/v1/evaluate/flags/checkout", "service", { context: { targetingKey: "u" } }],
  ["GET /metrics", "service"],
  ["GET /v1/experiments", "admin"],
  ["GET /v1/experiments/checkout", "admin"],
  ["POST /v1/experiments/checkout/pause", "admin"],
  ["POST /v1/experiments/checkout/resume", "admin"],
  ["POST /v1/experiments/checkout/finish", "admin", { arm: "short" }],
  ["GET /openapi.json", "admin"],
  ["GET /page/checkout", "admin"],
  ["GET /healthz"],
  ["GET /"],
].map(([route, role, body]) => ({ route, role, body: JSON.stringify(body) }));

async function serving({ tokens = {}, experiments = { checkout: CHECKOUT } } = {}) {
  const guard = await createGuard({ experiments }, { seed: 1 });
  const reported = [];
  const server = listen(
    createApp(guard, tokens, (line) => reported.push(line)).fetch,
    "127.0.0.1",
    0,
  );
  return {
    guard,
    url: server.url,
    checkout: `${server.url}/v1/experiments/checkout`,
    /** Unlike fetch, this sends any header, and a body with any method. */
    send(route, body, headers = {}) {
      const [method, path] = route.split(" ");
      const length = body === undefined || headers["transfer-encoding"]
        ? {}
        : { "content-length": body.length };
      return new Promise((resolve, reject) => {
        const options = { method, headers: { ...length, ...headers }, agent: false };
        request(server.url + path, options, async (answer) => {
          resolve({ status: answer.statusCode, headers: answer.headers, text: await text(answer) });
        }).on("error", reject).end(body);
      });
    },
    async [Symbol.asyncDispose]() {
      await server.drain();
      await guard.close();
      assert.deepEqual(reported, []);
    },
  };
}

async function assertUntouched({ guard }) {
  const { state, decisions } = await guard.status("checkout");
  assert.deepEqual({ state, decisions }, { state: "running", decisions: 0 });
}

function errorOf({ status, text }) {
  return [status, JSON.parse(text).code];
}

Deno.test("these tests call every route", () => {
  const routes = Object.values(ROUTES).map(({ method, path }) =>
    `${method.toUpperCase()} ${path.replace("{name}", "checkout")}`
  );
  assert.deepEqual(CALLS.map(({ route }) => route).sort(), routes.sort());
});

Deno.test("every route takes its own token, and no other", async () => {
  await using server = await serving({ tokens: TOKENS });
  for (const { route, role, body } of CALLS.filter(({ role }) => role)) {
    const other = TOKENS[role === "admin" ? "service" : "admin"];
    const wrong = [
      "Bearer",
      "Bearer x",
      `Bearer ${other}`,
      `Bearer ${TOKENS[role]}x`,
      TOKENS[role],
    ];
    for (const headers of [{}, ...wrong.map((authorization) => ({ authorization }))]) {
      const answer = await server.send(route, body, headers);
      assert.deepEqual(errorOf(answer), [401, "unauthorized"], route);
      assert.equal(answer.headers["www-authenticate"], "Bearer");
    }
  }
  await assertUntouched(server);
  for (const { route, role, body } of CALLS) {
    const token = role ? { authorization: `bearer ${TOKENS[role]}` } : {};
    const answer = await server.send(route, body, { ...token, host: "guard.example" });
    assert.equal(answer.status, 200, route);
    if (!role) assert.doesNotMatch(answer.text, /checkout/);
  }
});

Deno.test("every route refuses a body that is not JSON, or is past the limit", async () => {
  await using server = await serving();
  for (const { route, body } of CALLS) {
    const post = route.startsWith("POST");
    const latin1 = Uint8Array.from('{"unit":"é"}', (letter) => letter.charCodeAt(0));
    for (const bad of [...post ? ["{", "unit=u", latin1] : [], ...body ? [""] : []]) {
      assert.deepEqual(errorOf(await server.send(route, bad)), [400, "not-json"], route);
    }
    // A length that is too great is refused before any of the body is sent.
    const declared = await server.send(route, "", { "content-length": BODY_BYTES + 1 });
    assert.deepEqual(errorOf(declared), [413, "too-large"], route);
    if (!post) continue;
    const long = (body ?? "{}").padEnd(BODY_BYTES + 1);
    const streamed = await server.send(route, long, { "transfer-encoding": "chunked" });
    assert.deepEqual(errorOf(streamed), [413, "too-large"], route);
  }
  await assertUntouched(server);
  const [{ route, body }] = CALLS;
  for (const headers of [{}, { "transfer-encoding": "chunked" }]) {
    assert.equal((await server.send(route, body.padEnd(BODY_BYTES), headers)).status, 200);
  }
});

Deno.test("a bad value is 422, with its cause, and nothing is done", async () => {
  await using server = await serving();
  for (
    const [name, body, cause] of [
      ["decide", null, /unit|object/],
      ["decide", {}, /unit/],
      ["decide", { unit: "x".repeat(LIMITS.unit + 1) }, /unit/],
      ["decide", { unit: "u", contxt: {} }, /contxt/],
      ["decide", [{ unit: "u" }, { unit: {} }], /unit/],
      ["decide", Array(LIMITS.batch + 1).fill({ unit: "u" }), /10,?000/],
      ["observe", { unit: "u", reward: "1" }, /reward/],
      ["observe", { unit: "u", reward: 2 }, /reward/],
      ["observe", { unit: "u", reward: 1, final: "yes" }, /final/],
      ["finish", {}, /arm/],
      ["finish", null, /arm|object/],
      ["finish", { arm: "shrot" }, /shrot/],
    ]
  ) {
    const answer = await call(`${server.checkout}/${name}`, body);
    assert.deepEqual([answer.status, answer.body.code], [422, "invalid"], answer.body.error);
    assert.match(answer.body.error, cause);
  }
  const deep = `{"unit":${"[".repeat(200_000)}${"]".repeat(200_000)}}`;
  assert.deepEqual(errorOf(await server.send(CALLS[0].route, deep)), [422, "invalid"]);
  await assertUntouched(server);
});

Deno.test("what does not exist is 404, and says what it is", async () => {
  await using server = await serving();
  for (const { route, body } of CALLS.filter(({ route }) => route.includes("checkout"))) {
    for (const name of ["chekout", "__proto__", "%ff"]) {
      const answer = await server.send(route.replace("checkout", name), body);
      assert.deepEqual(errorOf(answer), [404, "unknown-experiment"], route);
    }
  }
  assert.deepEqual(errorOf(await server.send(CALLS[1].route, CALLS[1].body)), [
    404,
    "unknown-unit",
  ]);
  assert.deepEqual(errorOf(await server.send("GET /v2")), [404, "unknown-route"]);
  const wrong = await server.send("GET /v1/experiments/checkout/pause");
  assert.deepEqual([...errorOf(wrong), wrong.headers.allow], [405, "wrong-method", "POST"]);
});

Deno.test("a page on another origin, or on a name that points here, gets nothing", async () => {
  await using server = await serving();
  const rebound = "localhost.example:8080";
  for (const { route, body } of [...CALLS, { route: "OPTIONS /v1/experiments/checkout/pause" }]) {
    for (
      const headers of [
        { origin: "https://other.example" },
        { origin: "http://127.0.0.1:1" },
        { origin: "null" },
        { "sec-fetch-site": "cross-site", "sec-fetch-dest": "iframe" },
        { "sec-fetch-site": "same-site" },
        { host: rebound },
        { "host": rebound, "origin": `http://${rebound}`, "sec-fetch-site": "same-origin" },
      ]
    ) {
      const answer = await server.send(route, body, headers);
      assert.deepEqual(errorOf(answer), [403, "forbidden"], route);
      assert.doesNotMatch(Object.keys(answer.headers).join(), /access-control/);
    }
  }
  const link = { "sec-fetch-site": "cross-site", "sec-fetch-dest": "document" };
  assert.equal((await server.send("POST /v1/experiments/checkout/pause", "", link)).status, 403);
  await assertUntouched(server);
  assert.equal((await server.send("GET /", undefined, link)).status, 200);
  for (const own of [{ origin: server.url }, { host: "localhost:1" }, { host: "[::1]:1" }]) {
    assert.equal((await server.send("POST /v1/experiments/checkout/pause", "", own)).status, 200);
  }
});

Deno.test("an experiment is decided, observed, paused, resumed and finished", async () => {
  await using server = await serving();
  const post = async (name, body = {}) => (await call(`${server.checkout}/${name}`, body)).body;
  const units = Array.from({ length: 40 }, (_, i) => ({ unit: `u${i}` }));
  const decided = await post("decide", units);
  assert.deepEqual(decided.map(({ decision }) => decision), units.map((_, i) => i + 1));
  assert.deepEqual(decided.map(({ value }) => value), decided.map(({ arm }) => CHECKOUT.arms[arm]));
  const short = decided.findIndex(({ arm }) => arm === "short");
  assert.deepEqual(await post("decide", units[short]), decided[short]);
  assert.deepEqual(await post("decide", []), []);

  assert.deepEqual(await post("observe", { unit: "u0", reward: 1, final: true }), {
    status: "recorded",
  });
  const receipts = await post(
    "observe",
    ["u0", "stranger", "u1"].map((unit) => ({ unit, reward: 0 })),
  );
  assert.deepEqual(receipts.map(({ status }) => status), ["late", "unknown", "recorded"]);

  assert.equal((await post("pause")).state, "paused");
  assert.equal((await post("decide", units[short])).arm, "control");
  assert.equal((await post("decide", { unit: "new" })).decision, null);
  assert.equal((await post("resume")).state, "running");
  const { decisions, settled, pending, late } = (await call(server.checkout)).body;
  assert.deepEqual([decisions, settled, pending, late], [40, 1, 39, 1]);

  assert.equal((await post("finish", { arm: "short" })).state, "finished");
  assert.equal((await post("decide", { unit: "last" })).arm, "short");
  assert.equal((await call(`${server.checkout}/finish`, { arm: "control" })).status, 409);
});

Deno.test("a guard that cannot answer gives 503, but is still scraped", async () => {
  await using server = await serving();
  await server.guard.close();
  for (const { route, body } of CALLS.filter(({ route }) => /checkout|healthz/.test(route))) {
    assert.deepEqual(errorOf(await server.send(route, body)), [503, "unavailable"], route);
  }
  assert.match((await server.send("GET /metrics")).text, /^belay_ready 0$/m);
});

Deno.test("requests and answers are as /openapi.json says", async () => {
  await using server = await serving();
  const { paths, components } = (await call(`${server.url}/openapi.json`)).body;
  const ajv = new Ajv2020({ strict: false });
  let checked = 0;
  function check(part, text) {
    if (!part?.content) return;
    const schema = { ...part.content["application/json"].schema, components };
    assert.ok(ajv.validate(schema, JSON.parse(text)), `${ajv.errorsText()}: ${text}`);
    checked++;
  }
  for (const { route, body } of CALLS) {
    const [method, path] = route.split(" ");
    const { requestBody, responses } =
      paths[path.replace("checkout", "{name}")][method.toLowerCase()];
    check(requestBody, body);
    check(responses[200], (await server.send(route, body)).text);
    check(responses.default, (await server.send(route, body, { origin: "null" })).text);
  }
  assert.equal(checked, 4 + 9 + CALLS.length);
});

Deno.test("OpenFeature's own SDK gets the guard's decisions, and its errors", async () => {
  const headline = { ...CHECKOUT, arms: ["control", "bold"] };
  const model = { ...CHECKOUT, arms: undefined, learner: "caller" };
  const experiments = { checkout: CHECKOUT, headline, model };
  await using server = await serving({ tokens: TOKENS, experiments });
  const headers = [["Authorization", `Bearer ${TOKENS.service}`]];
  await OpenFeature.setProviderAndWait(new OFREPProvider({ baseUrl: server.url, headers }));
  const flags = OpenFeature.getClient();

  const context = { targetingKey: "u", plan: "free" };
  const { value, variant, reason, flagMetadata } = await flags.getObjectDetails(
    "checkout",
    {},
    context,
  );
  assert.equal(reason, "SPLIT");
  assert.deepEqual(
    { arm: variant, value, ...flagMetadata },
    await server.guard.decide("checkout", { unit: "u" }),
  );
  assert.equal(
    await flags.getStringValue("headline", "none", context),
    (await server.guard.decide("headline", { unit: "u" })).arm,
  );
  const served = new Set();
  for (let i = 0; i < 20; i++) {
    served.add(
      await flags.getStringValue("model", "", { targetingKey: `${i}`, belayCandidate: "v2" }),
    );
  }
  assert.deepEqual([...served].sort(), ["control", "v2"]);

  for (
    const [flag, context, code] of [
      ["headlin", { targetingKey: "u" }, "FLAG_NOT_FOUND"],
      ["headline", {}, "TARGETING_KEY_MISSING"],
      ["headline", { targetingKey: "x".repeat(LIMITS.unit + 1) }, "INVALID_CONTEXT"],
    ]
  ) {
    const { value, errorCode } = await flags.getStringDetails(flag, "control", context);
    assert.deepEqual([value, errorCode], ["control", code]);
  }
  await OpenFeature.close();
});

const ODD = `a/b%20 "é"\\n} 1 <b>'; DROP TABLE events; --`;

async function oddMetrics() {
  const experiments = { [ODD]: { ...CHECKOUT, arms: [ODD, "other"], baseline: ODD } };
  await using server = await serving({ experiments });
  const route = `${server.url}/v1/experiments/${encodeURIComponent(ODD)}`;
  assert.deepEqual((await call(`${server.url}/v1/experiments`)).body, { experiments: [ODD] });
  const { arm } = (await call(`${route}/decide`, { unit: ODD })).body;
  await call(`${route}/observe`, { unit: ODD, reward: 0.5, final: true });
  return { arm, text: (await server.send("GET /metrics")).text };
}

Deno.test("names stay text in paths and in the metrics", async () => {
  const { arm, text } = await oddMetrics();
  // For these characters, Prometheus escapes as JSON does.
  const experiment = `experiment=${JSON.stringify(ODD)}`;
  for (
    const line of [
      "belay_ready 1",
      `belay_certified{${experiment}} 1`,
      `belay_decisions_total{${experiment},arm=${JSON.stringify(arm)}} 1`,
      `belay_mean_reward{${experiment},arm=${JSON.stringify(arm)}} 0.5`,
      'belay_request_duration_seconds_count{route="decide",status="200"} 1',
    ]
  ) assert.ok(text.split("\n").includes(line), `${line} is not in\n${text}`);
});

Deno.test("promtool accepts the metrics", {
  ignore: spawnSync("promtool", ["--version"]).status !== 0,
}, async () => {
  const input = (await oddMetrics()).text;
  const { status, stderr } = spawnSync("promtool", ["check", "metrics"], {
    input,
    encoding: "utf8",
  });
  assert.equal(status, 0, stderr);
});
