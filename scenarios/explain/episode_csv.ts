import { closeSync, existsSync, openSync, rmSync, writeFileSync } from "node:fs";
import type { RunEvent } from "../../streams/events/events.ts";
import { InputError } from "../../streams/model/errors.ts";
import { toCsv } from "../files/csv.ts";
import { asInputError } from "../files/system.ts";
import { type Episode, episodeFold, floorIn, slackOf } from "./episodes.ts";

const ROWS_AT_A_TIME = 2000;

/** The columns, which are kept for good. `slack`, `gain` and `regret` are totals so far. */
const COLUMNS: Readonly<Record<string, (episode: Episode) => unknown>> = {
  agent: ({ header }) => header.agent,
  seed: ({ header }) => header.seed,
  episode: ({ episode }) => episode,
  source: ({ committed }) => committed.source,
  side: ({ played }) => played.side,
  firstAction: ({ header, played }) => header.labels.actions[played.actions[0]],
  value: ({ scored }) => scored.value,
  drawnValue: ({ scored }) => scored.drawnValue,
  realised: ({ scored }) => scored.realised,
  floor: (episode) => floorIn(episode),
  slack: (episode) => slackOf(episode),
  gain: ({ gain }) => gain,
  regret: ({ episode, header, gain, drift }) =>
    Math.max(
      0,
      episode * (header.optimalValue - header.baselineValue) + drift.optimum - drift.value - gain,
    ),
  violated: ({ violations }) => violations.map(({ monitor }) => monitor).join(";"),
};

/** Streams a run's episodes to a new CSV file, one a row. */
export class EpisodeCsv {
  readonly #file: number;
  readonly #fold = episodeFold();
  #rows: Record<string, unknown>[] = [];

  constructor(readonly path: string) {
    if (existsSync(path)) throw new InputError(`${path} exists already; name a new file`);
    try {
      this.#file = openSync(path, "wx");
    } catch (error) {
      throw asInputError(error, `create ${path}`);
    }
    this.#write(`${Object.keys(COLUMNS).join(",")}\n`);
  }

  readonly evolve = (event: RunEvent): void => {
    const episode = this.#fold(event);
    if (!episode) return;
    const row: Record<string, unknown> = {};
    for (const name in COLUMNS) row[name] = COLUMNS[name](episode);
    if (this.#rows.push(row) === ROWS_AT_A_TIME) this.#flush();
  };

  close(): void {
    this.#flush();
    closeSync(this.#file);
  }

  /** Half a table would pass for a whole one. */
  discard(): void {
    closeSync(this.#file);
    rmSync(this.path);
  }

  #flush(): void {
    this.#write(toCsv(this.#rows, { header: false }));
    this.#rows = [];
  }

  #write(text: string): void {
    try {
      writeFileSync(this.#file, text);
    } catch (error) {
      throw asInputError(error, `write ${this.path}`);
    }
  }
}
