// Pausing, resuming, restoring, finishing and deleting.
import { ask } from "./dialog.js";
import { $, element, write } from "./dom.js";
import { callFor, pathOf } from "./server.js";

export function dataOf(button) {
  return JSON.parse(decodeURIComponent(button.dataset.with));
}

function post(name, action, state, body) {
  const isDone = (status) => status.experiment === name && status.state === (state ?? status.state);
  return callFor(isDone, `${pathOf(name)}/${action}`, "POST", body);
}

export function pause(name) {
  ask({
    question: `Pause “${name}”?`,
    effect: "Everyone gets the baseline, units that already have another arm too, until you " +
      "resume. Nothing that has been learned is lost.",
    verb: "Pause",
    run: () => post(name, "pause", "paused").then(() => `Paused “${name}”.`),
  });
}

export function resume(name) {
  ask({
    question: `Resume “${name}”?`,
    effect: "New units are shared among the arms again, and pending ones get their own arm back.",
    verb: "Resume",
    run: () => post(name, "resume", "running").then(() => `Resumed “${name}”.`),
  });
}

export function restore(name, { arm }) {
  ask({
    question: `Restore “${arm}”?`,
    effect: "This arm was proven harmful. Restore it only if you have mended the cause: the " +
      "learner may serve it again, and it is dropped again if it is proven harmful again.",
    verb: "Restore",
    run: () => post(name, "restore", undefined, { arm }).then(() => `Restored “${arm}”.`),
  });
}

/** `force` is for one that has a fault. The server takes it only if the experiment has failed. */
export function remove(name, { force }) {
  ask({
    question: `Delete “${name}”?`,
    effect: "This cannot be undone. Its history goes too, so export it first if you want it. " +
      "Code that still calls it falls back to the baseline, whichever arm it finished on." +
      (force ? " If its fault can be mended, do that instead." : ""),
    verb: "Delete",
    isFinal: true,
    async run() {
      const path = pathOf(name) + (force ? "?force=true" : "");
      await callFor(({ deleted }) => deleted === name, path, "DELETE");
      location.hash = "";
      return `Deleted “${name}”.`;
    },
  });
}

/** The value of each button is its place in `choices`, since a form would alter line breaks. */
export function offerArms(choices, picked) {
  $("#choices").replaceChildren(...choices.map(({ arm, figures, warning, preselected }, value) => {
    const checked = picked === undefined ? Boolean(preselected) : arm === picked;
    return element(
      "label",
      { className: warning ? "bad" : "" },
      element("input", { type: "radio", name: "choice", required: true, value, checked }),
      element("b", {}, preselected ? `${arm} (winner)` : arm),
      element("small", {}, figures ?? "Not compared"),
    );
  }));
}

export function finish(name, { choices }) {
  ask({
    question: `Finish “${name}”?`,
    effect: "This cannot be undone. Everyone gets one arm from then on, with no floor to protect " +
      "them. The gain is frozen, and pending decisions are never counted.",
    verb: "Finish",
    isFinal: true,
    form: "finish",
    async run({ choice, force }) {
      const { arm } = choices[choice];
      try {
        await post(name, "finish", "finished", { arm, force: force && true });
      } catch (error) {
        // The arm may have been refused for a verdict that came after the dialog opened.
        const button = $("[data-action=finish]");
        if (button && list.isConnected) offer(dataOf(button).choices, arm);
        throw error;
      }
      return `Finished “${name}”.`;
    },
  });
  const list = $("#choices");

  /** A loser needs a tick under its warning, and a tick is for one arm only. */
  function warnOfLoser() {
    const warning = choices[$("#choices :checked")?.value]?.warning ?? "";
    write("#warning", warning);
    $("#loser").hidden = $("#force").disabled = !warning;
    $("#force").checked = false;
  }

  function offer(fresh, picked) {
    offerArms(choices = fresh, picked);
    warnOfLoser();
  }

  list.addEventListener("change", warnOfLoser);
  offer(choices);
}
