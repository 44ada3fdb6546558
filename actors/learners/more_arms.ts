/** A fresh list of one entry for each arm, with a saved list of fewer arms in its first places. */
export function extended<List extends Float64Array | Uint8Array>(fresh: List, saved: List): List {
  fresh.set(saved);
  return fresh;
}
