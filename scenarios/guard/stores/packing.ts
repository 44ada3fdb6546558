// Pending decisions in memory. As objects they take 700 bytes each; but neighbours differ in
// little, so a page of them is turned into columns, most of which hold one value or a few.

import {
  type LCBComputed,
  type MixtureChosen,
  UNNUMBERED,
} from "../../../streams/events/events.ts";
import type { Policy } from "../../../streams/model/policy.ts";
import type { Waiting } from "./store.ts";

/** Every row's value; or, with `codes`, the few values that the rows choose from. */
interface Column {
  readonly values: ArrayLike<unknown>;
  readonly codes?: Uint8Array;
}

/** Decisions that follow each other, without their rewards. */
export interface Packed {
  readonly first: number;
  readonly rows: number;
  readonly columns: readonly Column[];
}

/** Past this many values, a search for each row's costs more than it saves. */
const FEW = 16;

function columnOf(cells: readonly unknown[]): Column {
  const values = [cells[0]];
  let codes: Uint8Array | undefined;
  for (let row = 1, code = 0; row < cells.length; row++) {
    if (cells[row] !== values[code]) {
      code = values.indexOf(cells[row]);
      if (code < 0) code = values.push(cells[row]) - 1;
      if (code === FEW) {
        const numeric = cells.every((cell) => typeof cell === "number");
        return { values: numeric ? new Float64Array(cells as number[]) : cells };
      }
    }
    if (code > 0) (codes ??= new Uint8Array(cells.length))[row] = code;
  }
  return { values, codes };
}

/** Takes in decisions that follow each other, and lets go of each one's objects at once. */
export class Packer {
  rows = 0;
  #column = 0;
  readonly #latest: unknown[] = [];
  /** A column has cells only once it varies, and `#latest` stands for those not yet filled in. */
  readonly #cells: (unknown[] | undefined)[] = [];

  constructor(readonly first: number) {}

  add(waiting: Waiting): void {
    this.#column = 0;
    flatten(waiting, this);
    this.rows++;
  }

  put(cell: unknown): void {
    const column = this.#column++;
    if (column === this.#latest.length) this.#cells.push(undefined);
    else if (cell === this.#latest[column]) return;
    else this.#filled(column);
    this.#latest[column] = cell;
  }

  #filled(column: number): unknown[] {
    const cells = this.#cells[column] ??= [];
    while (cells.length < this.rows) cells.push(this.#latest[column]);
    return cells;
  }

  pack(): Packed {
    const columns = this.#latest
      .map((cell, i) => this.#cells[i] ? columnOf(this.#filled(i)) : { values: [cell] });
    return { first: this.first, rows: this.rows, columns };
  }
}

export function unpack({ first, rows, columns }: Packed): Waiting[] {
  let [row, column] = [0, 0];
  const take = <Cell>(): Cell => {
    const { values, codes } = columns[column++];
    return values[codes ? codes[row] : values.length > 1 ? row : 0] as Cell;
  };
  const page: Waiting[] = [];
  for (; row < rows; row++) {
    column = 0;
    page.push(rebuild(first + row, take));
  }
  return page;
}

function flatten(waiting: Waiting, row: Packer): void {
  const { proposed, reviewed, committed: { source, policy } } = waiting.decision;
  row.put(proposed.policy);
  row.put(proposed.context);
  row.put(source);
  const tossed = policy.kind === "episode-mixture";
  row.put(tossed ? policy.explore : policy);
  row.put(tossed ? policy.fallback : undefined);
  row.put(tossed ? policy.weight : 0);
  row.put(waiting.action);
  row.put(waiting.side);
  row.put(waiting.due);
  row.put(waiting.diverted);
  row.put(reviewed.length);
  for (const event of reviewed) {
    row.put(event.type);
    row.put(event.wrapper);
    if (event.type === "LCBComputed") {
      row.put(event.bound);
      row.put(event.of);
      row.put(event.lcb);
      continue;
    }
    row.put(event.choice);
    row.put(event.weight);
    row.put(event.step);
    for (const term in event.compared) {
      row.put(term);
      row.put(event.compared[term]);
    }
    row.put(undefined);
  }
}

type Take = <Cell>() => Cell;

const seq = UNNUMBERED;

function rebuild(episode: number, take: Take): Waiting {
  const proposal = { seq, type: "PolicyProposed", episode, policy: take<Policy>() } as const;
  const context = take<Waiting["decision"]["proposed"]["context"]>();
  const source = take<"learner">();
  const [explore, fallback, weight] = [take<never>(), take<never>(), take<number>()];
  const policy: Policy = fallback
    ? { kind: "episode-mixture", weight, explore, fallback }
    : explore;
  const reviewed: (LCBComputed | MixtureChosen)[] = [];
  const waiting: Waiting = {
    decision: {
      proposed: context ? { ...proposal, context } : proposal,
      reviewed,
      committed: { seq, type: "PolicyCommitted", episode, source, policy },
    },
    action: take(),
    side: take(),
    due: take(),
    diverted: take(),
    report: undefined,
  };
  for (let left = take<number>(); left > 0; left--) reviewed.push(rebuildReview(episode, take));
  return waiting;
}

function rebuildReview(episode: number, take: Take): LCBComputed | MixtureChosen {
  const [type, wrapper] = [take<"LCBComputed" | "MixtureChosen">(), take<string>()];
  if (type === "LCBComputed") {
    return { seq, type, episode, wrapper, bound: take(), of: take(), lcb: take() };
  }
  const [choice, weight, step] = [take<"other">(), take<number>(), take<null>()];
  const compared = {} as { have: number; need: number; [term: string]: number };
  for (let term = take<string>(); term !== undefined; term = take()) compared[term] = take();
  return { seq, type, episode, wrapper, choice, weight, step, compared };
}
