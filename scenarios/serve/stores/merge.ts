// A commit of one decision deflates badly, and costs a row and its index entries, so runs of small
// chunks are merged. Each chunk's lines refer to nothing before them, and are joined as they are.

import { Buffer } from "node:buffer";
import { deflateSync, inflateSync } from "node:zlib";
import { FORMAT_VERSION } from "../../../streams/events/events.ts";
import { TimeSlice } from "../../support/time_slice.ts";
import { Columns, linesIn } from "./columns.ts";
import { DamagedHistory } from "./lost.ts";
import type { Chunk, Tables } from "./tables.ts";

/** A chunk ends soon after this many events. */
export const CHUNK_EVENTS = 1024;

/** Chunks are read in any order, so in a history begun in format 2 each later one starts with this. */
export const FORMAT_LINE = `{"formatVersion":${FORMAT_VERSION}}`;

/** A merged chunk starts with this byte, as no zlib stream does. */
const MERGED = 0;

const SMALL_CHUNKS_READ = 64;

/** A chunk's lines, and whether `FORMAT_LINE` came before them. */
export function linesOf({ seq, body }: Chunk): { lines: string[]; isMarked: boolean } {
  try {
    const lines = body[0] === MERGED
      ? linesIn(inflateSync(body.subarray(1)))
      : inflateSync(body).toString().split("\n").slice(0, -1);
    const isMarked = lines[0] === FORMAT_LINE;
    return { lines: isMarked ? lines.slice(1) : lines, isMarked };
  } catch (error) {
    throw damagedAt(seq, error);
  }
}

export function damagedAt(seq: number, cause: unknown): DamagedHistory {
  const message = `its history is damaged at event ${seq}: ${(cause as Error).message}`;
  return new DamagedHistory(message, { cause });
}

async function* smallChunks(tables: Tables, id: number): AsyncGenerator<Chunk> {
  for (let after = 0;;) {
    const chunks = await tables.smallChunks(id, after, SMALL_CHUNKS_READ);
    yield* chunks;
    if (chunks.length < SMALL_CHUNKS_READ) return;
    after = chunks.at(-1)!.seq;
  }
}

/** Merges the oldest run of small chunks, once `next`, the history's length, is a chunk past it. */
export async function mergeOldest(tables: Tables, id: number, next: number): Promise<boolean> {
  // The very first chunk is read at every start, for its header, and so is left small.
  const [oldest] = await tables.smallChunks(id, 0, 1);
  if (!oldest || next - oldest.seq < CHUNK_EVENTS) return false;
  const [{ seq }, { isMarked }, timeSlice] = [oldest, linesOf(oldest), new TimeSlice()];
  const columns = new Columns();
  if (isMarked) columns.add(FORMAT_LINE);
  let [end, decision] = [seq, oldest.decision];
  for await (const chunk of smallChunks(tables, id)) {
    const own = linesOf(chunk);
    if (chunk.seq !== end || own.isMarked !== isMarked) break;
    for (const line of own.lines) columns.add(line);
    [end, decision] = [end + own.lines.length, chunk.decision ?? decision];
    if (end - seq >= CHUNK_EVENTS) break;
    if (timeSlice.isDue) await timeSlice.giveWay();
  }
  if (end === seq) return false;
  const body = Buffer.concat([Uint8Array.of(MERGED), deflateSync(columns.bytes())]);
  return await tables.merge(id, { seq, decision, body }, end);
}
