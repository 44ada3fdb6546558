import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { parseSettings, parseYaml } from "../../../../scenarios/support/files/yaml.ts";
import { loadGuardFile } from "../../../../scenarios/define/experiment/file.ts";
import { loadScenario } from "../../../../scenarios/define/spec/load.ts";
import { scratch } from "../../../machine.ts";

function loaded(load, text) {
  using tmp = scratch();
  writeFileSync(join(tmp.dir, "f.yaml"), text);
  return load(join(tmp.dir, "f.yaml"));
}

const refusal = (message) => ({ name: "InputError", message });
const lines = (length, line) => Array.from({ length }, (_, i) => `${line(i)}\n`).join("");
const REST = { baseline: "old", constraint: { alpha: 0.1 } };
const withArm = (value) =>
  `{"experiments": {"shop": {"arms": {"old": 1,
  "big": ${value}}, "baseline": "old", "constraint": {"alpha": 0.1}}}}`;

Deno.test("a thousand experiments share an anchor, as an alias or under a merge key", () => {
  const first =
    "experiments:\n  first: &all { arms: [a, b], baseline: a, constraint: { alpha: 0.1 } }\n";
  const others = lines(999, (i) => `  e${i}: ${i % 2 ? "*all" : "{ <<: *all, baseline: b }"}`);
  const { experiments } = loaded(loadGuardFile, first + others);
  assert.equal(experiments.size, 1000);
  assert.deepEqual(experiments.get("e997"), experiments.get("first"));
  assert.deepEqual(experiments.get("e998"), { ...experiments.get("first"), baseline: "b" });
});

Deno.test("aliases mean what they do to the parser itself", () => {
  const text = `
    a: &x { p: 1, q: &y [1, 2] }
    b: &z { <<: *x, p: 2, r: *y }
    c: &y 3
    d: { p: 0, <<: [*z, { s: *y }] }
    e: &list [*x, *z]
    f: { <<: *list }
    g: [&none , *none, *z]`;
  assert.deepEqual(parseYaml(text, "f").data, parse(text, { merge: true }));
});

Deno.test("aliases that multiply, hold themselves or have no anchor are refused", () => {
  const doubling = (use) =>
    `a0: &a0 { x: 1 }\n${lines(60, (i) => `a${i + 1}: &a${i + 1} ${use(`*a${i}`)}`)}`;
  for (
    const [text, message] of [
      [doubling((a) => `[${a}, ${a}]`), /^f:\d+: with each alias written out/],
      [doubling((a) => `{ <<: [${a}, ${a}] }`), /^f:\d+: with each alias written out/],
      ["a: &a [*a]", /^f:1: \*a is inside &a/],
      ["a: 1\nb: *c", /^f:2: \*c has no &c above it/],
    ]
  ) assert.throws(() => parseYaml(text, "f"), refusal(message));
});

Deno.test("an empty file is called empty", () => {
  for (const text of ["", "\ufeff \r\n", "# to do\n", "---\n"]) {
    for (const load of [loadGuardFile, loadScenario]) {
      assert.throws(() => loaded(load, text), refusal(/f\.yaml is empty/));
    }
  }
});

Deno.test("an arm whose value would change is refused by name, in a file and in code", () => {
  const numbers = ["1234567890123456789", "-9007199254740993", "1152921504606846976"];
  for (const number of [...numbers, "0x1000000000000001", ".inf", "-.inf", ".nan", "1e999"]) {
    for (const value of [number, `{"options": [{"id": ${number}}]}`]) {
      const message = /f\.yaml:2: experiments\.shop\.arms\.big\S*: \S+ (has more dig|is not a fin)/;
      assert.throws(() => loaded(loadGuardFile, withArm(value)), refusal(message));
    }
  }
  for (const number of [...numbers.map(Number), 5n, Infinity, NaN]) {
    for (const big of [number, { ids: [number] }]) {
      const experiments = { shop: { ...REST, arms: { old: 1, big } } };
      assert.throws(() => loadGuardFile({ experiments }), refusal(/the arm "big" of "shop" has/));
    }
  }
});

Deno.test("an arm's value that keeps its digits is served as it was typed", () => {
  for (
    const value of ['"1234567890123456789"', "9007199254740991", "1234567890123456800", "6e+23"]
  ) {
    const { arms } = loaded(loadGuardFile, withArm(value)).experiments.get("shop");
    assert.equal(JSON.stringify(arms[1].value), value);
  }
});

Deno.test("a whole number that loses digits is refused anywhere, unless it is a name", () => {
  const id = "1234567890123456789";
  for (const text of [`seed: ${id}`, `features: { shop: [${id}] }`, `options: { id: ${id}.0 }`]) {
    assert.throws(
      () => parseYaml(text, "f"),
      refusal(/^f:1: \S+: 1234567890123456789\S* has more/),
    );
  }
  assert.throws(() => parseSettings([`seed=${id}`]), refusal(/has more digits/));
  assert.deepEqual(parseYaml(`{ arm: ${id}, ${id}: 1 }`, "f").data, { arm: id, [id]: 1 });
});

Deno.test("UTF-16, as PowerShell writes it, is refused in plain words", () => {
  const text = new TextDecoder().decode(Buffer.from("\uFEFFa:\r\n  b: 1\r\n", "utf16le"));
  assert.throws(() => parseYaml(text, "f.yaml"), /f.yaml:1: this is not UTF-8 text; save/);
});

Deno.test("a value that is not UTF-8 is refused with its line, and such a comment is not", () => {
  const read = (text) => loaded(loadGuardFile, Buffer.from(text, "latin1"));
  assert.throws(() => read(withArm('"café"')), refusal(/f.yaml:2: caf. is not UTF-8 text/));
  assert.equal(read(`# café\n${withArm("2")} # thé`).experiments.size, 1);
});
