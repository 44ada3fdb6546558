import { dirname, relative, sep } from "node:path";
import { withoutBaselineEpisodes } from "../../../actors/learners/without_baseline.ts";
import { InputError } from "../../../streams/model/errors.ts";
import { WRAPPERS } from "../../define/catalogue/agents.ts";
import { BASELINES } from "../../define/catalogue/baselines.ts";
import { SIMULATED_LEARNERS } from "../../define/catalogue/command.ts";
import { create } from "../../define/catalogue/component.ts";
import { HISTORIES } from "../../define/catalogue/data.ts";
import { environmentSpecOf } from "../../define/catalogue/environments.ts";
import { environmentWith } from "../../define/catalogue/metrics.ts";
import { monitorsOf } from "../../define/catalogue/monitors.ts";
import type { CommandLearner } from "../../define/command/learner.ts";
import { openTables } from "../../define/data/sheet/formats.ts";
import type { RunSpec } from "../../define/spec/load.ts";
import { pathsOf } from "../../define/spec/paths.ts";
import { groupOf } from "../../define/spec/portfolio.ts";
import type { AgentSpec } from "../../define/spec/schema.ts";
import type { Context, EnvironmentContext, RunContext } from "../../support/files/context.ts";
import { type Parts, prepare, type PreparedRun, type RunOptions } from "./prepare.ts";

/** Makes a run's parts from the catalogue. Runs that share an environment make it once. */
export async function partsOf(
  { scenario }: RunSpec,
  context: Context,
): Promise<Parts> {
  const { files } = context;
  const { seed, agents: [agent], history, metrics } = scenario;
  const spec = environmentSpecOf(scenario);
  await openTables(files, pathsOf([spec, scenario.baseline, history]));
  const world = [spec, spec.resample ? seed : null, metrics];
  const environment = await files.memo(
    world,
    () => environmentWith(metrics, spec, { ...context, seed }),
  );
  const table = environment.simulator &&
    pathsOf([scenario.baseline, history]).find(({ role }) => role === "data");
  if (table) {
    throw new InputError(
      `${table.path} names states from a table, and this environment is sampled; drop history, ` +
        `and use the baseline own, uniform, or pevi with a number of trajectories`,
    );
  }
  const within = { ...context, environment };
  return {
    ...await agentPartsOf(agent, { ...within, seed }),
    environment,
    baseline: await files.memo(
      [world, "baseline", scenario.baseline],
      () => create(BASELINES, scenario.baseline, within),
    ),
    history: history &&
      await files.memo([world, "history", history], () => create(HISTORIES, history, within)),
    constraint: scenario.constraint,
    feedback: scenario.feedback &&
      { batch: scenario.feedback.batch, delay: scenario.feedback.delay },
    metrics: metrics && Object.fromEntries(
      Object.entries(metrics).map(([name, { column: _, columns: __, ...own }]) => [name, own]),
    ),
    goal: scenario.goal,
    until: scenario.until,
    finish: scenario.finish,
    tolerance: scenario.tolerance,
    monitors: await monitorsOf(scenario.monitors, context),
    episodes: scenario.episodes,
    seed,
    name: agent.name,
  };
}

/** Makes a learner and its wrappers from the catalogue. */
export async function agentPartsOf(
  { learner: { seesBaseline = true, ...spec }, wrappers }: Omit<AgentSpec, "name">,
  context: RunContext & EnvironmentContext,
): Promise<Pick<Parts, "learner" | "dismissLearner"> & Required<Pick<Parts, "wrappers">>> {
  const learner = await create(SIMULATED_LEARNERS, spec, context);
  return {
    learner: seesBaseline ? learner : withoutBaselineEpisodes(learner),
    dismissLearner: spec.kind === "command" ? (learner as CommandLearner).dismiss : undefined,
    wrappers: await Promise.all(wrappers.map((one) => create(WRAPPERS, one, context))),
  };
}

/** From a specification to a run that is ready to play. `dataDir` goes into its header. */
export async function assemble(
  spec: RunSpec,
  context: Context,
  dataDir: string | null = null,
  replaced?: Partial<RunOptions>,
): Promise<PreparedRun> {
  const { scenario, settings, plannedBy } = spec;
  const files = pathsOf(scenario).map((file) => ({
    ...file,
    sha256: context.files.sha256(file.path),
  }));
  const parts = await partsOf(spec, context);
  const group = groupOf(scenario);
  try {
    return prepare({ ...parts, ...replaced }, {
      scenario,
      settings,
      ...group !== undefined && { group },
      files,
      dataDir: files.length > 0 ? dataDir : null,
    }, plannedBy);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(`agent "${parts.name}": ${error.message}`);
  }
}

/** The way from a log to the folder that its scenario's paths start from. */
export function dataDirOf(log: string, folder: string): string {
  return relative(dirname(log), folder).split(sep).join("/") || ".";
}
