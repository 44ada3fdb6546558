import type { LiveEvent } from "../../../streams/events/live.ts";
import type { ExperimentStatus } from "../../../streams/events/live_status.ts";
import { statusOf } from "../../../actors/experiment/summary.ts";
import { demandInteger, InputError } from "../../../streams/model/errors.ts";
import { encodingIn } from "../../define/experiment/encoding.ts";
import { foldLiveLog } from "../history/replay_live.ts";
import { counted } from "../../support/text/numbers.ts";

/** One live decision: where the experiment stood, and all that came of it. */
export interface LiveExplanation {
  readonly decision: number;
  /** The status when the decision was asked for. */
  readonly status: ExperimentStatus;
  /** The name of the unit's segment. */
  readonly segment?: string;
  /** The decision's events, in order. An `action` in them is an index of the status's arms. */
  readonly events: readonly LiveEvent[];
  /** The evidence against each assumption that had fallen by the log's end, and when it fell. */
  readonly refuted: readonly { decision: number; evidence: string }[];
}

/** Explains the decision asked for; or else the one that refuted an assumption, or the latest. */
export async function explainLive(log: string, decision?: number): Promise<LiveExplanation> {
  if (decision !== undefined) demandInteger("the decision", decision, 1);
  const refuted: { decision: number; evidence: string }[] = [];
  const events: LiveEvent[] = [];
  let found: LiveExplanation | undefined;
  const { decisions } = await foldLiveLog(log, (event, state) => {
    if (event.type === "AssumptionRefuted") {
      refuted.push({ decision: event.episode, evidence: event.evidence });
    }
    if (!("episode" in event) || event.episode !== decision) return;
    events.push(event);
    if (event.type !== "PolicyProposed") return;
    const { segments } = encodingIn(state.header.spec, state.categories)?.contexts ?? {};
    const segment = segments?.[event.context?.segment ?? -1];
    found = { decision, status: structuredClone(statusOf(state)), segment, events, refuted };
  });
  if (found) return found;
  if (decision === undefined && decisions > 0) {
    return await explainLive(log, refuted[0]?.decision ?? decisions);
  }
  const missing = decision === undefined ? "none to explain" : `no decision ${decision}`;
  throw new InputError(`${log} has ${counted(decisions, "decision")}, and so ${missing}`);
}
