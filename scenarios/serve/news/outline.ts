import type { Outline } from "../calls/api.ts";
import { type News, newsIn } from "./news.ts";
import { concernsOf, rewardsStopAt } from "../supervision/concerns.ts";
import type { Supervisor } from "../supervision/supervisor.ts";

/** What the overview and the webhook take from a status. */
interface Digest {
  readonly outline: Outline;
  readonly news: readonly News[];
}

/** A status is far more work than its digest, so each is kept until its experiment moves or falls silent. */
const kept = new WeakMap<Supervisor, Digest & { version: string; until: number }>();

/** The outline of an experiment whose standing is not known. */
export function unknownOutline(experiment: string, fault: string | null): Outline {
  const concerns = fault === null ? [] : [{ kind: "fault", text: fault } as const];
  return { experiment, fault, concerns, standing: null };
}

export function digestOf(supervisor: Supervisor): Digest {
  const { version, name, fault } = supervisor;
  const [last, now] = [kept.get(supervisor), supervisor.host.clock.now()];
  if (last?.version === version && now < last.until) return last;
  const status = supervisor.glance();
  if (!status) return { outline: unknownOutline(name, fault), news: [] };
  const { state, guarantee, verdict, winner, ready, finishedWith, doubt, shareCause } = status;
  const { decisions, settled, pending, startedAt, lastRewardAt, reward, arms } = status;
  const standing = {
    ...{ state, guarantee, verdict, winner, ready, finishedWith, doubt, shareCause },
    ...{ decisions, settled, pending, startedAt, lastRewardAt, reward },
    refuted: status.assumptions.filter(({ refuted }) => refuted).map(({ name }) => name),
    droppedArms: arms.filter(({ verdict }) => verdict === "dropped").map(({ arm }) => arm),
    behind: supervisor.isBehind,
  };
  const concerns = concernsOf(status, supervisor.isBehind, now);
  const outline = { experiment: name, fault, concerns, standing };
  const [digest, stopAt] = [{ outline, news: newsIn(status, concerns) }, rewardsStopAt(status)];
  kept.set(supervisor, { ...digest, version, until: now < stopAt ? stopAt : Infinity });
  return digest;
}
