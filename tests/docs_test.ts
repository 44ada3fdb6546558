import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { DESCRIPTIONS } from "../streams/events/events.ts";

const ROOT = new URL("../", import.meta.url);

const PAGES = [
  "README.md",
  ...readdirSync(new URL("docs", ROOT), { recursive: true })
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
].map((path) => new URL(path, ROOT));

const read = (url) => readFileSync(url, "utf8");
const proseOf = (text) => text.replace(/^```[^]*?^```/gm, "");

/** The anchors that GitHub gives to a page's headings. */
function anchorsOf(text) {
  return Array.from(
    proseOf(text).matchAll(/^#+ (.*)/gm),
    ([, title]) => `#${title.toLowerCase().replace(/[^\p{L}\p{N} _-]/gu, "").replaceAll(" ", "-")}`,
  );
}

function linksOf(page, text = read(page)) {
  return Array.from(proseOf(text).matchAll(/\]\(([^)\s]+)\)/g), ([, to]) => new URL(to, page))
    .filter(({ protocol }) => protocol === "file:");
}

function isBroken(link) {
  if (!existsSync(link)) return true;
  return link.hash !== "" && !anchorsOf(read(link)).includes(decodeURIComponent(link.hash));
}

Deno.test("a link is broken if its file or its heading is missing", () => {
  const text = "[a](#limits) [b](#no-such) [c](docs/no-such.md) [d](docs) [e](https://example.com)";
  assert.deepEqual(linksOf(PAGES[0], text).map(isBroken), [false, true, true, false]);
});

Deno.test("every link in the manual leads to a file, and to its heading", () => {
  const broken = PAGES.flatMap((page) =>
    linksOf(page).filter(isBroken).map((link) => `${page} links to ${link}`)
  );
  assert.deepEqual(broken, []);
});

Deno.test("every page is listed in the README, or among the algorithms", () => {
  const indexes = [PAGES[0], new URL("docs/algorithms/README.md", ROOT)];
  const listed = [...indexes, ...indexes.flatMap((page) => linksOf(page))].map((to) => to.pathname);
  assert.deepEqual(PAGES.map((page) => page.pathname).filter((path) => !listed.includes(path)), []);
});

Deno.test("every path of the source that the manual names is there", () => {
  const path = /(?<![\w/])(?:actors|bench|examples|packaging|scenarios|streams|tests)\/[\w./-]*\w/g;
  const missing = PAGES.flatMap((page) => read(page).match(path) ?? [])
    .filter((named) => !named.endsWith(".sqlite") && !existsSync(new URL(named, ROOT)));
  assert.deepEqual(missing, []);
});

Deno.test("the log's page names every event, and every field of each", () => {
  const code = read(new URL("docs/log-format.md", ROOT)).match(/`\w+`/g);
  const names = Object.entries(DESCRIPTIONS)
    .flatMap(([type, { fields }]) => [type, ...Object.keys(fields)]);
  assert.deepEqual(names.filter((name) => !code.includes(`\`${name}\``)), []);
});
