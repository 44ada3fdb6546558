import { closeSync, createReadStream, fsyncSync, openSync, writeFileSync } from "node:fs";
import { pipeline } from "node:stream";
import { constants, createGunzip, gzipSync } from "node:zlib";
import type { LogSink } from "../../actors/logger.ts";
import { Decoder } from "../../streams/decoder.ts";
import { InputError } from "../../streams/errors.ts";
import type { RunEvent } from "../../streams/events.ts";
import { wholeEpisodes } from "../../streams/replay.ts";
import { asInputError } from "./system.ts";

const CHUNK = 2 ** 17;

/** A new log on disk. Each chunk is a gzip member of its own, so a crash loses only the last. */
export class LogFile implements LogSink {
  readonly #file: number;
  #buffer = "";

  /** Gzips when the path ends in `.gz`. Never writes over a file. */
  constructor(readonly path: string) {
    try {
      this.#file = openSync(path, "wx");
    } catch (error) {
      throw asInputError(error, `create the log ${path}`);
    }
  }

  write(line: string): void {
    this.#buffer += line;
    if (this.#buffer.length >= CHUNK) this.flush();
  }

  flush(): void {
    const text = this.#buffer;
    if (!text) return;
    this.#buffer = "";
    writeFileSync(this.#file, this.path.endsWith(".gz") ? gzipSync(text, { level: 1 }) : text);
  }

  /** `durably` waits until the disk has the log, as one must before it replaces another. */
  close(durably: boolean = false): void {
    this.flush();
    if (durably) fsyncSync(this.#file);
    closeSync(this.#file);
  }
}

/** A log's events, in batches of whole episodes. A path that ends in `.gz` is unzipped. */
export async function* readLog(path: string): AsyncGenerator<readonly RunEvent[]> {
  const decoder = new Decoder(path);
  const file = createReadStream(path);
  // Z_SYNC_FLUSH gives what there is of a member that was cut off.
  const bytes = path.endsWith(".gz")
    ? pipeline(file, createGunzip({ finishFlush: constants.Z_SYNC_FLUSH }), () => {})
    : file;
  try {
    yield* wholeEpisodes(bytes.setEncoding("utf8"), decoder);
  } catch (error) {
    if (!String((error as { code?: unknown }).code).startsWith("Z_")) {
      throw asInputError(error, `read the log ${path}`);
    }
    throw new InputError(
      `${path}:${decoder.line + 1}: the log is damaged, or is not gzipped as its name says ` +
        `(${(error as Error).message})`,
    );
  } finally {
    file.destroy();
  }
}
