import assert from "node:assert/strict";
import { pick, randomStream } from "../../../streams/runtime/random.ts";
import { near } from "../../support.ts";

const N = 40_000;
const mean = (draw) => Array.from({ length: N }, (_, i) => draw(i + 1)).reduce((a, b) => a + b) / N;
/** Four standard errors, for a draw with this deviation. */
const within = (deviation) => 4 * deviation / Math.sqrt(N);

Deno.test("first draws are even and unrelated across episodes, seeds and names", () => {
  const centred = (seed, name, episode) => randomStream(seed, name)(episode).uniform() - 0.5;
  near(mean((i) => centred(1, "a", i)), 0, within(0.29));
  near(mean((i) => centred(i, "a", 1)), 0, within(0.29));
  near(mean((i) => centred(1, "a", i) ** 2), 1 / 12, within(0.075));
  near(mean((i) => centred(1, "a", i) * centred(1, "a", i + 1)), 0, within(1 / 12));
  near(mean((i) => centred(1, "a", i) * centred(2, "a", i)), 0, within(1 / 12));
  near(mean((i) => centred(1, "a", i) * centred(1, "b", i)), 0, within(1 / 12));
});

Deno.test("normal, gamma and beta draws have their moments", () => {
  const at = randomStream(1, "moments");
  near(mean((i) => at(i).normal() ** 2), 1, within(1.42));
  near(mean((i) => at(i).gamma(3)), 3, within(1.74));
  near(mean((i) => at(i).beta(2, 6)), 0.25, within(0.15));
});

Deno.test("pick() never gives an index with no probability, even after rounding", () => {
  assert.deepEqual([0, 0.3, 0.9999999].map((u) => pick([0, 0.25, 0, 0.7499, 0], u)), [1, 3, 3]);
});

Deno.test("a seed gives the draws that d3-random 3 makes of its uniform numbers", () => {
  const r = randomStream(1, "pinned")(1);
  const first = [r.normal(), r.gamma(3), r.beta(2, 6), r.normal()];
  const edges = [r.gamma(0.3), r.gamma(1), r.beta(0.5, 1), r.beta(0, 2), r.uniform()];
  assert.deepEqual([first, edges], [
    [-2.1293160358962533, 0.8367019558511151, 0.30111060437677384, 0.7411345483513883],
    [0.08656769714107802, 0.06751894390766033, 0.8286353774106894, 0, 0.6859009974930768],
  ]);
});
