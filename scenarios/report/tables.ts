import type { Estimate, Share } from "../../actors/math/estimates.ts";
import { rowsBySetting } from "../results/groups.ts";
import type { AgentStatistics, Difference } from "../results/statistics.ts";
import { counted, number, percent, range } from "../text/numbers.ts";
import { settingsLabel } from "../text/phrases.ts";
import type { Colours } from "./chart.ts";
import { type Content, type Markup, markup } from "./html.ts";

/** The most rows of a table. A sweep's summary.json has them all. */
const MOST_ROWS = 600;

type Row = Pick<AgentStatistics, "agent" | "settings">;
type Column<Item> = readonly [heading: Content, cell: (row: Item) => Content];

export function agentName(agent: string, colours: Colours): Markup {
  return markup`<span class="agent"><i style="background:${
    colours.get(agent)
  }"></i>${agent}</span>`;
}

function table<Item extends Row>(
  caption: string,
  rows: readonly Item[],
  colours: Colours,
  columns: readonly Column<Item>[],
): Markup {
  const shown = rows.slice(0, MOST_ROWS);
  const groups = rowsBySetting(shown);
  const bodies = groups.map((group) => {
    const label = settingsLabel(group[0].settings);
    const heading = markup`<tr class="setting"><th colspan="${columns.length + 1}">${label}</tr>`;
    const lines = group.map((row) => {
      const cells = columns.map(([, cell]) => markup`<td>${cell(row)}`);
      return markup`<tr><th scope="row">${agentName(row.agent, colours)}${cells}</tr>\n`;
    });
    return markup`<tbody>${label && heading}${lines}</tbody>`;
  });
  const headings = columns.map(([heading]) => markup`<th scope="col">${heading}`);
  const cut = rows.length > shown.length &&
    ` These are the first ${shown.length} rows of ${number(rows.length)}; summary.json has all.`;
  return markup`<div class="scroll"><table><thead><tr><th scope="col">Agent${headings}</tr></thead>
${bodies}</table></div><p class="note">${caption}${cut}</p>`;
}

function over(main: Content, small: Content): Markup {
  return markup`${main}${small && markup`<small>${small}</small>`}`;
}

function mean(found: Estimate | null | undefined): Content {
  if (!found) return "–";
  const { mean, interval } = found;
  return over(number(mean), interval && interval[0] < interval[1] && range(...interval));
}

function share({ count, runs, interval: [low, high] }: Share): Content {
  if (runs === 1) return count > 0 ? "yes" : "no";
  return over(`${number(count)} of ${number(runs)}`, `${percent(low)} to ${percent(high)}`);
}

function worst({ value, seed }: AgentStatistics["worstSlack"], runs: number): Content {
  return over(number(value), runs > 1 && `seed ${seed}`);
}

export function gainTable(rows: readonly AgentStatistics[], colours: Colours): Markup {
  const played: Column<AgentStatistics> = [
    "Episodes",
    ({ episodes, cutShort }) => over(number(episodes), cutShort > 0 && `${cutShort} cut short`),
  ];
  const priced = rows.some(({ priceOfSafety }) => priceOfSafety);
  const price: Column<AgentStatistics> = ["Price of safety", (r) => mean(r.priceOfSafety?.regret)];
  return table(
    "Means over seeds, with 95% intervals beneath. Final value is over the last tenth of a run. " +
      "Paid off is the median episode from which a run stayed ahead.",
    rows,
    colours,
    [
      ...rows.some(({ cutShort }) => cutShort > 0) ? [played] : [],
      ["Gain", ({ gain }) => mean(gain)],
      ["Regret", ({ regret }) => mean(regret)],
      ...priced ? [price] : [],
      ["Final value", ({ finalValue }) => mean(finalValue)],
      ["Baseline episodes", ({ baselineEpisodes }) => mean(baselineEpisodes)],
      [
        "Paid off",
        ({ paidOff: { median, runs: paid }, runs }) =>
          over(median ? number(median) : "never", runs > 1 && `${paid} of ${runs} runs did`),
      ],
      ["Ended behind", ({ behind }) => share(behind)],
      ["Worst drawdown", ({ worstDrawdown, runs }) => worst(worstDrawdown, runs)],
    ],
  );
}

export function safetyTable(rows: readonly AgentStatistics[], colours: Colours): Markup {
  const names = [
    ...new Set(rows.flatMap(({ monitors }) => monitors.map(({ monitor }) => monitor))),
  ];
  return table(
    "Runs with a violation, with the exact 95% interval for its chance beneath. δ limits only " +
      "the chance that a certified guarantee is broken. Grey figures were never promised.",
    rows,
    colours,
    [
      ["Guarantee", guaranteeCell],
      ["δ", ({ delta, guarantees }) => guarantees.certified > 0 ? percent(delta, 6) : "–"],
      [
        "Guarantee broken",
        ({ broken, guarantees: { certified } }) =>
          certified === 0
            ? "–"
            : broken
            ? toned(broken.count > 0 && "bad", share(broken))
            : "not watched",
      ],
      ...names.map((
        name,
      ): Column<AgentStatistics> => [`Violated ${name}`, (row) => monitorCell(row, name)]),
      ["Worst slack", ({ worstSlack, runs }) => worst(worstSlack, runs)],
    ],
  );
}

function toned(tone: "bad" | "quiet" | false, content: Content): Content {
  return tone ? markup`<span class="${tone}">${content}</span>` : content;
}

function guaranteeCell({ guarantees, guards, runs }: AgentStatistics): Content {
  const labels = Object.entries(guarantees).filter(([, count]) => count > 0)
    .map(([label, count]) => count === runs ? label : `${label} in ${count}`);
  return over(labels.join(", "), guards.join(", "));
}

function monitorCell({ monitors, guarantees }: AgentStatistics, name: string): Content {
  const found = monitors.find(({ monitor }) => monitor === name);
  if (!found) return "–";
  const { violated, promised, episodes } = found;
  const often = violated.count > 0 &&
    markup`<small>${counted(episodes.mean, "episode")}${violated.runs > 1 && " a run"}</small>`;
  const tone = !promised ? "quiet" : promised.count > 0 && guarantees.certified > 0 && "bad";
  return toned(tone, [share(violated), often]);
}

export function differenceTable(rows: readonly Difference[], colours: Colours): Markup {
  const lead = ({ regret: { interval }, agent, versus }: Difference): Content => {
    if (!interval) return toned("quiet", "one seed cannot tell");
    if (interval[0] <= 0 && interval[1] >= 0) return toned("quiet", "not told apart");
    return agentName(interval[0] > 0 ? versus : agent, colours);
  };
  return table(
    "Agents under one seed meet the same luck, so they are compared seed by seed. Each interval " +
      "is 95% on its own, with no correction for the number of comparisons.",
    rows,
    colours,
    [
      ["Against", ({ versus }) => agentName(versus, colours)],
      ["Seeds", ({ pairs }) => number(pairs)],
      ["Extra regret", ({ regret }) => mean(regret)],
      ["Gains more", lead],
    ],
  );
}
