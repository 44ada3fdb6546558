import { policyValue } from "../../actors/environments/evaluate.ts";
import {
  type Bound,
  type PolicyBound,
  setUpBound,
  type TotalBound,
} from "../../streams/agent/bound.ts";
import type { Setting } from "../../streams/agent/logic.ts";
import { AGENT_EVENTS, type LCBComputed } from "../../streams/events/events.ts";
import { type MarkovPolicy, type Policy, samePolicy } from "../../streams/model/policy.ts";
import { handover } from "../../streams/wrappers/per_episode.ts";
import { prepare, type PreparedRun, type RunOptions } from "../simulate/prepare.ts";
import { DELTA } from "./failure_rate.ts";
import type { World } from "./worlds.ts";

/** Sets a claimed lower bound beside the truth. */
type Claim = (what: string, low: number, truth: number) => void;

function holds(low: number, truth: number): boolean {
  return low <= truth + 1e-9 * (1 + Math.abs(truth));
}

/** Plays a run, and describes the first claim in it that is false. */
async function firstFalse(
  options: RunOptions,
  listen: (run: PreparedRun, claim: Claim) => void,
): Promise<string | undefined> {
  const prepared = prepare(options);
  let episode = 0;
  let fault: string | undefined;
  prepared.dispatcher.fold(["PolicyProposed"], (event) => episode = event.episode);
  listen(prepared, (what, low, truth) => {
    if (holds(low, truth)) return;
    fault ??= `in episode ${episode} ${what} is on the wrong side of the truth, by ${low - truth}`;
  });
  await prepared.play();
  return fault;
}

/** What a bound is told in this world. */
function settingOf({ options, baselineValue }: World): Setting {
  const { environment: { problem }, baseline, episodes } = options;
  return { problem, baseline, baselineValue, delta: DELTA, episodes, history: [] };
}

/** Shows a bound an unguarded run, and holds all that it says against the exact values. */
export function boundFault(
  bound: Bound,
  world: World,
  options: RunOptions,
): Promise<string | undefined> {
  return firstFalse(
    options,
    (run, claim) =>
      bound.of === "total"
        ? listenToTotal(bound, world, run, claim)
        : listenToPolicies(bound, world, run, claim),
  );
}

function listenToTotal(bound: TotalBound, world: World, run: PreparedRun, claim: Claim): void {
  const { logic, start } = setUpBound(bound, settingOf(world));
  let state = start();
  let total = 0;
  run.dispatcher.fold(
    ["PolicyCommitted", "EpisodeCompleted"],
    (event) => state = logic.evolve(state, event),
  );
  run.dispatcher.fold(["PolicyProposed"], ({ policy }) => {
    if (!logic.lowerWith) return;
    const truth = total + policyValue(run.environment, policy);
    claim("lowerWith()", logic.lowerWith(state, policy), truth);
  });
  run.dispatcher.fold(["EpisodeScored"], ({ value }) => {
    total += value;
    claim("lower()", logic.lower(state), total);
    if (logic.upper) claim("upper()", total, logic.upper(state));
  });
}

function listenToPolicies(bound: PolicyBound, world: World, run: PreparedRun, claim: Claim): void {
  const { logic, start } = setUpBound(bound, settingOf(world));
  let state = start();
  const { environment, baseline } = run;
  run.dispatcher.fold(AGENT_EVENTS, (event) => state = logic.evolve(state, event));
  run.dispatcher.fold(["PolicyProposed"], ({ policy, episode }) => {
    // The bound speaks for policies that were never played, so they take turns with the proposal.
    const proposal = policy.kind === "episode-mixture" ? policy.explore : policy;
    const probe: MarkovPolicy =
      [world.best, proposal, world.worst, proposal, baseline][episode % 5];
    claim("lower()", logic.lower(state, probe), policyValue(environment, probe));
    const steps = Math.floor(episode / 5) % environment.problem.horizon;
    const low = logic.suffixes?.(state, baseline, probe)(steps);
    if (low === undefined) return;
    claim("suffixes()", low, policyValue(environment, handover(baseline, probe, steps, 1)));
  });
}

const READINGS: readonly ("policy" | "source")[] = ["policy", "source"];

/** Holds the bounds that certified wrappers announce against the exact values. */
export function announcedFault(options: RunOptions): Promise<string | undefined> {
  return firstFalse(options, ({ dispatcher, environment, baseline, header }, claim) => {
    const certified = header.wrappers.filter(({ guarantee }) => guarantee === "certified");
    let announced: LCBComputed[] = [];
    let proposed: Policy = baseline;
    // A baseline that the learner proposed is the baseline by its policy, but not by its source.
    // A wrapper may go by either, so long as it keeps to one.
    const past = { policy: 0, source: 0 };
    let explores = { policy: false, source: false };
    const readings = new Map(certified.map(({ name }) => [name, READINGS]));
    dispatcher.fold(AGENT_EVENTS, (event) => {
      if (event.type === "PolicyProposed") [proposed, announced] = [event.policy, []];
      if (event.type === "PolicyCommitted") {
        explores = {
          policy: !samePolicy(event.policy, baseline),
          source: event.source !== "baseline",
        };
      }
      if (event.type !== "LCBComputed") return;
      if (certified.some(({ name }) => name === event.wrapper)) announced.push(event);
    });
    dispatcher.fold(["EpisodeScored"], ({ value }) => {
      // Events do not hold the policies that pass between stacked wrappers.
      const alone = header.wrappers.length === 1;
      for (const { wrapper, bound, of, lcb } of announced) {
        const what = `the ${bound} bound of "${of}"`;
        if (of === "past") {
          const open = readings.get(wrapper)!;
          claim(what, lcb, Math.max(...open.map((reading) => past[reading])));
          readings.set(wrapper, open.filter((reading) => holds(lcb, past[reading])));
        } else if (of === "baseline") claim(what, lcb, header.baselineValue);
        else if (alone) {
          claim(what, lcb, of === "chosen" ? value : policyValue(environment, proposed));
        }
      }
      for (const reading of READINGS) if (explores[reading]) past[reading] += value;
    });
  });
}
