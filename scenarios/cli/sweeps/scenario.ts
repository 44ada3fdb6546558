import { InputError } from "../../../streams/model/errors.ts";
import { BUILT_IN } from "../../define/builtin/mod.ts";
import { claimed } from "../../support/files/claim.ts";
import { parseSettings, parseYaml } from "../../support/files/yaml.ts";
import { openScenario } from "../../define/spec/load.ts";
import { demandVacant, Folder } from "../../sweep/folder.ts";
import { planOf, type SweepPlan } from "../../sweep/plan.ts";
import { localRunner } from "../../sweep/pool.ts";
import { warningsIn } from "../../sweep/remarks.ts";
import { inspect } from "../../sweep/sweep.ts";
import type { Runner } from "../../sweep/task.ts";
import { commandLine } from "../../support/text/command_line.ts";
import { counted, number } from "../../support/text/numbers.ts";
import { suggest } from "../../support/text/words.ts";
import type { OutputFlags } from "./conclude.ts";
import { finishSweep, queueRunner } from "./conduct.ts";
import { pad, paragraph, widest } from "../terminal/layout.ts";
import { paint, say, sayJson, tell } from "../terminal/terminal.ts";

interface ScenarioFlags extends OutputFlags {
  readonly episodes?: number;
  readonly seed?: number;
  readonly seeds?: number;
  readonly set?: readonly string[];
  readonly out?: string;
  readonly log: boolean;
  readonly report: boolean;
  readonly jobs?: number;
  readonly queue?: string;
  readonly failOn?: readonly string[];
}

/** Runs a scenario into a new folder, and says what it came to. With no name, lists the built-in. */
export async function scenario(name: string | undefined, flags: ScenarioFlags): Promise<void> {
  if (name === undefined) return list(flags.json);
  const { episodes, seed, seeds, out, jobs, queue, report, failOn = [] } = flags;
  const given = Object.entries({ episodes, seed, seeds }).filter(([, value]) =>
    value !== undefined
  );
  const overrides = { ...parseSettings(flags.set ?? []), ...Object.fromEntries(given) };
  const plan = planOf(await openScenario(name, overrides));
  if (out !== undefined) demandVacant(out);

  const local = localRunner(jobs, plan);
  let runner: Runner = local;
  try {
    if (queue !== undefined) runner = await queueRunner(queue);
    const { remarks, monitors } = await inspect(plan, local, name);
    if (runner !== local) local.close();
    for (const monitor of failOn.filter((monitor) => !monitors.includes(monitor))) {
      throw new InputError(
        `--fail-on ${monitor}: ${name} has no such monitor; ${suggest(monitor, monitors)}`,
      );
    }
    // Workers share no disk with this machine, so their runs come back without logs.
    const outputs = { log: flags.log && !queue, report, failOn };
    const folder = Folder.create(out, { ...plan, warnings: warningsIn(remarks) }, outputs);
    remarks.forEach(tell);
    if (outputs.log) warnOfLogSize(plan);
    await claimed(folder.dir, () => finishSweep(folder, runner, flags));
  } finally {
    local.close();
    await runner.close();
  }
}

/** Bandits' logs take 70 to 170 bytes an episode, and longer episodes take more. */
const LOG_BYTES_AN_EPISODE = 100;

function warnOfLogSize({ runs }: SweepPlan): void {
  const episodes = runs.reduce((sum, { scenario }) => sum + scenario.episodes, 0);
  const gigabytes = episodes * LOG_BYTES_AN_EPISODE / 1e9;
  if (gigabytes < 0.3) return;
  tell(
    `The logs of these ${counted(episodes, "episode")} will take roughly ${
      number(gigabytes, 1)
    } GB, ` +
      "and more if episodes are long. --no-log writes none, and remake makes any one of them later.",
  );
}

function list(json: boolean = false): void {
  const scenarios = Object.entries(BUILT_IN).map(([name, text]) => ({
    name,
    description: (parseYaml(text, name).data as { description: string }).description,
  }));
  if (json) return sayJson({ scenarios });
  const indent = widest(scenarios.map(({ name }) => name)) + 2;
  for (const { name, description } of scenarios) {
    say(
      pad(paint("bold", name), indent) + paragraph(description, " ".repeat(indent)),
    );
  }
  say(
    `\nRun one by its name, or a file of your own: ${commandLine("scenario", "tabular")}`,
  );
}
