import { bySetting, rowsBySetting } from "../results/groups.ts";
import type { RunResult } from "../results/result.ts";
import { statisticsOf } from "../results/statistics.ts";
import { counted } from "../text/numbers.ts";
import { settingsLabel } from "../text/phrases.ts";
import { type Chart, coloursOf } from "./chart.ts";
import { draw, type Figure } from "./draw.ts";
import { episodeCharts } from "./episode_charts.ts";
import type { Report, Section } from "./page.ts";
import { sweepCharts } from "./sweep_charts.ts";
import { verdictOf } from "./verdict.ts";

/** Drawing takes some tenths of a second a setting, and nobody reads more. */
const MOST_SECTIONS = 24;
const MOST_OVERVIEW_CHARTS = 24;

/** Works out all that the report on some runs, of which there must be one or more, will show. */
export async function compose(title: string, results: readonly RunResult[]): Promise<Report> {
  const statistics = statisticsOf(results);
  const colours = coloursOf(results.map(({ summary }) => summary.agent));
  const rows = rowsBySetting(statistics.agents);
  const settings = bySetting(results).map((runs, index) => ({
    runs,
    index,
    label: settingsLabel(runs[0].summary.settings),
    verdict: verdictOf(runs, rows[index]),
  }));
  const across = sweepCharts(statistics.agents, colours).slice(0, MOST_OVERVIEW_CHARTS);
  const overview = await drawAll(across, seedsOf(results));
  const brokenFirst = settings.toSorted((a, b) => +b.verdict.broken - +a.verdict.broken);
  const sections: Section[] = [];
  for (const { runs, index, label, verdict } of brokenFirst.slice(0, MOST_SECTIONS)) {
    const prefix = settings.length > 1 ? `setting-${index + 1}-` : "";
    const charts = episodeCharts(runs, colours).map((c) => ({ ...c, name: prefix + c.name }));
    const subtitle = [seedsOf(runs), label].filter(Boolean).join(" · ");
    sections.push({ label, verdict, figures: await drawAll(charts, subtitle) });
  }
  const scope = [
    counted(colours.size, "agent"),
    counted(new Set(results.map(({ summary }) => summary.seed)).size, "seed"),
    ...settings.length > 1 ? [counted(settings.length, "setting")] : [],
    counted(results.length, "run"),
  ].join(" · ");
  const verdict = verdictOf(results, statistics.agents);
  return {
    title,
    scope,
    colours,
    verdict,
    statistics,
    overview,
    sections,
    settings: settings.length,
  };
}

function seedsOf(runs: readonly RunResult[]): string {
  const seeds = new Set(runs.map(({ summary }) => summary.seed));
  return seeds.size > 1 ? `Mean of ${counted(seeds.size, "seed")}` : `Seed ${runs[0].summary.seed}`;
}

function drawAll(charts: readonly Chart[], subtitle: string): Promise<Figure[]> {
  return Array.fromAsync(charts, (chart) => draw(chart, subtitle));
}
