// An experiment's part of a page. A refresh matches elements by position, so those that can hold
// the focus keep their place in every state.
import type {
  ArmStatus,
  AssumptionStatus,
  ExperimentStatus,
} from "../../../streams/events/live_status.ts";
import type { Figure } from "../../inspect/report/drawing/draw.ts";
import { type Content, type Markup, markup } from "../../inspect/report/html/markup.ts";
import { agentName, figureOf } from "../../inspect/report/html/shell.ts";
import { counted, number, percent } from "../../support/text/numbers.ts";
import { capitalised } from "../../support/text/phrases.ts";
import { ago, duration, moment } from "../../support/text/time.ts";
import { adviceOn } from "./advice.ts";
import { type Answer, floorAnswer, gainAnswer, shareAnswer } from "./answers.ts";
import { armLooks, leading } from "./arms.ts";
import { comparisonsOf } from "./comparisons.ts";
import { controlsOf, putBackButton } from "./controls.ts";
import { type Outcome, outcomeOf } from "./outcome.ts";

const MOST_ROWS = 50;

/** Shown only where some arm has any. */
const RARE_COLUMNS = [
  ["Late rewards", "late"],
  ["Clipped rewards", "clipped"],
  ["Reward not counted", "uncounted"],
  ["May have seen the baseline", "spoiled"],
] as const;

export function sectionOf(
  status: ExperimentStatus,
  chart?: Figure,
  hasControls: boolean = false,
): Markup {
  const { experiment, state, baseline, startedAt, assumptions } = status;
  const [look, word] = status.fault ? ["broken", "Fault"] : [state, capitalised(state)];
  return markup`<header><div><h2 tabindex="-1">${experiment}</h2>
<p class="quiet"><span class="badge ${look}">${word}</span>
The baseline is <b>${baseline}</b>. <span class="started">Started ${
    moment(startedAt)
  }.</span></p></div>${hasControls && controlsOf(status)}</header>
${headline(outcomeOf(status))}
<div>${comparisonsOf(status, hasControls)}</div>
<div class="cards">${card("floor", "Is the floor safe?", floorAnswer(status))}
${card("gain", "Has the experiment as a whole paid?", gainAnswer(status))}
${card("share", "What does the baseline get, and why?", shareAnswer(status))}</div>
<div class="traffic">${chart ? figureOf(chart) : noTraffic(status)}</div>
<h3>Decisions and rewards</h3>${counts(status)}
<ul class="advice">${adviceOn(status).map((text) => markup`<li>${text}</li>`)}</ul>
<h3>Counts by arm</h3>${armTable(status, hasControls && state !== "finished")}
<h3>What the guarantee assumes</h3>
<ul class="assumptions">${assumptions.map(assumption)}</ul>
<p class="note">${
    assumptions.length === 0
      ? "There is no guarantee, so nothing is assumed."
      : "Live traffic can refute an assumption, but never prove one."
  }</p>`;
}

function headline({ tone, verdict, details, next }: Outcome): Markup {
  return markup`<div class="card outcome" data-answer="outcome" data-tone="${tone}">
<strong class="${tone}">${verdict}</strong>
${details.map((text) => text && markup`<p>${text}</p>`)}
<p class="next"><b>What to do now:</b> ${next}</p></div>`;
}

function card(name: string, question: string, { tone, verdict, details }: Answer): Markup {
  return markup`<div class="card" data-answer="${name}"><h3>${question}</h3>
<strong class="${tone}">${verdict}</strong>
${details.map((text) => text && markup`<p>${text}</p>`)}</div>`;
}

function noTraffic({ state }: ExperimentStatus): Markup {
  const words = state === "finished"
    ? "No decision was made."
    : "No decision has been made yet. The share of traffic by arm will be charted here.";
  return markup`<p class="card quiet">${words}</p>`;
}

function counts(status: ExperimentStatus): Markup {
  const { decisions, settled, pending, late, dropped, unrecorded, lastRewardAge, reward } = status;
  const count = (term: string, value: string, meaning: string): Markup =>
    markup`<div><dt>${term}<dd><b>${value}</b>${meaning}</div>\n`;
  const window = duration(reward.window / 1000);
  const silent = status.state === "running" && settled > 0 &&
    (lastRewardAge ?? Infinity) > reward.window / 1000;
  return markup`<dl class="counts">${[
    count("Decisions", number(decisions), "Units, such as visitors, that were given an arm."),
    count("Settled", number(settled), "Their reward is final, and counts."),
    status.state === "finished"
      ? count("Never settled", number(dropped), "Pending at the finish, and never counted.")
      : count("Pending", number(pending), `Waiting up to ${window} for a reward.`),
    count("Late rewards", number(late), "Came after their decision settled, and earn no margin."),
    status.returning > 0 &&
    count("Returning", number(status.returning), "Requests from units that had settled."),
    status.unknownRewards > 0 &&
    count("Unknown rewards", number(status.unknownRewards), "For units that have no decision."),
    unrecorded > 0 &&
    count("Not recorded", number(unrecorded), "Requests that got the baseline with no decision."),
    count(
      "Last reward",
      lastRewardAge === null ? "None" : capitalised(ago(lastRewardAge)),
      silent ? "None for a whole window: check that rewards are being sent." : "",
    ),
  ]}</dl>`;
}

function armTable(status: ExperimentStatus, mayChange: boolean): Markup {
  const { arms, baseline, reward } = status;
  const looks = armLooks(status);
  const shown = leading(arms, baseline, MOST_ROWS - 1);
  const columns: (readonly [heading: string, cell: (arm: ArmStatus) => Content])[] = [
    ["Decisions", ({ decisions }) => number(decisions)],
    ["Settled", ({ settled }) => number(settled)],
    ["No reward came", ({ defaultShare: share }) => share === null ? "–" : percent(share)],
  ];
  for (const [heading, key] of RARE_COLUMNS) {
    if (arms.some((arm) => arm[key] !== 0)) columns.push([heading, (arm) => number(arm[key])]);
  }
  columns.push([
    "Raw mean",
    ({ mean }) => markup`<span class="quiet">${mean === null ? "–" : number(mean)}</span>`,
  ]);
  const rows = shown.map((one) => {
    const { arm, retired } = one;
    const role = arm === baseline ? "baseline" : retired && "retired";
    return markup`<tr><th scope="row">${looks.has(arm) ? agentName(arm, looks) : arm}${
      role && markup`<small>${role}</small>`
    }${mayChange && retired && putBackButton(arm)}${
      columns.map(([, cell]) => markup`<td>${cell(one)}`)
    }</tr>\n`;
  });
  const cut = shown.length < arms.length &&
    `These are the ${MOST_ROWS} most served of ${counted(arms.length, "arm")}. `;
  return markup`<div class="scroll" tabindex="0" role="region" aria-label="Arms of ${status.experiment}">
<table><thead><tr><th scope="col">Arm${
    columns.map(([heading]) => markup`<th scope="col">${heading}`)
  }</tr></thead><tbody>${rows}</tbody></table></div>
<p class="note hint">Scroll the table sideways for more →</p>
<p class="note">${cut}Do not choose by the raw means: arms ran at different times, so a
trend can make an equal arm look better. Where no reward came, the default of ${
    number(reward.default)
  } was
counted. If only successes are reported, that share differs among arms by nature; otherwise a gap
suggests that reports are being lost.</p>`;
}

function assumption({ statement, tested, refuted }: AssumptionStatus): Markup {
  const [look, word] = refuted
    ? ["broken", "Refuted"]
    : ["none", tested ? "Tested, not refuted" : "Yours to check"];
  return markup`<li><span class="badge ${look}">${word}</span><span>${statement}</span></li>\n`;
}
