import { entryOf } from "../../../support/collections.ts";
import type { Context } from "../../../support/files/context.ts";
import { eachRecord } from "../../../support/files/csv.ts";
import { counted, number } from "../../../support/text/numbers.ts";
import { looseKey, plain, quote, someQuoted } from "../../../support/text/words.ts";
import { isMissing } from "./cells.ts";
import { DataFile } from "./data_file.ts";
import type { TableText } from "./formats.ts";
import { type Header, keyOf } from "./header.ts";
import { type CellKind, Numbers } from "./numbers.ts";
import { openSource } from "./open.ts";
import { Records, type RecordVisitor } from "./records.ts";
import type { Source } from "./source.ts";
import { termsOf } from "./stated_terms.ts";
import { saysSum } from "./sum_words.ts";
import { type Meaning, questionAbsent, questionTitle } from "./titles.ts";
import { Filter, passes, whyNothing } from "./where.ts";

/** A column that a reader wants. */
export interface Column extends Meaning {
  readonly optional?: boolean;
  /** The option that gives its name, if that is not `columns`. */
  readonly namedBy?: string;
  /** Other names that it is found by. */
  readonly also?: readonly string[];
  /** Whether it counts among the `others` all the same. */
  readonly isOther?: boolean;
}

/** The roles whose labels are those of another role. */
const SHARED: Readonly<Record<string, string>> = { next_state: "state", baseline: "label" };

/**
 * The one reader of users' tables. It finds the header and the columns, and `each` then stands
 * on one row after another, whose cells `label` and `number` give by the role of their column.
 */
export class Sheet<Given extends Source = Source> extends DataFile<Given> {
  header: Header;
  /** The line of the row that `each` stands on. */
  line: number;
  readonly #text: string;
  readonly #typed: boolean;
  readonly #found = new Map<string, { index: number } & Column>();
  readonly #numbers: Numbers;
  /** For `lookalikes: same`: the spelling that each label first had. */
  readonly #spellings = new Map<string, string>();
  #others: number[] | undefined;
  readonly #absent = new Map<string, Column>();
  #cells: readonly string[] = [];
  /** How often the header came again. */
  #repeats = 0;

  /** `start` is the first piece of a table that is streamed. Without it, the file is read whole. */
  constructor(
    source: Given,
    columns: Readonly<Record<string, Column>>,
    context: Context,
    start?: TableText,
  ) {
    super(source, context);
    const wanted = Object.entries(columns).flatMap(([role, column]) => this.#namesOf(role, column));
    const filtered = Object.keys(source.where ?? {});
    const { header, text, typed } = openSource(this, [...wanted, ...filtered], start);
    this.header = header;
    this.line = header.line;
    this.#text = text;
    this.#typed = typed;
    this.#numbers = new Numbers({
      text: this.#text,
      delimiter: header.delimiter,
      decimal: source.decimal,
      typed,
      columns: this.#found,
      fail: (index, problem) => this.fail(`${plain(header.names[index])} ${problem}`),
    });
    for (const [role, column] of Object.entries(columns)) this.want(role, column);
  }

  /** Looks for a column, and refuses the file if it must be there and is not. */
  want(role: string, column: Column): void {
    const names = this.#namesOf(role, column);
    const index = names.reduce((at, name) => at >= 0 ? at : this.#indexOf(name), -1);
    const isMapped = this.#mapped(role) !== undefined;
    if (index < 0 && (isMapped || !column.optional)) {
      const option = column.namedBy ?? `columns: { ${role}: NAME }`;
      this.#lacks(names[0], `say which it is, with ${option}`);
    }
    if (index < 0) this.#absent.set(role, column);
    else this.#found.set(role, { index, ...column });
  }

  /** Stops reading a column, which then counts as ignored. */
  forget(role: string): void {
    this.#found.delete(role);
    this.#absent.delete(role);
  }

  has(role: string): boolean {
    return this.#found.has(role);
  }

  /** The names of the columns that have no role. */
  get others(): string[] {
    return this.#otherIndexes().map((index) => this.header.names[index]);
  }

  /** The current row's cells in those columns. */
  otherCells(): string[] {
    return this.#otherIndexes().map((index) => this.#cells[index]?.trim() ?? "");
  }

  /** Refuses the file, at the current row or another line. */
  fail(problem: string, line: number = this.line): never {
    const heading = line === this.line && this.heading();
    const cause = heading
      ? `${quote(heading)} looks like a row of totals; if so, delete it. If not, `
      : "";
    throw this.error(`${cause}${problem}`, line);
  }

  /** Visits the rows that `where` keeps, and then tells the user what was read and what was not. */
  each(visit: () => void): void {
    const { take, end } = this.#reading(visit);
    eachRecord(this.#text, this.header.delimiter, take);
    end();
  }

  /** The same for a streamed table, given the pieces after its first. */
  async eachStreamed(rest: AsyncIterable<TableText>, visit: () => void): Promise<void> {
    const { take, end } = this.#reading(visit);
    const records = new Records(this.header.delimiter, take);
    records.add(this.#text);
    for await (const { text, names } of rest) {
      if (names) this.header = { ...this.header, names };
      records.add(text);
    }
    records.end();
    end();
  }

  #reading(visit: () => void): { take: RecordVisitor; end(): void } {
    const { lookalikes } = this.source;
    const filters = Object.entries(this.source.where ?? {}).map(([name, values]) => {
      const index = this.#indexOf(name);
      if (index < 0) this.#lacks(name, "correct it under where");
      return new Filter(index, this.header.names[index], [values].flat(), lookalikes);
    });
    let [kept, all] = [0, 0];
    this.#repeats = 0;
    return {
      take: (cells, line, broken) => {
        if (!this.#standOn(cells, line, broken)) return;
        all++;
        if (!passes(filters, cells, this.line)) return;
        kept++;
        visit();
      },
      end: () => this.#report(filters, kept, all),
    };
  }

  #report(filters: readonly Filter[], kept: number, all: number): void {
    const repeats = this.#repeats;
    this.#cells = [];
    if (all === 0) this.fail("there are no rows under the header; add some", this.header.line);
    if (kept === 0) throw this.error(whyNothing(filters));
    const used = new Set([...this.#found.values(), ...filters].map(({ index }) => index));
    const ignored = this.header.names.filter((name, index) => name !== "" && !used.has(index));
    const { titles } = this.header;
    this.note(
      [
        `read ${counted(kept, "row")}`,
        kept < all && `where left out ${number(all - kept)}`,
        titles > 0 && `skipped ${counted(titles, "line")} above the header`,
        repeats > 0 && `skipped ${counted(repeats, "repeat")} of the header`,
        this.#numbers.inferred && `took ${this.#numbers.inferred}`,
        ignored.length > 0 && `ignored ${someQuoted(ignored)}`,
      ].filter(Boolean).join("; "),
    );
    for (const [role, column] of this.#found) {
      const title = this.titleOf(role);
      if (!termsOf(this.header.names, title)) questionTitle(this, title, column);
    }
    for (const [role, column] of this.#absent) questionAbsent(this, role, column, ignored);
    for (const filter of filters) filter.question(this);
  }

  /** The cell as it was typed, less the spaces around it. It may be empty. */
  cell(role: string): string {
    const { index, holds } = this.#found.get(role)!;
    const cell = this.#cells[index]?.trim() ?? "";
    if (holds !== "label" || this.source.lookalikes !== "same") return cell;
    return entryOf(this.#spellings, `${SHARED[role] ?? role}\n${looseKey(cell)}`, () => cell);
  }

  /** Refuses the current row if it ends before this column, as a note or a line cut short does. */
  demandCell(role: string): void {
    const { names, delimiter, given } = this.header;
    // A JSON object may leave out a key.
    if (this.#found.get(role)!.index < this.#cells.length || (given && this.#typed)) return;
    this.fail(
      `the line ${quote(this.#cells.join(delimiter))} has ${
        counted(this.#cells.length, "cell")
      }, ` +
        `and the header has ${names.length}; complete it, or delete it if it is not data`,
    );
  }

  label(role: string): string {
    return this.cell(role) ||
      this.fail(`${this.titleOf(role)} is empty; fill it in, or delete the row if it is not data`);
  }

  /** The value of a cell that is not a label. A flag is 1 or 0. */
  number(role: string): number {
    const { index, holds } = this.#found.get(role)!;
    return this.#numbers.read(this.label(role), index, holds as CellKind);
  }

  /** The current row's first words, if they are those of a row of totals. */
  heading(): string | undefined {
    const first = this.#cells.find((cell) => !isMissing(cell.trim()))?.trim();
    return first !== undefined && saysSum(first) ? first : undefined;
  }

  /** Stands on a record, and says whether it is a row that holds anything. */
  #standOn(cells: readonly string[], line: number, broken: boolean): boolean {
    const { names, delimiter, line: first, given } = this.header;
    this.line = first + line;
    this.#cells = cells;
    if (broken) {
      this.fail(`a quotation mark is out of place; quote whole cells, and double any " inside`);
    }
    if ((line === 0 && !given) || cells.every(isBlank)) return false;
    if (names.every((name, index) => name === cells[index]?.trim())) {
      this.#repeats++;
      return false;
    }
    if (cells.length > names.length && !cells.slice(names.length).every(isBlank)) {
      // Google Analytics names its row of totals in a cell past the last column.
      if (/^grand total$/i.test(cells[names.length].trim())) {
        this.warn("the grand total was left out", this.line);
        return false;
      }
      this.fail(
        `the row ${quote(cells.join(delimiter))} has ${cells.length} cells, and the header ` +
          `has ${names.length}; put quotation marks around a cell that holds ${quote(delimiter)}`,
      );
    }
    return true;
  }

  #otherIndexes(): number[] {
    return this.#others ??= [...this.header.names.keys()].filter((at) =>
      this.header.names[at] !== "" &&
      this.#found.values().every(({ index, isOther }) => isOther || index !== at)
    );
  }

  #mapped(role: string): string | undefined {
    const { columns = {} } = this.source;
    return Object.hasOwn(columns, role) ? columns[role] : undefined;
  }

  #namesOf(role: string, { also = [] }: Column): string[] {
    const mapped = this.#mapped(role);
    return mapped === undefined ? [role, ...also] : [mapped];
  }

  #indexOf(wanted: string): number {
    const { names, line } = this.header;
    const alike = [...names.keys()].filter((index) => keyOf(names[index]) === keyOf(wanted));
    if (alike.length < 2) return alike[0] ?? -1;
    const [a, b] = alike.map((index) => `${index + 1} (${quote(names[index])})`);
    this.fail(`columns ${a} and ${b} could both be ${quote(wanted)}; rename or delete one`, line);
  }

  #lacks(wanted: string, remedy: string): never {
    const names = this.header.names.filter((name) => name !== "");
    const list = names.slice(0, 12).map(quote).join(", ") + (names.length > 12 ? ", …" : "");
    this.fail(`there is no column ${quote(wanted)} among ${list}; ${remedy}`, this.header.line);
  }

  /** The column, as the file names it. */
  titleOf(role: string): string {
    return plain(this.header.names[this.#found.get(role)!.index]);
  }
}

function isBlank(cell: string): boolean {
  return cell.trim() === "";
}
