import { statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { InputError } from "../../streams/errors.ts";
import type { RunHeader } from "../../streams/header.ts";
import { assemble, quiet } from "../assemble.ts";
import { Files } from "../io/files.ts";
import { resolveScenario } from "../load.ts";
import { pathsOf } from "../paths.ts";
import { prepare, type PreparedRun, type RunOptions } from "../prepare.ts";
import type { Scenario } from "../schema.ts";
import { describeMismatch, firstMismatch, type Mismatch } from "./difference.ts";
import type { HeaderEvent } from "./scan.ts";

/** Where to find the files that a log names, and whether to trust its code. */
export interface LogAccess {
  /** The folder that the scenario's paths start from, if it has moved relative to the log. */
  readonly data?: string;
  /** Leave to run the modules that the log names. They run with all of this program's rights. */
  readonly allowModules?: boolean;
}

/** What it takes to make a logged run again. */
export interface ReopenOptions extends LogAccess {
  /** The parts of a run that was put together in code, whose log holds no scenario. */
  readonly parts?: RunOptions;
}

/** A file that is no longer the one that the run read. */
export class ChangedFile extends InputError {}

/** Where a header stands in its log, for messages. */
export function placeOf(log: string, header: HeaderEvent): string {
  return `${log}:${header.seq + 1}`;
}

/** The folder that a header's paths start from. */
export function folderOf(log: string, header: RunHeader, { data }: LogAccess): string {
  return resolve(data ?? resolve(dirname(log), header.dataDir ?? "."));
}

/** A header's scenario, checked like any other: a log may have come from anywhere. */
export function scenarioOf(log: string, header: HeaderEvent): Scenario {
  const place = placeOf(log, header);
  if (header.scenario === null) {
    throw new InputError(
      `${place}: this run was put together in code, so its log holds no scenario; call the ` +
        `library's function for this, with the run's options as "parts"`,
    );
  }
  return resolveScenario(header.scenario, dirname(log), () => `${place}: in the log's scenario`);
}

/**
 * The gate that every file named by a log goes through before it is parsed or run. `part` is the
 * piece of the header's scenario that is about to be made.
 */
export function trustedFiles(
  log: string,
  header: HeaderEvent,
  part: unknown,
  access: LogAccess,
): Files {
  const files = Files.under(folderOf(log, header, access));
  const place = placeOf(log, header);
  const named = pathsOf(part);
  const modules = named.filter(({ role }) => role === "module");
  if (modules.length > 0 && !access.allowModules) {
    const names = modules.map(({ path }) => files.nameOf(path)).join(", ");
    throw new InputError(
      `${place}: this would run code that the log names (${names}); if you trust it, pass ` +
        `--allow-modules (allowModules in the library)`,
    );
  }
  for (const { path } of named) {
    if (!isFile(files.locate(path))) {
      throw new InputError(
        `${place}: the run read "${path}", which is not at ${files.nameOf(path)}; give --data ` +
          `with the folder that the scenario's paths start from`,
      );
    }
    const recorded = header.files.find((file) => file.path === path)?.sha256 ?? "not recorded";
    if (recorded === files.sha256(path)) continue;
    throw new ChangedFile(
      `${place}: ${files.nameOf(path)} has changed since the run: its SHA-256 was ` +
        `${recorded.slice(0, 12)}, and is ${files.sha256(path).slice(0, 12)}; put the original ` +
        `back, or give --data with a folder that holds it`,
    );
  }
  return files;
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch (error) {
    if (error instanceof Deno.errors.NotCapable) throw error;
    return false;
  }
}

/** The caller's parts, if they stand in for the header's scenario. */
export function partsFor(
  log: string,
  header: HeaderEvent,
  { parts }: ReopenOptions,
): RunOptions | undefined {
  if (!parts || header.scenario === null) return parts;
  throw new InputError(`${placeOf(log, header)}: the log holds its scenario; leave "parts" out`);
}

/** Makes afresh the run that a header describes. */
export async function reopen(
  log: string,
  header: HeaderEvent,
  options: ReopenOptions,
): Promise<PreparedRun> {
  const parts = partsFor(log, header, options);
  if (parts) return prepare(parts);
  const scenario = scenarioOf(log, header);
  const files = trustedFiles(log, header, scenario, options);
  return await assemble({ scenario, settings: header.settings }, quiet(files), header.dataDir);
}

/** What tells where and by what a run was made, or is its input, and so is no result to compare. */
const UNCOMPARED = { versions: null, dataDir: null, scenario: null };

/** Where a recorded header parts from one made afresh. */
export function headerMismatch(recorded: HeaderEvent, fresh: object): Mismatch | undefined {
  return firstMismatch({ ...recorded, ...UNCOMPARED }, { ...recorded, ...fresh, ...UNCOMPARED });
}

/** Refuses to go on from a history that this run would not have made. */
export function demandSame(place: string, mismatch: Mismatch | undefined, remedy: string): void {
  if (!mismatch) return;
  throw new InputError(`${place}: ${describeMismatch(mismatch)}; ${remedy}`);
}
