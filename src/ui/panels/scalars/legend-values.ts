import { formatAmong, formatNumber } from '../../../analysis/format-number';
import { groupBy } from '../../../model/multimap';
import { meaningOf } from '../../../model/tag-meaning';
import type { ChartReply, DrawnLine, Reading, TraceId } from '../../../protocol/charts';
import type { LegendItem } from '../../plot/Legend';
import type { ChartLook } from './chart-look';

// The numbers in a scalar chart's legend. They are read from the drawn vertices, so they need no query of their own.

/** With more entries, a best value beside each would push the others out. */
const MAX_WITH_BEST = 3;
/** With more entries than this, a card has room for only some, so they are sorted best first. */
const MAX_IN_OWN_ORDER = 6;
const MAX_VALUES_PER_ENTRY = 3;
/** With several tags and more runs than this, each tag has the range of its runs instead. */
const MAX_WITH_SEVERAL = 3;
const MOST_DIGITS = 6;
/** The least width of a value, so that the legend does not shift as values at the cursor come and go. */
const LEAST_CHARACTERS = 6;

/** A line's figures over the range in view. They are exact, since the vertices include its last point and extremes. */
function figuresOf({ vertices, xRange }: ChartReply, line: DrawnLine): { last: number; min: number; max: number } {
  let [last, min, max] = [NaN, Infinity, -Infinity];
  for (let at = line.start; at < line.end; at += 2) {
    if (vertices[at] < xRange[0] || vertices[at] > xRange[1] || Number.isNaN(vertices[at + 1])) continue;
    last = vertices[at + 1];
    if (last < min) min = last;
    if (last > max) max = last;
  }
  return { last: line.undrawnLast ?? last, min, max };
}

/** A run's line may come in several parts. This takes the last, and the unsmoothed one if there is smoothing. */
const loggedOf = (passes: DrawnLine[]): DrawnLine =>
  passes.findLast(({ role }) => role === 'raw') ?? passes[passes.length - 1];

/** The lines that a legend's entry stands for: a run's for each tag, or a tag's for each run. */
function linesByEntry({ lines }: ChartReply, { names }: ChartLook): (item: LegendItem) => DrawnLine[] {
  const standing = lines.filter(({ role }) => role === 'line' || role === 'raw' || role === 'center');
  const ownerOf = ({ run, group }: Pick<TraceId, 'run' | 'group'>): string | undefined => run ?? group;
  const byOwner = groupBy(standing, ownerOf);
  return ({ stands }) => {
    const isOfTag = stands.series !== undefined;
    if (names.length > 1 && byOwner.size > MAX_WITH_SEVERAL) {
      const own = standing.filter(({ series, count }) => names[series] === stands.series && count > 0);
      return [...groupBy(own, ownerOf).values()].map(loggedOf);
    }
    if (isOfTag && byOwner.size > 1) return [];
    const own = isOfTag
      ? standing.filter(({ series }) => names[series] === stands.series)
      : byOwner.get(ownerOf(stands));
    const perTag = [...groupBy(own ?? [], ({ series }) => series).values()].map(loggedOf);
    // Several values are told apart by their order alone, so none may be missing.
    const isWhole = isOfTag || (perTag.length === names.length && (names.length === 1 || byOwner.size > 1));
    const areInView = perTag.every(({ count, undrawnLast }) => count > 0 || undrawnLast !== undefined);
    return isWhole && areInView && perTag.length <= MAX_VALUES_PER_ENTRY ? perTag : [];
  };
}

/** Gives each entry its line's last value and perhaps its best; or, with `readings`, the value at the cursor. */
export function withValues(
  legend: readonly LegendItem[],
  reply: ChartReply,
  look: ChartLook,
  readings?: readonly Reading[],
): LegendItem[] {
  const linesOf = linesByEntry(reply, look);
  const meanings = look.names.map((name) => (look.settings.mode === 'difference' ? undefined : meaningOf(name)));
  const isLowerBetter = (series: number): boolean => meanings[series]?.meaning === 'loss';
  const entries = legend.map((item) => ({
    item,
    lines: linesOf(item).map((line) => ({ ...line, ...figuresOf(reply, line) })),
  }));
  const valued = entries.filter(({ lines }) => lines.length > 0);
  if (valued.length > MAX_IN_OWN_ORDER && valued.length === entries.length && meanings.length === 1 && meanings[0]) {
    const merit = ([{ last }]: { last: number }[]): number => (isLowerBetter(0) ? -last : last);
    const orLeast = (value: number): number => (Number.isNaN(value) ? -Number.MAX_VALUE : value);
    entries.sort((a, b) => orLeast(merit(b.lines)) - orLeast(merit(a.lines)));
  }
  const lasts = entries.slice(0, MAX_IN_OWN_ORDER).flatMap(({ lines }) => lines.map(({ last }) => last));
  const format = formatAmong(lasts, undefined, MOST_DIGITS);
  const atCursor = ({ series, run, group }: TraceId): string => {
    const own = readings?.find(
      (each) => each.series === series && each.run === run && each.group === group && !each.isReplaced,
    );
    return own ? format(own.raw ?? own.value) : '–';
  };
  return entries.map(({ item, lines }) => {
    if (lines.length === 0) return item;
    if (item.stands.series !== undefined && lines.length > 1) {
      const rangeOf = (values: number[]): string =>
        [...new Set([Math.min(...values), Math.max(...values)].map((end) => formatNumber(end, 3)))].join(' to ');
      const text = rangeOf(lines.map(({ last }) => last));
      const read = readings?.filter(({ series, isReplaced }) => series === lines[0].series && !isReplaced);
      // With many lines the engine reads only some at the cursor, and their range would mislead.
      const shown = !read
        ? text
        : read.length < lines.length
          ? '–'
          : rangeOf(read.map(({ raw, value }) => raw ?? value));
      return { ...item, value: { text: shown, characters: Math.max(text.length, 2 * LEAST_CHARACTERS) } };
    }
    const [{ series, last, min, max }] = lines;
    const { meaning, isHeldOut } = meanings[series] ?? {};
    // A training loss has no best value: its minimum is just one lucky batch.
    const hasBest = meaning === 'score' || meaning === 'reward' || (meaning === 'loss' && isHeldOut);
    const best = isLowerBetter(series) ? min : max;
    const showsBest = hasBest && lines.length === 1 && valued.length <= MAX_WITH_BEST && reply.omitted === 0;
    const aside =
      showsBest && Number.isFinite(best) && format(best) !== format(last) ? `best ${format(best)}` : undefined;
    const text = lines.map((line) => format(line.last)).join(' / ');
    const characters = Math.max(text.length, LEAST_CHARACTERS * lines.length);
    return { ...item, value: { text: readings ? lines.map(atCursor).join(' / ') : text, characters, aside } };
  });
}
