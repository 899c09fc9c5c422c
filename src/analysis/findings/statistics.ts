import { quantileInPlace, selectInPlace } from '../series/select';

/** Turns a median distance into the standard deviation of normal noise. */
const TO_DEVIATION = 1.4826;

let scratch = new Float64Array(1024);

/** Over `values[from]`, `values[from + stride]`, ... before `to`, passing over NaN. NaN if nothing is left. */
export function median(values: ArrayLike<number>, from = 0, to = values.length, stride = 1): number {
  const count = gather(values, from, to, stride);
  return quantileInPlace(scratch, count, 0.5);
}

/** Like `median`, but always one of the values, so that it stays sound while up to half of them are too high. */
export function lowerMedian(values: ArrayLike<number>, from = 0, to = values.length, stride = 1): number {
  const count = gather(values, from, to, stride);
  return count === 0 ? NaN : selectInPlace(scratch, count, (count - 1) >> 1);
}

/** The greatest value that at least half of the values reach. */
export function upperMedian(values: readonly number[]): number {
  return -lowerMedian(values.map((value) => -value));
}

function gather(values: ArrayLike<number>, from: number, to: number, stride: number): number {
  if (scratch.length * stride < to - from) scratch = new Float64Array(Math.ceil((to - from) / stride));
  let count = 0;
  for (let i = Math.max(0, from); i < to && i < values.length; i += stride) {
    if (!Number.isNaN(values[i])) scratch[count++] = values[i];
  }
  return count;
}

/** A standard deviation that a few wild values do not move. */
export function spreadOf(values: Float64Array): number {
  const middle = median(values);
  return TO_DEVIATION * median(values.map((value) => Math.abs(value - middle)));
}

/** The same from one value to the next, which a trend does not move either. */
export function jitterOf(values: Float64Array): number {
  return spreadOf(values.subarray(1).map((value, index) => value - values[index])) / Math.SQRT2;
}

export function medianOfThree(a: number, b: number, c: number): number {
  return Math.max(Math.min(a, b), Math.min(Math.max(a, b), c));
}

/** The mean distance from one step of a line to the next. */
export function spacingOf(x: Float64Array): number {
  return (x[x.length - 1] - x[0]) / Math.max(1, x.length - 1);
}

export interface Scatter {
  count: number;
  mean: number;
  deviation: number;
  /** Between neighbours: 0 for white noise, near 1 for a line that wanders. */
  correlation: number;
}

/** Passes over NaN. */
export function scatterOf(values: Float64Array, from = 0, to = values.length): Scatter {
  let count = 0;
  let sum = 0;
  let squares = 0;
  let jumps = 0;
  let previous = NaN;
  for (let i = from; i < to; i++) {
    const value = values[i];
    if (Number.isNaN(value)) continue;
    if (count++ > 0) jumps += (value - previous) * (value - previous);
    sum += value;
    squares += value * value;
    previous = value;
  }
  const mean = sum / count;
  const variance = Math.max(0, squares - sum * mean) / (count - 1);
  const correlation = variance > 0 ? Math.max(0, 1 - jumps / (count - 1) / (2 * variance)) : 0;
  return { count, mean, deviation: Math.sqrt(variance), correlation };
}
