import type { Values } from '../../format/columns/batch';
import { lowerBound, upperBound } from '../../model/columns';
import { type PixelAxis, pixelOn } from './reduce';
import type { Range } from './scale';

export interface Area {
  x: Float64Array;
  low: Values;
  high: Values;
}

export interface ReducedArea {
  /** x, low and high in turn, for each pixel column that has points. A NaN low breaks the area. */
  spans: Float64Array;
  yRange: Range;
}

export function reduceArea({ x, low, high }: Area, axis: PixelAxis, isLogY: boolean): ReducedArea {
  const pixelOf = pixelOn(axis);
  const floor = isLogY ? 0 : -Infinity;
  const [first, end] = [lowerBound(x, axis.range[0]), upperBound(x, axis.range[1])];
  const spans: number[] = [];
  let [yMin, yMax] = [Infinity, -Infinity];
  const addSpan = (start: number, stop: number, isInside: boolean): void => {
    let [min, max] = [Infinity, -Infinity];
    for (let i = start; i < stop; i++) {
      if (!(high[i] > floor && high[i] < Infinity && low[i] > -Infinity)) continue;
      if (low[i] < min) min = low[i];
      if (high[i] > max) max = high[i];
    }
    // On a log axis, a low at or below zero runs off the bottom.
    spans.push(x[start], min > max ? NaN : Math.max(min, isLogY ? Number.MIN_VALUE : min), max);
    if (isInside && min <= max) [yMin, yMax] = [Math.min(yMin, min > floor ? min : max), Math.max(yMax, max)];
  };
  if (first > 0 && (!axis.isLog || x[first - 1] > 0)) addSpan(first - 1, first, false);
  for (let start = first, stop = first + 1; start < end; start = stop++) {
    const pixel = pixelOf(x[start]);
    while (stop < end && pixelOf(x[stop]) === pixel) stop++;
    addSpan(start, stop, true);
  }
  if (end < x.length) addSpan(end, end + 1, false);
  return { spans: Float64Array.from(spans), yRange: [yMin, yMax] };
}
