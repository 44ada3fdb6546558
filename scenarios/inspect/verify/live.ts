import { lanesOf } from "../../../actors/experiment/lanes.ts";
import type { PendingDecision } from "../../../streams/agent/settlement.ts";
import type { PolicyCommitted, PolicyProposed } from "../../../streams/events/events.ts";
import type { LiveEvent } from "../../../streams/events/live.ts";
import { isReportEvent, reportAfter } from "../../../actors/experiment/unit_report.ts";
import { evolveExperiment, type ExperimentState } from "../../../actors/experiment/state.ts";
import { TOLERANCE } from "../../../streams/model/floor.ts";
import { readLiveLog } from "../../support/files/log_file.ts";
import { VERSIONS } from "../../support/files/versions.ts";
import { settlementOf } from "../../../actors/experiment/settle.ts";
import { type Toss, tossFor, type Waiting } from "../../../actors/experiment/serve.ts";
import { ledgerEvents } from "../../../actors/experiment/ledger.ts";
import { promiseOf } from "../../../actors/experiment/guarantee.ts";
import { type EventMismatch, firstMismatch } from "../history/difference.ts";
import type { LogAccess } from "../history/reopen.ts";
import { foldLiveLog } from "../history/replay_live.ts";
import { runtimeOf } from "../history/runtimes.ts";
import { counted } from "../../support/text/numbers.ts";
import { agentAt } from "./live_agent.ts";

type Rebuilt = Awaited<ReturnType<typeof agentAt>> & { readonly toss: Toss };

/**
 * Plays a live log's agent again from its seed and the recorded rewards, and compares every
 * decision, coin, settlement and reading of the ledger. What requests said is taken on trust.
 */
export async function rerunLive(log: string, access: LogAccess): Promise<EventMismatch | string> {
  const { decisions, settled, header } = await foldLiveLog(log);
  let state: ExperimentState, proposed: PolicyProposed, committed: PolicyCommitted;
  let reviewed: PendingDecision["reviewed"][number][] = [];
  /** Absent after a change of arms or learner, at which the guard made a new agent too. */
  let live: Rebuilt | undefined;
  /** The rest of the decision or the settlement under way. */
  let due: object[] = [];
  let [elsewhere, rounded] = [false, false];
  const pending = new Map<number, Waiting>();

  for await (const events of readLiveLog(log)) {
    for (const event of events) {
      if (event.type === "GuardStarted") state = evolveExperiment(undefined, event);
      if ("versions" in event) elsewhere ||= runtimeOf(event) !== runtimeOf({ versions: VERSIONS });
      const expected = due.shift() ?? await workedOut(event);
      // Where an event stands in the history, and when a settlement happened, are taken on trust.
      const place = { seq: event.seq, ...event.type === "DecisionSettled" && { at: event.at } };
      const mismatch = expected && firstMismatch(event, { ...expected, ...place }, near);
      if (mismatch) return { event, mismatch, header };
      if (event.type !== "GuardStarted") follow(event);
    }
  }
  return `${counted(decisions, "decision")} and ${counted(settled, "settlement")} came out the ` +
    `same${rounded ? " up to rounding" : ""}, given the rewards as recorded`;

  /** Whether two numbers are taken as the same, since another runtime worked one out. */
  function near(a: number, b: number): boolean {
    if (!elsewhere || Number.isInteger(a) && Number.isInteger(b)) return false;
    const [low, high] = state.header.spec.reward.range;
    const scale = (state.decisions + 1) * (Math.abs(low) + Math.abs(high));
    const same = Math.abs(a - b) <= TOLERANCE * (Math.abs(a) + Math.abs(b) + scale);
    rounded ||= same;
    return same;
  }

  function follow(event: LiveEvent): void {
    const { formatVersion, header: { spec } } = state;
    evolveExperiment(state, event);
    const rearmed = spec.arms && (event.type === "ArmAdded" || event.type === "ArmRetired");
    const isRemade = event.type === "LearnerChanged" || event.type === "CategoryAdded";
    if (rearmed || isRemade || state.formatVersion !== formatVersion) {
      live = undefined;
    }
    live?.dispatcher.restore(event);
    if (event.type === "PolicyProposed") [proposed, reviewed] = [event, []];
    else if ("report" in event && "episode" in event) reviewed.push(event);
    else if (event.type === "PolicyCommitted") committed = event;
    else if (event.type === "ArmServed") {
      const decision = { proposed, reviewed, committed };
      pending.set(event.episode, { decision, served: event, report: undefined });
    } else if (isReportEvent(event)) {
      const waiting = pending.get(event.episode);
      if (waiting) waiting.report = reportAfter(waiting.report, event);
    } else if (event.type === "DecisionSettled" || event.type === "MetricSettled") {
      const { episode } = event;
      if (state.tallies.every(({ settled }) => settled >= episode)) pending.delete(episode);
    }
  }

  async function rebuilt(): Promise<Rebuilt> {
    return live ??= { ...await agentAt(log, state, access), toss: tossFor(state) };
  }

  /** The event afresh, unless the guard took it from outside. */
  async function workedOut(event: LiveEvent): Promise<object | undefined> {
    switch (event.type) {
      case "GuardStarted": {
        const { agent, baseline } = await rebuilt();
        // Format 2 certified more than format 3 does, and a restart labels it anew.
        const { guarantee, guards } = event.formatVersion < 3
          ? event
          : promiseOf(event.spec, agent.wrappers);
        return { ...event, baseline, guarantee, guards };
      }
      case "PolicyProposed": {
        const { agent, nominate } = await rebuilt();
        // Under `caller`, the proposal is what the request named.
        if (event.policy.kind === "deterministic") nominate(event.policy.actions[0][0]);
        const proposal = await agent.propose(event.context, event.excluded);
        due = agent.commit(proposal);
        return proposal;
      }
      case "ArmServed":
        return live!.toss(committed, event.unit, event.at);
      case "DecisionSettled":
      case "MetricSettled": {
        const lane = lanesOf(state.header)[event.type === "MetricSettled" ? event.metric : 0];
        due = settlementOf(state, lane, pending.get(event.episode)!, 0);
        return due.shift();
      }
      case "LedgerRead":
        return ledgerEvents(state, (await rebuilt()).agent, 0)[0];
    }
  }
}
