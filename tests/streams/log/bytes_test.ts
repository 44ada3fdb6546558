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
