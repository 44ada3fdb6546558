/** A first-in, first-out list as plain data. `shift` costs the same however long it is. */
export interface Queue<Item> {
  /** The oldest items, the very oldest last. */
  leaving: Item[];
  arriving: Item[];
}

export function emptyQueue<Item>(): Queue<Item> {
  return { leaving: [], arriving: [] };
}

export function push<Item>(queue: Queue<Item>, item: Item): void {
  queue.arriving.push(item);
}

/** Removes the oldest item, of which there must be one. */
export function shift<Item>(queue: Queue<Item>): Item {
  if (queue.leaving.length === 0) {
    const spare = queue.leaving;
    queue.leaving = queue.arriving.reverse();
    queue.arriving = spare;
  }
  return queue.leaving.pop()!;
}
