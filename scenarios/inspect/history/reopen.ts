import { dirname, resolve } from "node:path";
import type { RunEvent, RunForked, RunStarted } from "../../../streams/events/events.ts";
import type { RunHeader } from "../../../streams/events/header.ts";
import { InputError } from "../../../streams/model/errors.ts";
import { type MarkovPolicy, samePolicy } from "../../../streams/model/policy.ts";
import { scenarioWithEarlierDefaults } from "../../define/catalogue/earlier_defaults.ts";
import { quiet } from "../../support/files/context.ts";
import { Files } from "../../support/files/files.ts";
import { demandTrusted } from "../../support/files/trust.ts";
import { assemble } from "../../simulate/run/assemble.ts";
import { prepare, type PreparedRun, type RunOptions } from "../../simulate/run/prepare.ts";
import { resolveScenario } from "../../define/spec/load.ts";
import { pathsOf } from "../../define/spec/paths.ts";
import type { Scenario } from "../../define/spec/schema.ts";
import { describeMismatch, firstMismatch, type Mismatch, type Near } from "./difference.ts";
import { rescoring } from "./rescoring.ts";
import { isFromFirstRelease, nearIn, roundingBetween, withVersionNote } from "./runtimes.ts";

/** An event that says under which settings the episodes after it were played. */
export type HeaderEvent = RunStarted | RunForked;

export function isHeader(event: RunEvent): event is HeaderEvent {
  return event.type === "RunStarted" || event.type === "RunForked";
}

/** Where to find the files that a log or a sweep's folder names, and whether to trust its code. */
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

/** The scenario of a header that has been checked, with its release's defaults written out. */
export function playedScenario({ scenario, versions }: RunHeader): Scenario | undefined {
  if (scenario === null) return undefined;
  return scenarioWithEarlierDefaults(scenario as unknown as Scenario, versions.belay);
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
  const manifest = { holder: "log", place: placeOf(log, header), files: header.files } as const;
  demandTrusted(files, pathsOf(part), manifest, access.allowModules);
  return files;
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

/** A logged run, made afresh. */
export interface Reopened extends PreparedRun {
  /** Whether it took the log's baseline, which differs from its own by rounding. */
  readonly rounded?: boolean;
}

/** Makes afresh the run that a header describes. `baseline` is the one in its log. */
export async function reopen(
  log: string,
  header: HeaderEvent,
  options: ReopenOptions,
  baseline: MarkovPolicy,
): Promise<Reopened> {
  const parts = partsFor(log, header, options);
  if (parts) {
    const made = await onLoggedBaseline(header, baseline, (own) => prepare({ ...parts, ...own }));
    return rescoring(log, made);
  }
  const scenario = scenarioOf(log, header);
  const files = trustedFiles(log, header, scenario, options);
  const made = await reassemble(scenario, files, header.dataDir, header, baseline);
  return scenario.environment.kind === "module" ? rescoring(log, made) : made;
}

/** Makes a scenario's run, to go on from the history under `header`, and with its defaults. */
export function reassemble(
  stored: Scenario,
  files: Files,
  dataDir: string | null,
  header: HeaderEvent,
  baseline: MarkovPolicy,
): Promise<Reopened> {
  const scenario = scenarioWithEarlierDefaults(stored, header.versions.belay);
  const spec = { scenario, settings: header.settings };
  return onLoggedBaseline(header, baseline, (own) => assemble(spec, quiet(files), dataDir, own))
    .catch((error) => {
      if (error instanceof InputError) error.message = withVersionNote(error.message, header);
      throw error;
    });
}

/**
 * Makes a run, and makes it again on the logged baseline if another runtime rounded that otherwise,
 * since ledgers know the baseline by its exact probabilities.
 */
async function onLoggedBaseline(
  header: HeaderEvent,
  baseline: MarkovPolicy,
  make: (own?: Partial<RunOptions>) => PreparedRun | Promise<PreparedRun>,
): Promise<Reopened> {
  const made = await make();
  // A fork inherits its baseline from a start that any runtime may have written.
  const near = header.type === "RunForked"
    ? nearIn(made.header)
    : roundingBetween(header, made.header);
  if (samePolicy(baseline, made.baseline) || firstMismatch(baseline, made.baseline, near)) {
    return made;
  }
  return { ...await make({ baseline }), rounded: true };
}

/** What tells where and by what a run was made, or is its input, and so is no result to compare. */
const UNCOMPARED = { versions: null, dataDir: null, scenario: null };

/** A header that lacks one of these does not agree with a log that has it. */
const OPTIONAL = ["feedback", "allowance", "varies", "alpha", "rounding", "estimated"];
const ABSENT = Object.fromEntries(OPTIONAL.map((field) => [field, undefined]));

/** Where a recorded header parts from one made afresh. */
export function headerMismatch(
  recorded: HeaderEvent,
  fresh: object,
  near?: Near,
): Mismatch | undefined {
  const uncompared = {
    ...UNCOMPARED,
    ...isFromFirstRelease(recorded) && { rounding: null },
    ...!recorded.aims && { aims: null },
    ...recorded.gainPValue === undefined && { gainPValue: null },
  };
  return firstMismatch(
    { ...recorded, ...uncompared },
    { ...recorded, ...ABSENT, ...fresh, ...uncompared },
    near,
  );
}

/** Refuses to go on from a history that this run would not have made. */
export function demandSame(
  log: string,
  header: HeaderEvent,
  mismatch: Mismatch | undefined,
  remedy: string,
): void {
  if (!mismatch) return;
  const refusal = `${placeOf(log, header)}: ${describeMismatch(mismatch)}; ${remedy}`;
  throw new InputError(withVersionNote(refusal, header));
}
