/** A running total whose rounding error does not grow with the run (Neumaier's summation). */
export class Sum {
  #total = 0;
  #lost = 0;

  add(term: number): void {
    const total = this.#total + term;
    this.#lost += Math.abs(this.#total) >= Math.abs(term)
      ? this.#total - total + term
      : term - total + this.#total;
    this.#total = total;
  }

  get value(): number {
    return this.#total + this.#lost;
  }
}
