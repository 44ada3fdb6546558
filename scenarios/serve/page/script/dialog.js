// The dialog that every action is confirmed in.
import { $, announce, focusOnHeading, write } from "./dom.js";

export const dialog = $("dialog");
let asked;

/** The button is not disabled, which would take the keyboard's place from it. */
function showWaiting(isWaiting) {
  $("#confirm").ariaDisabled = String(isWaiting);
  write("#waiting", isWaiting ? "Waiting for the server…" : "");
}

/**
 * `form` names the template of its fields. `run` is given their values, and gives the words that
 * say what it did; without it, the dialog only shows something.
 */
export function ask(request) {
  const { question, effect, verb = "", isFinal, form, run } = asked = request;
  write("#question", question);
  write("#effect", effect);
  write("#failure", "");
  write("#confirm", verb);
  write("#cancel", run ? "Cancel" : "Close");
  Object.assign($("#confirm"), { hidden: !run, className: isFinal ? "final" : "" });
  $("#fields").replaceChildren(form ? $(`#${form}-form`).content.cloneNode(true) : "");
  showWaiting(false);
  dialog.showModal();
}

/** For what the page itself finds wrong with a form. */
export class Mistake extends Error {}

function failureWords(error) {
  if (error instanceof Mistake) return error.message;
  if (error.status < 500) return `The server refused: ${error.message}.`;
  const why = error.code ? ` It said: ${error.message}.` : "";
  return `The server did not confirm this, so it may or may not be done.${why} ` +
    "Trying again does no harm.";
}

async function submit(request, values) {
  write("#failure", "");
  showWaiting(true);
  try {
    announce(await request.run(values));
    if (asked === request) dialog.close();
  } catch (error) {
    if (dialog.open && asked === request) {
      write("#failure", failureWords(error));
      $("#failure").scrollIntoView({ block: "nearest" });
    } else announce(failureWords(error));
  }
  if (asked === request) showWaiting(false);
  dialog.dispatchEvent(new Event("acted"));
}

dialog.addEventListener("submit", (event) => {
  event.preventDefault();
  if ($("#confirm").ariaDisabled === "true") return;
  submit(asked, Object.fromEntries(new FormData(event.target)));
});

dialog.addEventListener("close", () => {
  if (!$("main").contains(document.activeElement)) focusOnHeading();
});

// In the markup it would also compete with the token's box as the page loads.
$("#cancel").autofocus = true;
$("#cancel").addEventListener("click", () => dialog.close());
