import { Buffer } from "node:buffer";
import { createHash, hash } from "node:crypto";
import { deserialize, Deserializer, serialize, Serializer } from "node:v8";
import { deflateSync, inflateSync } from "node:zlib";
import type { AgentSnapshot } from "../../../streams/agent/agent.ts";
import type { ExperimentState } from "../../../actors/experiment/state.ts";
import { VERSIONS } from "../../support/files/versions.ts";
import type { ArmEvidence } from "../../../actors/experiment/refute.ts";
import type { SnapshotParts } from "../stores/store.ts";
import { TimeSlice } from "../../support/time_slice.ts";

/** Another's snapshot is ignored. Raise the count when any state that is saved changes its shape. */
const VERSION = `${VERSIONS.belay}/8`;
const CHECKSUM_BYTES = 32;

/** A larger agent is kept apart from its snapshot, in parts of this size. */
export const PART_BYTES = 256 * 1024;

/** An experiment's state after a commit. It is a cache: the events would rebuild it. */
export interface Snapshot {
  readonly standing: ExperimentState;
  /** What the agent was built from. One that is built otherwise must be shown the whole history. */
  readonly fingerprint: string;
  /** The agent's bytes, or the hashes of their parts. */
  readonly agent: Uint8Array | readonly string[] | undefined;
  readonly armEvidence: ArmEvidence[];
}

function checksumOf(body: Uint8Array): Buffer {
  return createHash("sha256").update(VERSION).update(body).digest();
}

export function encodeSnapshot(snapshot: Snapshot): Uint8Array {
  const body = serialize(snapshot);
  return Buffer.concat([checksumOf(body), body]);
}

/** Undefined if it is damaged, or another version or a newer runtime wrote it. */
export function decodeSnapshot(bytes: Uint8Array | undefined): Snapshot | undefined {
  const body = bytes?.subarray(CHECKSUM_BYTES);
  if (!body || !checksumOf(body).equals(bytes!.subarray(0, CHECKSUM_BYTES))) return undefined;
  try {
    return deserialize(body);
  } catch {
    return undefined;
  }
}

/** What `serialize` writes comes back as views, which would keep all the bytes alive. */
export function encodeAgent(agent: AgentSnapshot): Uint8Array {
  const serializer = new Serializer();
  serializer.writeHeader();
  serializer.writeValue(agent);
  return serializer.releaseBuffer();
}

/** The hashes of a snapshot's parts, if it has any. */
export function partsOf(snapshot: Snapshot | undefined): readonly string[] {
  return Array.isArray(snapshot?.agent) ? snapshot.agent : [];
}

/** Undefined if none was saved, or a part is missing or damaged. */
export async function agentIn(
  { agent }: Snapshot,
  parts: SnapshotParts | undefined,
): Promise<AgentSnapshot | undefined> {
  const bytes = agent instanceof Uint8Array ? agent : agent && await readParts(agent, parts!);
  if (!bytes) return undefined;
  const deserializer = new Deserializer(bytes);
  deserializer.readHeader();
  return deserializer.readValue();
}

async function readParts(
  hashes: readonly string[],
  parts: SnapshotParts,
): Promise<Uint8Array | undefined> {
  const [bytes, timeSlice] = [Buffer.alloc(hashes.length * PART_BYTES), new TimeSlice()];
  const places = new Map<string, number>();
  for (const [i, name] of hashes.entries()) {
    const earlier = places.get(name);
    const part = earlier === undefined
      ? inflated(await parts.read(name))
      : bytes.subarray(earlier, earlier + PART_BYTES);
    if (!part || earlier === undefined && hash("sha256", part, "base64") !== name) return undefined;
    bytes.set(part, i * PART_BYTES);
    places.set(name, i * PART_BYTES);
    if (timeSlice.isDue) await timeSlice.giveWay();
  }
  return bytes;
}

function inflated(body: Uint8Array | undefined): Uint8Array | undefined {
  try {
    return body && inflateSync(body);
  } catch {
    return undefined;
  }
}

/** Writes the parts that are not `stored` already, between other work, and gives all their hashes. */
export async function writeParts(
  bytes: Uint8Array,
  parts: SnapshotParts,
  stored: readonly string[],
): Promise<string[]> {
  const [known, timeSlice] = [new Set(stored), new TimeSlice()];
  const hashes: string[] = [];
  for (let at = 0; at < bytes.length; at += PART_BYTES) {
    if (timeSlice.isDue) await timeSlice.giveWay();
    const part = bytes.subarray(at, at + PART_BYTES);
    const name = hash("sha256", part, "base64");
    if (!known.has(name)) await parts.write(name, deflateSync(part, { level: 1 }));
    known.add(name);
    hashes.push(name);
  }
  return hashes;
}
