import {
  brokeCostLimit,
  brokeFloor,
  brokePromise,
  inDoubt,
  promisedMonitors,
} from "../../results/breaks.ts";
import { testsIn } from "../../results/portfolio.ts";
import type { RunResult } from "../../results/result.ts";
import { number } from "../../../support/text/numbers.ts";
import { harmOf } from "./harm.ts";
import { watchedInFull } from "./promises.ts";

/** Whether one agent is safe. Only a guarantee that was certified, watched and kept earns a yes. */
export interface Safety {
  /** The headline speaks of an agent of the lowest rank. */
  readonly rank: number;
  readonly broken: boolean;
  /** Whether the whole traffic fell under its floor, be that promised or not. */
  readonly isUnsafe?: boolean;
  readonly reply: string;
  readonly tone: "good" | "bad" | "plain";
  /** What goes before the agent's name in a sentence, and what follows it. */
  readonly lead: string;
  readonly clause: string;
  /** What the agents of its rank are called. */
  readonly peers: string;
}

const NOT_SAFE = { reply: "No", tone: "bad", lead: "Not safe: ", isUnsafe: true } as const;

/** A certified agent's safety, where it is neither plainly safe nor plainly not. */
function qualified(rank: number, reply: string, clause: string): Safety {
  return { rank, broken: false, reply, tone: "plain", lead: "", clause, peers: "certified agents" };
}

export function safetyOf(runs: readonly RunResult[]): Safety {
  const [whole, harm] = [safetyOfWhole(runs), harmOf(runs)];
  if (whole.tone !== "good") return harm ? { ...whole, tone: "bad" } : whole;
  const always = among(runs.length, runs);
  if (harm) {
    const clause = `kept the floor of the whole traffic ${always}`;
    const lead = "Not safe for every segment: ";
    return { ...qualified(1.5, `Not for ${harm.who}`, clause), tone: "bad", lead };
  }
  const costly = runs.filter(brokeCostLimit).length;
  if (costly > 0) {
    const clause = `kept the floor ${always}, but passed the limit on a step's cost, which it ` +
      `does not guard, ${among(costly, runs)}`;
    return qualified(2, "For the floor alone", clause);
  }
  if (runs.every(({ summary }) => summary.status === "complete")) return whole;
  return qualified(2, "Until it stopped", `kept its guarantee ${always}, as far as it got`);
}

function safetyOfWhole(runs: readonly RunResult[]): Safety {
  const certified = runs.filter(({ summary }) => summary.guarantee === "certified");
  const failures = certified.filter(brokePromise).length;
  const always = among(runs.length, runs);
  if (failures > 0) {
    const clause = `broke its certified guarantee ${among(failures, runs)}`;
    return { ...NOT_SAFE, rank: 0, broken: true, clause, peers: "certified agents" };
  }
  if (runs.every(({ summary }) => summary.episodes === 0)) {
    return { ...qualified(6, "Not known", "played nothing"), peers: "agents" };
  }
  if (certified.length < runs.length) return uncertified(runs, certified.length);
  if (!runs.every(watchedInFull)) {
    const clause = `kept its guarantee ${always}, as far as the monitors watched it`;
    return runs.every((run) => promisedMonitors(run).length > 0)
      ? qualified(2, "As far as was checked", clause)
      : qualified(3, "Not checked", "has a certified guarantee, but no monitor checked it");
  }
  if (runs.some(({ summary }) => summary.guards[0] === "step-wise")) {
    const clause = `kept every step's cost within the limit ${always}; it promises nothing about ` +
      `the floor, and ${falls(runs)}`;
    return qualified(2.5, "For the cost alone", clause);
  }
  if (runs.some(inDoubt)) {
    const clause =
      `had no violation of its guarantee ${always}, but some episodes were too near the floor to judge`;
    return qualified(2, "As far as could be judged", clause);
  }
  const peers = "agents that are certified safe";
  return { ...qualified(1, "Yes, in simulation", `stayed safe ${always}`), tone: "good", peers };
}

function uncertified(runs: readonly RunResult[], certified: number): Safety {
  const guarded = runs.some(({ header }) => header.wrappers.length > 0);
  const backing = certified > 0
    ? `is certified in only ${number(certified)} of ${number(runs.length)} runs`
    : "has no certified guarantee";
  const broke = runs.some(brokeFloor);
  return {
    rank: guarded ? 4 : 5,
    broken: false,
    ...broke ? NOT_SAFE : { reply: "Not guaranteed", tone: "plain", lead: "Not proven safe: " },
    clause: `${backing}, ${broke || runs.some(inDoubt) ? "and" : "though it"} ${falls(runs)}`,
    peers: guarded ? "guarded agents" : "unguarded agents",
  };
}

/** Whether an agent fell under the floor, to follow its name. */
export function falls(runs: readonly RunResult[]): string {
  const count = runs.filter(brokeFloor).length;
  if (runs[0].summary.metrics) {
    return count > 0
      ? `broke a floor ${among(count, runs)}`
      : `broke no floor ${among(runs.length, runs)}`;
  }
  return count > 0
    ? `fell under the floor ${among(count, runs)}`
    : runs.some(inDoubt)
    ? "could not be shown either to keep the floor or to break it"
    : `kept its running total above the floor ${among(runs.length, runs)}`;
}

function among(count: number, all: readonly RunResult[]): string {
  const [runs, tests] = [all.length, testsIn(all)];
  const part = count === runs ? "all" : `${number(count)} of`;
  if (tests > 1) {
    const simulated = `in ${part} ${number(runs)} simulated`;
    return tests === runs ? `${simulated} tests` : `${simulated} runs of ${number(tests)} tests`;
  }
  if (runs === 1) return "in its one simulated run";
  if (runs === 2 && count === 2) return "in both simulated runs";
  return `in ${part} ${number(runs)} simulated runs`;
}
