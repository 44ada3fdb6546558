// The page's buttons. Each carries what its dialog needs, for the page's script to read.
import type { ExperimentStatus } from "../../../streams/events/live_status.ts";
import { type Markup, markup } from "../../inspect/report/html/markup.ts";
import { capitalised } from "../../support/text/phrases.ts";
import { isRefuted } from "./answers.ts";
import { faultOf, goalOf, ranked, standingWords } from "./leads.ts";

/** An arm that the experiment could finish on. */
interface Choice {
  readonly arm: string;
  readonly figures?: string;
  readonly warning?: string;
  readonly preselected?: boolean;
}

/** The data is encoded, since markup rewrites unprintable characters and names must stay whole. */
function button(action: string, data: object = {}, label: string = capitalised(action)): Markup {
  return markup`<button type="button" data-action="${action}" data-with="${
    encodeURIComponent(JSON.stringify(data))
  }">${label}…</button>`;
}

export function choicesOf(status: ExperimentStatus): Choice[] {
  const { winner, baseline, metrics, learnersSide, doubt } = status;
  const goal = goalOf(status);
  const choices = ranked(status).filter(({ retired }) => !retired).map((one): Choice => {
    const shown = [goal, ...metrics.filter((metric) => metric !== goal)];
    const figures = metrics.length === 1
      ? standingWords(one, goal)
      : shown.map((metric) => `${metric.name}: ${standingWords(one.metrics[metric.name], metric)}`)
        .join("\n");
    return {
      arm: one.arm,
      ...one.difference &&
        { figures: figures + (learnersSide ? "\nOnly where the learner uses it." : "") },
      warning: faultOf(one, status) ?? undefined,
      ...one.arm === winner && { preselected: !isRefuted(status) && doubt === null },
    };
  });
  return [...choices, { arm: baseline, figures: "The baseline" }];
}

export function controlsOf(status: ExperimentStatus): Markup {
  const [{ state }, choices] = [status, choicesOf(status)];
  const force = status.fault !== null;
  const remove = button("remove", { force }, "Delete");
  return markup`<div class="controls">${
    state === "finished" ? remove : [
      button(state === "paused" ? "resume" : "pause"),
      button("finish", { choices }),
      button("showSnippets", {}, "Call it"),
      button("addArm", {}, "Add an arm"),
      choices.length > 1 && button("retireArm", {}, "Retire an arm"),
      force && remove,
    ]
  }</div>`;
}

export function restoreButton(arm: string): Markup {
  return button("restore", { arm });
}

export function putBackButton(arm: string): Markup {
  return button("addArm", { arm }, "Put back");
}
