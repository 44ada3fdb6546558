import stringWidth from "string-width";
import wrapAnsi from "wrap-ansi";
import { printable } from "../../support/text/printable.ts";
import { paint, WIDTH } from "./terminal.ts";

const GAP = "  ";
const MAX_TEXT_WIDTH = 40;

/** A column of a table. Its heading and cells may have colours and several lines. */
export interface Column<Row> {
  readonly heading: string;
  /** Words that stand over all the neighbouring columns that have the same. */
  readonly over?: string;
  /** Text is set to the left, and numbers to the right. */
  readonly text?: boolean;
  cell(row: Row): string;
}

/** Rows under a heading of their own, which may be empty. */
export interface Section<Row> {
  readonly heading: string;
  readonly rows: readonly Row[];
}

/** Breaks a paragraph into lines that fit, each after the first indented by `hang`. */
export function paragraph(text: string, hang: string = ""): string {
  return wrapAnsi(text, WIDTH - hang.length, { hard: true }).replaceAll("\n", `\n${hang}`);
}

/** A paragraph that may hold a user's text. */
export function prose(text: string): string {
  return paragraph(printable(text));
}

/** Such paragraphs one under another, each indented after its first line. */
export function hanging(texts: readonly string[]): string {
  return texts.map((text) => paragraph(printable(text), "  ")).join("\n");
}

/** A list under its title; nothing if it is empty. */
export function bullets(title: string, items: readonly string[]): string | false {
  return items.length > 0 && `${title}\n${hanging(items.map((item) => `- ${item}`))}`;
}

/** A user's words, broken into lines that leave room for other columns. */
export function narrow(text: string): string[] {
  return wrapAnsi(text, MAX_TEXT_WIDTH, { hard: true, trim: false }).split("\n");
}

export function pad(text: string, width: number, toLeft: boolean = true): string {
  const fill = " ".repeat(Math.max(0, width - stringWidth(text)));
  return toLeft ? text + fill : fill + text;
}

export function widest(lines: readonly string[]): number {
  return lines.reduce((width, line) => Math.max(width, stringWidth(line)), 0);
}

/** A column of words, which may be the user's. */
export function textColumn<Row>(heading: string, of: (row: Row) => string): Column<Row> {
  return { heading, text: true, cell: (row) => printable(of(row)) };
}

/** A table with no sections, whose first column is its key. */
export function plainTable<Row>(rows: readonly Row[], [key, ...rest]: Column<Row>[]): string {
  return table(key, [rest], [{ heading: "", rows }]);
}

/** A column with all its lines worked out. */
interface RenderedColumn {
  readonly over: string;
  readonly text: boolean;
  readonly heading: string[];
  /** By section, then row. */
  readonly cells: string[][][];
  readonly width: number;
}

/**
 * Lays out a table. One that is too wide goes on below, with `key` again at its left; it breaks
 * between `groups` of columns if that is enough.
 */
export function table<Row>(
  key: Column<Row>,
  groups: readonly (readonly Column<Row>[])[],
  sections: readonly Section<Row>[],
): string {
  const fill = ({ heading, over = "", text = false, cell }: Column<Row>): RenderedColumn => {
    const cells = sections.map(({ rows }) => rows.map((row) => narrow(cell(row))));
    const lines = narrow(heading);
    const width = Math.max(widest(lines), widest(cells.flat(2)));
    return { over, text, heading: lines, cells, width };
  };
  const first = fill(key);
  const fits = (columns: RenderedColumn[]): boolean =>
    spanOf(widenedToHeadings([first, ...columns])) <= WIDTH;
  const pages: RenderedColumn[][] = [[]];
  for (const group of groups.map((columns) => columns.map(fill))) {
    for (const part of fits(group) ? [group] : group.map((column) => [column])) {
      const page = pages.at(-1)!;
      if (page.length === 0 || fits([...page, ...part])) page.push(...part);
      else pages.push(part);
    }
  }
  return pages.map((page) => draw(widenedToHeadings([first, ...page]), sections)).join("\n\n");
}

function draw(columns: readonly RenderedColumn[], sections: readonly Section<unknown>[]): string {
  const join = (cells: readonly string[][]): string[] =>
    Array.from(
      { length: Math.max(...cells.map((lines) => lines.length)) },
      (_, line) =>
        columns.map(({ width, text }, index) => pad(cells[index][line] ?? "", width, text))
          .join(GAP).trimEnd(),
    );
  // Headings rest on the rule, with the words over them on the line above.
  const height = Math.max(...columns.map(({ heading, over }) => heading.length + (over ? 1 : 0)));
  const raised = columns.map(({ heading }) => [
    ...Array<string>(height - heading.length).fill(""),
    ...heading,
  ]);
  const top = stretches(columns).map((some) => {
    const { over, width, text } = some[0];
    const own = pad(raised[columns.indexOf(some[0])][0], width, text);
    return over ? pad(over, spanOf(some), false) : own;
  }).join(GAP).trimEnd();
  return [
    ...[top, ...join(raised).slice(1)].map((line) => paint("bold", line)),
    paint("dim", "─".repeat(spanOf(columns))),
    ...sections.flatMap(({ heading, rows }, section) => [
      ...heading ? [...section > 0 ? [""] : [], paint("bold", paragraph(heading))] : [],
      ...rows.flatMap((_, row) => join(columns.map(({ cells }) => cells[section][row]))),
    ]),
  ].join("\n");
}

/** Neighbours under the same words together, and every other column alone. */
function stretches(columns: readonly RenderedColumn[]): RenderedColumn[][] {
  const all: RenderedColumn[][] = [];
  for (const column of columns) {
    if (column.over && column.over === all.at(-1)?.[0].over) all.at(-1)!.push(column);
    else all.push([column]);
  }
  return all;
}

/** Widens columns that are narrower than the words over them. */
function widenedToHeadings(columns: readonly RenderedColumn[]): RenderedColumn[] {
  return stretches(columns).flatMap(([first, ...rest]) => {
    const lack = Math.max(0, stringWidth(first.over) - spanOf([first, ...rest]));
    return [{ ...first, width: first.width + lack }, ...rest];
  });
}

function spanOf(columns: readonly RenderedColumn[]): number {
  return columns.reduce((sum, { width }) => sum + width + GAP.length, -GAP.length);
}
