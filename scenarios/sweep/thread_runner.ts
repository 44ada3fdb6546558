import { existsSync, statSync } from "node:fs";
import { rm } from "node:fs/promises";
import { builtInListener } from "../../streams/agent/isolation.ts";
import type { RunHeader } from "../../streams/events/header.ts";
import { InputError } from "../../streams/model/errors.ts";
import { claimed, InUse } from "../support/files/claim.ts";
import { WARNING } from "./remarks.ts";
import { quiet, refuse } from "../support/files/context.ts";
import { Files } from "../support/files/files.ts";
import type { GzipThread } from "../support/files/gzip_thread.ts";
import { firstMismatch } from "../inspect/history/difference.ts";
import { isHeader, playedScenario } from "../inspect/history/reopen.ts";
import { CURVE_EVENTS, CurveRecorder } from "../inspect/results/curve.ts";
import { assemble, dataDirOf } from "../simulate/run/assemble.ts";
import { playRun } from "../simulate/run/run.ts";
import { pathsOf } from "../define/spec/paths.ts";
import { briefOf } from "./stored.ts";
import type { Controls, Inspection, LocalRunner, Outcome, Task } from "./task.ts";

/** Performs tasks in this thread, and keeps the last one's data for the next. */
export class ThreadRunner implements LocalRunner {
  readonly capacity = 1;
  #last: { key: string; files: Files } | undefined;

  /** `gzip` is for when a core is spare. It is closed with the runner. */
  constructor(private readonly gzip?: GzipThread) {}

  async inspect(task: Task): Promise<Inspection> {
    const remarks: string[] = [];
    const warnings: string[] = [];
    const files = this.#filesOf(task);
    const { header } = await assemble(task.spec, {
      files,
      note: (text) => remarks.push(text),
      warn: (text) => [remarks, warnings].forEach((list) => list.push(WARNING + text)),
      refuse: task.begun ? undefined : refuse,
    }).catch((error) => {
      // A warning on the way may name the cause.
      if (error instanceof InputError) error.message = [error.message, ...warnings].join("\n");
      throw error;
    });
    const monitors = header.monitors.map(({ name }) => name);
    return { remarks, monitors, values: [header.baselineValue, header.optimalValue] };
  }

  async play(task: Task, controls: Controls): Promise<Outcome | undefined> {
    const { spec, source, log } = task;
    if (log !== null && existsSync(log)) {
      if (statSync(log).size > 0) return await carryOn(task, log, controls);
      // The run was killed before it wrote anything.
      await claimed(log, () => rm(log));
    }
    const recorder = new CurveRecorder();
    const dataDir = log !== null && typeof source === "string" ? dataDirOf(log, source) : null;
    const prepared = await assemble(spec, quiet(this.#filesOf(task)), dataDir);
    prepared.dispatcher.fold(CURVE_EVENTS, (event) => recorder.evolve(event));
    const summary = await playRun(prepared, { ...controls, log: log ?? undefined }, this.gzip);
    return { summary, header: briefOf(prepared.header), curve: recorder.curve };
  }

  close(): void {
    this.#last = undefined;
    this.gzip?.close();
  }

  #filesOf({ spec, source, files: expected }: Task): Files {
    const key = JSON.stringify(source);
    if (this.#last?.key !== key) this.#last = { key, files: filesAt(source) };
    const { files } = this.#last;
    const paths = pathsOf(spec.scenario).map(({ path }) => path);
    for (const { path, sha256 } of expected) {
      if (!paths.includes(path) || files.sha256(path) === sha256) continue;
      throw new InputError(`${files.nameOf(path)} has changed since the sweep began; put it back`);
    }
    return files;
  }
}

/** Continues a run from its log, whose events go into the curve as the new ones do. */
async function carryOn(task: Task, log: string, controls: Controls): Promise<Outcome | undefined> {
  const { resume } = await import("../inspect/history/resume.ts");
  const recorder = new CurveRecorder();
  let header: RunHeader | undefined;
  try {
    const summary = await resume(log, {
      ...controls,
      onNote: (text) => controls.onNote?.(`${log}: ${text}`),
      data: task.source as string,
      // A sweep with modules is resumed only with leave to run them.
      allowModules: pathsOf(task.spec.scenario).some(({ role }) => role === "module"),
      onEvent: builtInListener((event) => {
        recorder.evolve(event);
        if (!isHeader(event)) return;
        header = event;
        if (!firstMismatch(playedScenario(header), task.spec.scenario)) return;
        throw new InputError(`${log} is the log of another run`);
      }),
    });
    // It may have been stopped before any of its log was restored.
    return header && { summary, header: briefOf(header), curve: recorder.curve };
  } catch (error) {
    if (!(error instanceof InputError) || error instanceof InUse) throw error;
    throw new InputError(`${error.message} (to start this run afresh, remove its log)`);
  }
}

function filesAt(source: Task["source"]): Files {
  if (typeof source === "string") return Files.under(source);
  return new Files((path) => {
    if (Object.hasOwn(source, path)) return source[path];
    throw new InputError(`${path} did not come with the run, and a worker reads no other file`);
  });
}
