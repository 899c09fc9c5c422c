import type { Range } from '../../analysis/series/scale';
import type { ChartData, ChartReply, ChartWindow, ProbeQuery, ProbeReply, TraceRole } from '../../protocol/charts';
import type { ReplyOf } from '../../protocol/requests';
import type { Engine } from '../engine';
import { ChartQueries } from '../queries/chart-queries';
import type { Sliced } from '../slices';
import { loaded, MemoryLogdir } from './memory-logdir';

export const WINDOW: ChartWindow = {
  widthPx: 1000,
  isLogX: false,
  isLogY: false,
  ignoresOutliers: false,
  rightSeries: [],
};

export function atOnce<Result>(work: Sliced<Result>): Result {
  for (;;) {
    const next = work.next();
    if (next.done) return next.value;
    if (next.value) throw new Error('The work waits for a segment.');
  }
}

export interface Charts {
  engine: Engine;
  /** Unless changed, `loss` by step on every run, all in one group. */
  data(changes?: Partial<ChartData>): ChartData;
  chart(changes?: Partial<ChartData>, window?: Partial<ChartWindow>): ChartReply;
  probe(data: ChartData, at: ProbeQuery): ProbeReply | null;
  lineStatistics(data: ChartData, range: Range): ReplyOf<'lineStatistics'>;
}

export async function chartsOf(files: Record<string, Uint8Array>): Promise<Charts> {
  return chartsIn(await loaded(new MemoryLogdir(files)));
}

export function chartsIn(engine: Engine): Charts {
  const queries = new ChartQueries(engine.all, () => crypto.randomUUID());
  const runs = engine.dataset.runs.map(({ id }) => id);
  const data: Charts['data'] = (changes) => ({
    series: [{ tag: 'loss' }],
    runs,
    groups: [{ id: 'all', runs }],
    x: 'step',
    smoothing: { kind: 'exponential', weight: 0 },
    comparison: { mode: 'overlay' },
    ...changes,
  });
  return {
    engine,
    data,
    chart: (changes, window) => atOnce(queries.chart({ data: data(changes), window: { ...WINDOW, ...window } })),
    probe: (data, at) => atOnce(queries.probe({ data, at })),
    lineStatistics: (data, range) => atOnce(queries.lineStatistics({ data, range })),
  };
}

/** A file for each rank. */
export function asRanks(logs: readonly Uint8Array[]): Record<string, Uint8Array> {
  return Object.fromEntries(logs.map((log, rank) => [`gpu_${rank}/tfevents`, log]));
}

/** The vertices of each line with that role. A break is a lone NaN. */
export function drawn({ lines, vertices }: ChartReply, role: TraceRole = 'line'): (number[] | number)[][] {
  return lines
    .filter((line) => line.role === role)
    .map(({ start, end }) =>
      Array.from({ length: (end - start) / 2 }, (_, index) => {
        const [x, y] = vertices.subarray(start + 2 * index);
        return Number.isNaN(y) ? NaN : [x, y];
      }),
    );
}
