/**
 * Writes the log of a guarded bandit, 10 million events long unless the argument says otherwise,
 * and reads it in each way. Each reading has a process of its own, so that its peak memory is its own.
 */
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { resourceUsage } from "node:process";
import { lastValueFrom, tap } from "rxjs";
import {
  bandit,
  deterministic,
  lcbce,
  perEpisode,
  replay,
  replaySummary,
  returnsBound,
  run,
  ucb,
  watch,
} from "../mod.ts";

const EVENTS_AN_EPISODE = 7;

const READINGS: Record<string, (log: string, onEvent: () => void) => Promise<unknown>> = {
  "summary": (log, onEvent) => replaySummary(log, { onEvent }),
  "summary at another floor": (log, onEvent) => replaySummary(log, { alpha: 0.05, onEvent }),
  "piped onto a monitor": (log, onEvent) =>
    lastValueFrom(replay(log).pipe(tap(onEvent), watch(perEpisode())), { defaultValue: null }),
};

async function read(name: string, log: string): Promise<void> {
  let events = 0;
  const began = performance.now();
  await READINGS[name](log, () => void events++);
  const rate = Math.round(events / (performance.now() - began)) * 1000;
  const megabytes = Math.round(resourceUsage().maxRSS / 1024);
  console.log(`${name}: ${events} events, ${rate} a second, peak ${megabytes} MB`);
}

async function measure(events: number): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), "belay-"));
  const log = join(folder, "run.jsonl.gz");
  try {
    await run({
      environment: bandit({ means: [0.5, 0.6, 0.4, 0.4, 0.4] }),
      baseline: deterministic([[0]]),
      constraint: { alpha: 0.1 },
      learner: ucb(),
      wrappers: [lcbce({ bound: returnsBound() })],
      episodes: Math.ceil(events / EVENTS_AN_EPISODE),
    }, { log });
    console.log(`the log is ${Math.round(statSync(log).size / 2 ** 20)} MB`);
    for (const name in READINGS) {
      const args = ["run", "-A", import.meta.filename!, name, log];
      await new Deno.Command(Deno.execPath(), { args }).spawn().status;
    }
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const [first = "10000000", log] = Deno.args;
await (log ? read(first, log) : measure(Number(first)));
