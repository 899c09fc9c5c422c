import type { Histogram as HistogramMessage } from '../proto';
import type { SummaryData } from '../summary';
import { numbersOf, type TensorMessage } from '../tensor';

/** TensorFlow marks an open end with the largest double. */
const OPEN_END = 1e308;

export function decodeLegacyHistogram(message: HistogramMessage.$Properties): SummaryData {
  const limits = message.bucketLimit ?? [];
  const buckets = message.bucket ?? [];
  let first = 0;
  let last = Math.min(limits.length, buckets.length) - 1;
  while (first <= last && buckets[first] === 0) first++;
  while (last > first && buckets[last] === 0) last--;
  const total = sum(buckets);
  if (first > last) return histogramOf([0, 0], [], total);
  const low = outerEdge(message.min ?? 0, limits[first - 1] ?? -Infinity, limits[first]);
  const high = outerEdge(message.max ?? 0, limits[last], last > first ? limits[last - 1] : low);
  const [innerEdges, counts] = [limits.slice(first, last), buckets.slice(first, last + 1)];
  return { kind: 'histogram', histogram: { low, high, innerEdges, counts, total } };
}

/** The written extreme if it lies in the outermost bucket; else that bucket's own edge, unless it is open. */
function outerEdge(extreme: number, outer: number, inner: number): number {
  if (Math.abs(extreme) < OPEN_END && Math.min(outer, inner) <= extreme && extreme <= Math.max(outer, inner)) {
    return extreme;
  }
  return Math.abs(outer) < OPEN_END ? outer : inner;
}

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

function sum(numbers: readonly number[]): number {
  let total = 0;
  for (let i = 0; i < numbers.length; i++) total += numbers[i];
  return total;
}
