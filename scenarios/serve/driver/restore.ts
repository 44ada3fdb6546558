import { lanesOf } from "../../../actors/experiment/lanes.ts";
import type { Aims } from "../../../streams/model/aims.ts";
import { agentActor } from "../../../actors/experiment/agent.ts";
import { Dispatcher } from "../../../streams/runtime/dispatcher.ts";
import type { SetUpWrapper } from "../../../streams/agent/set_up.ts";
import { FORMAT_VERSION } from "../../../streams/events/events.ts";
import type { ExperimentSpec, LiveEvent, Promised } from "../../../streams/events/live.ts";
import {
  evolveExperiment,
  type ExperimentState,
  initialExperiment,
} from "../../../actors/experiment/state.ts";
import { InputError } from "../../../streams/model/errors.ts";
import { type LiveAgent, liveAgent } from "../../define/experiment/agent.ts";
import { aimsAfter, changesTo, demandContinuity } from "../../define/experiment/changes.ts";
import { categoryChanges } from "../../define/experiment/categories.ts";
import { specOf } from "../../define/experiment/definition.ts";
import { promiseOf } from "../../../actors/experiment/guarantee.ts";
import type { Journal } from "../stores/store.ts";
import { LiveBacklog } from "./backlog.ts";
import type { Clock } from "./clock.ts";
import { type ArmEvidence, refutationActor } from "../../../actors/experiment/refute.ts";
import { agentIn, decodeSnapshot, partsOf } from "./snapshot.ts";
import { type Timed, timeLimited, untimed } from "./time_limit.ts";
import { TimeSlice } from "../../support/time_slice.ts";
import type { ExperimentPlan } from "./plan.ts";

/** An experiment as its history and its file have left it. */
export interface Restored {
  readonly standing: ExperimentState;
  readonly live: LiveAgent;
  /** For each metric. The goal's is the agent's too. */
  readonly backlogs: readonly LiveBacklog[];
  readonly armEvidence: ArmEvidence[];
  /** Its stream, with the status, the tests of its assumptions and the agent subscribed. */
  readonly dispatcher: Dispatcher<LiveEvent>;
  /** Runs the work in which its agent decides or learns. */
  readonly timed: Timed;
  /** What the agent was built from. */
  readonly fingerprint: string;
  /** Of the snapshot that it started from, if any: its parts, and whether its agent did too. */
  readonly saved?: { readonly parts: readonly string[]; readonly isUsed: boolean };
  /** Whether its store keeps the history. */
  readonly durable: boolean;
  /** The events that it has taken in, and the journal has not. */
  readonly opening: readonly LiveEvent[];
  /** What it promises from here on. */
  readonly promised: Promised;
  readonly aims: Aims;
}

/**
 * Rebuilds an experiment from its journal, and brings it up to the file. It writes nothing. The
 * history is read twice, since the agent cannot be made until all the arms are known.
 */
export async function restore(
  plan: ExperimentPlan,
  journal: Journal,
  durable: boolean,
  clock: Pick<Clock, "now">,
): Promise<Restored> {
  const { files } = plan;
  const saved = decodeSnapshot(await journal.snapshot());
  const { next: savedAt = 0, arms: savedArms = [] } = saved?.standing ?? {};
  const wasRetired = savedArms.map(({ retired }) => retired);
  const armEvidence = saved?.armEvidence ?? [];
  const stored = await foldHistory(journal, saved?.standing, armEvidence);
  const warmStart = stored ? stored.header.warmStart : await plan.warmStart();
  const at = clock.now();
  const standing = stored ??
    initialExperiment({ ...plan.header, at, ...warmStart && { warmStart } });
  const { spec, aims, changes } = bringUp(plan, standing, at, !stored);
  const opening = stored ? changes : [standing.header];
  const { learner, arms, categories, header: { seed, spec: first, versions: { belay: version } } } =
    standing;
  const promised = keepingAssumptions(promiseOf(spec, plan.wrappers), standing.promised);
  const backlogs = lanesOf(standing.header).map(() => new LiveBacklog());
  const backlog = backlogs[aims.goal];
  const live = await liveAgent(
    {
      spec: first,
      learner: spec.learner,
      arms,
      categories,
      warmStart,
      seed,
      formatVersion: FORMAT_VERSION,
      earlierDecisions: standing.formatVersion < 3 ? standing.decisions : standing.comparedAfter,
      files,
      version,
      perArm: aims.metrics.map(({ perArm }) => perArm),
    },
    backlog,
  );
  const fingerprint = JSON.stringify([learner, plan.header.files, categories]);
  const isOver = standing.state === "finished";
  const agent = saved?.fingerprint === fingerprint && !isOver
    ? await agentIn(saved, journal.parts)
    : undefined;
  // Callers' candidates have their places from the start.
  const isUsed = agent !== undefined && live.agent.adopt(agent, {
    added: spec.arms !== null && arms.length > wasRetired.length,
    retired: arms.some(({ retired }, i) => !retired !== !wasRetired[i]),
  });
  if (stored && !durable && !isUsed && !isOver) {
    throw new InputError(
      "its agent would have to learn again from its history, and memory keeps none; use a store, " +
        "or give the experiment a new name",
    );
  }
  const dispatcher = new Dispatcher<LiveEvent>(standing.next);
  agentActor(live.agent, dispatcher);
  dispatcher.fold(["ArmServed"], (served) => backlog.serve(served));
  // In memory, an agent that was stopped could never be rebuilt.
  const hasModule = plan.header.files.some(({ role }) => role === "module");
  const timed = hasModule && durable ? timeLimited() : untimed;
  // A finished experiment never asks its agent again.
  if (!isOver) {
    await replay(journal, isUsed ? savedAt : 0, backlog, { live, dispatcher, timed });
    for (const event of opening) dispatcher.restore(event);
  }
  // What the replay has left at hand has no rewards, which the journal holds.
  backlogs.forEach((one, i) => {
    one.refill(standing.tallies[i].settled, []);
    if (one !== backlog) dispatcher.fold(["ArmServed"], () => one.add({ ...backlog.newest }));
  });
  observe(standing, armEvidence, live.agent.wrappers, dispatcher);
  return {
    ...{ standing, live, backlogs, armEvidence, dispatcher, timed, opening, promised, aims },
    ...{ fingerprint, durable, saved: saved && { parts: partsOf(saved), isUsed } },
  };
}

/** Brings a standing up to a plan, and gives the events that did so; or refuses the plan. */
export function bringUp(
  plan: ExperimentPlan,
  standing: ExperimentState,
  at: number,
  isNew: boolean = false,
): { spec: ExperimentSpec; aims: Aims; changes: LiveEvent[] } {
  const spec = specOf(plan.given, isNew ? undefined : standing.header.spec);
  demandContinuity(standing, spec, plan.files);
  const wanted = [
    ...changesTo(standing, spec, plan.boundByArms, at),
    ...categoryChanges(standing, spec, plan.wrappers, at),
  ];
  const changes = (standing.state === "finished" ? [] : wanted).map((change) => {
    const event = { ...change, seq: standing.next };
    evolveExperiment(standing, event);
    return event;
  });
  const aims = aimsAfter(standing, plan.aimsFor(standing.header.formatVersion), spec);
  return { spec, aims, changes };
}

/** Subscribes the status, and the tests of the assumptions. */
function observe(
  standing: ExperimentState,
  armEvidence: ArmEvidence[],
  wrappers: readonly SetUpWrapper[],
  dispatcher: Dispatcher<LiveEvent>,
): void {
  dispatcher.fold("all", (event) => evolveExperiment(standing, event));
  refutationActor(standing, armEvidence, wrappers, dispatcher);
}

/** Earlier decisions still rest on an assumption that the file has dropped. */
function keepingAssumptions(promised: Promised, earlier: Promised): Promised {
  const names = promised.assumptions.map(({ name }) => name);
  const dropped = earlier.assumptions.filter(({ name }) => !names.includes(name));
  return { ...promised, assumptions: [...promised.assumptions, ...dropped] };
}

export async function foldHistory(
  journal: Journal,
  standing: ExperimentState | undefined,
  armEvidence: ArmEvidence[],
): Promise<ExperimentState | undefined> {
  const dispatcher = new Dispatcher<LiveEvent>();
  if (standing) observe(standing, armEvidence, [], dispatcher);
  for await (const events of journal.read(standing?.next ?? 0)) {
    for (const event of events) {
      if (event.type !== "GuardStarted") dispatcher.restore(event);
      else observe(standing = initialExperiment(event), armEvidence, [], dispatcher);
    }
  }
  return standing;
}

async function replay(
  journal: Journal,
  from: number,
  backlog: LiveBacklog,
  { live: { agent }, dispatcher, timed }: Pick<Restored, "live" | "dispatcher" | "timed">,
): Promise<void> {
  const mustFetch = ({ type }: LiveEvent): boolean =>
    type === "EpisodeCompleted" && !backlog.oldest;
  const timeSlice = new TimeSlice();
  backlog.refill(agent.settled, []);
  for await (const events of journal.read(from)) {
    for (let i = 0; i < events.length;) {
      if (mustFetch(events[i])) {
        backlog.refill(agent.settled, await journal.waiting(agent.settled + 1));
      }
      if (timeSlice.isDue) await timeSlice.giveWay();
      const mayGoOn = (): boolean => i < events.length && !mustFetch(events[i]) && !timeSlice.isDue;
      timed(() => {
        do dispatcher.restore(events[i++]); while (mayGoOn());
      });
    }
  }
}
