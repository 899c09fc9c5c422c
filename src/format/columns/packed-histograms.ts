import type { Histogram } from '../decode/summary';
import type { Item } from './batch';

/** Many histograms in three buffers, since as objects they cost more to send between threads than to read. */
export interface PackedHistograms {
  tags: string[];
  /** A row of `HISTOGRAM_FIELDS` numbers per histogram. */
  table: Float64Array<ArrayBuffer>;
  edges: Float64Array<ArrayBuffer>;
  counts: Uint16Array<ArrayBuffer> | Float32Array<ArrayBuffer> | Float64Array<ArrayBuffer>;
}

/** A row of the table. `tag` is an index into `tags`. There is one inner edge fewer than there are buckets. */
export const HISTOGRAM = {
  tag: 0,
  step: 1,
  wallTime: 2,
  byteOffset: 3,
  low: 4,
  high: 5,
  total: 6,
  edgesAt: 7,
  countsAt: 8,
  buckets: 9,
} as const;
export const HISTOGRAM_FIELDS = 10;

/** Most histograms are never drawn, so each is only a place in its pack. */
class PackedHistogram implements Histogram {
  constructor(
    private readonly pack: PackedHistograms,
    private readonly row: number,
  ) {}

  get low(): number {
    return this.field(HISTOGRAM.low);
  }

  get high(): number {
    return this.field(HISTOGRAM.high);
  }

  get total(): number {
    return this.field(HISTOGRAM.total);
  }

  get innerEdges(): Float64Array {
    const start = this.field(HISTOGRAM.edgesAt);
    return this.pack.edges.subarray(start, start + Math.max(0, this.field(HISTOGRAM.buckets) - 1));
  }

  get counts(): Histogram['counts'] {
    const start = this.field(HISTOGRAM.countsAt);
    return this.pack.counts.subarray(start, start + this.field(HISTOGRAM.buckets));
  }

  private field(column: number): number {
    return this.pack.table[this.row + column];
  }
}

export function unpackHistograms(pack: PackedHistograms | undefined): Item[] {
  const items: Item[] = [];
  for (let row = 0; pack && row < pack.table.length; row += HISTOGRAM_FIELDS) {
    const { tags, table } = pack;
    items.push({
      tag: tags[table[row + HISTOGRAM.tag]],
      step: table[row + HISTOGRAM.step],
      wallTime: table[row + HISTOGRAM.wallTime],
      byteOffset: table[row + HISTOGRAM.byteOffset],
      kind: 'histogram',
      histogram: new PackedHistogram(pack, row),
    });
  }
  return items;
}
