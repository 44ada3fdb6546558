/**
 * Counts, over many seeds, the runs in which a certified wrapper broke its constraint.
 * Usage: deno run -A bench/safety.ts [seeds]
 */
import { quiet } from "../scenarios/files/context.ts";
import { Files } from "../scenarios/files/files.ts";
import { assemble } from "../scenarios/simulate/assemble.ts";
import { loadScenario } from "../scenarios/spec/load.ts";

const seeds = Number(Deno.args[0] ?? 200);
const unknown = { baselineValue: "unknown" };
const EVERYWHERE = [
  { kind: "lcbce" },
  { kind: "lcbce", ...unknown },
  { kind: "lcbce", bound: "model" },
  { kind: "cucbvi" },
  { kind: "step-mix" },
  { kind: "step-no-mix" },
  { kind: "eps-mix" },
];
const ARMS = [{ kind: "conservative-ucb" }, { kind: "clucb2" }];
const drawn = { "environment.resample": true, "environment.noise": 0.1 };
const SETTINGS = [
  { name: "tabular", learner: "ucbvi", wrappers: EVERYWHERE, more: {} },
  { name: "bandit", learner: "ucb", wrappers: [...EVERYWHERE, ...ARMS], more: {} },
  {
    name: "linear-bandit",
    learner: "lin-ucb",
    wrappers: [...EVERYWHERE, ...ARMS, { kind: "clucb" }],
    more: drawn,
  },
  {
    name: "linear-mdp",
    learner: "lsvi-ucb",
    wrappers: EVERYWHERE,
    more: { ...drawn, "environment.actions": 20 },
  },
];

const context = quiet(Files.under("."));
for (const { name, learner, wrappers, more } of SETTINGS) {
  const agents = [
    { name: "unguarded", learner },
    ...wrappers.map((one) => ({ name: Object.values(one).join(" "), learner, wrappers: [one] })),
  ];
  const constraint = { alpha: 0.2, delta: 0.05 };
  const alpha = name.includes("bandit") ? { "constraint.alpha": 0.05 } : {};
  const overrides = { ...more, agents, seeds, episodes: 1000, constraint, ...alpha };
  const rows: Record<string, { certified: number; broken: number; explored: number }> = {};
  for (const spec of loadScenario(name, overrides).runs) {
    const summary = await (await assemble(spec, context)).play();
    const row = rows[summary.agent] ??= { certified: 0, broken: 0, explored: 0 };
    const judged = summary.guards.length > 0 ? summary.guards : ["cumulative"];
    if (summary.guarantee === "certified") row.certified++;
    if (judged.some((constraint) => summary.violations[constraint] > 0)) row.broken++;
    if (summary.baselineEpisodes < summary.episodes) row.explored++;
  }
  console.log(`${name}: runs out of ${seeds}, of 1,000 episodes each`);
  console.table(rows);
}
