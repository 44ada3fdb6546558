import { isBelow } from "../../../streams/model/floor.ts";
import { hasEpisodeUnderFloor } from "../../inspect/results/breaks.ts";
import { levelIn, type RunResult } from "../../inspect/results/result.ts";
import { number } from "../../support/text/numbers.ts";
import { printable } from "../../support/text/printable.ts";
import { narrow, pad, paragraph, type Section, widest } from "../terminal/layout.ts";
import { paint, WIDTH } from "../terminal/terminal.ts";

const LEVELS = "▁▂▃▄▅▆▇█";
const UNDER = "×";
const MAX_COLUMNS = 76;

/** A line for each agent: its value by episode, from floor to optimum. Each row holds its runs. */
export function chart(sections: readonly Section<readonly RunResult[]>[]): string {
  const rows = sections.flatMap(({ rows }) => rows);
  const nameOf = ([{ summary }]: readonly RunResult[]): string[] =>
    narrow(printable(summary.agent));
  const indent = widest(rows.flatMap(nameOf)) + 2;
  const columns = Math.min(MAX_COLUMNS, WIDTH - indent);
  const last = rows.flat().reduce((most, { summary }) => Math.max(most, summary.episodes), 1);
  // Episode n takes the stretch from log n to log (n + 1), so that the first has a width.
  const columnOf = (episode: number): number =>
    Math.floor(columns * (Math.log(episode) / Math.log(last + 1)));
  return [
    paint("bold", "Value by episode") +
    `  ${LEVELS[0]} floor  ${LEVELS.at(-1)} optimum  ${
      paint("red", UNDER)
    } some episode under the floor`,
    ...sections.flatMap(({ heading, rows }) => [
      ...heading ? [paint("bold", paragraph(heading))] : [],
      ...rows.flatMap((runs) => {
        const name = nameOf(runs);
        const drawn = lines(runs, columns, columnOf);
        return Array.from(
          { length: Math.max(name.length, drawn.length) },
          (_, line) => (pad(name[line] ?? "", indent) + (drawn[line] ?? "")).trimEnd(),
        );
      }),
    ]),
    " ".repeat(indent) + paint("dim", axis(last, columns, columnOf)),
  ].join("\n");
}

/** The mean value, which is blank under the floor; and below it, any episode that was under. */
function lines(
  runs: readonly RunResult[],
  columns: number,
  columnOf: (episode: number) => number,
): string[] {
  const cells = Array.from({ length: columns }, () => ({ sum: 0, count: 0, under: false }));
  for (const run of runs) {
    const { curve } = run;
    curve.episode.forEach((end, span) => {
      const [floor, optimalValue] = [
        levelIn(run, "floor", span),
        levelIn(run, "optimalValue", span),
      ];
      const from = columnOf((curve.episode[span - 1] ?? 0) + 1);
      const height = isBelow(floor, optimalValue)
        ? (curve.value[span] - floor) / (optimalValue - floor)
        : 1;
      for (const cell of cells.slice(from, Math.max(from + 1, columnOf(end + 1)))) {
        cell.sum += height;
        cell.count++;
        cell.under ||= hasEpisodeUnderFloor(run, span);
      }
    });
  }
  const levels = cells.map(({ sum, count, under }) => {
    if (count === 0 || under && sum < 0) return " ";
    return LEVELS[Math.round((LEVELS.length - 1) * Math.min(Math.max(sum / count, 0), 1))];
  }).join("");
  const marks = cells.map(({ under }) => under ? UNDER : " ").join("").trimEnd();
  return marks ? [levels, paint("red", marks)] : [levels];
}

/** The powers of ten that there is room for, each at its place, and the last episode at the end. */
function axis(last: number, columns: number, columnOf: (episode: number) => number): string {
  const end = number(last);
  let text = "";
  for (let episode = 1; episode < last; episode *= 10) {
    const longer = text.padEnd(columnOf(episode)) + number(episode);
    const isFree = text === "" || text.length < columnOf(episode);
    if (isFree && longer.length + end.length < columns) text = longer;
  }
  return text + end.padStart(columns - text.length);
}
