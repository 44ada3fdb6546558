import { metricsOf } from "../../../actors/experiment/metrics.ts";
import { rewardRangeOf } from "../../../streams/model/aims.ts";
import { warmStarted } from "../../../actors/learners/warm_start.ts";
import { withoutBaselineEpisodes } from "../../../actors/learners/without_baseline.ts";
import { Agent } from "../../../streams/agent/agent.ts";
import { builtIn } from "../../../streams/agent/isolation.ts";
import type { Learner, Setting } from "../../../streams/agent/logic.ts";
import { settingFrom } from "../../../streams/agent/setting.ts";
import type { Backlog } from "../../../streams/agent/settlement.ts";
import { Pipeline } from "../../../streams/agent/pipeline.ts";
import {
  type AddedCategory,
  type ComponentSpec,
  type ExperimentSpec,
  firstArms,
  type WarmStart,
} from "../../../streams/events/live.ts";
import { deterministic, type MarkovPolicy } from "../../../streams/model/policy.ts";
import { type Problem, unknownBandit } from "../../../streams/model/problem.ts";
import { control } from "../../../streams/wrappers/control.ts";
import { LEARNERS, WRAPPERS } from "../catalogue/agents.ts";
import { create } from "../catalogue/component.ts";
import { withEarlierDefaults } from "../catalogue/earlier_defaults.ts";
import { quiet } from "../../support/files/context.ts";
import type { Files } from "../../support/files/files.ts";
import { LIMITS } from "./limits.ts";
import { encodingIn } from "./encoding.ts";

/** All that a live agent is built from. */
interface AgentPlan {
  readonly spec: ExperimentSpec;
  /** The learner in force, which may not be the one that the experiment started with. */
  readonly learner: ComponentSpec;
  /** Every arm that the experiment has had, in order. */
  readonly arms: readonly { readonly arm: string; readonly retired?: boolean }[];
  readonly categories?: readonly AddedCategory[];
  readonly warmStart?: WarmStart;
  readonly seed: number;
  /** The format that its decisions are written in. Before 3, none kept a control group. */
  readonly formatVersion: number;
  /** How many were made before it came to that format. */
  readonly earlierDecisions?: number;
  readonly files: Files;
  /** For each named metric, what is known of each arm, if `spec` may lack the later ones. */
  readonly perArm?: readonly (readonly number[] | undefined)[];
  /** The release that began the experiment, whose defaults it keeps. Absent for a new one. */
  readonly version?: string;
}

/** An experiment's agent, and the way to tell it a caller's candidate. */
export interface LiveAgent {
  readonly agent: Agent;
  readonly baseline: MarkovPolicy;
  readonly problem: Problem;
  readonly named: Setting["named"];
  /** Tells `caller` which arm to propose. */
  nominate(action: number): void;
}

function problemOf({ spec, arms, categories }: AgentPlan, named: LiveAgent["named"]): Problem {
  const range = named ? rewardRangeOf(named.metrics[named.goal]) : spec.reward.range;
  const actions = spec.arms ? arms.length : LIMITS.arms;
  return {
    ...unknownBandit(actions, range),
    firstActions: spec.arms?.length,
    contexts: encodingIn(spec, categories)?.contexts,
  };
}

function namedIn({ spec, arms, perArm }: AgentPlan): LiveAgent["named"] {
  if (!spec.metrics) return undefined;
  const { metrics, goal } = metricsOf(
    spec,
    (perArm ? firstArms(spec) : arms).map(({ arm }) => arm),
  );
  return {
    goal,
    metrics: metrics.map((one, i) => perArm?.[i] ? { ...one, perArm: perArm[i] } : one),
  };
}

/** Only the learner is told of retired arms: a bound that split δ among them must go on doing so. */
function amongActive(learner: Learner, { arms }: AgentPlan): Learner {
  return builtIn({
    name: learner.name,
    create(setting): ReturnType<Learner["create"]> {
      const open = [setting.problem.open[0].filter((action) => !arms[action].retired)];
      return learner.create(settingFrom(setting, { problem: { ...setting.problem, open } }));
    },
  }, learner);
}

/** Makes the agent from the catalogue, or throws an `InputError` that says what does not fit. */
export async function liveAgent(plan: AgentPlan, backlog?: Backlog): Promise<LiveAgent> {
  const { spec, arms, seed, files, version = "" } = plan;
  const named = namedIn(plan);
  const problem = problemOf(plan, named);
  const labels = { states: ["start"], actions: arms.map(({ arm }) => arm) };
  // Components read only its public description.
  const environment = { problem, labels, dynamics: [], reachable: [] };
  const context = { ...quiet(files), environment };
  const policies: MarkovPolicy[] = [];
  const pull = (action: number): MarkovPolicy => policies[action] ??= deterministic([[action]]);
  const baseline = pull(labels.actions.indexOf(spec.baseline));

  let nominee = baseline;
  const caller: Learner<null> = {
    name: "caller",
    create: () => ({
      plain: true,
      initial: () => null,
      carryOver: () => null,
      evolve: () => null,
      decide: () => ({ policy: nominee }),
    }),
  };
  const { seesBaseline = true, ...learnerSpec } = withEarlierDefaults(plan.learner, version);
  const learner = learnerSpec.kind === "caller" ? builtIn(caller) : amongActive(
    warmStarted(
      await create(LEARNERS, learnerSpec as ComponentSpec, context),
      plan.warmStart?.examples ?? [],
    ),
    plan,
  );
  const options = {
    problem,
    baseline,
    constraint: spec.constraint,
    learner: seesBaseline ? learner : withoutBaselineEpisodes(learner),
    wrappers: await Promise.all(
      spec.wrappers.map((one) => create(WRAPPERS, withEarlierDefaults(one, version), context)),
    ),
    seed,
    late: true,
    comparesArms: true,
    named,
    retired: arms.flatMap(({ retired }, action) => retired ? action : []),
    baselineValue: spec.baselineValue,
  };
  const { definitions } = new Pipeline(options.wrappers, baseline);
  const guarding = definitions.filter(({ guards }) => guards);
  const needsControl = plan.formatVersion >= 3 && guarding.length > 0 &&
    !guarding.some(({ followsBaseline }) => followsBaseline);
  const agent = new Agent({ ...options, checks: needsControl ? [control()] : [] }, backlog);
  agent.continueFormat(plan.formatVersion);
  agent.continueEarlierRelease(plan.formatVersion < 3 ? Infinity : plan.earlierDecisions ?? 0);
  return {
    agent,
    problem,
    named,
    baseline,
    nominate: (action) => void (nominee = pull(action)),
  };
}
