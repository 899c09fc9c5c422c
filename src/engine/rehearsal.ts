import { floatTensor, scalarValue, summaryRecord, tensorValue } from '../format/encode/events';
import { histogramValue, imageValue } from '../format/encode/kinds';
import type { ChartData, ChartReply, ChartWindow } from '../protocol/charts';
import type { OpenBytes, Source } from '../sources/source';
import { Engine } from './engine';
import { positionAt } from './ingest/parse-job';
import type { ParserPool } from './ingest/parser-pool';
import { Queries } from './queries/queries';

const TAGS = ['a', 'b/c', 'd/e/fg'];
const STEPS = 1500;
const MEDIA_STEPS = 10;
/** Enough for the compiler to find the parser's loops hot. */
const COPIES = 30;

export interface RehearsedChart {
  data: ChartData;
  window: ChartWindow;
  reply: ChartReply;
}

function madeUpLog(): Blob {
  const records = Array.from({ length: STEPS }, (_, step) =>
    TAGS.map((tag, index) => {
      const value = Math.sin(step * step);
      return summaryRecord(1e9 + step / 7, 16 * step, [
        index > 0 ? scalarValue(tag, value) : tensorValue(tag, 'scalars', floatTensor(value)),
      ]);
    }),
  );
  const media = Array.from({ length: MEDIA_STEPS }, (_, step) => [
    summaryRecord(2e9, step, [histogramValue('h', [0.5, 1, 2.5 + step], 200)]),
    summaryRecord(2e9, step, [imageValue('i', { width: 1, height: 1 }, new Uint8Array(8000))]),
  ]);
  return new Blob([...records, ...media].flat());
}

/**
 * Runs a made-up log through the parsers and the queries while the page is idle, so that the first real load does not
 * share the processor with the compiler. Gives a chart for the page to rehearse on, unless `signal` aborts first.
 */
export async function rehearse(
  pool: ParserPool,
  openBytes: OpenBytes,
  signal: AbortSignal,
): Promise<RehearsedChart | undefined> {
  const log = madeUpLog();
  const location = { kind: 'blob', blob: new Blob(Array.from({ length: COPIES }, () => log)) } as const;
  const job = { path: '', location, from: positionAt(0), keepsMedia: false, filter: {} };
  await Promise.all(Array.from({ length: 2 * pool.size }, () => pool.run(job, () => {}, signal)));
  if (signal.aborted) return undefined;

  const runs = ['gpu_0', 'gpu_1', 'gpu_2'];
  const files = runs.map((run) => ({ path: `${run}/tfevents`, location: { kind: 'blob', blob: log } as const }));
  const source: Source = {
    name: '',
    pollSeconds: undefined,
    list: async () => ({ files, companions: [], failures: [] }),
  };
  const engine = new Engine({ pool, openBytes });
  await engine.open(source).loaded;
  const series = TAGS.map((tag) => ({ tag }));
  const data: ChartData = {
    series,
    runs,
    groups: [],
    x: 'step',
    smoothing: { kind: 'exponential', weight: 0 },
    comparison: { mode: 'overlay' },
  };
  const window = { widthPx: 300, isLogX: false, isLogY: false, ignoresOutliers: false, rightSeries: [] };
  return signal.aborted ? undefined : { data, window, reply: new Queries(engine).chart(data, window) };
}
