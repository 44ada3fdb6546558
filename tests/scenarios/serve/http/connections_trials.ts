// What reaches the server from other programs: Java, curl, proxies, health checks and stalled clients.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { connect } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";
import { within } from "../../../../scenarios/serve/driver/patience.ts";
import { json } from "../../../../scenarios/serve/http/body.ts";
import { listen } from "../../../../scenarios/serve/http/listen.ts";
import { programPath, testIn, until } from "../../../machine.ts";
import { serving, TOKENS } from "./serving.ts";

const run = promisify(execFile);

/** Writes these bytes, and gives all that comes back before the server closes the connection. */
function exchange({ url }, sent) {
  const socket = connect(Number(new URL(url).port), "127.0.0.1");
  if (sent) socket.write(sent);
  return text(socket);
}

const JAVA = `
import java.net.URI;
import java.net.http.*;
class Ask {
  public static void main(String[] args) throws Exception {
    var client = HttpClient.newHttpClient();
    for (var unit = 1; unit <= 2; unit++) {
      var body = HttpRequest.BodyPublishers.ofString("{\\"unit\\":" + unit + "}");
      var request = HttpRequest.newBuilder(URI.create(args[0])).POST(body).build();
      System.out.println(client.send(request, HttpResponse.BodyHandlers.ofString()).body());
    }
  }
}`;

testIn("Java's default client gets decisions", async (dir) => {
  await using server = await serving();
  Deno.writeTextFileSync(join(dir, "Ask.java"), JAVA);
  const { stdout } = await run("java", ["Ask.java", `${server.checkout}/decide`], { cwd: dir });
  assert.deepEqual(stdout.trim().split("\n").map((line) => JSON.parse(line).decision), [1, 2]);
}, !programPath("javac"));

Deno.test("curl --http2 gets a decision", { ignore: !programPath("curl") }, async () => {
  await using server = await serving();
  const flags = ["-s", "--noproxy", "*", "--http2", "-d", '{"unit":"u"}'];
  const { stdout } = await run("curl", [...flags, `${server.checkout}/decide`]);
  assert.equal(JSON.parse(stdout).decision, 1);
});

Deno.test("an HTTP/1.0 health check needs no Host", async () => {
  await using server = await serving();
  for (const method of ["GET", "HEAD", "OPTIONS"]) {
    assert.match(await exchange(server, `${method} /healthz HTTP/1.0\r\n\r\n`), /^HTTP\/1.1 200 /);
  }
});

Deno.test("a request that never finishes is closed", async () => {
  await using server = await serving({ arrivalMs: 200 });
  const start = "POST /v1/experiments/checkout/decide HTTP/1.1\r\nHost: localhost\r\n";
  const stalled = [
    "",
    start,
    `${start}Content-Length: 99\r\n\r\n{"unit":"u"}`,
    `${start}Transfer-Encoding: chunked\r\n\r\nc\r\n{"unit":"u"}\r\n`,
  ];
  for (const answer of await Promise.all(stalled.map((sent) => exchange(server, sent)))) {
    assert.match(answer, /^HTTP\/1.1 408 /);
  }
  assert.equal((await server.guard.status("checkout")).decisions, 0);
});

const post = (body, more = "") =>
  "POST /v1/experiments/checkout/decide HTTP/1.1\r\nHost: localhost\r\n" +
  `${more}Content-Length: ${body.length}\r\n\r\n${body}`;

Deno.test("a connection goes on after a long body that was refused unread", async () => {
  await using server = await serving();
  const answers = exchange(
    server,
    post(" ".repeat(2 ** 21)) + post(" ".repeat(300_000), "Origin: null\r\n") +
      post('{"unit":"u"}', "Connection: close\r\n"),
  );
  assert.deepEqual((await within(answers))?.match(/(?<=HTTP\/1.1 )\d+/g), ["413", "403", "200"]);
});

Deno.test("a stop waits for a request under way, and for none whose client has gone", async () => {
  const [asked, release] = [[], Promise.withResolvers()];
  const server = await listen((request) => (asked.push(request), release.promise), "127.0.0.1", 0);
  const gone = connect(Number(new URL(server.url).port), "127.0.0.1");
  gone.write(post("{}").repeat(3));
  const staying = exchange(server, post("{}"));
  await until(() => asked.length === 4);
  gone.resetAndDestroy();
  const draining = server.drain().then(() => "over");
  assert.equal(await Promise.race([draining, setTimeout(50, "waiting")]), "waiting");
  release.resolve(json("done"));
  // Its limit is five seconds.
  assert.equal(await within(draining, 4000), "over");
  assert.match(await staying, /^HTTP\/1.1 200 .*"done"$/s);
});

Deno.test("an answer that cannot be written is a 500, and the server goes on", async () => {
  const server = await listen(() => json({}, 200, { etag: "two\nlines" }), "127.0.0.1", 0);
  const answers = await exchange(server, post("{}") + post("{}", "Connection: close\r\n"));
  await server.drain();
  assert.deepEqual(answers.match(/(?<=HTTP\/1.1 )\d+/g), ["500", "500"]);
});

Deno.test("behind a proxy, a route is refused until its token is set", async () => {
  const PAUSE = "POST /v1/experiments/checkout/pause";
  await using open = await serving({ tokens: { service: TOKENS.service } });
  await using locked = await serving({ tokens: TOKENS });
  for (const name of ["X-Forwarded-For", "X-Forwarded-Proto", "Forwarded", "Via", "X-Real-IP"]) {
    const headers = { [name]: "192.0.2.1", authorization: `Bearer ${TOKENS.admin}` };
    const { status, text } = await open.send(PAUSE, "", headers);
    assert.equal(status, 403);
    assert.match(text, /through a proxy.*BELAY_ADMIN_TOKEN/);
    assert.equal((await open.send("GET /healthz", undefined, headers)).status, 200);
    assert.equal((await locked.send(PAUSE, "", headers)).status, 200);
  }
  const nginx = `${PAUSE} HTTP/1.0\r\nHost: 127.0.0.1:8080\r\nConnection: close\r\n\r\n`;
  assert.match(await exchange(open, nginx), /^HTTP\/1.1 403 /);
  assert.equal((await open.guard.status("checkout")).state, "running");
  assert.equal((await open.send(PAUSE, "")).status, 200);
});

Deno.test("a connection that idles after its answer is closed", async () => {
  const server = await listen(() => Promise.resolve(json("done")), "127.0.0.1", 0, undefined, 200);
  try {
    assert.match(await exchange(server, post("{}")), /^HTTP\/1.1 200 [^]*"done"$/);
  } finally {
    await server.drain();
  }
});
