import { demand, InputError } from "../../streams/model/errors.ts";
import type { SampledPolicy } from "../../streams/model/policy.ts";
import type { Problem, SampledStates, Trajectory } from "../../streams/model/problem.ts";
import { greedyAction, type LinearQ, qOf, type StateView } from "../../streams/model/rule.ts";
import { demandConditioned, rewardScale } from "./linear_model.ts";
import { addOuter, identity, invertGram, type Matrix } from "./solve.ts";
import { dot } from "./vector.ts";

/** What a linear method has seen at one step of a sampled environment. */
interface Seen {
  /** Λ = λI + Σ φφᵀ. */
  readonly gram: Matrix;
  /** Λ⁻¹. It is replaced and never edited, since policies hold it. */
  inverse: readonly number[];
  /** Σ φ·r. */
  readonly moment: Float64Array;
  /** The transitions that had a next step: φ of the action taken, and where it led. */
  readonly moves: { readonly phi: Float64Array; readonly next: StateView }[];
}

export type SampledModel = readonly Seen[];

/** How far a step's Q stands from its estimate, and its limits. */
export type Width = Omit<LinearQ, "weights" | "inverse">;

/**
 * `LinearRegression` where the states cannot be listed. It keeps every transition, as the papers
 * do, so a pass costs time in proportion to the episodes seen.
 */
export class SampledRegression {
  readonly scale: number;
  readonly #sampled: SampledStates;

  constructor(readonly problem: Problem, readonly lambda: number, readonly user: string) {
    demand(lambda > 0, `${user}'s lambda`, lambda, "above 0");
    this.#sampled = problem.sampled!;
    this.scale = rewardScale(problem);
  }

  initial(): SampledModel {
    const { dimension } = this.#sampled;
    return Array.from({ length: this.problem.horizon }, () => ({
      gram: identity(dimension, this.lambda),
      inverse: Array.from(identity(dimension, 1 / this.lambda)),
      moment: new Float64Array(dimension),
      moves: [],
    }));
  }

  observe(model: SampledModel, { visited, actions, rewards }: Trajectory): void {
    if (visited?.length !== actions.length + 1) {
      throw new InputError(`${this.user} was given a trajectory without the states it visited`);
    }
    const { dimension: d } = this.#sampled;
    const views = actions.map((_, step) => this.#sampled.view(visited[step], step));
    actions.forEach((action, step) => {
      const seen = model[step];
      const phi = views[step].features.slice(action * d, (action + 1) * d);
      demandConditioned(dot(phi, phi) / this.lambda, this.lambda, this.user);
      addOuter(seen.gram, phi, 0);
      seen.inverse = Array.from(invertGram(seen.gram));
      for (let i = 0; i < d; i++) seen.moment[i] += phi[i] * rewards[step] / this.scale;
      if (step + 1 < actions.length) seen.moves.push({ phi, next: views[step + 1] });
    });
  }

  /** A step's Q, with w = Λ⁻¹·Σ φ·(r + V(x')) for next-step values `later`. */
  fit(
    model: SampledModel,
    step: number,
    later: (next: StateView) => number,
    width: Width,
  ): LinearQ {
    const { inverse, moment, moves } = model[step];
    const target = moment.slice();
    for (const { phi, next } of moves) {
      const value = later(next);
      for (let i = 0; i < phi.length; i++) target[i] += phi[i] * value;
    }
    const weights = Array.from(target, (_, i) => dot(inverse, target, i * target.length));
    return { weights, inverse, ...width };
  }

  /** Greedy backward induction: LSVI-UCB with a bonus, and PEVI with a penalty. */
  plan(model: SampledModel, widthAt: (step: number) => Width): SampledPolicy {
    const steps: LinearQ[] = [];
    for (let step = this.problem.horizon - 1; step >= 0; step--) {
      const [q] = steps;
      const later = (next: StateView): number => qOf(q, next, greedyAction(q, next));
      steps.unshift(this.fit(model, step, later, widthAt(step)));
    }
    return { kind: "sampled", rule: { kind: "greedy", steps } };
  }
}
