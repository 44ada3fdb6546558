import { rewardScale } from "../math/linear_model.ts";
import { addOuter, identity, solveGram } from "../math/solve.ts";
import { dot } from "../math/vector.ts";
import type { Dynamics, Environment } from "./environment.ts";

/** How far from linear a model may be, and a norm above its limit: rounding, and no more. */
const ROUNDING = 1e-10;

/**
 * Checks what a linear bound assumes: at every step, scaled rewards are φ·θ with ‖θ‖ ≤ Bθ, and
 * transitions are φ·μ with ‖μV‖ ≤ Bμ·max|V|. Returns the assumption that fails, if one does.
 * It fits θ and μ and then checks them, so a poor fit can only withhold a certificate.
 */
export function linearityFault({ problem, dynamics, rounds }: Environment): string | undefined {
  if (problem.contexts) {
    return rounds?.linear ? undefined : "rewards are not known to be linear in the contexts";
  }
  const { features, states, horizon } = problem;
  if (!features) return "the environment has no features";
  const scale = rewardScale(problem);
  for (const [step, now] of dynamics.entries()) {
    const at = dynamics.length > 1 ? ` at step ${step}` : "";
    const fit = fitter(now, features.values, features.dimension);
    const theta = fit(now.meanReward.map((reward) => reward / scale));
    if (!(theta.error <= ROUNDING)) return notLinear(`rewards${at}`, theta.error * scale);
    const thetaNorm = Math.hypot(...theta.weights);
    if (thetaNorm > features.thetaNorm + ROUNDING) {
      return `rewards${at} need ‖θ‖ = ${thetaNorm.toPrecision(4)}, above thetaNorm = ` +
        features.thetaNorm.toPrecision(4);
    }
    if (step === horizon - 1) continue;
    const mass = new Float64Array(features.dimension);
    for (let state = 0; state < states; state++) {
      const mu = fit(chanceOf(now, state));
      if (!(mu.error <= ROUNDING)) return notLinear(`transitions${at}`, mu.error);
      mu.weights.forEach((weight, i) => mass[i] += Math.abs(weight));
    }
    const muNorm = Math.hypot(...mass);
    if (muNorm > features.muNorm + ROUNDING) {
      return `transitions${at} need ‖μ‖ = ${muNorm.toPrecision(4)}, above muNorm = ` +
        features.muNorm.toPrecision(4);
    }
  }
  return undefined;
}

/** The same for a bound on costs: at every step they are φ·γ, with ‖γ‖ ≤ √d. */
export function costLinearityFault({ problem, dynamics, costs }: Environment): string | undefined {
  const { features } = problem;
  if (!features || !costs) return "the environment has no features, or no costs";
  const most = Math.sqrt(features.dimension);
  for (const [step, now] of dynamics.entries()) {
    const { weights, error } = fitter(now, features.values, features.dimension)(costs[step]);
    const subject = dynamics.length > 1 ? `costs at step ${step}` : "costs";
    if (!(error <= ROUNDING)) return notLinear(subject, error);
    const norm = Math.hypot(...weights);
    if (norm > most + ROUNDING) {
      return `${subject} need ‖γ‖ = ${norm.toPrecision(4)}, above √d = ${most.toPrecision(4)}; ` +
        `give costs in larger units`;
    }
  }
  return undefined;
}

function notLinear(subject: string, error: number): string {
  return `${subject} are not linear in the features (off by up to ${error.toPrecision(2)})`;
}

/** Each pair's probability of going on from `state`. */
function chanceOf({ offsets, next, done, probability }: Dynamics, state: number): Float64Array {
  return Float64Array.from({ length: offsets.length - 1 }, (_, pair) => {
    let chance = 0;
    for (let i = offsets[pair]; i < offsets[pair + 1]; i++) {
      if (next[i] === state && !done[i]) chance += probability[i];
    }
    return chance;
  });
}

/** Least squares of least norm over the open pairs: a slight ridge, refined until its bias is gone. */
function fitter(
  { offsets }: Dynamics,
  features: Float64Array,
  dimension: number,
): (targets: Float64Array) => { weights: Float64Array; error: number } {
  const pairs = [...offsets.keys()].filter((pair) => offsets[pair + 1] > offsets[pair]);
  const gram = identity(dimension, 1e-9 * (dot(features, features) || 1));
  for (const pair of pairs) addOuter(gram, features, pair * dimension);
  return (targets) => {
    const weights = new Float64Array(dimension);
    for (let round = 0;; round++) {
      const pull = new Float64Array(dimension);
      let error = 0;
      for (const pair of pairs) {
        const residual = targets[pair] - dot(features, weights, pair * dimension);
        error = Math.max(error, Math.abs(residual));
        for (let i = 0; i < dimension; i++) pull[i] += residual * features[pair * dimension + i];
      }
      if (error < 1e-14 || round === 30) return { weights, error };
      solveGram(gram, pull).forEach((change, i) => weights[i] += change);
    }
  };
}
