export type Range = readonly [min: number, max: number];

export const clamp = (value: number, low: number, high: number): number => Math.min(high, Math.max(low, value));

export interface Scale {
  range: Range;
  isLog: boolean;
}

/** Maps a value to its share of the way from `min` to `max`; to 0 if rounding leaves no way between them. */
export function fractionOn({ range: [min, max], isLog }: Scale): (value: number) => number {
  if (isLog) {
    const [start, span] = [Math.log(min), Math.log(max) - Math.log(min) || 1];
    return (value) => (Math.log(value) - start) / span;
  }
  // Halved, so that the span of the widest range of doubles is finite.
  const span = max / 2 - min / 2 || 1;
  return (value) => (value / 2 - min / 2) / span;
}

export function valueOn({ range: [min, max], isLog }: Scale, fraction: number): number {
  if (isLog) return Math.exp(Math.log(min) * (1 - fraction) + Math.log(max) * fraction);
  return min * (1 - fraction) + max * fraction;
}

/** A range that an axis can show: one around a single value, and a plain one for no values at all. */
export function drawableRange([min, max]: Range, isLog: boolean): Range {
  if (!(min <= max) || !Number.isFinite(min) || !Number.isFinite(max)) return isLog ? [1, 10] : [0, 1];
  if (min < max) return [min, max];
  if (isLog) return [min / 2 || min, Math.min(Number.MAX_VALUE, max * 2)];
  const margin = Math.abs(min) / 10 || 1;
  return [Math.max(-Number.MAX_VALUE, min - margin), Math.min(Number.MAX_VALUE, max + margin)];
}

export const EMPTY_RANGE: Range = [Infinity, -Infinity];

export function unionOf(ranges: Iterable<Range>): Range {
  let [min, max] = EMPTY_RANGE;
  for (const range of ranges) {
    if (range[0] < min) min = range[0];
    if (range[1] > max) max = range[1];
  }
  return [min, max];
}
