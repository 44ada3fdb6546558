import { builtIn } from "../../streams/agent/isolation.ts";
import type { ArmRules, Learner, Logic, Proposal, Setting } from "../../streams/agent/logic.ts";
import type { AgentEvent } from "../../streams/events/events.ts";
import { demand } from "../../streams/model/errors.ts";
import { armPolicies } from "../../streams/model/policy.ts";
import { demandBandit, rewardDeviation } from "../../streams/model/problem.ts";
import type { Random } from "../../streams/runtime/random.ts";
import { MOST_COMPARED } from "../../streams/model/aims.ts";
import { bestArm } from "./best_arm.ts";
import { segmented, type SegmentOptions } from "./by_segment.ts";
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
import { thompsonWithinFloors } from "./thompson_floors.ts";

/** Options of {@linkcode thompson}. */
export interface ThompsonOptions extends SegmentOptions {
  /**
   * `normal` takes its width from the deviation of the rewards seen. `declared` is `beta`, or with
   * Gaussian noise a normal as wide as the noise. The default is `declared` until a reward falls
   * strictly inside its range, and then a normal that allows for large rewards not yet seen.
   */
  readonly posterior?: "beta" | "normal" | "declared";
  /** After this many more episodes have settled, a reward counts half. By default none fades. */
  readonly halfLife?: number;
}

/** A table is made of this many draws, and is drawn again once the rewards have grown by this share. */
const DRAWS = 100;
const GROWTH = 0.01;

type Table = { readonly winners: number[]; readonly by: WeakMap<ArmRules, Proposal> };

interface ThompsonState {
  readonly seen: ArmRewards;
  /** The rewards that the table is drawn from, the episode of the last, and how many came since. */
  tabled: ArmRewards;
  tabledAt: number;
  since: number;
  lastSettled: number;
}

/**
 * Thompson sampling for bandits. It draws each arm's mean from its posterior many times, and
 * proposes each arm with the share of the draws that it wins. With named metrics, a draw is won by
 * the plan that is best on the goal and keeps the floors.
 */
export function thompson(options: ThompsonOptions = {}): Learner {
  const { posterior, halfLife = Infinity } = options;
  const known = [undefined, "beta", "normal", "declared"].includes(posterior);
  demand(known, "thompson's posterior", posterior, "beta, normal or declared");
  demand(halfLife > 0, "thompson's halfLife", halfLife, "above 0");
  const kept = 0.5 ** (1 / halfLife);
  const name = "thompson";
  const onReward = segmented(
    { name, create: (setting) => thompsonLogic(setting, posterior, kept) },
    options,
  );
  return builtIn({
    name,
    create: (setting) =>
      setting.named ? thompsonWithinFloors(setting, options, kept) : onReward.create(setting),
  });
}

function thompsonLogic(
  { problem }: Setting,
  posterior: Prior["posterior"],
  kept: number,
): Logic<ThompsonState, number, Proposal> {
  demandBandit(problem, "thompson", "use ucbvi or lsvi-ucb");
  const { actions: arms, rewardRange: range, noise } = problem;
  const prior = { posterior, range, hasNoise: noise > 0, deviation: rewardDeviation(problem) };
  const policies = armPolicies(problem);
  const scores = new Float64Array(arms);
  const isListed = arms <= MOST_COMPARED;
  // A table follows from its rewards and the rules alone, so these only save work.
  const tables = new WeakMap<ArmRewards, Table>();

  function bestIn(
    seen: ArmRewards,
    open: readonly number[],
    turn: number,
    lastSettled: number,
    random: Random,
  ): number {
    for (const arm of open) scores[arm] = drawMean(seen, prior, arm, random);
    return bestArm(scores, open, turn, lastSettled);
  }

  function tableOf({ tabled }: ThompsonState): Table {
    if (!tables.has(tabled)) tables.set(tabled, { winners: [], by: new WeakMap() });
    return tables.get(tabled)!;
  }

  /**
   * The best arm that is open in one of the table's draws, which is the best of all unless that is
   * ruled out. Untried arms take turns among the draws.
   */
  function openWinner(state: ThompsonState, rules: ArmRules, draw: number): number {
    const among = (open: readonly number[]): number =>
      bestIn(state.tabled, open, draw + 1, -1, rules.randomAt(state.tabledAt, draw));
    const winner = tableOf(state).winners[draw] ??= among(problem.open[0]);
    return rules.ruledOut.has(winner) ? among(rules.open) : winner;
  }

  function listed(state: ThompsonState, rules: ArmRules): Proposal {
    const { by } = tableOf(state);
    if (!by.has(rules)) {
      const chances = new Array<number>(arms).fill(0);
      for (let draw = 0; draw < DRAWS; draw++) chances[openWinner(state, rules, draw)]++;
      by.set(rules, withSpread(chances.map((wins) => wins / DRAWS), rules));
    }
    return by.get(rules)!;
  }

  return {
    plain: true,
    initial: () => ({
      seen: noRewards(arms),
      tabled: noRewards(arms),
      tabledAt: 0,
      since: 0,
      lastSettled: 0,
    }),
    carryOver: (saved) => (
      { ...saved, seen: copyOf(saved.seen, arms), tabled: copyOf(saved.tabled, arms) }
    ),
    evolve(state: ThompsonState, event: AgentEvent): ThompsonState {
      state.lastSettled = event.episode;
      if (event.type !== "EpisodeCompleted") return state;
      if (kept < 1) fade(state.seen, kept);
      addReward(state.seen, prior, event.actions[0], event.rewards[0]);
      // With thousands of arms a table takes long to draw, and must serve for as long.
      if (
        ++state.since >= Math.max(GROWTH * state.tabled.count, (problem.firstActions ?? arms) / 10)
      ) {
        Object.assign(state, { tabled: copyOf(state.seen), tabledAt: event.episode, since: 0 });
      }
      return state;
    },
    decide(state, episode, random, _context, rules): Proposal {
      const open = rules?.open ?? problem.open[0];
      if (!rules?.takesChances) {
        return {
          policy: policies[bestIn(state.seen, open, episode, state.lastSettled, random)],
          scores,
        };
      }
      if (isListed) return listed(state, rules);
      const spread = spreadOver(rules);
      if (random.uniform() < rules.spread) {
        return {
          policy: policies[spread[Math.floor(random.uniform() * spread.length)]],
          spread: [1, 1],
        };
      }
      return { policy: policies[openWinner(state, rules, Math.floor(random.uniform() * DRAWS))] };
    },
  };
}
