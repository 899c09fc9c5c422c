import type { ScalarColumns, Values } from '../format/columns/batch';

export function countPoints(pieces: readonly ScalarColumns[]): number {
  return pieces.reduce((count, piece) => count + piece.step.length, 0);
}

/** A single array is returned as it is, not copied. */
export function joinArrays<T extends Values>(arrays: readonly T[]): T | Float64Array {
  if (arrays.length === 1) return arrays[0];
  const length = arrays.reduce((sum, array) => sum + array.length, 0);
  const isNarrow = arrays.length > 0 && arrays.every((array) => array instanceof Float32Array);
  const joined = isNarrow ? (new Float32Array(length) as T) : new Float64Array(length);
  let at = 0;
  for (const array of arrays) {
    joined.set(array, at);
    at += array.length;
  }
  return joined;
}

export function joinColumns(pieces: readonly ScalarColumns[]): ScalarColumns {
  return {
    step: joinArrays(pieces.map((piece) => piece.step)),
    wallTime: joinArrays(pieces.map((piece) => piece.wallTime)),
    value: joinArrays(pieces.map((piece) => piece.value)),
  };
}

export function sliceColumns({ step, wallTime, value }: ScalarColumns, start: number, end?: number): ScalarColumns {
  return {
    step: step.subarray(start, end),
    wallTime: wallTime.subarray(start, end),
    value: value.subarray(start, end),
  };
}

export function pick(values: Values, indices: ArrayLike<number>): Float64Array {
  const picked = new Float64Array(indices.length);
  for (let i = 0; i < indices.length; i++) picked[i] = values[indices[i]];
  return picked;
}

export function pickColumns({ step, wallTime, value }: ScalarColumns, indices: ArrayLike<number>): ScalarColumns {
  return { step: pick(step, indices), wallTime: pick(wallTime, indices), value: pick(value, indices) };
}

/** Stable: points with equal steps keep their order. */
export function sortByStep(columns: ScalarColumns): ScalarColumns {
  const { step } = columns;
  if (isAscending(step)) return columns;
  const order = Array.from(step.keys()).sort((a, b) => step[a] - step[b]);
  return pickColumns(columns, order);
}

/** Equal neighbours are allowed; NaN is not. */
export function isAscending(values: Float64Array): boolean {
  for (let i = 1; i < values.length; i++) if (!(values[i] >= values[i - 1])) return false;
  return !Number.isNaN(values[0]);
}

/**
 * The first index whose value is at least `value`. It is in inner loops, and twice as fast as d3-array's `bisectLeft`.
 */
export function lowerBound(sorted: ArrayLike<number>, value: number, from = 0, to = sorted.length): number {
  while (from < to) {
    const middle = (from + to) >>> 1;
    if (sorted[middle] < value) from = middle + 1;
    else to = middle;
  }
  return from;
}

/** The first index whose value is greater than `value`. */
export function upperBound(sorted: ArrayLike<number>, value: number, from = 0, to = sorted.length): number {
  while (from < to) {
    const middle = (from + to) >>> 1;
    if (sorted[middle] <= value) from = middle + 1;
    else to = middle;
  }
  return from;
}
