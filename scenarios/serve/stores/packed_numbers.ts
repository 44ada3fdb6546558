// A whole number from 0 to 2⁵² is twice itself in LEB128. Any other is the byte 1, and then its
// eight bytes, lowest first.

import { Buffer } from "node:buffer";

const real = Buffer.alloc(8);

export function pack(numbers: readonly number[]): Buffer {
  const bytes: number[] = [];
  for (const number of numbers) {
    if (Number.isInteger(number) && number >= 0 && number < 2 ** 52) {
      let rest = 2 * number;
      for (; rest >= 128; rest = Math.floor(rest / 128)) bytes.push(128 + rest % 128);
      bytes.push(rest);
    } else {
      real.writeDoubleLE(number);
      bytes.push(1);
      for (let i = 0; i < 8; i++) bytes.push(real[i]);
    }
  }
  // This comes from a pool, where an array of its own would cost more than all the rest.
  const packed = Buffer.allocUnsafe(bytes.length);
  packed.set(bytes);
  return packed;
}

export function unpack(bytes: Uint8Array): number[] {
  const numbers: number[] = [];
  for (let at = 0; at < bytes.length; at++) {
    if (bytes[at] === 1) {
      for (let i = 0; i < 8; i++) real[i] = bytes[++at];
      numbers.push(real.readDoubleLE());
      continue;
    }
    let [twice, scale] = [0, 1];
    for (; bytes[at] >= 128; scale *= 128) twice += (bytes[at++] - 128) * scale;
    numbers.push((twice + bytes[at] * scale) / 2);
  }
  return numbers;
}
