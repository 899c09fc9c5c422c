import type { ChartData } from '../../protocol/charts';
import type { Engine } from '../engine';
import { buildTraces } from './comparisons';
import type { Traces } from './traces';

const MAX_CHARTS = 200;
/** Counts the points of derived columns only: a plain line shares the dataset's. */
const MAX_DERIVED_POINTS = 16e6;

/** The traces of the charts in use, so that a zoom or a hover derives nothing again. */
export class TraceCache {
  private readonly entries = new Map<string, { data: string; traces: Traces; derivedPoints: number }>();
  private revision = -1;

  constructor(private readonly engine: Engine) {}

  tracesOf(data: ChartData): Traces {
    this.dropStale();
    // A chart's older traces give way to its new ones, so that dragging a slider does not fill the cache.
    const key = JSON.stringify([data.series, data.runs, data.comparison.mode]);
    const details = JSON.stringify([data.groups, data.x, data.smoothing, data.comparison]);
    let entry = this.entries.get(key);
    this.entries.delete(key);
    if (entry?.data !== details) {
      const traces = buildTraces(data, this.engine.dataset.runsNamed(data.runs));
      entry = { data: details, traces, derivedPoints: derivedPointsIn(data, traces) };
    }
    let points = entry.derivedPoints;
    for (const { derivedPoints } of this.entries.values()) points += derivedPoints;
    for (const [oldest, { derivedPoints }] of this.entries) {
      if (points <= MAX_DERIVED_POINTS && this.entries.size < MAX_CHARTS) break;
      this.entries.delete(oldest);
      points -= derivedPoints;
    }
    this.entries.set(key, entry);
    return entry.traces;
  }

  dropStale(): void {
    if (this.revision !== this.engine.revision) this.entries.clear();
    this.revision = this.engine.revision;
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
