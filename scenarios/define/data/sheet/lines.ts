import { Buffer } from "node:buffer";
import { createReadStream, statSync } from "node:fs";
import { pipeline } from "node:stream";
import { createGunzip, gunzipSync } from "node:zlib";
import { InputError } from "../../../../streams/model/errors.ts";
import { countBreaks } from "../../../support/files/csv.ts";
import { type Files, MAX_FILE_BYTES } from "../../../support/files/files.ts";
import { asInputError } from "../../../support/files/system.ts";
import { number } from "../../../support/text/numbers.ts";

/** The most lines in a data file. */
export const MAX_LINES = 10_000_000;

/** About how many characters of a stream are held at a time, and the most in one of its rows. */
const PIECE = 2 ** 18;
export const LONGEST_RECORD = 2 ** 22;

/** The ending of a gzipped file's name. */
export const GZIP: RegExp = /\.gz(ip)?$/i;

/** The remedy for a file past a limit. */
export const SHRINK = "keep only the rows and columns that you need";

/** A data file's bytes, unpacked if it is gzipped. */
export function readBytes(files: Files, path: string): Uint8Array {
  return unpack(files.bytes(path), files.nameOf(path));
}

/** A data file's text, with every line ended by "\n". */
export function readText(files: Files, path: string): string {
  const name = files.nameOf(path);
  const text = decoderFor(name)(readBytes(files, path));
  demandFewLines(name, countBreaks(text, MAX_LINES + 1));
  return withPlainBreaks(text);
}

/** The same text in pieces of whole lines, so that a file of any size can be read. */
export async function* streamText(files: Files, path: string): AsyncGenerator<string> {
  const name = files.nameOf(path);
  const decode = decoderFor(name);
  let text = "";
  try {
    for await (const bytes of streamBytes(files.locate(path))) {
      text += decode(bytes, true);
      if (text.length < PIECE) continue;
      // A last "\r" may be half of a break.
      const end = text.lastIndexOf("\n") + 1 || text.lastIndexOf("\r", text.length - 2) + 1;
      if (end > 0) yield withPlainBreaks(text.slice(0, end));
      text = text.slice(end);
      if (text.length > LONGEST_RECORD) {
        throw new InputError(`${name} has a line of over ${number(LONGEST_RECORD)} characters`);
      }
    }
  } catch (error) {
    const isGzip = String((error as { code?: unknown }).code).startsWith("Z_");
    throw isGzip ? damagedGzip(name, error) : asInputError(error, `read ${name}`);
  }
  yield withPlainBreaks(text + decode(new Uint8Array()));
}

async function* streamBytes(place: string): AsyncGenerator<Uint8Array> {
  const [head = []] = await createReadStream(place, { end: 1 }).toArray();
  if (!isGzipped(head)) return yield* createReadStream(place);
  for (let start = 0, size = statSync(place).size; start < size;) {
    const gunzip = createGunzip({ chunkSize: 2 ** 16 });
    const file = createReadStream(place, { start });
    try {
      yield* pipeline(file, gunzip, () => {});
    } finally {
      file.destroy();
    }
    // As in `unpack`, more members may follow the zeros at which zlib stops.
    start += gunzip.bytesWritten;
    for await (const bytes of createReadStream(place, { start })) {
      const zeros = (bytes as Uint8Array).findIndex((byte) => byte !== 0);
      start += zeros < 0 ? bytes.length : zeros;
      if (zeros >= 0) break;
    }
  }
}

function withPlainBreaks(text: string): string {
  return text.includes("\r") ? text.replace(/\r\n?/g, "\n") : text;
}

function isGzipped(bytes: ArrayLike<number>): boolean {
  return bytes[0] === 0x1f && bytes[1] === 0x8b;
}

function damagedGzip(name: string, error: unknown): InputError {
  const { message } = error as Error;
  return new InputError(`${name} is a damaged gzip file (${message}); copy or export it again`);
}

export function demandFewLines(name: string, lines: number): void {
  if (lines <= MAX_LINES) return;
  throw new InputError(`${name} has more lines than the limit of ${number(MAX_LINES)}; ${SHRINK}`);
}

/** What `gunzipSync` returns when it is asked for `info`. */
interface Unpacked {
  readonly buffer: Uint8Array;
  readonly engine: { readonly bytesWritten: number };
}

function unpack(bytes: Uint8Array, name: string): Uint8Array {
  if (!isGzipped(bytes)) return bytes;
  const parts: Uint8Array[] = [];
  try {
    // zlib stops at the zeros that pad a member, and says nothing of the members after them.
    for (let at = 0, room = MAX_FILE_BYTES; at < bytes.length;) {
      const options = { maxOutputLength: room, chunkSize: at > 0 ? 2 ** 14 : 2 ** 20, info: true };
      const { buffer, engine } = gunzipSync(bytes.subarray(at), options) as unknown as Unpacked;
      parts.push(buffer);
      room -= buffer.length;
      at += engine.bytesWritten;
      while (bytes[at] === 0) at++;
    }
    return parts.length === 1 ? parts[0] : Buffer.concat(parts);
  } catch (error) {
    if (!(error instanceof RangeError)) throw damagedGzip(name, error);
    throw new InputError(
      `${name} unpacks to more than the limit of ${MAX_FILE_BYTES / 2 ** 20} MB; ${SHRINK}`,
    );
  }
}

/** Decodes a file's bytes. With `stream`, more of them follow. */
function decoderFor(name: string): (bytes: Uint8Array, stream?: boolean) => string {
  if (/\.zip$/i.test(name)) {
    throw new InputError(`${name} is a zip file; unpack it, and name the file inside`);
  }
  const decoder = new TextDecoder("utf-8", { fatal: true });
  return (bytes, stream = false) => {
    try {
      if (!bytes.includes(0)) return decoder.decode(bytes, { stream });
    } catch { /* It is refused below. */ }
    throw new InputError(
      `${name} is not UTF-8 text; save it as "CSV UTF-8", or as a .xlsx or .parquet file`,
    );
  };
}
