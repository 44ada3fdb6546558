import { dirname, resolve } from "node:path";
import { z } from "zod";
import { agentActor } from "../../../actors/experiment/agent.ts";
import { Dispatcher } from "../../../streams/runtime/dispatcher.ts";
import type { LiveEvent } from "../../../streams/events/live.ts";
import type { ExperimentState } from "../../../actors/experiment/state.ts";
import { Files } from "../../support/files/files.ts";
import { readLiveLog } from "../../support/files/log_file.ts";
import { demandTrusted } from "../../support/files/trust.ts";
import { type LiveAgent, liveAgent } from "../../define/experiment/agent.ts";
import { COMPONENTS } from "../../define/experiment/file.ts";
import type { LogAccess } from "../history/reopen.ts";
import { check } from "../../define/spec/check.ts";
import { pathsOf } from "../../define/spec/paths.ts";

/** The agent that the guard had where an experiment stands, shown the history until then. */
export async function agentAt(
  log: string,
  { header, learner, arms, categories, next, formatVersion, comparedAfter, trial }: ExperimentState,
  access: LogAccess,
): Promise<LiveAgent & { readonly dispatcher: Dispatcher<LiveEvent> }> {
  const { spec, seed } = header;
  const place = `${log}:1`;
  // A log may have come from anywhere.
  const parts = check(z.object(COMPONENTS), { learner, wrappers: spec.wrappers }, () => place);
  const files = Files.under(resolve(access.data ?? dirname(log)));
  const named = pathsOf(parts);
  // The log has no hash of a module that a later learner brought, but its decisions must still match.
  const later = access.allowModules && learner !== spec.learner ? pathsOf(learner) : [];
  const hashes = [
    ...later.map((one) => ({ ...one, sha256: files.sha256(one.path) })),
    ...header.files,
  ];
  demandTrusted(files, named, { holder: "log", place, files: hashes }, access.allowModules);
  const live = await liveAgent({
    spec: { ...spec, wrappers: parts.wrappers },
    learner: parts.learner,
    arms,
    categories,
    warmStart: header.warmStart,
    seed,
    formatVersion,
    earlierDecisions: comparedAfter,
    files,
    version: header.versions.belay,
    perArm: trial?.aims.metrics.map(({ perArm }) => perArm),
  });
  const dispatcher = new Dispatcher<LiveEvent>();
  agentActor(live.agent, dispatcher);
  for await (const events of readLiveLog(log, ({ seq }) => seq >= next)) {
    for (const event of events) dispatcher.restore(event);
  }
  return { ...live, dispatcher };
}
