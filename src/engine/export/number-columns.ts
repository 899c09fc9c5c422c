import type { Values } from '../../format/columns/batch';

const WORD = 2 ** 32;

/** Whole numbers as 64-bit integers, a word at a time, since a `BigInt` for each takes ten times as long. */
export function int64sOf(values: Values): BigInt64Array<ArrayBuffer> {
  const words = new Int32Array(2 * values.length);
  for (let i = 0; i < values.length; i++) {
    // The largest steps round up to 2^63 as doubles, which is one too many.
    const fits = values[i] < 2 ** 63;
    words[2 * i] = fits ? values[i] : -1;
    words[2 * i + 1] = fits ? Math.floor(values[i] / WORD) : 2 ** 31 - 1;
  }
  return new BigInt64Array(words.buffer);
}

/** Eight bytes a number, little-endian. */
export function wordBytesOf(values: Values, isInteger: boolean): Uint8Array<ArrayBuffer> {
  return new Uint8Array((isInteger ? int64sOf(values) : new Float64Array(values)).buffer);
}
