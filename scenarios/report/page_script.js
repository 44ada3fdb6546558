// The charts are drawn already. A mark with something to say holds it in its aria-label, a line at
// a time, and a line that starts with "$ " is a command.
const MARKS = ".role-mark > [aria-label]";
const tip = document.getElementById("tip");
let pinned = false;

function show(mark, x, y) {
  tip.replaceChildren(
    ...mark.getAttribute("aria-label").split("\n").map((line, index) => {
      const command = index > 0 && line.startsWith("$ ") && mark.closest(".violation_marks");
      const element = document.createElement(command ? "code" : index === 0 ? "b" : "div");
      element.textContent = command ? line.slice(2) : line;
      return element;
    }),
  );
  tip.hidden = false;
  const { clientWidth, clientHeight } = document.documentElement;
  const left = x + 14 + tip.offsetWidth < clientWidth ? x + 14 : x - 14 - tip.offsetWidth;
  const top = y + 14 + tip.offsetHeight < clientHeight ? y + 14 : y - 14 - tip.offsetHeight;
  tip.style.translate = `${Math.max(0, left) + scrollX}px ${Math.max(0, top) + scrollY}px`;
}

function pin(value) {
  pinned = value;
  tip.classList.toggle("pinned", value);
}

function follow({ target, clientX, clientY }) {
  const mark = target.closest(MARKS);
  if (mark) show(mark, clientX, clientY);
  else tip.hidden = true;
}

addEventListener("pointermove", (event) => pinned || follow(event));

addEventListener("click", (event) => {
  if (tip.contains(event.target)) return;
  follow(event);
  const command = !tip.hidden && tip.querySelector("code");
  pin(Boolean(command));
  if (!command) return;
  getSelection().selectAllChildren(command);
  // A browser may refuse the clipboard, and the command is then selected for copying by hand.
  navigator.clipboard?.writeText(command.textContent).catch(() => {});
});

addEventListener("keydown", ({ key }) => {
  if (key !== "Escape") return;
  pin(false);
  tip.hidden = true;
});

addEventListener("beforeprint", () => {
  for (const details of document.querySelectorAll("details")) details.open = true;
});
