// What an experiment's owner should know of it. The overview and the webhook both go by this.
import type { ExperimentStatus } from "../../../streams/events/live_status.ts";
import { moment } from "../../support/text/time.ts";
import { quote, some } from "../../support/text/words.ts";
import type { Concern } from "../calls/api.ts";

const SHORTEST_SILENCE_MS = 60_000;

/** Where this many rewards are expected, none comes by chance about once in 20,000 times. */
const MISSED_REWARDS = 10;

/** From when the lack of rewards counts as a stop, if nothing else happens; or never. */
export function rewardsStopAt(status: ExperimentStatus): number {
  const { lastRewardAt, traffic, pending, decisions, arms, reward } = status;
  if (lastRewardAt === null || status.state !== "running") return Infinity;
  // Each is a lower bound on the decisions since the last reward, once a window has passed.
  const later = traffic.reduce(
    (sum, one) => sum + (one.from > lastRewardAt ? one.decisions : 0),
    0,
  );
  const unrewarded = Math.max(pending, later);
  const rewarded = arms.reduce((sum, { settled, defaults }) => sum + settled - defaults, 0);
  const missed = unrewarded * rewarded / Math.max(1, rewarded, decisions - unrewarded);
  if (missed < MISSED_REWARDS) return Infinity;
  return lastRewardAt + Math.max(reward.window, SHORTEST_SILENCE_MS);
}

/** The gravest first. A finished experiment has none but a fault. */
export function concernsOf(status: ExperimentStatus, hasBacklog: boolean, now: number): Concern[] {
  const { fault, doubt, state, lastRewardAt, gain, verdict, whyVerdict } = status;
  const refuted = status.assumptions.find(({ refuted }) => refuted);
  const dropped = status.arms.filter((one) => one.verdict === "dropped" && !one.retired);
  const isSilent = state === "running" && lastRewardAt === null && status.settled > 0;
  const texts: Record<Concern["kind"], string | false | null | undefined> = {
    "fault": fault,
    "refuted": refuted && (refuted.evidence ?? refuted.statement),
    "in-doubt": doubt,
    "behind": gain !== null && gain.high < 0 && "it has done worse than the baseline would have",
    "backlog": hasBacklog && "many decisions are due, and have yet to settle",
    "full": status.shareCause === "full" &&
      "it has reached maxPending, so new units get the baseline",
    "paused": state === "paused" && "everyone gets the baseline until it is resumed",
    "no-rewards": isSilent && "decisions have settled, and no reward has ever come",
    "rewards-stopped": now >= rewardsStopAt(status) &&
      `decisions go on, and no reward has come since ${moment(lastRewardAt!)}`,
    "arm-dropped": dropped.length > 0 &&
      `${some(dropped.map(({ arm }) => quote(arm)))} proved harmful`,
    "no-guarantee": status.guarantee === "none" && !refuted && !doubt &&
      (status.reasons[0] ?? "nothing promises its floor"),
    "no-winner": verdict === "fail" && !refuted && dropped.length === 0 && whyVerdict,
    "winner-ready": verdict === "pass" && whyVerdict,
  };
  return Object.entries(texts).flatMap(([kind, text]) =>
    text && (state !== "finished" || kind === "fault") ? { kind, text } as Concern : []
  );
}
