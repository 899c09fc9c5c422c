import type { ChartData, ChartReply, ChartWindow, TraceRole } from '../../protocol/charts';
import { Queries } from '../queries/queries';
import { loaded, MemoryLogdir } from './memory-logdir';

const WINDOW: ChartWindow = { widthPx: 1000, isLogX: false, isLogY: false, ignoresOutliers: false, rightSeries: [] };

export interface Charts {
  queries: Queries;
  /** Unless changed, `loss` by step on every run, all in one group. */
  data(changes?: Partial<ChartData>): ChartData;
  chart(changes?: Partial<ChartData>, window?: Partial<ChartWindow>): ChartReply;
}

export async function chartsOf(files: Record<string, Uint8Array>): Promise<Charts> {
  const engine = await loaded(new MemoryLogdir(files));
  const queries = new Queries(engine);
  const runs = engine.dataset.runs.map(({ name }) => name);
  const data: Charts['data'] = (changes) => ({
    series: [{ tag: 'loss' }],
    runs,
    groups: [{ name: 'all', runs }],
    x: 'step',
    smoothing: { kind: 'exponential', weight: 0 },
    comparison: { mode: 'overlay' },
    ...changes,
  });
  return { queries, data, chart: (changes, window) => queries.chart(data(changes), { ...WINDOW, ...window }) };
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
