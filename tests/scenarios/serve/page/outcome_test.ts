import assert from "node:assert/strict";
import { gainAnswer } from "../../../../scenarios/serve/page/answers.ts";
import { choicesOf } from "../../../../scenarios/serve/page/controls.ts";
import { outcomeOf } from "../../../../scenarios/serve/page/outcome.ts";
import { sectionOf } from "../../../../scenarios/serve/page/section.ts";
import { armOf, AT_MOST, START, statusOf } from "./statuses.ts";

const DAY = 86_400_000;

/** Beside a baseline that earns 0.1. */
function judged(verdict, estimate, low, high) {
  const difference = { estimate: estimate / 1000, low: low / 1000, high: high / 1000 };
  return { verdict, difference, lift: { estimate, low, high } };
}

function arm(name, lead, changes = {}) {
  return { ...armOf(name, 4000, 0.1), ...lead, metrics: { reward: lead }, ...changes };
}

/** 10,000 decisions have settled, at 1,000 a day. */
function among(arms, changes = {}) {
  const traffic = Array.from({ length: 10 }, (_, day) => ({
    from: START + day * DAY,
    to: START + (day + 1) * DAY,
    decisions: 1000,
    shares: [0.5, 0.5],
  }));
  return statusOf({ arms: [armOf("control", 6000, 0.1), ...arms], traffic, ...changes });
}

function said(status) {
  const { tone, verdict, details, next } = outcomeOf(status);
  return [tone, verdict, ...details.filter(Boolean), next].join(" | ");
}

const GOOD = arm("video", judged("better", 12, 3, 21));
const BAD = arm("popup", judged("worse", -100, -100, -5));
const WON = { winner: "video", ready: true, verdict: "pass" };

Deno.test("a winner is told with its size, what is proven, and what to do", () => {
  assert.match(
    said(among([BAD, GOOD], WON)),
    /^good \| "video" beats the baseline: ready to finish .* 12% higher .* \+3% to \+21%.* approximate.* proven, with 95% .* likely, but not proven\. \| Finish/,
  );
  assert.doesNotMatch(said(among([BAD, GOOD], { ...WON, ready: false })), /ready to|likely/);
  assert.match(said(among([GOOD])), /^plain \| No winner yet .* late, clipped/);
});

Deno.test("a refutation or a doubt overrides a winner, and gives a next step", () => {
  const assumptions = [{ ...AT_MOST, refuted: true, evidence: "it earned 0.4" }];
  for (const changes of [{ assumptions }, { doubt: "late rewards favour the baseline" }]) {
    const status = among([GOOD], { ...WON, ...changes });
    assert.match(said(status), /^bad .* do not finish .* \| Pause it/);
    assert.ok(choicesOf(status).every(({ preselected }) => !preselected));
  }
});

Deno.test("the wait follows the square-root law, at the pace so far", () => {
  const wait = (...lift) => said(among([arm("video", judged("undecided", ...lift))]));
  // Halving the interval takes four times the decisions.
  assert.match(wait(10, -10, 30), /about 30 days .* \(30,000 more decisions\)/);
  assert.match(wait(-1, -31, 29), /No arm is ahead.* gain of 10% would take about 80 days/);
  assert.match(wait(50, -400, 500), /too early to say/);
  assert.match(wait(1, -2, 4), /The arms look alike/);
});

Deno.test("where lower is better, the leader is the lowest", () => {
  const metrics = [{ name: "reward", range: [0, 1], better: "lower" }];
  const arms = [
    arm("slow", judged("undecided", 15, -5, 35)),
    arm("fast", judged("undecided", -10, -30, 10)),
  ];
  const status = among(arms, { metrics });
  assert.match(said(status), /"fast" leads.* 10% lower .* about 30 days/);
  assert.match(sectionOf(status).text, /−\d+% better/);
});

Deno.test("after finishing on a loser, nothing reads as good", () => {
  const status = among([GOOD, BAD], { ...WON, state: "finished", finishedWith: "popup" });
  assert.match(said(status), /^bad .* which did worse.* −100% to −5%.* The winner was "video"/);
  assert.equal(gainAnswer(status).verdict, "+17% until the finish");
  assert.doesNotMatch(sectionOf(status).text, /Ahead|class="good"/);
});

Deno.test("the choices put the winner first, and warn of a loser", () => {
  assert.deepEqual(
    choicesOf(among([BAD, GOOD], WON)).map((
      { arm, preselected, warning },
    ) => [arm, preselected, warning]),
    [
      ["video", true, undefined],
      ["popup", undefined, '"popup" is proven worse than the baseline.'],
      ["control", undefined, undefined],
    ],
  );
});

Deno.test("with contexts, the learner's side is judged, and arms are shown by segment", () => {
  const segments = { de: judged("better", 30, 10, 50), fr: judged("worse", -20, -35, -5) };
  const status = among([{ ...GOOD, segments }], { learnersSide: GOOD, verdict: "pass" });
  assert.match(said(status), /^good \| The learner's choice beats .* No arm wins for everyone/);
  assert.match(sectionOf(status).text, /In each segment.*>de<.*\+30%.*>fr<.*−20%.*Proven worse/s);
});

Deno.test("with several metrics each arm is shown on each, and a guarded one can bar it", () => {
  const metrics = [...statusOf().metrics, {
    name: "delay",
    range: [0, 9],
    better: "lower",
    margin: 0.1,
  }];
  const slow = { ...GOOD, metrics: { ...GOOD.metrics, delay: judged("worse", 40, 25, 55) } };
  const status = among([slow], { metrics });
  assert.match(said(status), /Keep the baseline \| "video" is proven worse .* on delay/);
  assert.match(sectionOf(status).text, /On each metric.*lower is better.*\+12%.*\+40%/s);
});
