import assert from "node:assert/strict";
import * as fc from "fast-check";
import { lastValueFrom, toArray } from "rxjs";
import { bandit, lcbce, live, returnsBound, ucb, uniform } from "../../../mod.ts";
import type { RunEvent } from "../../../streams/events/events.ts";
import { Decoder } from "../../../streams/log/decoder.ts";
import { Encoder } from "../../../streams/log/encoder.ts";
import { PolicyDecoder, PolicyEncoder } from "../../../streams/log/policy_codec.ts";
import { MAX_LINE, wholeEpisodes } from "../../../streams/log/whole_episodes.ts";
import { MAX_MAGNITUDE } from "../../../streams/model/floor.ts";
import type { MarkovPolicy, Policy } from "../../../streams/model/policy.ts";

const environment = bandit({ means: [0.5, 0.2] });
const EVENTS = await lastValueFrom(
  live({
    environment,
    baseline: uniform(environment.problem),
    constraint: { alpha: 0.5 },
    learner: ucb(),
    wrappers: [lcbce({ bound: returnsBound(), name: 'a "name"\n' })],
    episodes: 5,
  }).pipe(toArray()),
);

function encoded(events: readonly RunEvent[]): string {
  const encoder = new Encoder();
  return events.map((event) => encoder.encode(event)).join("");
}

async function decoded(chunks: Iterable<string>): Promise<RunEvent[]> {
  const source = (async function* () {
    yield* chunks;
  })();
  return (await Array.fromAsync(wholeEpisodes(source, new Decoder("log")))).flat();
}

Deno.test("any number up to the limit comes back exactly, however the text is split", async () => {
  const finite = fc.double({ noNaN: true, min: -MAX_MAGNITUDE, max: MAX_MAGNITUDE });
  const property = fc.asyncProperty(finite, fc.nat(3000), async (x, at) => {
    const events = EVENTS.map((event) =>
      event.type === "EpisodeCompleted"
        ? { ...event, rewards: [x] }
        : event.type === "EpisodeScored"
        ? { ...event, value: x, drawnValue: x, realised: -x }
        : event.type === "MixtureChosen"
        ? { ...event, compared: { have: x, need: -x } }
        : event
    );
    const text = encoded(events);
    assert.deepEqual(await decoded([text.slice(0, at), text.slice(at)]), events);
  });
  await fc.assert(property, { seed: 1, examples: [[-0, 0], [1e21, 0], [5e-324, 0]] });
});

Deno.test("a number that would overflow a total, or a missing field, is damage", async () => {
  const text = encoded(EVENTS);
  for (
    const field of [
      "baselineValue",
      "optimalValue",
      "floor",
      "delta",
      "value",
      "realised",
      "weight",
    ]
  ) {
    const numbered = new RegExp(`"${field}":[\\d.]+`, "g");
    const message = new RegExp(`the log is damaged: its (${field}|wrappers|monitors) is`);
    await assert.rejects(decoded([text.replace(numbered, `"${field}":1e308`)]), { message });
    await assert.rejects(decoded([text.replace(numbered, `"gone":0`)]), { message });
  }
});

Deno.test("a log cut at any character gives exactly its whole episodes", async () => {
  const text = encoded(EVENTS);
  for (let size = text.indexOf("\n"); size <= text.length; size++) {
    const lines = text.slice(0, size + 1).split("\n").length - 1;
    const whole = EVENTS.slice(0, lines).findLastIndex(({ type }) => /^Run|Ended/.test(type)) + 1;
    assert.equal((await decoded([text.slice(0, size)])).length, whole);
  }
});

Deno.test("an endless line is refused at its number", async () => {
  const chunk = "x".repeat(2 ** 20);
  const endless = [encoded(EVENTS.slice(0, 2)), ...Array(MAX_LINE / chunk.length + 1).fill(chunk)];
  await assert.rejects(decoded(endless), { message: /^log:3: .*longer than 128 MB/ });
  await assert.rejects(decoded(endless.slice(1)), { message: /^log:1: .*longer than 128 MB/ });
});

Deno.test("a policy nested without end is damage, not a crash", async () => {
  const open = '{"kind":"step-mixture","step":0,"weight":1,"fallback":"baseline","explore":';
  const policy = `${open.repeat(50_000)}"baseline"${"}".repeat(50_000)}`;
  const line = `{"seq":1,"type":"PolicyProposed","episode":1,"policy":${policy}}\n`;
  await assert.rejects(decoded([encoded(EVENTS.slice(0, 1)), line]), { name: "InputError" });
});

Deno.test("any sequence of policies comes back exactly, and later ones leave earlier ones alone", () => {
  // Mostly one value, so that neighbours differ in few cells and are written as changes.
  const tableOf = <Cell>(usual: Cell, other: Cell) => {
    const cell = fc.integer({ min: 0, max: 11 }).map((n) => n === 5 ? other : usual);
    return fc.array(fc.array(cell, { minLength: 8, maxLength: 8 }), { minLength: 1, maxLength: 2 });
  };
  const table = fc.oneof(
    tableOf(0, 1).map((actions): MarkovPolicy => ({ kind: "deterministic", actions })),
    tableOf([1, 0], [1 / 3, 2 / 3]).map((probabilities): MarkovPolicy => ({
      kind: "stochastic",
      probabilities,
    })),
  );
  const weight = fc.nat(7).map((n) => n / 7);
  const markov = fc.oneof(
    table,
    fc.tuple(fc.nat(1), weight, table, table).map((
      [step, weight, explore, fallback],
    ): MarkovPolicy => (
      { kind: "step-mixture", step, weight, explore, fallback }
    )),
  );
  const policy = fc.oneof(
    markov,
    fc.tuple(weight, markov, markov).map(([weight, explore, fallback]): Policy => (
      { kind: "episode-mixture", weight, explore, fallback }
    )),
  );
  const forms = new Set<string>();
  const property = fc.property(markov, fc.array(policy), (baseline, policies) => {
    const [encoder, decoder] = [new PolicyEncoder(baseline), new PolicyDecoder(baseline)];
    const texts = policies.map((policy) => encoder.encode(policy));
    for (const form of texts.join().match(/previous|baseline|changes/g) ?? []) forms.add(form);
    assert.deepEqual(texts.map((text) => decoder.decode(JSON.parse(text))), policies);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
  assert.equal(forms.size, 3);
});
