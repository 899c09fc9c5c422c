import type { Histogram } from '../decode/summary';
import type { Stamp } from './batch';
import { HISTOGRAM, HISTOGRAM_FIELDS, type PackedHistograms } from './packed-histograms';

/** How many of a histogram's first edges are remembered, so that one which begins a few edges later can share them. */
const INDEXED_EDGES = 8;

/** A list of doubles that grows, and keeps its memory when emptied. */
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

/** Packs a batch's histograms. Most writers take their edges from one fixed list, so equal edges are stored once. */
export class HistogramPool {
  private readonly table = new Doubles();
  private readonly edges = new Doubles();
  private readonly counts = new Doubles();
  private readonly row = new Float64Array(HISTOGRAM_FIELDS);
  private readonly indexOfTag = new Map<string, number>();
  private readonly positionOfEdge = new Map<number, number>();

  get length(): number {
    return this.table.length / HISTOGRAM_FIELDS;
  }

  /** Keeps no reference to the histogram's arrays. */
  add({ tag, step, wallTime, byteOffset }: Stamp, { low, high, total, innerEdges, counts }: Histogram): void {
    const { row, indexOfTag } = this;
    const tagIndex = indexOfTag.get(tag) ?? indexOfTag.size;
    if (tagIndex === indexOfTag.size) indexOfTag.set(tag, tagIndex);
    row[HISTOGRAM.tag] = tagIndex;
    row[HISTOGRAM.step] = step;
    row[HISTOGRAM.wallTime] = wallTime;
    row[HISTOGRAM.byteOffset] = byteOffset;
    row[HISTOGRAM.low] = low;
    row[HISTOGRAM.high] = high;
    row[HISTOGRAM.total] = total;
    row[HISTOGRAM.edgesAt] = this.storeEdges(innerEdges);
    row[HISTOGRAM.countsAt] = this.counts.append(counts);
    row[HISTOGRAM.buckets] = counts.length;
    this.table.append(row);
  }

  take(): PackedHistograms | undefined {
    if (this.length === 0) return undefined;
    const { table, edges, counts } = this;
    const packed = {
      tags: [...this.indexOfTag.keys()],
      table: table.values.slice(0, table.length),
      edges: edges.values.slice(0, edges.length),
      counts: narrowest(counts.values.subarray(0, counts.length)),
    };
    this.indexOfTag.clear();
    this.positionOfEdge.clear();
    table.length = edges.length = counts.length = 0;
    return packed;
  }

  /** Returns where the edges begin in the pool, and adds them only if they are not found there. */
  private storeEdges(edges: ArrayLike<number>): number {
    if (edges.length === 0) return 0;
    const known = this.positionOfEdge.get(edges[0]);
    if (known !== undefined && this.edges.holds(known, edges)) return known;
    const start = this.edges.append(edges);
    for (let i = 0; i < Math.min(INDEXED_EDGES, edges.length); i++) this.positionOfEdge.set(edges[i], start + i);
    return start;
  }
}

/** A copy in the smallest type that loses nothing. */
function narrowest(counts: Float64Array): PackedHistograms['counts'] {
  let [fitsShort, fitsFloat] = [true, true];
  for (let i = 0; i < counts.length && fitsFloat; i++) {
    if ((counts[i] & 0xffff) === counts[i]) continue;
    fitsShort = false;
    fitsFloat = Math.fround(counts[i]) === counts[i];
  }
  return fitsShort ? new Uint16Array(counts) : fitsFloat ? new Float32Array(counts) : counts.slice();
}
