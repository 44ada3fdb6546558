// What people are told of. It is read from where an experiment stands, so a crash loses none.
import { hash } from "node:crypto";
import type { ExperimentState } from "../../../actors/experiment/state.ts";
import type { LiveEvent } from "../../../streams/events/live.ts";
import type { ExperimentStatus } from "../../../streams/events/live_status.ts";
import { quote } from "../../support/text/words.ts";
import type { Concern } from "../calls/api.ts";
import { warmStartInWords } from "../warm_start/read.ts";

export interface News {
  /** The same whenever the same thing is told. */
  readonly id: string;
  readonly kind: "arm-dropped" | "refuted" | "winner-ready" | "rewards-stopped" | "fault";
  /** Null for what befalls a whole server. */
  readonly experiment: string | null;
  readonly text: string;
}

/** `occasion` tells it from the experiment's other news of that kind. */
export function newsOf(
  experiment: string | null,
  kind: News["kind"],
  occasion: unknown,
  words: string,
): News {
  const id = hash("sha256", JSON.stringify([experiment, kind, occasion])).slice(0, 32);
  const text = experiment === null ? words : `${quote(experiment)} ${words}`;
  return { id, kind, experiment, text };
}

/** All that holds of an experiment and is worth telling, whether or not it has been told. */
export function newsIn(status: ExperimentStatus, concerns: readonly Concern[]): News[] {
  const { experiment, startedAt, winner, ready, finishedWith, lastRewardAt } = status;
  const all: News[] = [];
  function add(kind: News["kind"], occasion: unknown, words: string): void {
    // An experiment that takes a deleted one's name has news of its own.
    all.push(newsOf(experiment, kind, [startedAt, occasion], words));
  }
  for (const { name, refuted, evidence } of status.assumptions) {
    if (refuted) add("refuted", name, `has lost its guarantee: ${evidence}`);
  }
  for (const { arm, whyDropped, restores, retired } of status.arms) {
    if (whyDropped === null || retired) continue;
    add("arm-dropped", [arm, restores], `has dropped ${quote(arm)}: ${whyDropped}`);
  }
  for (const { kind, text } of concerns) {
    if (kind === "winner-ready") add(kind, winner, `has a winner: ${text}`);
    if (kind === "rewards-stopped") add(kind, lastRewardAt, `has stopped getting rewards: ${text}`);
  }
  // With `finish: auto`, it finishes before any look can find it ready.
  if (ready && winner !== null && winner === finishedWith) {
    add("winner-ready", winner, `has finished on its winner, ${quote(winner)}`);
  }
  return all;
}

/** What standard error is told of an event as it is committed, if anything. */
export function noticeOf(
  { header: { experiment }, arms }: ExperimentState,
  event: LiveEvent,
): string | undefined {
  switch (event.type) {
    case "GuardStarted":
      return event.warmStart && `${quote(experiment)} starts ${warmStartInWords(event.warmStart)}`;
    case "AssumptionRefuted":
      return `${quote(experiment)} has lost its guarantee: ${event.evidence}`;
    case "ArmDropped":
      return `${quote(experiment)} has dropped ${quote(arms[event.action].arm)}: ${event.evidence}`;
    case "DoubtChanged":
      return event.evidence
        ? `${quote(experiment)} has no guarantee for now: ${event.evidence}`
        : `${quote(experiment)} is no longer in doubt`;
  }
}
