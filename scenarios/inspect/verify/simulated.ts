import { ALL_EVENTS, type RunEvent, type RunForked } from "../../../streams/events/events.ts";
import { InputError } from "../../../streams/model/errors.ts";
import { type Policy, samePolicy } from "../../../streams/model/policy.ts";
import { scenarioWithEarlierDefaults } from "../../define/catalogue/earlier_defaults.ts";
import { readLog } from "../../support/files/log_file.ts";
import type { PreparedRun, RunOptions } from "../../simulate/run/prepare.ts";
import { resolveScenario } from "../../define/spec/load.ts";
import { withOverrides } from "../../define/spec/overrides.ts";
import { mapPaths } from "../../define/spec/paths.ts";
import type { Scenario } from "../../define/spec/schema.ts";
import {
  type EventMismatch,
  firstMismatch,
  type Mismatch,
  type Near,
} from "../history/difference.ts";
import { expectedHeader } from "../history/fork_header.ts";
import {
  type HeaderEvent,
  headerMismatch,
  type LogAccess,
  reopen,
  scenarioOf,
} from "../history/reopen.ts";
import { describeRuntimes, roundingBetween, runtimeOf } from "../history/runtimes.ts";
import type { Folded } from "../history/replay.ts";

/** Options of {@linkcode verify}. */
export interface VerifyOptions extends LogAccess {
  /** The parts of a run that was put together in code; after forks, a list with each one's too. */
  readonly parts?: RunOptions | readonly RunOptions[];
}

/** Plays a log's scenario again, then each fork's. Gives the first difference, or what was the same. */
export async function rerunSimulated(
  log: string,
  { headers, summary, completed }: Folded,
  options: VerifyOptions,
): Promise<EventMismatch | string> {
  let rounded = "";
  for (const [index, header] of headers.entries()) {
    const parts = [options.parts].flat()[index];
    const prepared = await reopen(log, header, { ...options, parts }, headers[0].baseline);
    const fresh = prepared.header;
    const runtimes = describeRuntimes(header, fresh);
    if (prepared.rounded) rounded ||= runtimes;
    const nearAt = (episode: number): Near | undefined => {
      const near = roundingBetween(header, fresh, episode);
      return near && ((a, b) => near(a, b) && !!(rounded ||= runtimes));
    };
    const mismatch = headerMismatch(header, expectedHeader(headers, index, prepared), nearAt(1)) ??
      (header.type === "RunForked" ? changesMismatch(log, headers[index - 1], header) : undefined);
    const differing = mismatch
      ? { event: header, mismatch }
      : await compare(log, prepared, header.seq, headers[index + 1]?.seq ?? Infinity, nearAt)
        .finally(prepared.dismiss);
    if (!differing) continue;
    const moved = ![runtimeOf(fresh), ""].includes(runtimeOf(header));
    const note = `That is more than rounding, though rounding can tip a close choice: ${runtimes}`;
    return { ...differing, header, ...moved && { note } };
  }
  const extent = completed
    ? ""
    : `; the log is incomplete (${headers.at(-1)!.episodes} were planned)`;
  return `all ${summary.episodes} episodes came out the same` +
    `${rounded && ` up to rounding (${rounded})`}${extent}`;
}

/** Restores the events up to `header`, and plays again those from there to `end`. */
async function compare(
  log: string,
  prepared: PreparedRun,
  header: number,
  end: number,
  nearAt: (episode: number) => Near | undefined,
): Promise<Omit<EventMismatch, "header"> | undefined> {
  const fresh: RunEvent[] = [];
  const twins = new WeakMap<Policy, Policy>();
  let next = 0;
  let near = nearAt(1);
  prepared.dispatcher.react(ALL_EVENTS, (event) => fresh.push(event));
  for await (const events of readLog(log)) {
    const last = events.findLast((event) => event.type === "EpisodeEnded")?.episode ?? 0;
    for (const event of events) {
      if (event.seq >= end) return undefined;
      if (event.seq <= header) {
        prepared.restore(event);
        continue;
      }
      if (next === fresh.length) {
        fresh.length = next = 0;
        const stop = new AbortController();
        const between = (episode: number): void => void (episode >= last && stop.abort());
        await prepared.play({ signal: stop.signal, between });
      }
      if (near && event.type === "PolicyProposed") near = nearAt(event.episode);
      const mismatch = eventMismatch(event, fresh[next++], twins, near);
      if (mismatch) return { event, mismatch };
    }
  }
  return undefined;
}

/** A table can be far larger than its line in the log, so `twins` keeps the pairs found equal. */
function eventMismatch(
  recorded: RunEvent,
  fresh: RunEvent,
  twins: WeakMap<Policy, Policy>,
  near?: Near,
): Mismatch | undefined {
  if ("policy" in recorded && "policy" in fresh) {
    if (
      twins.get(recorded.policy) === fresh.policy || samePolicy(recorded.policy, fresh.policy) ||
      near && !firstMismatch(recorded.policy, fresh.policy, near)
    ) {
      twins.set(recorded.policy, fresh.policy);
      return firstMismatch(recorded, { ...fresh, policy: recorded.policy });
    }
  }
  if (recorded.type === "RunCompleted" && fresh.type === "RunCompleted") {
    // A summary gains fields over time, and a log cannot hold those that it predates.
    const kept = Object.entries(fresh.summary).filter(([key]) => key in recorded.summary);
    return firstMismatch(recorded, { ...fresh, summary: Object.fromEntries(kept) }, near);
  }
  return firstMismatch(recorded, fresh, near);
}

/** A fork's scenario must be its parent's with the changes that it declares, and no others. */
function changesMismatch(log: string, parent: HeaderEvent, fork: RunForked): Mismatch | undefined {
  if (fork.scenario === null) return undefined;
  const pathless = (scenario: Scenario, { versions }: HeaderEvent): unknown => ({
    scenario: mapPaths(scenarioWithEarlierDefaults(scenario, versions.belay), () => ""),
  });
  const [before, after] = [scenarioOf(log, parent), scenarioOf(log, fork)];
  try {
    const changed = resolveScenario(withOverrides(before, fork.changes), ".", () => "changes");
    return firstMismatch(pathless(after, fork), pathless(changed, parent));
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { field: "changes", recorded: fork.changes, recomputed: undefined };
  }
}
