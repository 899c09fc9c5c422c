import type { RunSummary, TagStatistic } from '../../analysis/experiments/run-columns';
import type { Range } from '../../analysis/series/scale';
import { mediaTypeOf } from '../../format/decode/media-headers';
import type { ItemKind } from '../../model/file-contents';
import type { ChartData, ChartReply, ChartWindow, TraceId } from '../../protocol/charts';
import type { Engine } from '../engine';
import { type MediaHandle, readMedia } from '../media-bytes';
import { buildTraces } from './comparisons';
import { drawChart } from './draw-chart';
import { type Frame, type FrameItem, framesOf, itemsAt, type SentKind } from './frames';
import { drawHistograms, type HistogramQuery, type HistogramReply } from './histogram-queries';
import { probe, type ProbeQuery, type ProbeReply } from './probe';
import { lineStatistics, type Statistics, summariseRun } from './statistics';
import { type RunText, type TextQuery, textsAt } from './texts';
import { TraceCache } from './trace-cache';

/** Everything that a page can ask about the data. Arguments and replies are plain data. */
export class Queries {
  private readonly cache: TraceCache;

  constructor(private readonly engine: Engine) {
    this.cache = new TraceCache(engine);
  }

  /** Lets go of what was derived from data that has changed or is closed. */
  dropStale(): void {
    this.cache.dropStale();
  }

  chart(data: ChartData, window: ChartWindow): ChartReply {
    return drawChart(this.engine, this.cache.tracesOf(data), window);
  }

  probe(data: ChartData, query: ProbeQuery): ProbeReply | undefined {
    return probe(this.cache.tracesOf(data), query);
  }

  lineStatistics(data: ChartData, range: Range): (TraceId & Statistics)[] {
    const { mode } = data.comparison;
    if (data.smoothing.weight === 0 || (mode !== 'band' && mode !== 'difference'))
      return lineStatistics(this.cache.tracesOf(data), range);
    // A band or a difference of smoothed lines has no logged values beside it.
    const unsmoothed = { ...data, smoothing: { ...data.smoothing, weight: 0 } };
    return lineStatistics(buildTraces(unsmoothed, this.engine.dataset.runsNamed(data.runs)), range);
  }

  runSummaries(runs: string[], columns: TagStatistic[], steps?: Range): RunSummary[] {
    return this.engine.dataset.runsNamed(runs).map((run) => summariseRun(run, columns, steps));
  }

  histograms(query: HistogramQuery): HistogramReply {
    const { dataset, revision } = this.engine;
    return { revision, ...drawHistograms(dataset.runsNamed(query.runs), dataset.runsNamed(query.axisRuns), query) };
  }

  frames(kind: ItemKind, tag: string, runs: string[]): Frame[] {
    return framesOf(this.engine.dataset.runsNamed(runs), kind, tag);
  }

  itemsAt<Kind extends SentKind>(kind: Kind, tag: string, runs: string[], frame: Frame): FrameItem<Kind>[] {
    return itemsAt(this.engine.dataset.runsNamed(runs), kind, tag, frame);
  }

  texts(query: TextQuery): Promise<RunText[]> {
    return textsAt(this.engine.dataset, query);
  }

  /** The original bytes, typed by what they begin with. */
  async media(handle: MediaHandle): Promise<{ blob: Blob; extension: string }> {
    const bytes = await readMedia(this.engine, handle);
    const { mimeType, extension } = mediaTypeOf(bytes);
    return { blob: new Blob([bytes], { type: mimeType }), extension };
  }
}
