// @ts-types="@types/cli-progress"
import progress from "cli-progress";
import { number } from "../../support/text/numbers.ts";
import { shortDuration } from "../../support/text/time.ts";
import { tell } from "./terminal.ts";

/** One bar for all the episodes of a sweep, on standard error, and only if that is a terminal. */
export class Progress {
  readonly #bar = new progress.SingleBar({
    format: "{bar} {percentage}%  {runs}  {left}",
    barsize: 30,
    clearOnComplete: true,
    linewrap: true,
  }, progress.Presets.shades_classic);
  /** How many episodes each run has played. */
  readonly #each: number[] = [];
  readonly #total: number;
  /** The first sign of progress: the time before it went on starting up, and predicts nothing. */
  #first: { at: number; played: number } | undefined;
  #played = 0;
  #ended = 0;

  /** A run is known by its place among the `lengths`. */
  constructor(private readonly lengths: readonly number[], private readonly noun: string = "runs") {
    this.#total = lengths.reduce((sum, episodes) => sum + episodes, 0);
    this.#bar.start(this.#total, 0, this.#words());
  }

  advance(run: number, episodes: number): void {
    this.#played += episodes - (this.#each[run] ?? 0);
    this.#each[run] = episodes;
    this.#first ??= { at: performance.now(), played: this.#played };
    this.#bar.update(this.#played, this.#words());
  }

  /** A run needs no more time, whether it finished, halted or failed. */
  end(run: number): void {
    this.#ended++;
    this.advance(run, this.lengths[run]);
  }

  /** Says something above the bar. */
  tell(text: string): void {
    this.#bar.stop();
    tell(text);
    this.#bar.start(this.#total, this.#played, this.#words());
  }

  stop(): void {
    this.#bar.stop();
  }

  #words(): { runs: string; left: string } {
    const { at, played } = this.#first ?? { at: Infinity, played: 0 };
    const elapsed = (performance.now() - at) / 1000;
    const left = elapsed * (this.#total - this.#played) / (this.#played - played);
    return {
      runs: `${number(this.#ended)} of ${number(this.lengths.length)} ${this.noun}`,
      left: elapsed >= 0.5 && Number.isFinite(left) ? `${shortDuration(left)} left` : "",
    };
  }
}
