import {
  type Bucket,
  bucketsOf,
  densitiesOf,
  mergeNarrow,
  PERCENTILES,
  percentilesOf,
  rangeOf,
  totalOf,
} from '../../analysis/series/histograms';
import { drawableRange, type Range, unionOf } from '../../analysis/series/scale';
import type { Histogram } from '../../format/decode/summary';
import { itemsOf, type Run, type RunItem } from '../../model/run';
import { type Frame, nearestItem } from './frames';

export interface HistogramQuery {
  tag: string;
  runs: string[];
  /** The runs whose values set the axis, so that panels side by side share one. */
  axisRuns: string[];
  view: 'ridgeline' | 'bands' | 'bars';
  frame: Frame;
}

export interface RunHistograms {
  run: string;
  /** The item nearest to the frame. Its count is 0 if it has no finite values. */
  current: Frame & { count: number; percentiles: number[] };
  /** For `bars`: the current item, with heights as densities. */
  bars: (Bucket & { density: number })[];
  /** For `ridgeline`: densities in equal bins over the value range, for evenly spread items and the current one. */
  ridges: (Frame & { x: number; densities: Float64Array; isCurrent: boolean })[];
  /** For `bands`: each item's x, and a column for each of the percentiles. */
  x: Float64Array;
  percentiles: Float64Array[];
  /** How many items there are, and how many of them have no finite values. */
  items: number;
  emptyItems: number;
}

export interface HistogramReply {
  revision: number;
  valueRange: Range;
  /** Whether x counts items, because they all have one step. */
  isOrdinal: boolean;
  runs: RunHistograms[];
}

const RIDGES = 24;
const BINS = 72;
const MAX_BARS = 60;

type Entry = RunItem<'histogram'>;

/** Every item of every run sets the axis, and a histogram never changes. */
const summaries = new WeakMap<Histogram, number[]>();

function percentilesIn({ item: { histogram } }: Entry): number[] {
  const percentiles = summaries.get(histogram) ?? percentilesOf(bucketsOf(histogram));
  summaries.set(histogram, percentiles);
  return percentiles;
}

function extremesIn(entry: Entry): Range {
  const { low, high, total } = entry.item.histogram;
  return total > 0 && Number.isFinite(high - low) ? [low, high] : rangeOf(bucketsOf(entry.item.histogram));
}

export function drawHistograms(
  runs: Run[],
  axisRuns: Run[],
  { tag, view, frame }: HistogramQuery,
): Omit<HistogramReply, 'revision'> {
  const entriesOf = (run: Run): Entry[] => itemsOf(run, 'histogram', tag);
  const inView = (entries: Entry[]): Entry[] =>
    view === 'bars' ? [nearestItem(entries, frame) ?? []].flat() : entries;
  const valueRange = drawableRange(unionOf(axisRuns.flatMap((run) => inView(entriesOf(run)).map(extremesIn))), false);
  const own = runs
    .map((run) => ({ run: run.name, entries: entriesOf(run) }))
    .filter(({ entries }) => entries.length > 0);
  const isOrdinal =
    own.some(({ entries }) => entries.length > 1) &&
    own.every(({ entries }) => entries.at(-1)?.nth === entries.length - 1);
  const xOf = ({ item, nth }: Entry): number => (isOrdinal ? nth : item.step);

  const drawRun = ({ run, entries }: (typeof own)[number]): RunHistograms => {
    const current = nearestItem(entries, frame) ?? entries[0];
    const buckets = bucketsOf(current.item.histogram);
    const count = totalOf(buckets);
    const bars = view === 'bars' ? mergeNarrow(buckets, (valueRange[1] - valueRange[0]) / MAX_BARS) : [];
    const spread = new Set(
      Array.from({ length: RIDGES }, (_, row) => entries[Math.round((row * (entries.length - 1)) / (RIDGES - 1))]),
    );
    const ridges = view === 'ridgeline' ? entries.filter((entry) => spread.has(entry) || entry === current) : [];
    const banded = view === 'bands' ? entries : [];
    return {
      run,
      current: { step: current.item.step, nth: current.nth, count, percentiles: percentilesIn(current) },
      bars: bars.map((bar) => ({ ...bar, density: bar.count / count / (bar.right - bar.left) })),
      ridges: ridges.map((entry) => ({
        step: entry.item.step,
        nth: entry.nth,
        x: xOf(entry),
        isCurrent: entry === current,
        densities: densitiesOf(bucketsOf(entry.item.histogram), valueRange, BINS),
      })),
      x: Float64Array.from(banded, xOf),
      percentiles: PERCENTILES.map((_, column) => Float64Array.from(banded, (entry) => percentilesIn(entry)[column])),
      items: entries.length,
      emptyItems: entries.filter((entry) => !(extremesIn(entry)[0] <= extremesIn(entry)[1])).length,
    };
  };
  return { valueRange, isOrdinal, runs: own.map(drawRun) };
}
