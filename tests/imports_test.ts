import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";

const ROOT = new URL("../", import.meta.url);

/** What each layer may import from the project. */
const ALLOWED = {
  streams: ["streams"],
  actors: ["actors", "streams"],
  scenarios: ["scenarios", "actors", "streams", "deno.json"],
};

/** Files, the terminal, the clock, and luck that no seed decides. */
const OUTSIDE =
  /\b(Deno|process|console|performance|crypto)\.\w+|\b(Date|fetch|setTimeout|Math\.random)\b/g;

function faultsOf(path, source) {
  const code = source.replace(/^\s*(\/\*[^]*?\*\/|\/\/.*)/gm, "");
  const [layer] = path.split("/");
  const faults = layer === "scenarios" ? [] : code.match(OUTSIDE) ?? [];
  for (const [, specifier] of code.matchAll(/\b(?:from |import |import\()"([^"]+)"/g)) {
    const target = posix.join(posix.dirname(path), specifier);
    const wrong = specifier.startsWith(".")
      ? !ALLOWED[layer].includes(target.split("/")[0]) ||
        (path.startsWith("actors/math/") && target === "streams/events.ts")
      : specifier === "@belay/belay" || (specifier.startsWith("node:") && layer !== "scenarios");
    if (wrong) faults.push(specifier);
  }
  return faults.map((fault) => `${path}: ${fault}`);
}

Deno.test("imports go from scenarios to actors to streams, and only scenarios looks outside", () => {
  const paths = Object.keys(ALLOWED).flatMap((layer) =>
    readdirSync(new URL(layer, ROOT), { recursive: true })
      .filter((path) => path.endsWith(".ts"))
      .map((path) => `${layer}/${path.replaceAll("\\", "/")}`)
  );
  assert.ok(paths.includes("streams/wrappers/lcbce.ts"));
  const faults = paths.flatMap((path) => faultsOf(path, readFileSync(new URL(path, ROOT), "utf8")));
  assert.deepEqual(faults, []);
});

Deno.test("the check of imports finds each way of going against the layers", () => {
  const source = `
    /** import { run } from "@belay/belay"; */
    import type { Policy } from "../../streams/policy.ts";
    import type { RunEvent } from "../../streams/events.ts";
    export { run } from "../../scenarios/run.ts";
    import "node:fs";
    const all = await import("../../mod.ts");
    const now = Date.now();`;
  assert.deepEqual(faultsOf("actors/math/x.ts", source), [
    "actors/math/x.ts: Date",
    "actors/math/x.ts: ../../streams/events.ts",
    "actors/math/x.ts: ../../scenarios/run.ts",
    "actors/math/x.ts: node:fs",
    "actors/math/x.ts: ../../mod.ts",
  ]);
});
