import { randomUUID } from "node:crypto";
import {
  closeSync,
  createReadStream,
  fstatSync,
  fsyncSync,
  openSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream";
import { finished } from "node:stream/promises";
import { constants, createGunzip } from "node:zlib";
import type { LogSink } from "../../../actors/logger.ts";
import type { LogEvent, RunEvent } from "../../../streams/events/events.ts";
import type { LogKind } from "../../../streams/events/fields.ts";
import type { LiveEvent } from "../../../streams/events/live.ts";
import { Bytes } from "../../../streams/log/bytes.ts";
import { DamagedLog, Decoder } from "../../../streams/log/decoder.ts";
import { logKindOf } from "../../../streams/log/first_line.ts";
import { wholeEpisodes } from "../../../streams/log/whole_episodes.ts";
import { InputError } from "../../../streams/model/errors.ts";
import { claim } from "./claim.ts";
import { gzip, type GzipThread } from "./gzip_thread.ts";
import { asInputError, attempting } from "./system.ts";

const CHUNK = 2 ** 19;
const READ_CHUNK = 2 ** 16;

interface LogFileOptions {
  /** Written beside the path under another name until `publish`, and removed if closed before. */
  readonly draft?: boolean;
  readonly mode?: number;
  /** Gzips full chunks while the next is written. */
  readonly thread?: GzipThread;
}

/** A new log on disk. Each chunk is a gzip member of its own, so a crash loses only the end. */
export class LogFile implements LogSink {
  readonly #file: number;
  readonly #release: () => void;
  readonly #thread: GzipThread | undefined;
  #draft: string | undefined;
  /** Whether the thread has a chunk, which comes before the buffer's. */
  #lent = false;
  readonly buffer = new Bytes();

  /** Gzips when the path ends in `.gz`. Never writes over a file. */
  constructor(readonly path: string, { draft = false, mode = 0o666, thread }: LogFileOptions = {}) {
    this.#thread = isGzipped(path) ? thread : undefined;
    if (draft) this.#draft = join(dirname(path), `.${randomUUID()}.draft`);
    this.#file = attempting(
      `create the log ${path}`,
      () => openSync(this.#draft ?? path, "wx", mode),
    );
    this.#release = claim(this.#draft ?? path, draft ? "read" : "write");
  }

  spill(): void {
    if (this.buffer.length < CHUNK) return;
    this.#collect();
    const bytes = this.buffer.take();
    this.#lent = this.#thread?.give(bytes) ?? false;
    if (!this.#lent) this.#store(this.#packed(bytes));
  }

  flush(): void {
    this.#collect();
    if (this.buffer.length > 0) this.#store(this.#packed(this.buffer.take()));
  }

  /**
   * Gives a draft its path, in place of any file there. The disk has it all first, so after a
   * power cut the path holds one file or the other, whole. Writing can go on.
   */
  publish(): void {
    this.flush();
    attempting(`write the log ${this.path}`, () => {
      fsyncSync(this.#file);
      renameSync(this.#draft!, this.path);
    });
    this.#draft = undefined;
  }

  close(): void {
    try {
      if (!this.#draft) this.flush();
    } finally {
      closeSync(this.#file);
      this.#release();
      if (this.#draft) rmSync(this.#draft, { force: true });
    }
  }

  #packed(bytes: Uint8Array): Uint8Array {
    return isGzipped(this.path) ? gzip(bytes) : bytes;
  }

  #collect(): void {
    if (!this.#lent) return;
    this.#lent = false;
    this.#store(this.#thread!.take());
  }

  #store(chunk: Uint8Array): void {
    try {
      // Writing would go on without an error, into a file that nobody can open.
      if (fstatSync(this.#file).nlink === 0) {
        throw new InputError(`the log ${this.path} was removed or replaced while the run wrote it`);
      }
      writeFileSync(this.#file, chunk);
    } catch (error) {
      // What came after a lost chunk would leave a hole in the log.
      this.buffer.take();
      throw asInputError(error, `write the log ${this.path}`);
    }
  }
}

/** A log's path without its ending. */
export function stemOf(path: string): string {
  return path.replace(/(\.jsonl)?(\.gz)?$/, "");
}

function isGzipped(path: string): boolean {
  return path.endsWith(".gz");
}

/** Ends a reading early, before the first event that it accepts. */
type Until = (event: LogEvent) => boolean;

/** A simulated log's events, in batches of whole episodes. A path that ends in `.gz` is unzipped. */
export function readLog(path: string, until?: Until): AsyncGenerator<readonly RunEvent[]> {
  return read(path, "simulated", until) as AsyncGenerator<readonly RunEvent[]>;
}

/** The same for a live log. */
export function readLiveLog(path: string, until?: Until): AsyncGenerator<readonly LiveEvent[]> {
  return read(path, "live", until) as AsyncGenerator<readonly LiveEvent[]>;
}

/** Whether a file is a live log. If it cannot be read, `readLog` says why. */
export async function isLive(path: string): Promise<boolean> {
  try {
    for await (const text of textOf(path, new Decoder(path))) {
      const kind = logKindOf(text);
      if (kind || text.trimStart().includes("\n")) return kind === "live";
    }
  } catch {
    // Both readers fail alike.
  }
  return false;
}

async function* read(
  path: string,
  kind: LogKind,
  until?: Until,
): AsyncGenerator<readonly LogEvent[]> {
  const decoder = new Decoder(path, kind);
  try {
    for await (const events of wholeEpisodes(textOf(path, decoder), decoder)) {
      const end = until ? events.findIndex(until) : -1;
      if (end >= 0) return yield events.slice(0, end);
      yield events;
    }
  } catch (error) {
    const { code, message } = error as { code?: unknown; message: string };
    if (code === "EISDIR") throw new InputError(`${path} is a folder; give one of the logs in it`);
    if (!String(code).startsWith("Z_")) throw asInputError(error, `read the log ${path}`);
    if (!await startsAsGzip(path)) {
      throw new InputError(
        `${path}:1: the file is not gzipped, though its name ends in .gz; name a plain log .jsonl`,
      );
    }
    throw new DamagedLog(decoder, decoder.line + 1, `gzip fails near this line (${message})`);
  }
}

async function startsAsGzip(path: string): Promise<boolean> {
  const [bytes] = await createReadStream(path, { end: 1 }).toArray();
  return bytes[0] === 0x1f && bytes[1] === 0x8b;
}

async function* textOf(path: string, decoder: Decoder): AsyncGenerator<string> {
  const file = createReadStream(path, { highWaterMark: READ_CHUNK });
  // Z_SYNC_FLUSH gives what there is of a member that was cut off, which in a live log is damage.
  const finishFlush = decoder.kind === "live" ? constants.Z_FINISH : constants.Z_SYNC_FLUSH;
  const gunzip = isGzipped(path) && createGunzip({ finishFlush, chunkSize: READ_CHUNK });
  const text = new TextDecoder();
  try {
    for await (const bytes of gunzip ? pipeline(file, gunzip, () => {}) : file) {
      yield text.decode(bytes, { stream: true });
    }
  } finally {
    file.destroy();
  }
  if (!gunzip || gunzip.bytesWritten >= file.bytesRead) return;
  // zlib stops without a word at a zero where a member should start. Zeros to the end are what a
  // power cut leaves; anything after them is history that would be dropped in silence.
  for await (const bytes of createReadStream(path, { start: gunzip.bytesWritten })) {
    if ((bytes as Uint8Array).every((byte) => byte === 0)) continue;
    throw new DamagedLog(decoder, decoder.line + 1, "zeros stand where its gzip data should go on");
  }
}

/** Whether other programs can unzip the file: a cut in the last trailer loses no event, but they fail. */
export async function unzipsCleanly(path: string): Promise<boolean> {
  if (!isGzipped(path)) return true;
  const unzipped = pipeline(createReadStream(path), createGunzip(), () => {});
  return await finished(unzipped.resume()).then(() => true, () => false);
}
