import { existsSync } from "node:fs";
import { isAbsolute, relative, resolve, sep } from "node:path";
import { loggerActor } from "../../actors/logger.ts";
import { demand, InputError } from "../../streams/errors.ts";
import { ALL_EVENTS, type RunEvent, UNNUMBERED } from "../../streams/events.ts";
import type { Summary } from "../../streams/summary.ts";
import { assemble, dataDirOf, quiet } from "../assemble.ts";
import { Files } from "../io/files.ts";
import { LogFile, readLog } from "../io/log_file.ts";
import { resolveScenario } from "../load.ts";
import { type Overrides, withOverrides } from "../overrides.ts";
import { mapPaths } from "../paths.ts";
import { prepare, type PreparedRun } from "../prepare.ts";
import type { Scenario } from "../schema.ts";
import { carryOn, type CarryOnControls } from "./carry_on.ts";
import { firstMismatch } from "./difference.ts";
import { forkHeader } from "./fork_header.ts";
import {
  demandSame,
  folderOf,
  partsFor,
  placeOf,
  type ReopenOptions,
  scenarioOf,
  trustedFiles,
} from "./reopen.ts";
import { type HeaderEvent, isHeader, scanLog } from "./scan.ts";

/** Options of {@linkcode fork}. For a run that was put together in code, `parts` are the new ones. */
export interface ForkOptions extends ReopenOptions, CarryOnControls {
  /** The first episode to play under the new settings. Those before it are kept. */
  readonly at: number;
  /** New values by their path, as in `{ wrappers: ["step-mix"], "learner.bonus": 0.1 }`. */
  readonly set?: Readonly<Record<string, unknown>>;
  /** A new file for the fork's log, gzipped if its name ends in `.gz`. */
  readonly log: string;
}

/** The two outcomes of one history. */
export interface ForkOutcome {
  /** The summary of the log that was forked. */
  readonly parent: Summary;
  /** The fork's summary, which counts the episodes that it inherits. */
  readonly fork: Summary;
}

/**
 * Keeps a log's episodes before `at`, and plays on with changed settings into a new log. The fork
 * is certified only if its parent was, with the same wrappers, bounds, floor and δ. It cannot
 * change the environment or the baseline. Stopped before its history is copied, it leaves no log,
 * and rejects with the signal's reason.
 */
export async function fork(parent: string, options: ForkOptions): Promise<ForkOutcome> {
  const { at, log, signal, onEvent } = options;
  demandNew(log);
  const { headers, summary } = await scanLog(parent, signal);
  signal?.throwIfAborted();
  const most = summary.episodes + 1;
  const within = Number.isInteger(at) && at >= 1 && at <= most;
  demand(within, "the episode to fork at", at, `from 1 to ${most}, one past the log's last`);
  const header = headers.findLast((header) =>
    header.type === "RunStarted" || header.episode <= at
  )!;
  const { prepared, changes } = await changedRun(parent, header, options);
  demandSame(
    placeOf(parent, header),
    firstMismatch(worldOf(header, headers[0]), worldOf(prepared.header, prepared)),
    "a fork cannot change the environment or the baseline",
  );
  if (prepared.header.episodes < at) {
    throw new InputError(
      `the run ends at episode ${prepared.header.episodes}, so a fork at ${at} has nothing to ` +
        `play; fork earlier, or set episodes to ${at} or more`,
    );
  }
  // Until it holds RunForked, the new log would resume as its parent; so it stays a draft.
  const file = new LogFile(log, { draft: true });
  try {
    const { dispatcher } = prepared;
    loggerActor(file, dispatcher);
    if (onEvent) dispatcher.fold(ALL_EVENTS, onEvent);
    for await (const events of historyOf(parent, at)) {
      signal?.throwIfAborted();
      for (const event of events) {
        if (!isHeader(event) || event.dataDir === null) prepared.restore(event);
        else {prepared.restore({
            ...event,
            dataDir: dataDirOf(log, folderOf(parent, event, options)),
          });}
      }
    }
    const fact = { seq: UNNUMBERED, type: "RunForked", episode: at, changes } as const;
    dispatcher.publish({ ...fact, ...forkHeader(header, prepared.header) });
    await dispatcher.drain();
    demandNew(log);
    file.publish();
    return { parent: summary, fork: await carryOn(prepared, file, options) };
  } finally {
    file.close();
  }
}

function demandNew(log: string): void {
  if (existsSync(log)) throw new InputError(`${log} exists already; put the fork somewhere else`);
}

/** The events before episode `at` is proposed, earlier forks at that very episode included. */
async function* historyOf(log: string, at: number): AsyncGenerator<readonly RunEvent[]> {
  for await (const events of readLog(log)) {
    const end = events.findIndex((event) =>
      event.type === "RunCompleted" || event.type === "PolicyProposed" && event.episode === at
    );
    yield end < 0 ? events : events.slice(0, end);
    if (end >= 0) return;
  }
}

/** What a history would make no sense without. */
function worldOf(
  { baselineValue, behaviourValue, optimalValue, labels }: PreparedRun["header"],
  { baseline }: Pick<PreparedRun, "baseline">,
): unknown {
  return { baselineValue, behaviourValue, optimalValue, labels, baseline };
}

/** Marks the paths that come from the log, to tell them from those that the user sets. */
const INHERITED = "\0";

async function changedRun(
  parent: string,
  header: HeaderEvent,
  options: ForkOptions,
): Promise<{ prepared: PreparedRun; changes: Overrides }> {
  const { set = {} } = options;
  const parts = partsFor(parent, header, options);
  if (parts) {
    if (Object.keys(set).length === 0) return { prepared: prepare(parts), changes: {} };
    throw new InputError(`${parent} holds no scenario to change; put the changes in "parts"`);
  }
  const folder = header.dataDir === null && !options.data ? "." : folderOf(parent, header, options);
  const place = (): string => `${parent}, with the settings ${Object.keys(set).join(", ")}`;
  const marked = mapPaths(scenarioOf(parent, header), (path) => INHERITED + path);
  const checked = resolveScenario(withOverrides(marked, set), ".", place);
  demandOneWorld(marked, checked);
  // The user's paths start from where the user stands, and are stored from the scenario's folder.
  const stored = (path: string): string => relative(folder, resolve(path)).split(sep).join("/");
  const [inherited, given] = [[] as object[], new Set<string>()];
  const scenario = mapPaths(checked, (path, key) => {
    if (path.startsWith(INHERITED)) {
      inherited.push({ [key]: path.slice(1) });
      return path.slice(1);
    }
    given.add(resolve(path));
    return stored(path);
  });
  trustedFiles(parent, header, inherited, options);
  const changes = JSON.parse(
    JSON.stringify(set),
    (_, value) =>
      typeof value === "string" && isAbsolute(value) && given.has(resolve(value))
        ? stored(value)
        : value,
  );
  const spec = { scenario, settings: header.settings };
  const prepared = await assemble(spec, quiet(Files.under(folder)), dataDirOf(options.log, folder));
  return { prepared, changes };
}

function demandOneWorld(before: Scenario, after: Scenario): void {
  const drawn = {
    environment: before.environment.resample,
    baseline: typeof before.baseline.trajectories === "number",
  };
  for (const key of ["environment", "baseline"] as const) {
    const redrawn = drawn[key] && after.seed !== before.seed;
    if (!redrawn && !firstMismatch(before[key], after[key])) continue;
    throw new InputError(
      `a fork cannot change the ${key}${redrawn ? ", which the seed draws" : ""}, since its ` +
        `history was played with the old one; run the scenario again with these settings`,
    );
  }
  if (after.agents.length > 1 || after.seeds > 1 || after.sweep) {
    throw new InputError("a fork is one run, with one agent and one seed; fork once for each");
  }
}
