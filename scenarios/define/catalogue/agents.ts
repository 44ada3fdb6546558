import { z } from "zod";
import { armsBound, armTotalsBound } from "../../../actors/bounds/arms.ts";
import { bettingBound } from "../../../actors/bounds/betting.ts";
import { featureTotalsBound } from "../../../actors/bounds/feature_totals.ts";
import { linearBound } from "../../../actors/bounds/linear.ts";
import { modelBoundFor } from "../../../actors/bounds/model.ts";
import { returnsBound } from "../../../actors/bounds/returns.ts";
import { tabularBound } from "../../../actors/bounds/tabular.ts";
import { abTest } from "../../../actors/learners/ab_testing.ts";
import { linThompson } from "../../../actors/learners/lin_thompson.ts";
import { linUcb } from "../../../actors/learners/lin_ucb.ts";
import { lsviUcb } from "../../../actors/learners/lsvi_ucb.ts";
import { slucbQvi } from "../../../actors/learners/slucb_qvi.ts";
import { thompson } from "../../../actors/learners/thompson.ts";
import { ucb } from "../../../actors/learners/ucb.ts";
import { ucbvi } from "../../../actors/learners/ucbvi.ts";
import type { Bound, PolicyBound } from "../../../streams/agent/bound.ts";
import type { Learner } from "../../../streams/agent/logic.ts";
import type { Wrapper } from "../../../streams/agent/wrapper.ts";
import { InputError } from "../../../streams/model/errors.ts";
import { demandBandit } from "../../../streams/model/problem.ts";
import { budgetExploration } from "../../../streams/wrappers/budget_exploration.ts";
import { budgetFirst } from "../../../streams/wrappers/budget_first.ts";
import { clucb2 } from "../../../streams/wrappers/clucb2.ts";
import { epsMix } from "../../../streams/wrappers/eps_mix.ts";
import { genCb } from "../../../streams/wrappers/gen_cb.ts";
import { lcbce } from "../../../streams/wrappers/lcbce.ts";
import type { CumulativeOptions } from "../../../streams/wrappers/cumulative.ts";
import type { PerEpisodeOptions } from "../../../streams/wrappers/per_episode.ts";
import { ramp } from "../../../streams/wrappers/ramp.ts";
import { ratchet } from "../../../streams/wrappers/ratchet.ts";
import { stepMix, stepNoMix } from "../../../streams/wrappers/step_mix.ts";
import type { RunContext } from "../../support/files/context.ts";
import {
  componentSchema,
  create,
  type Entry,
  entry,
  fromModule,
  type Kinds,
  MODULE,
  type Spec,
} from "./component.ts";
import { bySegment, FLOOR, positive, size, sizeOrTheory } from "./options.ts";

const takeTurns = z.boolean().optional();

const LINEAR = { beta: size, lambda: positive, model: z.enum(["shared", "per-arm"]).optional() };

/** The learners that a scenario can name. */
export const LEARNERS: Kinds<RunContext, Learner> = {
  "ucb": entry({ knownBaseline: z.boolean().optional(), bySegment }, ucb),
  "thompson": entry(
    { posterior: z.enum(["beta", "normal", "declared"]).optional(), halfLife: positive, bySegment },
    thompson,
  ),
  "ab-test": entry({
    episodes: z.int({ error: "expected how many episodes the test lasts, as a whole number" }).min(
      1,
    ),
  }, abTest),
  "lin-ucb": entry({ ...LINEAR, takeTurns }, linUcb),
  "lin-thompson": entry(LINEAR, linThompson),
  "ucbvi": entry({
    bonus: z.union([z.number().min(0), z.enum(["hoeffding", "bernstein"])], {
      error: "expected a number of 0 or more, hoeffding or bernstein",
    }).optional(),
    growing: z.boolean().optional(),
    takeTurns,
  }, ucbvi),
  "lsvi-ucb": entry({ beta: sizeOrTheory, lambda: positive }, lsviUcb),
  "slucb-qvi": entry({ beta: sizeOrTheory, lambda: positive }, slucbQvi),
  "module": entry(MODULE, (spec, context) => fromModule("learner", "create", spec, context)),
};

const width = z.enum(["returns", "wu", "ucb"]).optional();

const BOUNDS: Kinds<RunContext, Bound> = {
  "returns": entry(
    {
      inequality: z.enum(["best", "bernoulli", "bernstein"]).optional(),
      variance: z.enum(["worst", "own"]).optional(),
    },
    returnsBound,
  ),
  "betting": entry({}, bettingBound),
  "model": entry({}, (_, { environment }: RunContext) => modelBoundFor(environment.problem)),
  "arms": entry({ width }, armsBound),
  "tabular": entry({}, tabularBound),
  "linear": entry({ beta: sizeOrTheory, lambda: positive }, linearBound),
  "module": entry(MODULE, (spec, context) => fromModule("bound", "of", spec, context)),
};

const bound = componentSchema("bound", BOUNDS);
const GUARD = { ...FLOOR, baselineValue: z.enum(["known", "unknown"]).optional() };
/** `beta` and `lambda` on a wrapper are short for those of a linear bound. */
const BOUNDED = { ...GUARD, bound: bound.optional(), beta: sizeOrTheory, lambda: positive };

type BoundChoice = z.output<z.ZodObject<typeof BOUNDED>>;

const MODEL: Spec = { kind: "model" };

/** Betting needs a least return, which Gaussian noise does not have. */
function tightestTotal({ environment }: RunContext): Spec {
  return environment.problem.noise > 0 ? { kind: "returns", variance: "own" } : { kind: "betting" };
}

function boundOf(choice: BoundChoice, usual: Spec, context: RunContext): Promise<Bound> {
  const { bound, beta, lambda } = choice;
  if (beta === undefined && lambda === undefined) {
    return create(BOUNDS, bound ?? usual, context);
  }
  if (bound && bound.kind !== "model") {
    throw new InputError(
      `beta and lambda on a wrapper choose the linear bound, and this one also names the ` +
        `${bound.kind} bound; write bound: { kind: linear, beta: … }, or drop one of them`,
    );
  }
  return Promise.resolve(linearBound({ beta, lambda }));
}

function ledger(options: z.output<z.ZodObject<typeof GUARD>>): CumulativeOptions {
  const { alpha, floor, baselineValue } = options;
  return {
    alpha,
    floor,
    estimateBaseline: baselineValue === "unknown" ? returnsBound() : undefined,
  };
}

function perEpisode(wrap: (options: PerEpisodeOptions) => Wrapper): Entry<RunContext, Wrapper> {
  return entry(BOUNDED, async (options, context: RunContext) =>
    // The wrapper itself refuses a bound of the other kind, with the reason.
    wrap({ ...options, bound: await boundOf(options, MODEL, context) as PolicyBound }));
}

/** The wrappers that a scenario can name. */
export const WRAPPERS: Kinds<RunContext, Wrapper> = {
  "lcbce": entry(
    BOUNDED,
    async (options, context: RunContext) =>
      lcbce({ ...ledger(options), bound: await boundOf(options, tightestTotal(context), context) }),
  ),
  "ramp": entry({
    alpha: FLOOR.alpha,
    baselineAtMost: positive,
    bySegment,
    holdout: z.number().positive().lt(1).optional(),
  }, ramp),
  "ratchet": entry({ ...GUARD, bound: bound.optional() }, async (options, context: RunContext) => {
    // It always bets on returns, so naming that bound adds nothing.
    const model = options.bound?.kind === "betting" ? undefined : options.bound;
    return ratchet({
      ...options,
      bound: model && await create(BOUNDS, model, context) as PolicyBound,
    });
  }),
  "budget-exploration": entry({ ...FLOOR, constant: size }, budgetExploration),
  "step-mix": perEpisode(stepMix),
  "step-no-mix": perEpisode(stepNoMix),
  "eps-mix": perEpisode(epsMix),
  "conservative-ucb": entry({ ...GUARD, width }, (options, { environment }: RunContext) => {
    demandBandit(environment.problem, "conservative-ucb", "use lcbce or cucbvi");
    return lcbce({ ...ledger(options), name: "conservative-ucb", bound: armTotalsBound(options) });
  }),
  "budget-first": entry({ ...FLOOR, regret: size }, budgetFirst),
  "clucb": entry(
    { ...GUARD, lambda: positive },
    (options) => lcbce({ ...ledger(options), name: "clucb", bound: featureTotalsBound(options) }),
  ),
  "clucb2": entry(BOUNDED, async (options, context: RunContext) => {
    const bound = await boundOf(options, MODEL, context) as PolicyBound;
    return clucb2({ ...ledger(options), past: returnsBound(), bound });
  }),
  "cucbvi": entry(BOUNDED, async (options, context: RunContext) => {
    const bound = await boundOf(options, MODEL, context);
    return lcbce({ ...ledger(options), name: "cucbvi", bound, refresh: false });
  }),
  "gen-cb": entry(FLOOR, genCb),
  "module": entry(MODULE, (spec, context) => fromModule("wrapper", "call", spec, context)),
};
