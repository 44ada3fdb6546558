// Thompson sampling with named metrics: the goal is sought within the floors.

import type { ArmRules, Logic, Proposal, Setting } from "../../streams/agent/logic.ts";
import { MOST_COMPARED, rewardRangeOf, signOf } from "../../streams/model/aims.ts";
import { demandSegments } from "../../streams/model/context.ts";
import { InputError } from "../../streams/model/errors.ts";
import { armPolicies } from "../../streams/model/policy.ts";
import { spanOf } from "../../streams/model/problem.ts";
import type { Random } from "../../streams/runtime/random.ts";
import { bestPlan, type PlanProblem, type Routing } from "../math/best_plan.ts";
import { clamp } from "../math/vector.ts";
import {
  addReward,
  type ArmRewards,
  copyOf,
  drawMean,
  fade,
  noRewards,
  type Prior,
} from "./posterior.ts";
import { spreadOver, withSpread } from "./spread.ts";

/** A table draws about this many means, in no fewer and no more draws than these. */
const MEANS = 4000;
const [FEWEST_DRAWS, MOST_DRAWS] = [10, 50];

/** It is drawn again once the evidence has grown by this share, and by a value for so many means. */
const GROWTH = 0.02;
const MEANS_PER_VALUE = 20;

/** What has settled, as plain data. */
interface Evidence {
  /** For the goal and each metric with a floor, by segment; turned so that more is better. */
  readonly values: ArmRewards[][];
  readonly traffic: number[];
  count: number;
}

interface FloorsState {
  readonly seen: Evidence;
  /** What the table is drawn from. */
  tabled: Evidence;
}

/** The draws from some evidence, and what follows from them under each set of rules. */
interface Table {
  readonly draws: readonly PlanProblem[];
  readonly by: WeakMap<ArmRules, { readonly plans: Routing[][]; readonly proposals: Proposal[] }>;
}

/**
 * Draws every metric's means, for each arm and segment, and finds the plan that is best on the goal
 * and keeps the floors in that draw. It proposes the mean of many such plans.
 */
export function thompsonWithinFloors(
  { problem, baseline: usual, named }: Setting,
  { posterior, bySegment }: Pick<Prior, "posterior"> & { readonly bySegment?: boolean },
  kept: number,
): Logic<FloorsState, number, Proposal> {
  if (usual.kind !== "deterministic") {
    throw new InputError("with metrics, the baseline must be one arm");
  }
  const { metrics: all, goal } = named!;
  const [arms, baseline] = [problem.actions, usual.actions[0][0]];
  const given = problem.contexts?.segments;
  const segments = bySegment ?? given ? demandSegments(given, "thompson").length : 1;
  const indices = [
    goal,
    ...all.flatMap(({ floor }, index) => floor && index !== goal ? index : []),
  ];
  const metrics = indices.map((index) => all[index]);
  const priors = metrics.map((metric): Prior => ({
    posterior,
    range: rewardRangeOf(metric),
    hasNoise: false,
    deviation: spanOf(metric.range) / 2,
  }));
  const drawsOf = (means: number): number =>
    clamp(Math.round(MEANS / means), FEWEST_DRAWS, MOST_DRAWS);
  const draws = drawsOf(metrics.length * segments * arms);
  // As at the start, so that a new arm does not move the times at which earlier tables were drawn.
  const firstMeans = metrics.length * segments * (problem.firstActions ?? arms);
  const leastGrowth = drawsOf(firstMeans) * firstMeans /
    MEANS_PER_VALUE;
  const policies = armPolicies(problem);
  // A table follows from its evidence and the rules alone, so these only save work.
  const tables = new WeakMap<Evidence, Table>();

  /** One draw of a metric's means, in units of its range. */
  function drawn({ values }: Evidence, i: number, random: Random): number[] {
    const [{ perArm }, prior] = [metrics[i], priors[i]];
    const [[least, most], span] = [prior.range, spanOf(prior.range) || 1];
    const cells: number[] = [];
    for (const seen of values[i]) {
      for (let arm = 0; arm < arms; arm++) {
        const mean = perArm ? signOf(metrics[i]) * perArm[arm] : drawMean(seen, prior, arm, random);
        // Untried arms would all tie at the top of the range, and the first would get everything.
        const finite = mean < Infinity ? mean : most - span * random.uniform() / arms;
        cells.push(clamp(finite, least, most) / span);
      }
    }
    return cells;
  }

  function drawOf(evidence: Evidence, random: Random): PlanProblem {
    const weights = evidence.traffic.map((count) => (count + 1) / (evidence.count + segments));
    const each = metrics.map((_, i) => drawn(evidence, i, random));
    const floors = [];
    for (const [i, values] of each.entries()) {
      const { floor } = metrics[i];
      if (!floor) continue;
      const level = weights.reduce((sum, one, at) => sum + one * values[at * arms + baseline], 0);
      floors.push({ values, budget: floor.alpha * Math.abs(level) });
    }
    return { arms, weights, baseline, goal: each[0], floors };
  }

  function tableOf({ tabled }: FloorsState, rules: ArmRules): NonNullable<
    ReturnType<Table["by"]["get"]>
  > {
    if (!tables.has(tabled)) {
      const random = rules.randomAt(tabled.count, 0);
      const made = Array.from({ length: draws }, () => drawOf(tabled, random));
      tables.set(tabled, { draws: made, by: new WeakMap() });
    }
    const { draws: made, by } = tables.get(tabled)!;
    if (!by.has(rules)) {
      by.set(rules, { plans: made.map((draw) => bestPlan(draw, rules.open)), proposals: [] });
    }
    return by.get(rules)!;
  }

  function chancesIn(plans: readonly Routing[][], segment: number): number[] {
    const chances = new Array<number>(arms).fill(0);
    for (const plan of plans) {
      for (const routing of plan) chances[routing.arms[segment]] += routing.share;
    }
    const others = chances.reduce((sum, chance, arm) => arm === baseline ? sum : sum + chance, 0);
    // Rounding must not leave the baseline a chance so small that it would weigh a return by 1e16.
    chances[baseline] = plans.length - others > 1e-6 ? plans.length - others : 0;
    return chances.map((chance) => chance / (others + chances[baseline]));
  }

  function armFrom(plan: readonly Routing[], segment: number, random: Random): number {
    let left = random.uniform();
    return plan.find(({ share }) => (left -= share) < 0)?.arms[segment] ?? baseline;
  }

  const noEvidence = (): Evidence => ({
    values: metrics.map(() => Array.from({ length: segments }, () => noRewards(arms))),
    traffic: new Array<number>(segments).fill(0),
    count: 0,
  });

  const carried = (saved: Evidence): Evidence => (
    { ...saved, values: saved.values.map((each) => each.map((seen) => copyOf(seen, arms))) }
  );

  return {
    plain: true,
    carryOver: (saved) => ({ ...saved, seen: carried(saved.seen), tabled: carried(saved.tabled) }),
    initial: () => ({ seen: noEvidence(), tabled: noEvidence() }),
    evolve: (state) => state,
    measure(state, { metric, segment: own, action, value, weight, matches }): FloorsState {
      const i = indices.indexOf(metric);
      if (i < 0) return state;
      const { seen, tabled } = state;
      const segment = segments > 1 ? own! : 0;
      seen.traffic[segment]++;
      if (kept < 1) fade(seen.values[i][segment], kept);
      // Without matches, the unit may have been shown the baseline in place of its arm.
      if (value !== null && (matches || weight > 0)) {
        addReward(seen.values[i][segment], priors[i], action, signOf(metrics[i]) * value);
      }
      const due = Math.max(GROWTH * tabled.count, leastGrowth);
      if (++seen.count - tabled.count < due) return state;
      const values = seen.values.map((each) => each.map((one) => copyOf(one)));
      state.tabled = { values, traffic: [...seen.traffic], count: seen.count };
      return state;
    },
    decide(state, _episode, random, context, rules): Proposal {
      const segment = segments > 1 ? context!.segment! : 0;
      if (!rules) {
        const plan = bestPlan(drawOf(state.seen, random), problem.open[0]);
        return { policy: policies[armFrom(plan, segment, random)] };
      }
      const { plans, proposals } = tableOf(state, rules);
      if (rules.takesChances && arms <= MOST_COMPARED) {
        return proposals[segment] ??= withSpread(chancesIn(plans, segment), rules);
      }
      const pick = <Item>(items: readonly Item[]): Item =>
        items[Math.floor(random.uniform() * items.length)];
      return random.uniform() < rules.spread
        ? { policy: policies[pick(spreadOver(rules))], spread: [1, 1] }
        : { policy: policies[armFrom(pick(plans), segment, random)] };
    },
  };
}
