/** A number to five significant digits, or to the unit if it has more. */
export function figure(value: number): string {
  return String(Math.abs(value) >= 1e5 ? Math.round(value) : Number(value.toPrecision(5)));
}

/** Two different numbers, with as many digits as it takes to show that they differ. */
export function apart(a: number, b: number): [string, string] {
  let pair: [string, string] = [figure(a), figure(b)];
  for (let digits = 6; a !== b && pair[0] === pair[1] && digits <= 17; digits++) {
    pair = [a.toPrecision(digits), b.toPrecision(digits)];
  }
  return pair;
}
