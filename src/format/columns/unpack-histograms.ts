import type { Histogram } from '../decode/summary';
import type { Item } from './batch';
import { HISTOGRAM, HISTOGRAM_FIELDS, type PackedHistograms } from './packed-histograms';

/** Reads its fields from the pack when asked, since most histograms are never drawn. */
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
