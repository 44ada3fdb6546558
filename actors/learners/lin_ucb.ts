import { builtIn } from "../../streams/agent/isolation.ts";
import type { Learner, Logic, Proposal, Setting } from "../../streams/agent/logic.ts";
import type { AgentEvent } from "../../streams/events/events.ts";
import { armPolicies } from "../../streams/model/policy.ts";
import { demandBandit, rewardDeviation } from "../../streams/model/problem.ts";
import { type ContextModel, ContextRegression } from "../bounds/context_model.ts";
import { fitting, type LinearModel, LinearRegression } from "../math/linear_model.ts";
import { argmax } from "../math/vector.ts";
import { anyPending, inTurn, type TurnOptions } from "./best_arm.ts";
import { extended } from "./more_arms.ts";

/** Options of {@linkcode linUcb} and {@linkcode linThompson}. */
export interface LinUcbOptions {
  /** A constant width, for rewards scaled to at most 1. */
  readonly beta?: number;
  /** The ridge λ; 1 by default. */
  readonly lambda?: number;
  /** One model for all arms, the default where arms have features; or one for each arm. */
  readonly model?: "shared" | "per-arm";
}

/**
 * LinUCB for linear and contextual bandits: the highest `φ·θ̂ + β·‖φ‖`. By default β is OFUL's
 * radius; or 1 where only the visitor has features, since nothing then limits θ. Ties go to the
 * lowest arm, but for the turns that arms take while rewards are pending.
 */
export function linUcb(options: LinUcbOptions & TurnOptions = {}): Learner {
  const fixed = ({ problem }: Setting): boolean =>
    !problem.contexts && (options.model ?? "shared") === "shared";
  return builtIn({
    name: "lin-ucb",
    create(setting): Logic<unknown, number, Proposal> {
      const logic: Scoring = (fixed(setting) ? onFixedArms : onContexts)(setting, options);
      // With fresh features and one model, an arm's number says nothing of what is known of it.
      const nameless = setting.problem.contexts?.armFeatures && options.model !== "per-arm";
      return options.takeTurns === false || nameless ? logic : takingTurns(logic, setting);
    },
  });
}

type Scoring = Logic<unknown, number, Proposal>;

interface Turns {
  model: unknown;
  /** 1 for each arm that has a result. */
  readonly tried: Uint8Array;
  lastSettled: number;
}

/**
 * While rewards are pending, the untried arms that outscore every tried one take turns, or else
 * those that tie for the best, as they do in a new segment. Otherwise each would have all the
 * traffic for a whole delay.
 */
function takingTurns(logic: Scoring, { problem }: Setting): Logic<Turns, number, Proposal> {
  const { open: [open], actions } = problem;
  const policies = armPolicies(problem);
  return {
    plain: true,
    initial: () => ({ model: logic.initial(), tried: new Uint8Array(actions), lastSettled: 0 }),
    carryOver: logic.carryOver && (({ model, tried, lastSettled }) => (
      {
        model: logic.carryOver!(model),
        tried: extended(new Uint8Array(actions), tried),
        lastSettled,
      }
    )),
    evolve(turns: Turns, event: AgentEvent): Turns {
      turns.lastSettled = event.episode;
      if (event.type === "EpisodeCompleted") turns.tried[event.actions[0]] = 1;
      turns.model = logic.evolve(turns.model, event);
      return turns;
    },
    decide({ model, tried, lastSettled }, episode, random, context): Proposal {
      const proposal = logic.decide(model, episode, random, context);
      if (!anyPending(episode, lastSettled)) return proposal;
      const scores = proposal.scores!;
      let bar = -Infinity;
      for (const arm of open) if (tried[arm]) bar = Math.max(bar, scores[arm]);
      const above = open.filter((arm) => scores[arm] > bar);
      const due = above.length > 0 ? above : open.filter((arm) => scores[arm] === bar);
      return { policy: policies[inTurn(due, episode)] ?? proposal.policy, scores };
    },
  };
}

/** Arms whose features never change keep their fits and widths from round to round. */
function onFixedArms(
  { problem, delta }: Setting,
  { beta, lambda = 1 }: LinUcbOptions,
): Logic<LinearModel, number, Proposal> {
  demandBandit(problem, "lin-ucb", "use lsvi-ucb");
  const sigma = rewardDeviation(problem);
  const policies = armPolicies(problem);
  const scores = new Float64Array(problem.actions);
  const regression = new LinearRegression(problem, lambda, "lin-ucb");
  return {
    ...fitting(regression),
    decide({ ridges }): Proposal {
      const { fitted, variance } = ridges[0];
      const width = beta ?? regression.radius(ridges[0], 0, 0, sigma, delta);
      scores.set(regression.design.projector.widen(fitted, variance, width));
      return { policy: policies[argmax(scores, problem.open[0])], scores };
    },
  };
}

function onContexts(
  { problem, delta }: Setting,
  { beta, lambda = 1, model: kind }: LinUcbOptions,
): Logic<ContextModel, number, Proposal> {
  const regression = new ContextRegression(problem, lambda, "lin-ucb", kind);
  const constant = beta ?? (regression.design.byArm ? undefined : 1);
  const { open: [open] } = problem;
  const policies = armPolicies(problem);
  const scores = new Float64Array(problem.actions);
  return {
    plain: true,
    initial: () => regression.initial(),
    carryOver: (model) => regression.carryOver(model),
    evolve: (model, event) => regression.evolve(model, event),
    decide(model, _episode, _random, context): Proposal {
      for (const arm of open) {
        const width = constant ?? regression.radius(model, regression.modelOf(arm), delta);
        scores[arm] = regression.estimate(model, context, arm, width);
      }
      return { policy: policies[argmax(scores, open)], scores };
    },
  };
}
