import assert from "node:assert/strict";
import { build, lines, refuses } from "./support.ts";

const ROWS = lines("colour,size,kind,rule", "red,10,a,a", "blue,30,b,a", "red,15,b,b");
const COLUMN = { kind: "column", column: "rule" };
const labelled = (more = {}, baseline = COLUMN) => ({
  environment: { kind: "labelled", file: "f.csv", columns: { label: "kind" }, ...more },
  baseline,
});

async function rounds(scenario, text = ROWS) {
  const { environment } = await build(scenario, { "f.csv": text });
  return environment.rounds.cases.map(({ round: { means, context } }) => ({ means, ...context }));
}

Deno.test("each row is a round, whose baseline's column is no feature", async () => {
  assert.deepEqual(await rounds(labelled()), [
    { means: [1, 0], features: { indices: [0, 2], values: [1, -1] }, baselineArm: 0 },
    { means: [0, 1], features: { indices: [1, 2], values: [1, 1] }, baselineArm: 0 },
    { means: [0, 1], features: { indices: [0, 2], values: [1, -0.5] }, baselineArm: 1 },
  ]);
});

Deno.test("a spreadsheet's copy of the file gives the same rounds", async () => {
  const saved =
    "\ufeffColour;Size;Kind;Rule\r\n red ;10,0;a;a\r\nblue;30;b;a\r\n\r\nred;15;b;b\r\n";
  assert.deepEqual(await rounds(labelled(), saved), await rounds(labelled()));
});

Deno.test("use, ignore and categorical choose the features", async () => {
  const count = async (more) =>
    (await build(labelled(more), { "f.csv": ROWS })).environment.problem.contexts.features;
  assert.equal(await count({ use: ["colour"] }), 2);
  assert.equal(await count({ ignore: ["colour"] }), 2);
  assert.equal(await count({ categorical: ["size"] }), 5);
});

Deno.test("a column of rewards for each action, with segments", async () => {
  const text = lines("device,x,y", "phone,0.25,3", "desk,2,1");
  const scenario = labelled(
    { columns: { rewards: { left: "x", right: "y" }, segment: "device" } },
    { kind: "arm", arm: "right" },
  );
  const { environment: { problem, labels } } = await build(scenario, { "f.csv": text });
  assert.deepEqual([labels.actions, problem.rewardRange], [["left", "right"], [0.25, 3]]);
  assert.deepEqual(problem.contexts.segments, ["phone", "desk"]);
  assert.deepEqual(await rounds(scenario, text), [
    { means: [0.25, 3], segment: 0, features: { indices: [0], values: [1] } },
    { means: [2, 1], segment: 1, features: { indices: [1], values: [1] } },
  ]);
});

Deno.test("a column that tells the rows apart gets a warning", async () => {
  const text = lines("id,kind,rule", ...Array.from({ length: 30 }, (_, i) => `u${i},a,a`));
  const { warnings } = await build(labelled(), { "f.csv": text });
  assert.match(warnings.join(), /most rows have a "id" of their own/);
});

Deno.test("a fault in the file or its options is named", async () => {
  for (
    const [scenario, text, message] of [
      [labelled(), ROWS + "red,,a,a\n", /f.csv:5: the feature size is empty/],
      [labelled(), ROWS + "red,n/a,a,a\n", /f.csv:5: the feature size is "n\/a", and in most rows/],
      [labelled(), ROWS + "red,1,a,A\n", /f.csv:5: rule: .* no action "A"; did you mean "a"/],
      [labelled(), ROWS + "red,1,,a\n", /f.csv:5: kind is empty/],
      [labelled({ ignore: ["color"] }), ROWS, /"color" to be a feature; did you mean "colour"/],
      [labelled({ use: ["kind"] }), ROWS, /no column "kind" to be a feature/],
      [labelled({ columns: {} }), ROWS, /no column "label"/],
      [labelled({}, { kind: "column", column: "old" }), ROWS, /no column "old"/],
      [labelled({ columns: { label: "kind", rewards: ["size"] } }), ROWS, /both label and rewards/],
      [labelled({ rewardRange: [0, 0.5] }), ROWS, /at least as wide as the rows'/],
      [{ environment: "cliff", baseline: COLUMN }, ROWS, /is for a labelled environment/],
    ]
  ) await refuses(scenario, { "f.csv": text }, message);
});
