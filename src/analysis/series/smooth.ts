import type { Values } from '../../format/columns/batch';
import { lowerBound } from '../../model/columns';

export type SmoothingKind = 'exponential' | 'average' | 'median';

export interface Smoothing {
  kind: SmoothingKind;
  /** From 0 to 0.999. */
  weight: number;
}

export const MAX_SMOOTHING_WEIGHT = 0.999;

/** The moving window that averages points of the same mean age as an exponential weight does. */
export function windowOf(weight: number): number {
  return Math.round((1 + weight) / (1 - weight));
}

const SMOOTHERS: Record<SmoothingKind, (values: Values, weight: number) => Values> = {
  exponential,
  average: (values, weight) => overFinite(values, (finite) => movingAverage(finite, windowOf(weight))),
  median: (values, weight) => overFinite(values, (finite) => movingMedian(finite, windowOf(weight))),
};

/** Every kind looks only backwards, so a curve does not change as its job goes on. Non-finite values pass through. */
export function smooth(values: Values, { kind, weight }: Smoothing): Values {
  return weight > 0 ? SMOOTHERS[kind](values, weight) : values;
}

/** TensorBoard's debiased average, rearranged as a step towards each value so that a constant stays exact. */
function exponential(values: Values, weight: number): Float64Array {
  const smoothed = new Float64Array(values.length);
  let mean = 0;
  let bias = 1;
  let share = 1;
  for (let i = 0; i < values.length; i++) {
    const value = values[i];
    if (value - value !== 0) {
      smoothed[i] = value;
      continue;
    }
    if (bias > 1e-17) {
      bias *= weight;
      share = (1 - weight) / (1 - bias);
    }
    smoothed[i] = mean += (value - mean) * share;
  }
  return smoothed;
}

function overFinite(values: Values, smoother: (finite: Values) => Float64Array): Float64Array {
  if (values.every(Number.isFinite)) return smoother(values);
  const smoothed = smoother(values.filter(Number.isFinite));
  let next = 0;
  return Float64Array.from(values, (value) => (Number.isFinite(value) ? smoothed[next++] : value));
}

/**
 * Sums each window as the end of one block plus the start of the next. A running sum would be simpler, but once a huge
 * spike had been added and subtracted, its rounding error would stay in every later value.
 */
function movingAverage(values: Values, window: number): Float64Array {
  const averages = new Float64Array(values.length);
  const suffixes = new Float64Array(window + 1);
  let equalRun = 0;
  for (let start = 0; start < values.length; start += window) {
    let prefix = 0;
    const end = Math.min(values.length, start + window);
    for (let i = start; i < end; i++) {
      const count = Math.min(window, i + 1);
      prefix += values[i];
      equalRun = i > 0 && values[i] === values[i - 1] ? equalRun + 1 : 1;
      averages[i] = equalRun >= count ? values[i] : (suffixes[i - start + 1] + prefix) / count;
    }
    for (let i = end - 1; i >= start; i--) suffixes[i - start] = suffixes[i - start + 1] + values[i];
  }
  return averages;
}

function movingMedian(values: Values, window: number): Float64Array {
  const medians = new Float64Array(values.length);
  const sorted = new Float64Array(window).fill(Infinity);
  for (let i = 0; i < values.length; i++) {
    const count = Math.min(window, i + 1);
    const free = i < window ? i : lowerBound(sorted, values[i - window]);
    // Moving the values between in one go is many times faster than one by one, for a wide window.
    const place = lowerBound(sorted, values[i]);
    const at = place > free ? place - 1 : place;
    if (at < free) sorted.copyWithin(at + 1, at, free);
    else sorted.copyWithin(free, free + 1, at + 1);
    sorted[at] = values[i];
    medians[i] = sorted[(count - 1) >> 1] / 2 + sorted[count >> 1] / 2;
  }
  return medians;
}
