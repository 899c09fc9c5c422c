import type { Histogram } from '../../format/decode/summary';
import { EMPTY_RANGE, type Range } from './scale';

export interface Bucket {
  left: number;
  right: number;
  count: number;
}

/** The extremes, the median, and half, one and one and a half standard deviations of a normal to each side. */
export const PERCENTILES = [0, 6.68, 15.87, 30.85, 50, 69.15, 84.13, 93.32, 100];

/** The buckets that can be drawn: those with a positive count between finite edges. */
export function bucketsOf({ low, high, innerEdges, counts }: Histogram): Bucket[] {
  const buckets: Bucket[] = [];
  for (let i = 0; i < counts.length; i++) {
    const left = i === 0 ? low : innerEdges[i - 1];
    const right = i === counts.length - 1 ? high : innerEdges[i];
    if (counts[i] > 0 && Number.isFinite(right - left + counts[i])) {
      buckets.push({ left, right: Math.max(left, right), count: counts[i] });
    }
  }
  return buckets;
}

export function rangeOf(buckets: readonly Bucket[]): Range {
  return buckets.length > 0 ? [buckets[0].left, buckets[buckets.length - 1].right] : EMPTY_RANGE;
}

export function totalOf(buckets: readonly Bucket[]): number {
  return buckets.reduce((total, { count }) => total + count, 0);
}

/** Interpolates within a bucket, as TensorBoard's distributions do. All are NaN for an empty histogram. */
export function percentilesOf(buckets: readonly Bucket[]): number[] {
  const total = totalOf(buckets);
  let [index, before] = [0, 0];
  return PERCENTILES.map((percentile) => {
    const wanted = (percentile / 100) * total;
    while (index < buckets.length && before + buckets[index].count <= wanted) before += buckets[index++].count;
    if (index === buckets.length) return buckets.at(-1)?.right ?? NaN;
    const { left, right, count } = buckets[index];
    return left + ((right - left) * (wanted - before)) / count;
  });
}

/** Shares each count among equal bins in proportion to overlap, and returns densities whose area is 1. */
export function densitiesOf(buckets: readonly Bucket[], [min, max]: Range, bins: number): Float64Array {
  const densities = new Float64Array(bins);
  const width = (max - min) / bins;
  const scale = 1 / (totalOf(buckets) * width);
  const binOf = (x: number): number => Math.max(0, Math.min(bins - 1, Math.floor((x - min) / width)));
  for (const { left, right, count } of buckets) {
    const [first, last] = [binOf(left), binOf(right)];
    for (let bin = first; bin <= last; bin++) {
      const overlap = Math.min(right, min + (bin + 1) * width) - Math.max(left, min + bin * width);
      densities[bin] += scale * count * (first === last ? 1 : Math.max(0, overlap) / (right - left));
    }
  }
  return densities;
}

/**
 * Joins neighbours until each bar is at least `minWidth` wide. Default buckets shrink to 1e-12 near zero, where a
 * single value would have a density that dwarfs the rest.
 */
export function mergeNarrow(buckets: readonly Bucket[], minWidth: number): Bucket[] {
  const merged: Bucket[] = [];
  for (const bucket of buckets) {
    const open = merged.at(-1);
    if (open && open.right - open.left < minWidth && bucket.left - open.left < minWidth) {
      open.right = Math.max(open.right, bucket.right);
      open.count += bucket.count;
    } else {
      merged.push({ ...bucket });
    }
  }
  return merged.map((bar) => ({ ...bar, right: Math.max(bar.right, bar.left + minWidth) }));
}
