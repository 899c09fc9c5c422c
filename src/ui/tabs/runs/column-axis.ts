import { formatCell, type RunsColumn } from '../../../analysis/experiments/run-columns';
import { isOrdered, type RunRow, type Value } from '../../../analysis/experiments/run-rows';
import { drawableRange, fractionOn, type Scale, valueOn } from '../../../analysis/series/scale';
import { lowerBound } from '../../../model/columns';
import { compareValues } from '../../../model/natural-order';
import { type Tick, ticksOn } from '../../plot/ticks';

/** A column of the table as an axis. A "place" is a position on it, from 0 to 1. */
export interface ColumnAxis {
  column: RunsColumn;
  /** The distinct values in order, and the place of each. */
  levels: ArrayLike<Value>;
  places: Float64Array;
  /** By the row's index. A row with no value, or none that is finite, has a place of its own before the others. */
  rowPlaces: Float32Array;
  canBeLog: boolean;
  isLog: boolean;
  ticks(count: number): Tick[];
}

const BLANK_PLACE = 0.02;
const MARGIN = 0.04;
const MARGIN_AFTER_BLANKS = 0.14;
const LOG_FROM_RATIO = 10;
const MAX_LABEL = 11;

const distinctNumbers = (values: number[]): Float64Array =>
  new Float64Array(values).sort().filter((value, at, sorted) => at === 0 || value !== sorted[at - 1]);

/** Whether values were swept by factors, as learning rates are: half lie in the first quarter of a linear axis. */
function looksGeometric(sorted: ArrayLike<number>): boolean {
  const [min, median, max] = [sorted[0], sorted[(sorted.length - 1) >> 1], sorted[sorted.length - 1]];
  return max / min >= LOG_FROM_RATIO && median < min + (max - min) / 4;
}

/** A column that holds any text is a list of values, its numbers first, so that no run is left out. */
export function columnAxis(column: RunsColumn, rows: readonly RunRow[], wantsLog: boolean | undefined): ColumnAxis {
  const { cells, source, unit } = column;
  const values = rows.map(({ index }) => cells[index]).filter(isOrdered);
  const numbers = values.every((value) => typeof value === 'number') ? distinctNumbers(values) : undefined;
  const distinct = numbers ? [] : [...new Set(values)].sort(compareValues);
  const levels = numbers ?? distinct;
  const hasBlanks = values.length < rows.length;
  const start = hasBlanks ? MARGIN_AFTER_BLANKS : MARGIN;
  const placeAt = (share: number): number => start + share * (1 - MARGIN - start);

  const [min, max] = [numbers?.[0] ?? NaN, numbers?.at(-1) ?? NaN];
  const canBeLog = min > 0 && min < max && unit !== 'clock';
  const isLog = canBeLog && (wantsLog ?? (source === 'hparam' && looksGeometric(numbers ?? [])));
  const scale: Scale = { range: drawableRange([min, max], isLog), isLog };
  const shareOf = fractionOn(scale);
  const places =
    numbers?.map((value) => placeAt(shareOf(value))) ??
    Float64Array.from(distinct, (_, at) => placeAt((at + 0.5) / distinct.length));

  const placeOfText = new Map(distinct.map((value, level) => [value, places[level]]));
  const rowPlaces = new Float32Array(cells.length).fill(BLANK_PLACE);
  for (const { index } of rows) {
    const cell = cells[index];
    if (isOrdered(cell)) rowPlaces[index] = placeOfText.get(cell) ?? placeAt(shareOf(cell as number));
  }

  const ticks = (count: number): Tick[] => {
    const blank = hasBlanks ? [{ at: BLANK_PLACE, label: 'none' }] : [];
    const isSpread = levels.length <= count && places.every((place, at) => !(place - places[at - 1] < 0.5 / count));
    if (numbers && levels.length > 0 && !(isSpread && source === 'hparam')) {
      // Widened by a hair, so that rounding does not lose a tick at either end.
      const range = [valueOn(scale, -1e-10), valueOn(scale, 1 + 1e-10)] as const;
      const round = ticksOn(range.every(Number.isFinite) ? { range, isLog } : scale, count, unit);
      return [...blank, ...round.map(({ at, label }) => ({ at: placeAt(at), label }))];
    }
    const stride = Math.ceil(levels.length / Math.max(1, 2 * count));
    const named = Array.from({ length: Math.ceil(levels.length / stride) || 0 }, (_, at) => ({
      at: places[at * stride],
      label: shortened(formatCell(column, levels[at * stride])),
    }));
    return [...blank, ...named];
  };
  return { column, levels, places, rowPlaces, canBeLog, isLog, ticks };
}

const shortened = (label: string): string =>
  label.length > MAX_LABEL ? `${label.slice(0, 4)}…${label.slice(5 - MAX_LABEL)}` : label;

export type Levels = [low: number, high: number];

/** The first and the last level between two places; undefined if there is none. */
export function levelsBetween({ places }: ColumnAxis, from: number, to: number): Levels | undefined {
  const low = lowerBound(places, Math.min(from, to));
  const high = places.findLastIndex((place) => place <= Math.max(from, to));
  return low <= high ? [low, high] : undefined;
}

export function levelsOfBrush({ levels }: ColumnAxis, [from, to]: readonly [Value, Value]): Levels | undefined {
  const all = Array.from(levels);
  const low = all.findIndex((level) => compareValues(level, from) >= 0);
  const high = all.findLastIndex((level) => compareValues(level, to) <= 0);
  return low >= 0 && low <= high ? [low, high] : undefined;
}
