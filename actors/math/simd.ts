import { SIMD_BINARY } from "./simd_binary.ts";

/** The rows that simd.wat sums side by side. */
export const BLOCK = 8;

/** The loops of simd.wat, which says what each does, over byte offsets into one memory. */
export interface Kernels {
  project(matrix: number, vector: number, vectorEnd: number, out: number, outEnd: number): void;
  widen(out: number, end: number, variance: number, beta: number, low: number, high: number): void;
  greedy(
    actions: number,
    states: number,
    lists: number,
    listSize: number,
    width: number,
    c: number,
    rewardLuck: number,
    laterCentre: number,
    centre: number,
    least: number,
    most: number,
  ): void;
}

let module: WebAssembly.Module | undefined;

/** A memory with room for this many numbers, and the loops over it. */
export function simdMemory(count: number): { numbers: Float64Array; kernels: Kernels } {
  const pages = Math.ceil(8 * count / 2 ** 16);
  const memory = new WebAssembly.Memory({ initial: pages, maximum: pages });
  module ??= new WebAssembly.Module(Uint8Array.from(atob(SIMD_BINARY), (c) => c.charCodeAt(0)));
  const { exports } = new WebAssembly.Instance(module, { host: { memory } });
  return { numbers: new Float64Array(memory.buffer), kernels: exports as unknown as Kernels };
}

/** A number of rows, rounded up to whole blocks. */
export function padded(rows: number): number {
  return Math.ceil(rows / BLOCK) * BLOCK;
}

/** Where a row starts in a matrix for `project`. Its entries lie `BLOCK` apart. */
export function rowStart(row: number, columns: number): number {
  return (row - row % BLOCK) * columns + row % BLOCK;
}
