import type { RunHeader } from "../../../streams/events/header.ts";
import type { PreparedRun } from "../../simulate/run/prepare.ts";
import { mapPaths } from "../../define/spec/paths.ts";
import { firstMismatch } from "./difference.ts";
import { type HeaderEvent, headerMismatch, playedScenario } from "./reopen.ts";
import { isFromFirstRelease, roundingBetween } from "./runtimes.ts";

/**
 * The header of a fork, from its parent's and the one that its settings would give a new run. The
 * proofs are about one guard over a whole history, so the promise stands only if that is unchanged,
 * or if there is no history.
 */
export function forkHeader(parent: RunHeader, made: RunHeader, hasHistory: boolean): RunHeader {
  if (!hasHistory) return made;
  const near = roundingBetween(parent, made);
  // A monitor that did not judge the inherited episodes cannot say whether the promise was kept.
  const monitors = made.monitors.map((monitor) =>
    parent.monitors.some((before) => !firstMismatch(before, monitor, near))
      ? monitor
      : { ...monitor, impliedBy: null }
  );
  const fresh = { ...made, monitors };
  if (fresh.guarantee === "none") return lowered(fresh);
  const reason = whyVoid(parent, fresh);
  return reason ? lowered(fresh, reason) : fresh;
}

function whyVoid(parent: RunHeader, fresh: RunHeader): string | undefined {
  if (fresh.scenario === null) {
    return "it is a fork made in code, where nothing shows that the wrappers are the same as before";
  }
  if (firstMismatch(guardOf(parent), guardOf(fresh), roundingBetween(parent, fresh))) {
    return "the episodes before the fork were played under other wrappers, bounds, floor or delta";
  }
  // An automatic finish spends half of δ, on a winner that is proven by these aims.
  const finishOf = ({ aims }: RunHeader): unknown => ({ aims: aims?.finish === "auto" && aims });
  if (firstMismatch(finishOf(parent), finishOf(fresh))) {
    return "the episodes before the fork were played under another way to finish";
  }
  if (parent.guarantee === "certified" || parent.guarantee === fresh.guarantee) return undefined;
  return `the episodes before the fork had the guarantee "${parent.guarantee}"`;
}

/** All that a guarantee rests on. A module counts by its hash, so an edited one is another. */
function guardOf(header: RunHeader): unknown {
  const { files, floor, delta, allowance } = header;
  const { agents, constraint } = playedScenario(header) ?? {};
  const hashOf = (path: string): string => files.find((file) => file.path === path)?.sha256 ?? path;
  const learner = header.guards.includes("step-wise") && mapPaths(agents?.[0]?.learner, hashOf);
  return {
    floor,
    delta,
    allowance,
    constraint,
    learner,
    wrappers: mapPaths(agents?.[0]?.wrappers, hashOf),
  };
}

/** The fields by which a header promises nothing, for these further reasons. */
export function unpromised({ reasons }: RunHeader, ...more: string[]): Partial<RunHeader> {
  return { guarantee: "none", guards: [], reasons: [...reasons, ...more] };
}

function lowered(header: RunHeader, ...reasons: string[]): RunHeader {
  return {
    ...header,
    ...unpromised(header, ...reasons),
    // Each keeps `tuned`, which says what its choices rest on; none may still read `certified`.
    wrappers: header.wrappers.map((wrapper) =>
      wrapper.guarantee === "certified" ? { ...wrapper, guarantee: "none" } : wrapper
    ),
  };
}

/** What `headers[index]` should hold, given its run made afresh. */
export function expectedHeader(
  headers: readonly HeaderEvent[],
  index: number,
  { header, baseline }: PreparedRun,
): RunHeader & { baseline?: unknown } {
  const [parent, own] = [headers[index - 1], headers[index]];
  if (own.type === "RunStarted") return { ...header, baseline };
  // An older fork at episode 1 promises less than it could, which is no reason to refuse it.
  const modest = forkHeader(parent, header, true);
  return isFromFirstRelease(own) && !headerMismatch(own, modest, roundingBetween(own, header))
    ? modest
    : forkHeader(parent, header, own.episode > 1);
}
