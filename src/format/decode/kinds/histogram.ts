import type { Histogram as HistogramMessage } from '../proto';
import type { Histogram, SummaryData } from '../summary';
import { numbersOf, type TensorMessage } from '../tensor';

/** TensorFlow marks an open end with the largest double. */
const OPEN_END = 1e308;

export function decodeLegacyHistogram({ min, max, bucketLimit, bucket }: HistogramMessage.$Properties): SummaryData {
  const histogram = legacyHistogramOf(
    min ?? 0,
    max ?? 0,
    new Float64Array(bucketLimit ?? []),
    new Float64Array(bucket ?? []),
  );
  return { kind: 'histogram', histogram };
}

/** Leaves out the empty buckets at either end. The result has views into the two arrays. */
export function legacyHistogramOf(min: number, max: number, limits: Float64Array, buckets: Float64Array): Histogram {
  let first = 0;
  let last = Math.min(limits.length, buckets.length) - 1;
  while (first <= last && buckets[first] === 0) first++;
  while (last > first && buckets[last] === 0) last--;
  const total = sum(buckets);
  if (first > last)
    return { low: 0, high: 0, innerEdges: limits.subarray(0, 0), counts: buckets.subarray(0, 0), total };
  const low = outerEdge(min, first > 0 ? limits[first - 1] : -Infinity, limits[first]);
  const high = outerEdge(max, limits[last], last > first ? limits[last - 1] : low);
  return { low, high, innerEdges: limits.subarray(first, last), counts: buckets.subarray(first, last + 1), total };
}

/** The written extreme if it lies in the outermost bucket; else that bucket's own edge, unless it is open. */
function outerEdge(extreme: number, outer: number, inner: number): number {
  if (Math.abs(extreme) < OPEN_END && Math.min(outer, inner) <= extreme && extreme <= Math.max(outer, inner)) {
    return extreme;
  }
  return Math.abs(outer) < OPEN_END ? outer : inner;
}

/** Each row is a bucket: its left edge, its right edge and its count. A gap between two becomes an empty bucket. */
export function decodeHistogramTensor(tensor: TensorMessage): SummaryData | undefined {
  const rows = numbersOf(tensor);
  if (!rows || rows.length % 3 !== 0) return undefined;
  if (rows.length === 0) return histogramOf([0, 0], [], 0);
  const edges = [rows[0]];
  const counts: number[] = [];
  for (let at = 0; at < rows.length; at += 3) {
    if (rows[at] > edges[edges.length - 1]) {
      edges.push(rows[at]);
      counts.push(0);
    }
    edges.push(rows[at + 1]);
    counts.push(rows[at + 2]);
  }
  return histogramOf(edges, counts, sum(counts));
}

function histogramOf(edges: number[], counts: number[], total: number): SummaryData {
  const histogram = { low: edges[0], high: edges[edges.length - 1], innerEdges: edges.slice(1, -1), counts, total };
  return { kind: 'histogram', histogram };
}

function sum(numbers: ArrayLike<number>): number {
  let total = 0;
  for (let i = 0; i < numbers.length; i++) total += numbers[i];
  return total;
}
