import assert from "node:assert/strict";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { createApp } from "../../../../scenarios/serve/http/app.ts";
import { listen } from "../../../../scenarios/serve/http/listen.ts";
import { createGuard } from "../../../../scenarios/serve/mod.ts";

export const TOKENS = { service: "for-services", admin: "for-admins" };
export const CHECKOUT = {
  arms: { control: { steps: 3 }, short: { steps: 1 } },
  baseline: "control",
  reward: { range: [0, 1], window: "24h", default: 0 },
  constraint: { alpha: 0.5 },
  learner: "thompson",
};

/** A guard in memory, served from this process. */
export async function serving(
  { tokens = {}, experiments = { checkout: CHECKOUT }, arrivalMs } = {},
) {
  const guard = await createGuard({ experiments }, { seed: 1, store: "memory" });
  const reported = [];
  const server = await listen(
    createApp(guard, tokens, (line) => reported.push(line)),
    "127.0.0.1",
    0,
    arrivalMs,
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
