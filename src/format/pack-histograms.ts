import type { Histogram } from './summary';

/**
 * Moves a batch's histograms into two shared buffers, which it returns. Most writers take their edges from one
 * fixed list, so a run of edges that is already stored is not stored again.
 */
export function packHistograms(histograms: readonly Histogram[]): ArrayBuffer[] {
  if (histograms.length === 0) return [];
  const edges: number[] = [];
  const positionOf = new Map<number, number>();
  const starts = new Map<Histogram, number>();
  const longestFirst = histograms.toSorted((a, b) => b.innerEdges.length - a.innerEdges.length);
  for (const histogram of longestFirst) {
    const { innerEdges } = histogram;
    let start = positionOf.get(innerEdges[0]);
    if (start === undefined || !isStoredAt(edges, start, innerEdges)) {
      start = edges.length;
      for (let i = 0; i < innerEdges.length; i++) {
        if (i < INDEXED_EDGES && !positionOf.has(innerEdges[i])) positionOf.set(innerEdges[i], edges.length);
        edges.push(innerEdges[i]);
      }
    }
    starts.set(histogram, start);
  }
  const edgePool = new Float64Array(edges);
  const CountArray = histograms.every(({ counts }) => fitsFloat32(counts)) ? Float32Array : Float64Array;
  const countPool = new CountArray(histograms.reduce((length, { counts }) => length + counts.length, 0));
  let at = 0;
  for (const [histogram, start] of starts) {
    countPool.set(histogram.counts, at);
    histogram.innerEdges = edgePool.subarray(start, start + histogram.innerEdges.length);
    histogram.counts = countPool.subarray(at, (at += histogram.counts.length));
  }
  return [edgePool.buffer, countPool.buffer];
}

/** Histograms of similar data begin within a few edges of each other, so only those are worth looking up. */
const INDEXED_EDGES = 16;

function isStoredAt(edges: number[], start: number, wanted: Float64Array): boolean {
  if (start + wanted.length > edges.length) return false;
  for (let i = 0; i < wanted.length; i++) if (edges[start + i] !== wanted[i]) return false;
  return true;
}

function fitsFloat32(counts: Histogram['counts']): boolean {
  for (let i = 0; i < counts.length; i++) if (Math.fround(counts[i]) !== counts[i]) return false;
  return true;
}
