import { gunzipSync } from "node:zlib";
import { InputError } from "../../../streams/model/errors.ts";
import { countBreaks } from "../../files/csv.ts";
import { type Files, MAX_FILE_BYTES } from "../../files/files.ts";

/** The most lines in a data file. */
export const MAX_LINES = 10_000_000;

const SHRINK = "keep only the rows and columns that you need";

/** A data file's text, unpacked if it is gzipped, with every line ended by "\n". */
export function readText(files: Files, path: string): string {
  const name = files.nameOf(path);
  const text = decode(unpack(files.bytes(path), name), name);
  if (countBreaks(text, MAX_LINES + 1) > MAX_LINES) {
    const limit = MAX_LINES.toLocaleString("en");
    throw new InputError(`${name} has more lines than the limit of ${limit}; ${SHRINK}`);
  }
  return text.includes("\r") ? text.replace(/\r\n?/g, "\n") : text;
}

function unpack(bytes: Uint8Array, name: string): Uint8Array {
  if (bytes[0] !== 0x1f || bytes[1] !== 0x8b) return bytes;
  try {
    return gunzipSync(bytes, { maxOutputLength: MAX_FILE_BYTES, chunkSize: 2 ** 20 });
  } catch (error) {
    throw new InputError(
      error instanceof RangeError
        ? `${name} unpacks to more than the limit of ${MAX_FILE_BYTES / 2 ** 20} MB; ${SHRINK}`
        : `${name} is a damaged gzip file (${(error as Error).message}); copy or export it again`,
    );
  }
}

function decode(bytes: Uint8Array, name: string): string {
  const refusal = new InputError(`${name} is not UTF-8 text; save it as "CSV UTF-8"`);
  if (bytes.includes(0)) throw refusal;
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw refusal;
  }
}
