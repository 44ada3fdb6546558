import assert from "node:assert/strict";
import { build, lines, near, readRows, refuses } from "./support.ts";

const read = (rows: string[], options = {}, kind = "arms") =>
  readRows(rows, options, kind, "logged");

const BY_DEVICE = "arm,device,trials,successes";
const [A, B] = [["a,phone,600,30", "a,desk,400,20"], ["b,phone,1200,72", "b,desk,800,48"]];
const SUMS = {
  "Excel's subtotals": [
    ...A,
    "a Total,,1000,50",
    ...B,
    "b Total,,2000,120",
    "Grand Total,,3000,170",
  ],
  "pandas' margins": [...A, ...B, "All,,3000,170"],
  "a segment called All": ["a,All,1000,50", ...A, "b,All,2000,120", ...B],
  "a rollup": [...A, "a,,1000,50", ...B, "b,,2000,120", ",,3000,170"],
  "Meta's unnamed first row": [",,3000,170", ...A, ...B],
  "a total named in another column": [...A, ...B, " --,Total: Account,3100,171"],
  "a total that counts each user once": ["Total,,2900,168", ...A, ...B],
  "a German total": [...A, ...B, "Gesamtergebnis,,3000,170"],
  "all campaigns": [...A, ...B, "All campaigns,,3000,170"],
  "totals by device": [...A, ...B, "Total,phone,1800,102", "Total,desk,1200,68"],
};
for (const [form, rows] of Object.entries(SUMS)) {
  Deno.test(`sums are left out: ${form}`, async () => {
    const { arms, means, value, warned } = await read([BY_DEVICE, ...rows]);
    assert.deepEqual([arms, means], [["a", "b"], [0.05, 0.06]]);
    near(value(), 170 / 3000);
    assert.match(warned, /^[^\n]*left out[^\n]*$/);
  });
}

Deno.test("an arm whose name only sounds like a sum stays", async () => {
  const rows = ["a,1000,50", "Total Care,1000,50", "All in one,1100,70", "Total,3100,170"];
  const { arms } = await read(["arm,trials,successes", ...rows]);
  assert.deepEqual(arms, ["a", "Total Care", "All in one"]);
  await refuses({ environment: { kind: "arms", file: "f" } }, {
    f: lines("arm,trials,successes", "a,9,1", ",4,1"),
  }, /^f:3: arm is empty/);
});

Deno.test("running totals are refused newest first, out of order and by segment", async () => {
  const rows = ["3,a,x,300,33", "2,a,x,200,21", "1,a,x,100,9"];
  const header = "day,arm,site,trials,successes";
  for (const order of [rows, [rows[1], rows[0], rows[2]]]) {
    await assert.rejects(read([header, ...order]), /running totals/);
    assert.deepEqual((await read([header, ...order], { rows: "last" })).means, [0.11]);
  }
  const more = ["3,a,y,90,9", "2,a,y,60,7", "1,a,y,30,2"];
  await assert.rejects(read([header, ...rows, ...more]), /running totals for each site/);
  const log = ["arm,reward", ...[1, 3, 4, 4, 7, 9, 12].map((sum) => `a,${sum}`)];
  await assert.rejects(read(log), /running totals/);
});

Deno.test("pooling is questioned across events, currencies and copied rows", async () => {
  const rows = ["click,a,1000,300", "buy,a,1000,20", "click,b,900,280", "buy,b,900,25"];
  await assert.rejects(read(["step,arm,trials,successes", ...rows]), /values of step/);
  const orders = ["arm,currency,reward", "a,USD,5", "a,EUR,4", "b,USD,6"];
  await assert.rejects(read(orders), /values of currency/);
  const twice = ["arm,trials,successes", "a,500,40", "a,500,40"];
  await assert.rejects(read(twice), /f:3: this row is the same as line 2/);
});

Deno.test("a subtotal is sought among its own arm's rows", async () => {
  const even = ["arm,note,trials,successes", "a,,2000,100", "b,x,1000,50", "c,y,1000,50"];
  assert.deepEqual((await read(even, { accept: ["a"] })).arms, ["a", "b", "c"]);
  const day = (
    n: number,
  ) => [`${n},a,phone,60,${n}`, `${n},a,desk,40,3`, `${n},a,All,100,${n + 3}`];
  const { notes } = await read([`day,${BY_DEVICE}`, ...day(1), ...day(2)]);
  assert.match(notes.join(), / 200 +9 +0.045 /);
  const { arms } = await read(["arm,trials,mean,sd", "a,5,1,1", "b,5,3,1", "Total,10,2,"]);
  assert.deepEqual(arms, ["a", "b"]);
});

Deno.test("a column whose name suggests another meaning is refused", async () => {
  const warned = async (rows: string[], columns = {}) => (await read(rows, { columns })).warned;
  await assert.rejects(
    warned(["arm,trials,CTR", "a,900,4.2"], { successes: "CTR" }),
    /like a rate/,
  );
  await assert.rejects(
    warned(["arm,trials,mean,se", "a,9,4,1"], { deviation: "se" }),
    /standard error/,
  );
  await assert.rejects(
    warned(["arm,reward,count", "a,1,40", "a,0,960"]),
    /"count" may say .*ignore: \[count\]/,
  );
  await assert.rejects(warned(["arm,cum_gain", "a,1"], { reward: "cum_gain" }), /running total/);
});

Deno.test("a likely sum that is not proven is refused", async () => {
  const rows = ["arm,trials,successes", "a,1000,50", "b,2000,120"];
  for (const more of [["Account total,3200,175"], ["Summe,3000,170", "Konto,3000,170"]]) {
    await assert.rejects(read([...rows, ...more]), /f:4: .* may be the sum/);
  }
});

Deno.test("ordinary days and segments raise no question", async () => {
  const days = [
    "1,a,1000,50",
    "1,b,1010,60",
    "2,a,1200,70",
    "2,b,1190,66",
    "3,a,900,41",
    "3,b,905,55",
  ];
  assert.equal((await read(["day,arm,trials,successes", ...days])).warned, "");
  const rows = ["a,phone,5000,100", "b,phone,5000,110", "a,desk,5000,400", "b,desk,5000,420"];
  assert.equal((await read([BY_DEVICE, ...rows])).warned, "");
  assert.deepEqual((await read(["arm,reward", 'a,"$1,200"'])).means, [1200]);
});

Deno.test("money is read as it is written, in one currency", async () => {
  const cells = ["€ 2,50", "2,50 €", "EUR 2,5", "-€2,50", "(2,50 €)", "1.202,50 €", "€ -"];
  const means = [2.5, 2.5, 2.5, -2.5, -2.5, 1202.5, 0];
  for (const [i, cell] of cells.entries()) {
    assert.deepEqual((await read(["arm;reward", `a;${cell}`])).means, [means[i]]);
  }
  await assert.rejects(read(["arm,reward", "a,£1", "a,US$2"]), /f:3: reward mixes £ and US\$/);
});

Deno.test("clip lowers the rewards above it, and pick takes the file's first arm", async () => {
  const rows = ["arm,reward", "7,100", "7,2", "3,1"];
  const { means, environment, notes } = await read(rows, { clip: 10 });
  assert.ok(notes.includes("f: clip lowered 1 reward to 10"));
  assert.deepEqual([means, environment.problem.rewardRange], [[1, 6], [0, 20]]);
  await assert.rejects(read([BY_DEVICE, ...A], { clip: 1 }), /clip needs each reward/);
  const given = (baseline: object) => ({
    environment: { kind: "arms", file: "f" },
    baseline: { kind: "arm", ...baseline },
  });
  assert.equal((await build(given({ pick: "first" }), { f: lines(...rows) })).value(), 51);
  await refuses(given({}), { f: lines(...rows) }, /one of arm: NAME and pick: first/);
});

/** Twenty episodes, each of these steps. */
function episodes(columns: string, steps: string[], options = {}) {
  const rows = Array.from({ length: 20 }, (_, id) => steps.map((step) => `${id},${step}`)).flat();
  const header = `episode,state,action,reward,next_state,${columns}`;
  return read([header, ...rows], options, "trajectories");
}

Deno.test("a time limit is no ending, however the log marks it", async () => {
  const go = "s,go,1,s";
  const built = [
    await episodes("done", [`${go},0`, `${go},0`, "s,go,1,,1"]),
    await episodes("done,truncated", [`${go},0,0`, `${go},0,0`, `${go},1,1`]),
    await episodes("done", [`${go},0`, `${go},1`], { horizon: 3 }),
    await episodes("done", [`${go},0`, `${go},0`, `${go},1`], { changesByStep: true }),
  ];
  assert.deepEqual(built.map(({ value }) => value()), [3, 3, 3, 3]);
});

Deno.test("a true ending at the last step stays one", async () => {
  const { best } = await episodes("done", ["s,wait,0,s,0", "s,sell,5,s,1"], {
    accept: ["misfit"],
  });
  assert.deepEqual(best, 5);
});

Deno.test("a model that disagrees with its own log is refused", async () => {
  const steps = ["s,go,0,s,0", "s,go,0,s,0", "s,go,9,end,1"];
  // Pooled, each step ends with chance 1/3 and pays 9 then: 9·(1 − (2/3)³).
  await assert.rejects(
    episodes("done", steps),
    /worth 6.333 in the model, but its episodes returned 9 on average/,
  );
  assert.equal((await episodes("done", steps, { changesByStep: true })).warned, "");
});

Deno.test("rewards that only grow within episodes are refused", async () => {
  const steps = [1, 2, 4, 7, 8, 9, 12].map((sum) => `s,go,${sum},s,0`);
  await assert.rejects(episodes("done", steps), /running totals.*accept: \[reward\]/);
  near((await episodes("done", steps, { accept: ["reward"] })).best, 43, 1e-9);
});
