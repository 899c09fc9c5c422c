import { LRUCache } from 'lru-cache';
import type { ChartData } from '../../protocol/charts';
import type { Collection } from '../collection';
import type { Sliced } from '../slices';
import { pinChart } from './chart-runs';
import { buildTraces } from './comparisons';
import type { Traces } from './traces';

const MAX_CHARTS = 200;
/** Counts the points of derived columns only: a plain line shares the dataset's. */
const MAX_DERIVED_POINTS = 16e6;
/**
 * Cached charts keep their series in memory. Together they may hold this many times the segment reader's own budget.
 */
const MAX_PINNED_WEIGHT = 2;

interface Entry {
  details: string;
  traces: Traces;
  hasTimes: boolean;
}

/** The traces of the charts in use, so that a zoom or a hover derives nothing again. */
export class TraceCache {
  private readonly entries = new LRUCache<string, Entry>({ max: MAX_CHARTS, maxSize: MAX_DERIVED_POINTS });
  private readonly keys = new WeakMap<ChartData, { chart: string; details: string }>();
  private revision = -1;

  constructor(private readonly collection: Collection) {}

  /** Wall times are read from segments only for a chart that plots them, or with `withTimes`. */
  *tracesOf(data: ChartData, withTimes = false): Sliced<Traces> {
    this.dropStale();
    const { revision } = this;
    // A chart's older traces give way to its new ones, so that dragging a slider does not fill the cache.
    const { chart, details } = this.keys.get(data) ?? {
      chart: JSON.stringify([data.series, data.runs, data.comparison.mode]),
      details: JSON.stringify([data.groups, data.x, data.smoothing, data.comparison, data.onlyLastAttempt]),
    };
    this.keys.set(data, { chart, details });
    const known = this.entries.get(chart);
    if (known?.details === details && (known.hasTimes || !withTimes)) return known.traces;
    this.entries.delete(chart);
    const pinned = yield* pinChart(this.collection.dataset, data, withTimes);
    const { hasTimes, weight } = pinned;
    const traces = yield* buildTraces(data, pinned);
    const points = derivedPointsIn(data, traces) + Math.ceil((MAX_DERIVED_POINTS * weight) / MAX_PINNED_WEIGHT);
    // The chart in use is kept even if it alone fills the cache.
    const size = Math.min(MAX_DERIVED_POINTS, 1 + points);
    if (revision === this.collection.revision) this.entries.set(chart, { details, traces, hasTimes }, { size });
    return traces;
  }

  /** Lets go of what was derived from data that has changed. */
  dropStale(): void {
    if (this.revision !== this.collection.revision) this.entries.clear();
    this.revision = this.collection.revision;
  }
}

function derivedPointsIn({ series, x, smoothing, comparison }: ChartData, { lines, heatRows }: Traces): number {
  const isPlain = x === 'step' && smoothing.weight === 0 && comparison.mode === 'overlay';
  if (isPlain && series.every((spec) => 'tag' in spec)) return 0;
  const columns = [
    ...lines.flatMap(({ role, pieces, band }) =>
      role === 'raw' ? [] : (band?.aligned.rows ?? pieces.map(({ y }) => y)),
    ),
    // Rows share one median only where they line up.
    ...new Set(heatRows.flatMap(({ y, median }) => [y, median])),
  ];
  return columns.reduce((points, column) => points + column.length, 0);
}
