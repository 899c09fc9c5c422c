import {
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
import type { Run } from '../../model/run';
import { itemsOf, type RunItem } from '../../model/run-items';
import type { HistogramQuery, HistogramReply, RunHistograms } from '../../protocol/items';
import { mapSliced, type Sliced } from '../slices';
import { pinTag } from '../storage/pin';
import { frameOf, nearestItem } from './frames';

const RIDGES = 24;
const BINS = 72;
const MAX_BARS = 60;
const BAND_COLUMNS = 256;

type Entry = RunItem<'histogram'>;

/** Each histogram's percentiles. They are needed again for every query, and never change. */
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

/**
 * Thins a long series for the band view. Of each stretch it keeps the items with the extreme minimum, median and
 * maximum, so that a single odd step still shows.
 */
function thinnedForBands(entries: Entry[], current: Entry): Entry[] {
  const width = Math.ceil(entries.length / BAND_COLUMNS);
  if (width <= 4) return entries;
  const [median, greatest] = [PERCENTILES.length >> 1, PERCENTILES.length - 1];
  const kept = new Set([entries[0], current, entries[entries.length - 1]]);
  for (let start = 0; start < entries.length; start += width) {
    const stretch = entries.slice(start, start + width);
    for (const [column, sign] of [
      [0, -1],
      [median, -1],
      [median, 1],
      [greatest, 1],
    ]) {
      const heightOf = (entry: Entry): number => sign * percentilesIn(entry)[column];
      kept.add(
        stretch.reduce((best, next) => (heightOf(next) > heightOf(best) || Number.isNaN(heightOf(best)) ? next : best)),
      );
    }
  }
  return entries.filter((entry) => kept.has(entry));
}

export function* drawHistograms(
  runs: Run[],
  axisRuns: Run[],
  { tag, view, frame }: HistogramQuery,
): Sliced<HistogramReply> {
  const replacedItems = new Map<string, number>();
  function entriesOf(run: Run): Entry[] {
    const all = itemsOf(run, 'histogram', tag);
    if (!all.some(({ isReplaced }) => isReplaced)) return all;
    const current = nearestItem(all, frame);
    const kept = all.filter((entry) => !entry.isReplaced || entry === current);
    replacedItems.set(run.id, all.length - kept.length);
    return kept;
  }
  const inView = (entries: Entry[]): Entry[] =>
    view === 'bars' ? [nearestItem(entries, frame) ?? []].flat() : entries;
  const ranges = yield* mapSliced(yield* pinTag(axisRuns, 'histogram', tag), (run) =>
    unionOf(inView(entriesOf(run)).map(extremesIn)),
  );
  const valueRange = drawableRange(unionOf(ranges), false);
  const own = (yield* pinTag(runs, 'histogram', tag))
    .map((run) => ({ run: run.id, entries: entriesOf(run) }))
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
    const banded = view === 'bands' ? thinnedForBands(entries, current) : [];
    return {
      run,
      current: { ...frameOf(current), count, percentiles: percentilesIn(current) },
      bars: bars.map((bar) => ({ ...bar, density: bar.count / count / (bar.right - bar.left) })),
      ridges: ridges.map((entry) => ({
        ...frameOf(entry),
        x: xOf(entry),
        isCurrent: entry === current,
        densities: densitiesOf(bucketsOf(entry.item.histogram), valueRange, BINS),
      })),
      x: Float64Array.from(banded, xOf),
      nths: Float64Array.from(banded, ({ nth }) => nth),
      percentiles: PERCENTILES.map((_, column) => Float64Array.from(banded, (entry) => percentilesIn(entry)[column])),
      items: entries.length,
      replacedItems: replacedItems.get(run) ?? 0,
      emptyItems: entries.filter((entry) => !(extremesIn(entry)[0] <= extremesIn(entry)[1])).length,
    };
  };
  return { valueRange, isOrdinal, runs: yield* mapSliced(own, drawRun) };
}
