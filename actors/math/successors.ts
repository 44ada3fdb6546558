/** How often each outcome has followed one state and action. */
export class Successors {
  /** The distinct outcomes seen, in the order first seen. */
  readonly outcomes: number[] = [];
  readonly counts: number[] = [];
  total = 0;

  /** Counts an outcome, and returns how often it had been seen before. */
  add(outcome: number): number {
    let index = this.outcomes.indexOf(outcome);
    if (index < 0) {
      index = this.outcomes.push(outcome) - 1;
      this.counts.push(0);
    }
    this.total++;
    return this.counts[index]++;
  }

  /** The mean of `values` over the outcomes seen. */
  mean(values: Float64Array): number {
    const { outcomes, counts } = this;
    let sum = 0;
    for (let i = 0; i < outcomes.length; i++) sum += counts[i] * values[outcomes[i]];
    return sum / this.total;
  }

  /** The variance of `values`, whose mean is given, over the outcomes seen. */
  variance(values: Float64Array, mean: number): number {
    const { outcomes, counts } = this;
    let sum = 0;
    for (let i = 0; i < outcomes.length; i++) sum += counts[i] * (values[outcomes[i]] - mean) ** 2;
    return sum / this.total;
  }
}
