import { csvNumber } from '../../format/encode/csv-cell';

const ZERO = 48;
const POINT = 46;
/** Wall times from 2004 to 2038, where neighbouring doubles are 2^-22 apart. */
const FIRST_TIME = 2 ** 30;
const END_OF_TIMES = 2 ** 31;
const HALF_GAP_IN_MICROSECONDS = 1e6 * 2 ** -23;

/**
 * Writes the text of `csvNumber(value)` at `at`, and returns the position after it. Steps and wall times, two thirds of
 * a table's numbers, are written without making a string.
 */
export function writeNumber(bytes: Uint8Array, at: number, value: number): number {
  const whole = value | 0;
  if (whole === value && whole > 0) return writeDigits(bytes, at, whole, countDigits(whole));
  if (value > FIRST_TIME && value < END_OF_TIMES) {
    // The fraction has 22 bits, so these products are exact. Seven decimals always read back; six may.
    const micros = (value - whole) * 1e6;
    const fitsSix = Math.abs(Math.round(micros) - micros) < HALF_GAP_IN_MICROSECONDS;
    const scaled = fitsSix ? micros : 10 * micros;
    const decimals = Math.round(scaled);
    // At exactly half, JavaScript's own printing rounds differently from `Math.round`, so that is left to `csvNumber`.
    if (decimals - scaled !== 0.5) {
      at = writeDigits(bytes, at, whole, 10);
      bytes[at++] = POINT;
      at = writeDigits(bytes, at, decimals | 0, fitsSix ? 6 : 7);
      while (bytes[at - 1] === ZERO) at--;
      return at;
    }
  }
  const text = csvNumber(value);
  for (let i = 0; i < text.length; i++) bytes[at++] = text.charCodeAt(i);
  return at;
}

function countDigits(whole: number): number {
  let count = 1;
  for (let bound = 10; whole >= bound; bound *= 10) count++;
  return count;
}

function writeDigits(bytes: Uint8Array, at: number, whole: number, count: number): number {
  for (let i = at + count - 1; i >= at; i--) {
    const rest = (whole / 10) | 0;
    bytes[i] = ZERO + whole - 10 * rest;
    whole = rest;
  }
  return at + count;
}
