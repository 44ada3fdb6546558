// One experiment's screen, whose section the server writes.
import { $, element, focusOnHeading, patch, sentence } from "./dom.js";
import { call, demandGuard } from "./server.js";

/** The guard's refusals that are all that there is to say of an experiment. */
const REFUSALS = { "unavailable": "Not deciding", "unknown-experiment": "Not found" };

/** The experiment that the address names, or undefined for the overview. */
export function shownName() {
  try {
    return location.hash.startsWith("#/") && decodeURIComponent(location.hash.slice(2)) ||
      undefined;
  } catch {
    return location.hash.slice(2);
  }
}

/** A section with a heading, in the place where the server's has it. */
export function bareSection(name, ...content) {
  const heading = element("h2", { tabIndex: -1 }, name);
  return element("div", {}, element("header", {}, element("div", {}, heading)), ...content);
}

/** The way out of an experiment whose history cannot be read. */
function deleteControl() {
  const button = element("button", { type: "button" }, "Delete…");
  Object.assign(button.dataset, { action: "remove", with: JSON.stringify({ force: true }) });
  return element("div", { className: "controls" }, button);
}

export async function fetchSection(name) {
  try {
    const innerHTML = await (await call(`page/${encodeURIComponent(name)}`)).text();
    const { content } = element("template", { innerHTML });
    demandGuard(content.querySelector("[data-answer=floor]"));
    return content;
  } catch (error) {
    if (!REFUSALS[error.code]) throw error;
    const verdict = element("strong", { className: "bad" }, REFUSALS[error.code]);
    const why = element("p", {}, sentence(error.message));
    const section = bareSection(name, element("div", { className: "card refusal" }, verdict, why));
    if (error.code === "unavailable") section.firstChild.append(deleteControl());
    return section;
  }
}

export function showSection(content) {
  const section = $("section");
  const hadFocus = section.contains(document.activeElement);
  patch(section, content);
  for (const marks of section.querySelectorAll(".readout_marks:not(:has([tabindex]))")) {
    marks.firstElementChild.setAttribute("tabindex", "0");
  }
  for (const table of section.querySelectorAll(".scroll")) {
    table.classList.toggle("cut", table.scrollWidth > table.clientWidth);
  }
  if (hadFocus && !section.contains(document.activeElement)) focusOnHeading();
}
