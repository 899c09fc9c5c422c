import type { Histogram } from './summary';

/** Histograms of similar data begin within a few edges of each other, so only those are worth looking up. */
const INDEXED_EDGES = 8;
const NONE: number[] = [];

class Doubles {
  values = new Float64Array(0);
  length = 0;

  /** Returns where they begin. */
  append(more: ArrayLike<number>): number {
    const start = this.length;
    this.length += more.length;
    if (this.length > this.values.length) {
      const old = this.values;
      this.values = new Float64Array(4 * this.length);
      this.values.set(old);
    }
    this.values.set(more, start);
    return start;
  }

  holds(start: number, wanted: ArrayLike<number>): boolean {
    if (start + wanted.length > this.length) return false;
    for (let i = 0; i < wanted.length; i++) if (this.values[start + i] !== wanted[i]) return false;
    return true;
  }
}

/**
 * Moves a batch's histograms into two shared buffers. It takes their arrays at once, so that those die young instead
 * of filling the heap. Most writers take their edges from one fixed list, and a run that is stored is not stored again.
 */
export class HistogramPool {
  private readonly edges = new Doubles();
  private readonly counts = new Doubles();
  private readonly positionOf = new Map<number, number>();
  private waiting: { histogram: Histogram; edgesAt: number; edges: number; countsAt: number; counts: number }[] = [];

  /** The histogram has no buckets until `take`. */
  add(histogram: Histogram): void {
    const { innerEdges, counts } = histogram;
    let edgesAt = this.positionOf.get(innerEdges[0]);
    if (edgesAt === undefined || !this.edges.holds(edgesAt, innerEdges)) {
      edgesAt = this.edges.append(innerEdges);
      for (let i = 0; i < Math.min(INDEXED_EDGES, innerEdges.length); i++)
        this.positionOf.set(innerEdges[i], edgesAt + i);
    }
    this.waiting.push({
      histogram,
      edgesAt,
      edges: innerEdges.length,
      countsAt: this.counts.append(counts),
      counts: counts.length,
    });
    histogram.innerEdges = histogram.counts = NONE;
  }

  /** Gives each histogram its buckets back, as views into the buffers that it returns. */
  take(): ArrayBuffer[] {
    if (this.waiting.length === 0) return [];
    const edgePool = this.edges.values.slice(0, this.edges.length);
    const countPool = narrowest(this.counts.values.subarray(0, this.counts.length));
    for (const { histogram, edgesAt, edges, countsAt, counts } of this.waiting) {
      histogram.innerEdges = edgePool.subarray(edgesAt, edgesAt + edges);
      histogram.counts = countPool.subarray(countsAt, countsAt + counts);
    }
    this.waiting = [];
    this.positionOf.clear();
    this.edges.length = this.counts.length = 0;
    return [edgePool.buffer, countPool.buffer];
  }
}

/** A copy in the smallest type that loses nothing. */
function narrowest(
  counts: Float64Array,
): Uint16Array<ArrayBuffer> | Float32Array<ArrayBuffer> | Float64Array<ArrayBuffer> {
  let [fitsShort, fitsFloat] = [true, true];
  for (let i = 0; i < counts.length && fitsFloat; i++) {
    if ((counts[i] & 0xffff) === counts[i]) continue;
    fitsShort = false;
    fitsFloat = Math.fround(counts[i]) === counts[i];
  }
  return fitsShort ? new Uint16Array(counts) : fitsFloat ? new Float32Array(counts) : counts.slice();
}
