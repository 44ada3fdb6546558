import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, resolve } from "node:path";
import { InputError } from "../../streams/model/errors.ts";
import {
  isEarlierRelease,
  scenarioWithEarlierDefaults,
} from "../define/catalogue/earlier_defaults.ts";
import { runsOf } from "../define/spec/load.ts";
import type { RunResult } from "../inspect/results/result.ts";
import { dataDirOf } from "../simulate/run/assemble.ts";
import { newFolder } from "../support/files/folders.ts";
import { asInputError, attempting } from "../support/files/system.ts";
import { flagsToTrust } from "../support/files/trust.ts";
import { commandLine } from "../support/text/command_line.ts";
import { slugOf } from "./names.ts";
import { bySetting, named, type PlannedRun, type SweepPlan } from "./plan.ts";
import { checkOutcome, checkPlan, type StoredPlan } from "./stored.ts";
import type { Outcome } from "./task.ts";
import manifest from "../../deno.json" with { type: "json" };

/** The version of plan.json, of each file under results/, and of summary.json. */
export const FOLDER_VERSION = 1;

/** Goes up when a corrected fault changes what some scenarios come to. */
const REVISION = 1;

const PLAN = "plan.json";

/** What the user asked of a sweep besides its runs, which resuming it honours too. */
export interface Outputs {
  readonly log: boolean;
  readonly report: boolean;
  readonly failOn: readonly string[];
}

/**
 * A sweep's output on disk: its plan, and a file for each finished run. Nothing in them says where
 * the folder is, and each appears whole or not at all, so the sweep survives a move or a kill.
 */
export class Folder {
  private constructor(
    readonly dir: string,
    readonly plan: SweepPlan,
    readonly outputs: Outputs,
    /** The version of Belay that began the sweep. */
    readonly version: string,
    /** Whether it began before the faults in reading data were corrected. */
    readonly uncorrected: boolean,
    /** The flags that say where its data files have moved, if they have. */
    readonly moved: readonly string[] = [],
  ) {}

  /** Begins a sweep in `out`, which must be new or empty; by default, in a new folder under runs/. */
  static create(out: string | undefined, plan: SweepPlan, outputs: Outputs): Folder {
    const dir = out ?? newFolder(slugOf(plan.name));
    demandVacant(dir);
    const path = join(dir, PLAN);
    const { name, description, files, expect, warnings } = plan;
    const stored = {
      formatVersion: FOLDER_VERSION,
      revision: REVISION,
      name,
      description,
      versions: { belay: manifest.version },
      dataDir: files.length > 0 ? dataDirOf(path, plan.source) : null,
      files,
      ...outputs,
      expect,
      warnings,
      sweep: bySetting(plan.runs).map(foldSeeds),
    };
    attempting(`write to the folder ${dir}`, () => {
      mkdirSync(dir, { recursive: true });
      writeFileSync(path, JSON.stringify(stored, null, 2) + "\n", { flag: "wx" });
    });
    return new Folder(dir, plan, outputs, manifest.version, false);
  }

  /** Reads a sweep's plan. `data` says where its data files have moved. */
  static open(dir: string, data?: string): Folder {
    const path = join(dir, PLAN);
    if (!existsSync(path)) {
      throw new InputError(`${dir} has no ${PLAN}; give a folder that the scenario command wrote`);
    }
    const { name, description, versions, dataDir, sweep, revision, log, report, failOn, ...about } =
      checkPlan(readStored(path, "run the scenario again"), path);
    const runs = named(
      sweep.flatMap(({ scenario, settings }) =>
        runsOf(scenarioWithEarlierDefaults(scenario, versions.belay), settings)
          .map((run) =>
            isEarlierRelease(versions.belay) ? { ...run, plannedBy: versions.belay } : run
          )
      ),
    );
    const source = data === undefined ? resolve(dir, dataDir ?? ".") : resolve(data);
    return new Folder(
      dir,
      { name, description, source, ...about, runs },
      { log, report, failOn },
      versions.belay,
      revision < REVISION,
      data === undefined ? [] : ["--data", data],
    );
  }

  /** Where a run's log is, or would be. */
  logOf({ name }: PlannedRun): string {
    return join(this.dir, `${name}.jsonl.gz`);
  }

  /** Records that a run is finished. */
  keep(run: PlannedRun, outcome: Outcome): void {
    this.write(resultFile(run), JSON.stringify({ formatVersion: FOLDER_VERSION, ...outcome }));
  }

  /** What a run came to, if it is finished. */
  outcomeOf(run: PlannedRun): Outcome | undefined {
    const path = join(this.dir, resultFile(run));
    if (!existsSync(path)) return undefined;
    const remedy = `delete it, then run ${commandLine("resume", this.dir)}`;
    const stored = readStored(path, remedy);
    try {
      return checkOutcome(stored, run, `${path} is damaged`);
    } catch (error) {
      throw error instanceof InputError ? new InputError(`${error.message}; ${remedy}`) : error;
    }
  }

  /** An outcome with its log, or with the way to make one. */
  resultOf(run: PlannedRun, outcome: Outcome): RunResult {
    const log = this.logOf(run);
    if (existsSync(log)) return { ...outcome, scenario: run.scenario, log, remake: null };
    const remake = this.command("remake", this.dir, run.name);
    return { ...outcome, scenario: run.scenario, log: null, remake, remadeLog: log };
  }

  /** The finished runs, in the order of the plan. */
  results(): RunResult[] {
    return this.plan.runs.flatMap((run) => {
      const outcome = this.outcomeOf(run);
      return outcome ? [this.resultOf(run, outcome)] : [];
    });
  }

  /** A command on this folder or its logs, with leave to run the modules that the user ran before. */
  command(name: string, ...words: readonly (string | number)[]): string {
    return commandLine(name, ...words, ...this.moved, ...flagsToTrust(this.plan.files));
  }

  /** Refuses a folder that could not take the results, before any run is played for it. */
  demandWritable(): void {
    const folders = [this.dir, join(this.dir, "results")].filter((dir) => existsSync(dir));
    for (const dir of folders) {
      attempting(`write to the folder ${dir}`, () => {
        writeFileSync(join(dir, ".part"), "");
        rmSync(join(dir, ".part"));
      });
    }
  }

  write(file: string, text: string): void {
    const path = join(this.dir, file);
    attempting(`write ${path}`, () => {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(`${path}.part`, text);
      renameSync(`${path}.part`, path);
    });
  }
}

/** Refuses a folder that holds anything. */
export function demandVacant(dir: string): void {
  if (dir === "") throw new InputError("--out is blank; name a new folder, or leave the flag out");
  const isEmpty = (): boolean => readdirSync(dir).length === 0;
  if (!existsSync(dir) || attempting(`write to the folder ${dir}`, isEmpty)) return;
  const resumable = existsSync(join(dir, PLAN));
  throw new InputError(
    `--out ${dir} is not empty, and output never goes over earlier files; name a new folder` +
      (resumable ? `, or finish that sweep with ${commandLine("resume", dir)}` : ""),
  );
}

function resultFile({ name }: PlannedRun): string {
  return join("results", `${name}.json`);
}

/** The one scenario that expands to a setting's runs. */
function foldSeeds(runs: readonly PlannedRun[]): StoredPlan["sweep"][number] {
  const [{ settings, scenario }] = runs;
  const agents = runs.filter((run) => run.scenario.seed === scenario.seed)
    .map((run) => run.scenario.agents[0]);
  return { settings, scenario: { ...scenario, seeds: runs.length / agents.length, agents } };
}

function readStored(path: string, remedy: string): unknown {
  let stored: { formatVersion?: unknown };
  try {
    stored = Object(JSON.parse(readFileSync(path, "utf8")));
  } catch (error) {
    if (error instanceof SyntaxError) throw new InputError(`${path} is damaged; ${remedy}`);
    throw asInputError(error, `read ${path}`);
  }
  if (stored.formatVersion === FOLDER_VERSION) return stored;
  throw new InputError(
    `${path}: formatVersion is ${stored.formatVersion ?? "missing"}, and this Belay reads ` +
      `version ${FOLDER_VERSION}; use the Belay that wrote it`,
  );
}
