/** The sum of a measure of each item. */
export function sumOver<Item>(
  items: readonly Item[],
  of: (item: Item, at: number) => number,
): number {
  return items.reduce((sum, item, at) => sum + of(item, at), 0);
}

/** A map's value for a key, which is made and kept if it has none. */
export function entryOf<Key, Value>(map: Map<Key, Value>, key: Key, make: () => Value): Value {
  return map.get(key) ?? map.set(key, make()).get(key)!;
}

/** Adds to a key's count, which starts from 0. */
export function addTo<Key>(counts: Map<Key, number>, key: Key, amount: number): void {
  counts.set(key, (counts.get(key) ?? 0) + amount);
}

/** How many numbers were added, their sum, and the sum of their squares. */
export class Sums {
  count = 0;
  sum = 0;
  squares = 0;

  add(value: number): void {
    this.count++;
    this.sum += value;
    this.squares += value * value;
  }
}
