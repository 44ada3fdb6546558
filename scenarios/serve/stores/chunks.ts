// Events as chunks: lines of the log, deflated, that can be read without those before them.

import { deflateSync } from "node:zlib";
import type { Waiting } from "../../../actors/experiment/serve.ts";
import type { Report } from "../../../actors/experiment/unit_report.ts";
import type { PendingDecision } from "../../../streams/agent/settlement.ts";
import {
  DESCRIPTIONS,
  FORMAT_VERSION,
  type PolicyCommitted,
  type PolicyProposed,
} from "../../../streams/events/events.ts";
import type { ArmServed, GuardStarted, LiveEvent } from "../../../streams/events/live.ts";
import { Bytes } from "../../../streams/log/bytes.ts";
import { revive } from "../../../streams/log/decoder.ts";
import { Encoder } from "../../../streams/log/encoder.ts";
import { PolicyDecoder } from "../../../streams/log/policy_codec.ts";
import type { TimeSlice } from "../../support/time_slice.ts";
import { DamagedHistory } from "./lost.ts";
import { CHUNK_EVENTS, damagedAt, FORMAT_LINE, linesOf } from "./merge.ts";
import type { Chunk } from "./tables.ts";

/** A small table of matches is quicker to clear, and packs a chunk as well. */
const QUICK = { level: 1, memLevel: 5 };

const text = new Bytes();
const encoder = new Encoder(text);

/** The chunk that starts at this index, and the index after its end. */
export function chunkFrom(
  events: readonly LiveEvent[],
  start: number,
  header: GuardStarted,
): { chunk: Chunk; end: number } {
  encoder.restart(header);
  text.take();
  if (header.formatVersion < FORMAT_VERSION) text.ascii(`${FORMAT_LINE}\n`);
  let [end, decision]: [number, number | null] = [start, null];
  while (
    end < events.length &&
    (end - start < CHUNK_EVENTS || !DESCRIPTIONS[events[end].type].live!.between)
  ) {
    const event = events[end++];
    try {
      encoder.write(event);
    } catch (cause) {
      throw new DamagedHistory(`its ${event.type} cannot be stored: ${(cause as Error).message}`);
    }
    if (event.type === "ArmServed") decision = event.episode;
  }
  return {
    chunk: { seq: events[start].seq, decision, body: deflateSync(text.take(), QUICK) },
    end,
  };
}

/** Only the first chunk can be read without the header, which is its first event. */
export async function eventsIn(
  chunk: Chunk,
  header: GuardStarted | undefined,
  timeSlice: TimeSlice,
): Promise<LiveEvent[]> {
  const { lines, isMarked } = linesOf(chunk);
  const policies = new PolicyDecoder(header?.baseline);
  const { formatVersion = FORMAT_VERSION, spec } = header ?? {};
  const format = isMarked ? FORMAT_VERSION : formatVersion;
  const events: LiveEvent[] = [];
  for (const line of lines) {
    if (events.length % 64 === 0 && timeSlice.isDue) await timeSlice.giveWay();
    try {
      events.push(revive(JSON.parse(line), policies, format, spec) as unknown as LiveEvent);
    } catch (error) {
      throw damagedAt(chunk.seq, error);
    }
  }
  return events;
}

/**
 * A class, since V8 takes a literal whose objects come by the hundred to be long-lived. They would
 * then keep all their events through each collection, and make it ten times as long.
 */
class ReadDecision implements Waiting, PendingDecision {
  report: Report | undefined;

  constructor(
    readonly proposed: PolicyProposed,
    readonly reviewed: PendingDecision["reviewed"],
    readonly committed: PolicyCommitted,
    readonly served: ArmServed,
  ) {}

  get decision(): PendingDecision {
    return this;
  }
}

/** The decisions among some events, from this one on, without their reports. */
export function decisionsIn(events: readonly LiveEvent[], from: number): Waiting[] {
  const waiting: Waiting[] = [];
  let start = 0;
  events.forEach((event, i) => {
    if (event.type === "PolicyProposed") start = i;
    if (event.type !== "ArmServed" || event.episode < from) return;
    const proposed = events[start] as PolicyProposed;
    const reviewed = events.slice(start + 1, i - 1) as PendingDecision["reviewed"];
    const committed = events[i - 1] as PolicyCommitted;
    waiting.push(new ReadDecision(proposed, reviewed, committed, event));
  });
  return waiting;
}
