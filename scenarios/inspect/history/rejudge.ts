import { z } from "zod";
import { runMonitors } from "../../../actors/monitors/defaults.ts";
import {
  type Judge,
  judgesOf,
  type Monitor,
  withUnjudged,
} from "../../../actors/monitors/monitor.ts";
import { monitorSettingOf } from "../../../actors/monitors/setting.ts";
import type { RunEvent } from "../../../streams/events/events.ts";
import { implies, type RunHeader } from "../../../streams/events/header.ts";
import { InputError } from "../../../streams/model/errors.ts";
import type { FloorOptions } from "../../../streams/model/floor.ts";
import { monitorSchema, monitorsOf } from "../../define/catalogue/monitors.ts";
import { quiet } from "../../support/files/context.ts";
import { readLog } from "../../support/files/log_file.ts";
import { check } from "../../define/spec/check.ts";
import { type HeaderEvent, isHeader, type LogAccess, placeOf, trustedFiles } from "./reopen.ts";
import { unpromised } from "./fork_header.ts";

/** Another way to judge a logged run. `alpha` or `floor` stands in for the run's floor. */
export interface Judgement extends FloorOptions, LogAccess {
  /** The monitors to judge by, in place of the run's own. None of them can halt a replay. */
  readonly monitors?: readonly Monitor[];
}

/**
 * A log's events, as recorded unless the judgement asks for something else. Then other monitors'
 * violations stand in for its own, each with the `seq` of its score, the headers match them, and
 * the recorded summary, which no longer applies, is dropped.
 */
export async function* rejudged(
  log: string,
  judgement: Judgement,
  onRecorded?: (event: RunEvent) => void,
): AsyncGenerator<readonly RunEvent[]> {
  let judges: Judge[] = [];
  for await (const events of readLog(log)) {
    if (onRecorded) events.forEach(onRecorded);
    if ((judgement.monitors ?? judgement.alpha ?? judgement.floor) === undefined) {
      yield events;
      continue;
    }
    const judged: RunEvent[] = [];
    for (const event of events) {
      if (isHeader(event)) {
        const setting = monitorSettingOf(event, judgement);
        const { floor, alpha } = setting;
        const monitors = judgement.monitors ??
          runMonitors(await ownMonitors(log, event, judgement), setting);
        judges = judgesOf(monitors, setting);
        if (event.type === "RunForked") await catchUp(log, judges, event.seq);
        const judging = {
          floor,
          ...event.varies && { alpha },
          monitors: judges.map(({ info }) => info),
        };
        judged.push({ ...event, ...promiseAt(event, floor, alpha), ...judging });
      } else if (event.type === "EpisodeScored") {
        judged.push(event);
        for (const judge of judges) {
          judge.evolve(event);
          const violation = judge.verdict(event);
          if (violation) judged.push(violation.halt ? { ...violation, halt: false } : violation);
        }
      } else if (event.type === "EpisodeEnded") judged.push(withUnjudged(event, judges));
      else if (event.type !== "ConstraintViolated" && event.type !== "RunCompleted") {
        judged.push(event);
      }
    }
    yield judged;
  }
}

/** A fork's monitors count the history that it inherits, here as in the live run. */
async function catchUp(log: string, judges: readonly Judge[], until: number): Promise<void> {
  for await (const events of readLog(log, ({ seq }) => seq >= until)) {
    for (const event of events) {
      if (event.type !== "EpisodeScored") continue;
      for (const judge of judges) judge.evolve(event);
    }
  }
}

/** The kinds that a header describes in full, so that a run with no scenario can be judged again. */
const PLAIN = ["per-episode", "cumulative", "realised", "realised-cumulative", "drawn-side"];

function ownMonitors(log: string, header: HeaderEvent, access: LogAccess): Promise<Monitor[]> {
  const place = placeOf(log, header);
  const given = header.scenario?.monitors ?? header.monitors.map(({ kind, name, floor }) => {
    if (kind === "step-wise") return { kind, name };
    if (PLAIN.includes(kind)) return { kind, name, ...floor !== header.floor && { floor } };
    throw new InputError(
      `${place}: the log does not hold the options of the monitor "${name}", which was made in ` +
        `code; name the monitors to judge by`,
    );
  });
  const specs = check(z.array(monitorSchema), given, () => `${place}: in the log's monitors`);
  return monitorsOf(specs, quiet(trustedFiles(log, header, specs, access)));
}

/** A guarantee does not reach above the floor that the wrappers guarded. */
function promiseAt(header: RunHeader, floor: number, alpha?: number): Partial<RunHeader> {
  if (header.guarantee === "none" || header.guards.includes("step-wise")) return {};
  // The first episode's floors say nothing of the later ones, unless both move alike.
  const alike = header.alpha === undefined ? alpha === undefined : (alpha ?? -1) >= header.alpha;
  if (header.varies && !alike) {
    return unpromised(
      header,
      "it is judged at a floor that can stand above the run's own as the baseline's value varies",
    );
  }
  const guards = header.guards.filter((constraint) =>
    header.wrappers.some((wrapper) => implies(wrapper.guards, constraint) && wrapper.floor >= floor)
  );
  if (guards.length > 0) return { guards };
  return unpromised(header, "it is judged at a higher floor than its wrappers guarded");
}
