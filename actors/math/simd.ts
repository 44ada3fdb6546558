/**
 * Two loops in WebAssembly, which works on two numbers at once. They are written out below and
 * assembled on first use. Each lane does the same operations in the same order as a plain loop
 * would, with none fused, so every bit of the result is the same.
 */

type Code = readonly number[];

/** Locals and constants here are small enough for LEB128 to give them one byte. */
const get = (local: number): Code => [0x20, local];
const set = (local: number, value: Code): Code => [...value, 0x21, local];
const plus = (local: number, step: number): Code => [...get(local), 0x41, step, 0x6a];
const advance = (local: number, step: number): Code => set(local, plus(local, step));
/** Repeats the body until the pointer reaches the end. */
const until = (
  pointer: number,
  end: number,
  ...body: Code[]
): Code => [0x03, 0x40, ...body.flat(), ...get(pointer), ...get(end), 0x49, 0x0d, 0, 0x0b];

const load = (pointer: number, offset: number = 0): Code => [...get(pointer), 0xfd, 0, 3, offset];
const loadToBoth = (pointer: number): Code => [...get(pointer), 0xfd, 0x0a, 3, 0];
const store = (
  pointer: number,
  offset: number,
  value: Code,
): Code => [...get(pointer), ...value, 0xfd, 0x0b, 3, offset];
const both = (local: number): Code => [...get(local), 0xfd, 0x14];
const zeros: Code = [0xfd, 0x0c, ...Array<number>(16).fill(0)];
const lanewise =
  (opcode: number) => (...operands: Code[]): Code => [...operands.flat(), 0xfd, opcode, 1];
const [sqrt, add, multiply, least, greatest] = [0xef, 0xf0, 0xf2, 0xf6, 0xf7].map(lanewise);

const [I32, F64, V128] = [0x7f, 0x7c, 0x7b];

/** The rows that are summed side by side: four pairs. */
export const BLOCK = 8;

/** A function's parameters, its further locals, and its code. */
type Definition = readonly [parameters: Code, locals: Code, code: Code];

function projection(): Definition {
  const [matrix, vector, vectorEnd, out, outEnd, entry, factor] = [0, 1, 2, 3, 4, 5, 6];
  const sums = [7, 8, 9, 10];
  const code = until(
    out,
    outEnd,
    ...sums.map((sum) => set(sum, zeros)),
    set(entry, get(vector)),
    until(
      entry,
      vectorEnd,
      set(factor, loadToBoth(entry)),
      ...sums.map((sum, i) => set(sum, add(get(sum), multiply(load(matrix, 16 * i), get(factor))))),
      advance(matrix, 32),
      advance(matrix, 32),
      advance(entry, 8),
    ),
    ...sums.map((sum, i) => store(out, 16 * i, get(sum))),
    advance(out, 32),
    advance(out, 32),
  );
  return [[I32, I32, I32, I32, I32], [I32, V128, V128, V128, V128, V128], code];
}

function widening(): Definition {
  const [out, outEnd, variance, beta, low, high] = [0, 1, 2, 3, 4, 5];
  const widened = add(load(out), multiply(both(beta), sqrt(load(variance))));
  const code = until(
    out,
    outEnd,
    store(out, 0, least(greatest(widened, both(low)), both(high))),
    advance(out, 16),
    advance(variance, 16),
  );
  return [[I32, I32, I32, F64, F64, F64], [], code];
}

/** Bytes after their count, which takes two bytes of LEB128. */
const sized = (bytes: Code): Code => [bytes.length & 0x7f | 0x80, bytes.length >> 7, ...bytes];
const list = (items: readonly Code[]): Code => [items.length, ...items.flat()];
const named = (name: string): Code => list(Array.from(name, (letter) => [letter.charCodeAt(0)]));

function assemble(functions: Readonly<Record<string, Definition>>): WebAssembly.Module {
  const definitions = Object.values(functions);
  const sections: Record<number, Code> = {
    1: list(definitions.map(([parameters]) => [0x60, parameters.length, ...parameters, 0])),
    2: list([[...named("host"), ...named("memory"), 2, 0, 0]]),
    3: list(definitions.map((_, index) => [index])),
    7: list(Object.keys(functions).map((name, index) => [...named(name), 0, index])),
    10: list(
      definitions.map(([, locals, code]) =>
        sized([...list(locals.map((type) => [1, type])), ...code, 0x0b])
      ),
    ),
  };
  const body = Object.entries(sections).flatMap(([id, bytes]) => [Number(id), ...sized(bytes)]);
  return new WebAssembly.Module(Uint8Array.from([0, 0x61, 0x73, 0x6d, 1, 0, 0, 0, ...body]));
}

/** The loops, over byte offsets into one memory. */
export interface Kernels {
  /** `out = matrix·vector`. The matrix lies in blocks of rows, each a column at a time. */
  project(matrix: number, vector: number, vectorEnd: number, out: number, outEnd: number): void;
  /** `out = out + beta·√variance`, kept between `low` and `high`. */
  widen(
    out: number,
    outEnd: number,
    variance: number,
    beta: number,
    low: number,
    high: number,
  ): void;
}

let module: WebAssembly.Module | undefined;

/** A memory of this many numbers, and the loops over it. */
export function workspace(size: number): { numbers: Float64Array; kernels: Kernels } {
  module ??= assemble({ project: projection(), widen: widening() });
  const pages = Math.ceil(8 * size / 2 ** 16);
  const memory = new WebAssembly.Memory({ initial: pages, maximum: pages });
  const { exports } = new WebAssembly.Instance(module, { host: { memory } });
  return { numbers: new Float64Array(memory.buffer), kernels: exports as unknown as Kernels };
}
