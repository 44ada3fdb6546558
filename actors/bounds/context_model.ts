import type { AgentEvent } from "../../streams/events/events.ts";
import type { Context } from "../../streams/model/context.ts";
import { demand, InputError } from "../../streams/model/errors.ts";
import { demandBandit, type Problem, rewardDeviation } from "../../streams/model/problem.ts";
import { rewardScale } from "../math/linear_model.ts";
import {
  addSparse,
  emptySparseRidge,
  type Sparse,
  sparseDot,
  type SparseRidge,
  widthAt,
} from "../math/sparse_ridge.ts";

/** The most numbers that one component's models may hold, at 8 bytes each. */
const MAX_ENTRIES = 50_000_000;

/** Where a bandit's feature vectors come from. */
interface Design {
  readonly dimension: number;
  readonly thetaNorm: number;
  /** Whether arms differ in their features, so that one θ can tell them apart. */
  readonly byArm: boolean;
  at(context: Context | undefined, arm: number): Sparse;
}

function designOf({ contexts = {}, features }: Problem): Design | undefined {
  const every = (length: number): number[] => Array.from({ length }, (_, i) => i);
  const ofVisitor = (dimension: number, at: Design["at"]): Design => (
    { dimension, thetaNorm: Math.sqrt(dimension), byArm: false, at }
  );
  if (contexts.armFeatures) {
    const indices = every(contexts.armFeatures.dimension);
    const at: Design["at"] = (context, arm) => ({ indices, values: context!.armFeatures![arm] });
    return { ...contexts.armFeatures, byArm: true, at };
  }
  if (contexts.features) return ofVisitor(contexts.features, (context) => context!.features!);
  if (contexts.segments) {
    const indicators = contexts.segments.map((_, index) => ({ indices: [index], values: [1] }));
    return ofVisitor(indicators.length, (context) => indicators[context!.segment!]);
  }
  if (!features) return undefined;
  const { dimension, thetaNorm, values } = features;
  const indices = every(dimension);
  const at: Design["at"] = (_, arm) => (
    { indices, values: values.subarray(arm * dimension, (arm + 1) * dimension) }
  );
  return { dimension, thetaNorm, byArm: true, at };
}

/** What a linear method has seen of a bandit with contexts. */
export interface ContextModel {
  /** One for all arms, or one for each. */
  readonly ridges: readonly SparseRidge[];
  /** The context of the episode whose events are being taken in. */
  context: Context | undefined;
}

/**
 * The regression of a bandit's rewards on each round's features, in scaled units. Arms that have
 * features of their own share one model by default. With the visitor's features, or an indicator
 * of the segment, each arm has its own.
 */
export class ContextRegression {
  readonly design: Design;
  readonly shared: boolean;
  readonly scale: number;
  /** σ of a scaled reward. */
  readonly sigma: number;
  readonly #models: number;

  /** `user` names the component that wants the model, for the refusals. */
  constructor(
    problem: Problem,
    readonly lambda: number,
    user: string,
    model?: "shared" | "per-arm",
  ) {
    demandBandit(problem, user, "use lsvi-ucb");
    const design = designOf(problem);
    if (!design) {
      throw new InputError(
        `${user} needs features, and this environment has none; ` +
          `use a linear or a contextual environment, or a method for arms`,
      );
    }
    demand(lambda >= 1e-9, `${user}'s lambda`, lambda, "1e-9 or more");
    const known = model === undefined || model === "shared" || model === "per-arm";
    demand(known, `${user}'s model`, model, "shared or per-arm");
    if (model === "shared" && !design.byArm) {
      throw new InputError(
        `${user}'s shared model tells arms apart by their features, and here only the visitor ` +
          `has any; use model: per-arm`,
      );
    }
    this.design = design;
    this.shared = design.byArm && model !== "per-arm";
    this.scale = rewardScale(problem);
    this.sigma = rewardDeviation(problem) / this.scale;
    this.#models = this.shared ? 1 : problem.actions;
    if (this.#models * design.dimension ** 2 / 2 > MAX_ENTRIES) {
      throw new InputError(
        `${user} cannot hold ${this.#models} models of ${design.dimension} features each: arms × ` +
          `features² must be at most ${(2 * MAX_ENTRIES).toLocaleString("en")}; use fewer features`,
      );
    }
  }

  initial(): ContextModel {
    return this.carryOver({ ridges: [], context: undefined });
  }

  /** An arm that is new has an empty model. */
  carryOver({ ridges, context }: ContextModel): ContextModel {
    const ridgeOf = (_: unknown, i: number): SparseRidge =>
      ridges[i] ?? emptySparseRidge(this.design.dimension, this.lambda);
    return { ridges: Array.from({ length: this.#models }, ridgeOf), context };
  }

  evolve(model: ContextModel, event: AgentEvent): ContextModel {
    if (event.type === "PolicyProposed") model.context = event.context;
    else if (event.type === "EpisodeCompleted") {
      const arm = event.actions[0];
      const x = this.design.at(model.context, arm);
      addSparse(model.ridges[this.modelOf(arm)], x, event.rewards[0] / this.scale);
    }
    return model;
  }

  /** Which of the models an arm's rewards go to. */
  modelOf(arm: number): number {
    return this.shared ? 0 : arm;
  }

  /** φ·θ̂ + β·‖φ‖ in Λ⁻¹, for an arm in a context. */
  estimate(model: ContextModel, context: Context | undefined, arm: number, beta: number): number {
    const ridge = model.ridges[this.modelOf(arm)];
    const x = this.design.at(context, arm);
    return sparseDot(x, ridge.weights) + beta * widthAt(ridge, x);
  }

  /** OFUL's radius (Abbasi-Yadkori et al. 2011) for one of the models, which share δ equally. */
  radius(model: ContextModel, index: number, delta: number): number {
    const evidence = model.ridges[index].logDet + 2 * Math.log(this.#models / delta);
    return this.sigma * Math.sqrt(evidence) + Math.sqrt(this.lambda) * this.design.thetaNorm;
  }
}
