import assert from "node:assert/strict";
import { OFREPProvider } from "@openfeature/ofrep-provider";
import { OpenFeature } from "@openfeature/server-sdk";
import { LIMITS } from "../../../../scenarios/guard/calls/limits.ts";
import { CHECKOUT, serving, TOKENS } from "./serving.ts";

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
