import assert from "node:assert/strict";
import * as fc from "fast-check";
import { Bytes, phrase } from "../../../streams/log/bytes.ts";

Deno.test("numbers and text come out as a string's would, however long they grow", () => {
  const edges = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10].flatMap((
    power,
  ) => [10 ** power - 1, 10 ** power]);
  const piece = fc.oneof(fc.nat(), fc.nat(20_000), fc.double(), fc.string({ unit: "grapheme" }));
  const property = fc.property(fc.array(piece, { maxLength: 300, size: "max" }), (pieces) => {
    const out = new Bytes();
    pieces.forEach((one, index) => {
      if (typeof one === "number") out.number(one);
      else if (index % 2) out.text(one);
      else out.phrase(phrase(one));
    });
    assert.deepEqual(out.take(), new TextEncoder().encode(pieces.join("")));
    assert.equal(out.length, 0);
  });
  fc.assert(property, { seed: 1, examples: [[edges]] });
});

Deno.test("a number that comes again is spelt the same, among others that share its hash", () => {
  const values = [0.1, 0.1 + 2 ** -50, -0.0000012345678901234567, 1e300, -1e300, 1e8, -1, NaN];
  const property = fc.property(fc.array(fc.constantFrom(...values), { size: "large" }), (all) => {
    const out = new Bytes();
    for (const value of all) out.number(value);
    assert.equal(new TextDecoder().decode(out.take()), all.join(""));
  });
  fc.assert(property, { seed: 1 });
});
