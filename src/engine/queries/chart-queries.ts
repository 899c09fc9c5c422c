import { LRUCache } from 'lru-cache';
import type { ChartData, ChartReply, ProbeReply } from '../../protocol/charts';
import { type ArgsOf, type ChartRef, refuse, type ReplyOf } from '../../protocol/requests';
import type { Collection } from '../collection';
import type { Sliced } from '../slices';
import { pinChart } from './chart-runs';
import { buildTraces } from './comparisons';
import { drawChart } from './draw-chart';
import { probe } from './probe';
import { lineStatistics } from './statistics';
import { TraceCache } from './trace-cache';

const MAX_REMEMBERED_CHARTS = 1000;
const MAX_REMEMBERED_CHARACTERS = 2 ** 25;

/** Answers the queries about scalar charts. It remembers their data by key, so that a hover need not send it again. */
export class ChartQueries {
  private readonly cache: TraceCache;
  private readonly remembered = new LRUCache<string, ChartData>({
    max: MAX_REMEMBERED_CHARTS,
    maxSize: MAX_REMEMBERED_CHARACTERS,
  });

  /** `newKey` never gives the same key twice. */
  constructor(
    private readonly collection: Collection,
    private readonly newKey: () => string,
  ) {
    this.cache = new TraceCache(collection);
  }

  dropStale(): void {
    this.cache.dropStale();
  }

  *chart({ data: ref, window }: ArgsOf<'chart'>): Sliced<ChartReply> {
    const data = this.dataOf(ref);
    const key = typeof ref === 'string' ? ref : this.newKey();
    if (key !== ref) this.remembered.set(key, data, { size: JSON.stringify(data).length });
    return { key, ...(yield* drawChart(this.collection.dataset, yield* this.cache.tracesOf(data), window)) };
  }

  *probe({ data: ref, at }: ArgsOf<'probe'>): Sliced<ProbeReply | null> {
    const { lines } = at;
    const whole = this.dataOf(ref);
    const data: ChartData = lines ? { ...whole, groups: [], comparison: { mode: 'overlay' } } : whole;
    if (typeof lines !== 'object') return probe(yield* this.cache.tracesOf(data, !at.skipsTimes), at) ?? null;
    const series = data.series.slice(lines.series, lines.series + 1);
    const probed = probe(yield* this.cache.tracesOf({ ...data, runs: [lines.run], series }, true), at);
    return probed
      ? { ...probed, readings: probed.readings.map((reading) => ({ ...reading, series: lines.series })) }
      : null;
  }

  *lineStatistics({ data: ref, range }: ArgsOf<'lineStatistics'>): Sliced<ReplyOf<'lineStatistics'>> {
    const data = this.dataOf(ref);
    const { mode } = data.comparison;
    if (data.smoothing.weight === 0 || (mode !== 'band' && mode !== 'difference'))
      return yield* lineStatistics(yield* this.cache.tracesOf(data), range);
    // Statistics are of the values as logged, which a smoothed band or difference does not keep. So it is built again.
    const unsmoothed = { ...data, smoothing: { ...data.smoothing, weight: 0 } };
    const pinned = yield* pinChart(this.collection.dataset, data, false);
    return yield* lineStatistics(yield* buildTraces(unsmoothed, pinned), range);
  }

  private dataOf(ref: ChartRef): ChartData {
    if (typeof ref !== 'string') return ref;
    return this.remembered.get(ref) ?? refuse('forgotten', 'The chart with that key is no longer remembered.');
  }
}
