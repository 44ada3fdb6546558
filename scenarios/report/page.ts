import { Buffer } from "node:buffer";
import type { Statistics } from "../results/statistics.ts";
import type { Colours } from "./chart.ts";
import type { Figure } from "./draw.ts";
import { type Content, Markup, markup } from "./html.ts";
import style from "./page.css" with { type: "text" };
import script from "./page_script.js" with { type: "text" };
import { agentName, differenceTable, gainTable, safetyTable } from "./tables.ts";
import type { AgentVerdict, Verdict } from "./verdict.ts";

/** One setting's part of the page. */
export interface Section {
  /** The swept values; empty when nothing was swept. */
  readonly label: string;
  readonly verdict: Verdict;
  readonly figures: readonly Figure[];
}

/** All that a page shows. */
export interface Report {
  readonly title: string;
  /** What was run, such as "3 agents, 20 seeds". */
  readonly scope: string;
  readonly colours: Colours;
  readonly verdict: Verdict;
  readonly statistics: Statistics;
  /** The charts against swept settings. */
  readonly overview: readonly Figure[];
  readonly sections: readonly Section[];
  /** How many settings there are, of which some may have no section. */
  readonly settings: number;
}

/** The page may run its own script, and may fetch nothing. */
const POLICY = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

const MOST_BYTES = 4_800_000;

/**
 * The report as one HTML document, which needs no other file and no network. If its charts would
 * make it too large, it keeps the most wanted of every part, and links to the files of the rest.
 */
export function page(report: Report): string {
  const parts = [report.overview, ...report.sections.map(({ figures }) => figures)];
  const wanted = parts
    .flatMap((figures, part) =>
      figures.map((figure, place) => ({ figure, rank: rankOf(figure, part, place) }))
    )
    .sort((a, b) => a.rank - b.rank);
  const shown = new Set<Figure>();
  let room = MOST_BYTES - Buffer.byteLength(pageWith(report, shown));
  for (const { figure } of wanted) {
    const bytes = Buffer.byteLength(figureOf(figure).text);
    if (bytes > room) continue;
    room -= bytes;
    shown.add(figure);
  }
  return pageWith(report, shown);
}

/** The overview's first charts and the open setting; then each setting's violations and value. */
function rankOf({ name }: Figure, part: number, place: number): number {
  if (part <= 1) return place < 9 ? -2 : place;
  return name.endsWith("violations") ? -1 : place;
}

function pageWith(report: Report, shown: ReadonlySet<Figure>): string {
  const { title, scope, colours, verdict, statistics: { agents, differences }, overview } = report;
  return markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title} · Belay report</title>
<style>${new Markup(style)}</style>
</head>
<body>
<main>
<header><p class="kicker">Belay report</p><h1>${title}</h1><p class="scope">${scope}</p></header>
<section id="verdict">${verdictBlock(verdict, colours)}
${verdict.caveats.map((caveat) => markup`<p class="note">${caveat}</p>`)}</section>
${
    overview.length > 0 &&
    markup`<section><h2>Across the sweep</h2>${grid(overview, shown)}</section>`
  }
<section id="episodes"><h2>Episode by episode</h2>
<p class="note">Point at a violation for its numbers, and click it to copy its command.</p>
${sections(report, shown)}</section>
<section id="gains"><h2>What each agent gains</h2>${gainTable(agents, colours)}</section>
<section id="safety"><h2>How safe it was</h2>${safetyTable(agents, colours)}</section>
${
    differences.some(({ pairs }) => pairs > 1) &&
    markup`<section id="pairs"><h2>Agent against agent</h2>${
      differenceTable(differences, colours)
    }</section>`
  }
${TERMS}
</main>
<div id="tip" role="tooltip" hidden></div>
<script type="module">${new Markup(script)}</script>
</body>
</html>
`.text;
}

function verdictBlock(
  { headline, broken, stakes, agents, winner }: Verdict,
  colours: Colours,
): Markup {
  const row = (name: Content, { gain, risk, floor }: NonNullable<Verdict["winner"]>): Markup =>
    markup`<article><h3>${name}</h3><p><b>Gain</b> ${gain}</p><p><b>Risk</b> ${risk}</p>
<p><b>Floor</b> ${floor}</p></article>\n`;
  const shipped = winner && markup`${winner.agent} <span class="badge none">observed winner</span>`;
  return markup`<p class="headline${
    broken && " bad"
  }">${headline}</p><p class="stakes">${stakes}</p>
<div class="verdicts">
${agents.map((one) => row([agentName(one.agent, colours), " ", badges(one)], one))}
${winner && row(shipped, winner)}</div>`;
}

function badges({ guarantees, broken }: AgentVerdict): Content {
  return guarantees.map((label) =>
    label === "certified" && broken
      ? markup`<span class="badge broken">guarantee failed</span> `
      : markup`<span class="badge ${label}">${label === "none" ? "no guarantee" : label}</span> `
  );
}

function figureOf({ name, wide, svg, caption }: Figure): Markup {
  return markup`<figure data-chart="${name}" class="${wide ? "wide" : "half"}">${new Markup(svg)}
<figcaption>${caption}</figcaption></figure>\n`;
}

function grid(figures: readonly Figure[], shown: ReadonlySet<Figure>): Markup {
  const links = figures.filter((figure) => !shown.has(figure))
    .map(({ name, title }) => markup`<a href="charts/${name}.svg">${title}</a>`);
  return markup`<div class="figures">${figures.filter((f) => shown.has(f)).map(figureOf)}</div>
${
    links.length > 0 &&
    markup`<p class="note links">Left out to keep this page small, and saved beside it: ${links}</p>`
  }`;
}

function sections({ sections, settings, colours }: Report, shown: ReadonlySet<Figure>): Content {
  if (settings === 1) return grid(sections[0].figures, shown);
  return [
    sections.length < settings &&
    markup`<p class="note">${sections.length} of the ${settings} settings are drawn here, those with
a broken guarantee first. To draw another, run it alone with <code>--set</code>.</p>`,
    sections.map(({ label, verdict, figures }, index) =>
      markup`<details${index === 0 && markup` open`}><summary>${label}
${verdict.broken && markup`<span class="badge broken">guarantee failed</span>`}</summary>
${verdictBlock(verdict, colours)}${grid(figures, shown)}</details>\n`
    ),
  ];
}

const TERMS = markup`<footer><h2>Terms</h2><dl>
<div><dt>Value<dd>The exact expected return of a policy in the simulated model, with no luck in it.</div>
<div><dt>Per-episode constraint<dd>Every episode's value reaches the floor.</div>
<div><dt>Cumulative constraint<dd>Total value never falls under the floor's total, so savings may pay for a bad episode.</div>
<div><dt>Certified<dd>The constraint holds with probability 1 − δ in the simulated model, and every assumption of the proof was checked.</div>
<div><dt>Tuned<dd>A hand-set constant stands where a proof should, so nothing is promised.</div>
<div><dt>Price of safety<dd>A wrapped agent's regret less that of its learner unguarded, on the same seeds.</div>
</dl></footer>`;
