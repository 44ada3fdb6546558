import assert from "node:assert/strict";
import { appendFileSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { map } from "rxjs";
import {
  armsBound,
  bandit,
  cliff,
  deterministic,
  epsMix,
  fork,
  type Learner,
  resume,
  run,
  ucbvi,
  verify,
} from "../../../../mod.ts";
import type { RunEvent } from "../../../../streams/events/events.ts";
import { testIn } from "../../../machine.ts";
import { stuckOn } from "../../../support.ts";
import { cut, edited, eventsOf, logged, refusal, tellTaleLearner, textOf } from "./logs.ts";

testIn(
  "resume plans only the episodes that are missing, given a coded run's parts",
  async (dir) => {
    const planned: number[] = [];
    const learner: Learner = {
      name: "ucbvi",
      create(setting) {
        const logic = ucbvi().create(setting);
        return {
          ...logic,
          decide: (s, episode, r) => (planned.push(episode), logic.decide(s, episode, r)),
        };
      },
    };
    const parts = { environment: cliff(), constraint: { alpha: 0.2 }, learner, episodes: 12 };
    const whole = join(dir, "run.jsonl");
    const live = await run(parts, { log: whole });
    const log = edited(
      whole,
      (lines) => lines.length = lines.findIndex((e) => e.episode === 10) + 2,
    );
    await assert.rejects(resume(log), refusal(/put together in code.*"parts"/));
    await assert.rejects(
      resume(log, { parts: { ...parts, seed: 2 } }),
      refusal(/seed is recorded as 1/),
    );
    planned.length = 0;
    const seen: RunEvent[] = [];
    assert.deepEqual(
      await resume(log, {
        parts,
        onEvent: (event) => seen.push(event),
      }),
      live,
    );
    assert.deepEqual(planned, [10, 11, 12]);
    assert.deepEqual(seen, await eventsOf(whole));
  },
);

testIn("a finished log is left alone, and still reported", async (dir) => {
  const { log, summary } = await logged(dir, {}, "run.jsonl.gz");
  const { ino } = Deno.statSync(log);
  const seen: RunEvent[] = [];
  assert.deepEqual(await resume(log, { onEvent: (event) => seen.push(event) }), summary);
  assert.equal(Deno.statSync(log).ino, ino);
  assert.deepEqual(seen, await eventsOf(log));
});

testIn("a log that lost only its gzip trailer is mended", async (dir) => {
  const { log, summary } = await logged(dir, {}, "run.jsonl.gz");
  const text = textOf(log);
  Deno.truncateSync(log, Deno.statSync(log).size - 3);
  assert.throws(() => textOf(log));
  assert.deepEqual(await resume(log), summary);
  assert.equal(textOf(log), text);
});

testIn("a resume stopped at any point loses nothing, and can be resumed", async (dir) => {
  const { log, summary } = await logged(dir, { episodes: 600 });
  const text = textOf(log);
  cut(log, 0.6);
  for (const stopAt of [0, 500]) {
    const before = (await eventsOf(log)).length;
    const stop = new AbortController();
    const onEvent = (event: RunEvent) =>
      ("episode" in event ? event.episode : 0) === stopAt && stop.abort();
    assert.equal((await resume(log, { signal: stop.signal, onEvent })).status, "incomplete");
    assert.ok((await eventsOf(log)).length >= before && text.startsWith(textOf(log)));
    assert.deepEqual(readdirSync(dir).sort(), ["run.jsonl", "scenario.json"]);
  }
  assert.equal((await eventsOf(log)).findLast((e) => e.type === "EpisodeEnded")!.episode, 500);
  assert.deepEqual(await resume(log), summary);
  assert.equal(textOf(log), text);
});

testIn("a log that cannot be resumed is not touched", async (dir) => {
  const { log: whole } = await logged(dir);
  for (
    const [change, message] of [
      [(lines) => lines.splice(20, 1), /:21: the log is damaged: there is a gap in seq/],
      [(lines) => lines[0].scenario.environment.slip = 0.3, /baselineValue is recorded as/],
      [(lines) => lines[0].scenario.episodes = "many", /:1: in the log's scenario: episodes is/],
    ] as [Parameters<typeof edited>[1], RegExp][]
  ) {
    const log = edited(whole, (lines) => (lines.length = 50, change(lines)));
    const bytes = readFileSync(log);
    await assert.rejects(resume(log), refusal(message));
    assert.deepEqual(readFileSync(log), bytes);
  }
  assert.equal(readdirSync(dir).length, 3);
});

testIn("a log that grows while it is read is refused", async (dir) => {
  const { log } = await logged(dir);
  cut(log, 0.5);
  const onEvent = ({ seq }: RunEvent) => seq === 0 && appendFileSync(log, " ");
  await assert.rejects(resume(log, { onEvent }), refusal(/still being written/));
});

testIn("resume continues the file behind a link, and keeps it private", async (dir) => {
  const { log } = await logged(dir);
  const [text, link] = [textOf(log), join(dir, "link.jsonl")];
  cut(log, 0.5);
  Deno.chmodSync(log, 0o600);
  Deno.symlinkSync(log, link);
  await resume(link);
  assert.deepEqual([textOf(log), Deno.statSync(log).mode! & 0o777], [text, 0o600]);
}, Deno.build.os === "windows");

testIn("a log's modules run only with leave, even if its header hides them", async (dir) => {
  const learner = tellTaleLearner(dir);
  const { log, summary } = await logged(dir, { agents: [{ learner: learner.module }] });
  learner.forget();
  cut(log, 0.5);
  const hidden = `${log}.hidden`;
  Deno.writeTextFileSync(hidden, textOf(log).replace(/"files":\[.*?\]/, '"files":[]'));
  for (const path of [log, hidden]) {
    await assert.rejects(resume(path), refusal(/mine\.ts.*--allow-modules/));
    await assert.rejects(verify(path), refusal(/mine\.ts.*--allow-modules/));
  }
  assert.equal(learner.ran(), false);
  assert.deepEqual(await resume(log, { allowModules: true }), summary);
  assert.equal(learner.ran(), true);
});

testIn("resume refuses an operator that chooses otherwise the second time", async (dir) => {
  const baseline = cliff().baseline!;
  const vetoing = (episode: number) => ({
    environment: cliff(),
    constraint: { alpha: 0.2 },
    learner: ucbvi(),
    wrappers: [map((one) => one.episode === episode ? { ...one, policy: baseline } : one)],
    episodes: 12,
  });
  const whole = join(dir, "run.jsonl");
  await run(vetoing(3), { log: whole });
  const halved = (log: string) => edited(log, (lines) => lines.splice(lines.length * 0.7));
  const log = halved(whole);
  const before = textOf(log);
  await assert.rejects(resume(log, { parts: vetoing(4) }), refusal(/given episode 4 again/));
  assert.equal(textOf(log), before);
  await resume(log, { parts: vetoing(3) });
  assert.equal(textOf(log), textOf(whole));

  // A fork's operators did not make the choices that it inherits.
  const forked = join(dir, "fork.jsonl");
  const outcome = await fork(whole, { at: 5, log: forked, parts: vetoing(4) });
  assert.deepEqual(await resume(halved(forked), { parts: vetoing(4) }), outcome.fork);
});

testIn("resume refuses another world with the same V0 and V*, and shields its own", async (dir) => {
  const partsWith = (middle: number) => ({
    environment: bandit({ means: [0.5, middle, 0.9] }),
    baseline: deterministic([[0]]),
    constraint: { alpha: 0.2 },
    learner: stuckOn(1),
    wrappers: [epsMix({ bound: armsBound() })],
    episodes: 300,
  });
  const whole = join(dir, "run.jsonl");
  const summary = await run(partsWith(0.8), { log: whole });
  const log = edited(whole, (lines) => lines.length = lines.findIndex((e) => e.episode === 200));
  await assert.rejects(
    resume(log, { parts: partsWith(0) }),
    refusal(/episode 1's policy was worth 0.56, and in this environment is worth 0.4/),
  );
  const onEvent = (event: RunEvent) => "rewards" in event && Reflect.set(event.rewards, 0, 0);
  assert.deepEqual(await resume(log, { parts: partsWith(0.8), onEvent }), summary);
});
