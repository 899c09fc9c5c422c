import type { Values } from '../../format/columns/batch';
import { lowerBound, upperBound } from '../../model/columns';
import { nearestIndex } from './curve';
import { type PixelAxis, pixelOn } from './reduce';
import type { Range } from './scale';
import { quantileInPlace } from './select';

export interface HeatRow {
  x: Float64Array;
  /** NaN where the run has no point. It may end before `x` does. */
  y: Values;
  /** Where each y was logged, if that is not always its x. */
  origins?: Float64Array;
  /** Its group's median at each x. */
  median: Float64Array;
  /** Where the run logged a NaN or an infinity. */
  nonFiniteXs: Float64Array;
}

export interface HeatCells {
  rows: number;
  columns: number;
  /** Row by row. NaN is a cell with no point; Infinity is one with a non-finite value. */
  values: Float64Array;
  /** Which run, and which of its points, each cell shows. */
  runOfCell: Int32Array;
  xOfCell: Float64Array;
  /** The values at the two ends of the colours. */
  colorRange: Range;
  /** Whether a deviation is the logarithm of a ratio to the median, or a difference from it. */
  isRatio: boolean;
}

/** A ratio weighs early and late steps alike, but exists only for positive values. */
export function allPositive(rows: readonly HeatRow[]): boolean {
  return rows.every(({ y }) => !y.some((value) => value <= 0 && value > -Infinity));
}

export function deviationOf(value: number, median: number, isRatio: boolean): number {
  return isRatio ? Math.log(value / median) : value - median;
}

export function meanDeviationOf({ x, y, median }: HeatRow, [min, max]: Range, isRatio: boolean): number {
  let [sum, count] = [0, 0];
  for (let i = lowerBound(x, min), end = Math.min(y.length, upperBound(x, max)); i < end; i++) {
    const deviation = deviationOf(y[i], median[i], isRatio);
    if (Number.isFinite(deviation)) [sum, count] = [sum + deviation, count + 1];
  }
  return count > 0 ? sum / count : 0;
}

/** Of the points that share a cell, the one furthest from the median is shown, so one odd rank or step survives. */
export function poolHeatmap(
  runs: readonly HeatRow[],
  axis: PixelAxis,
  maxRows: number,
  { showsValues, isRatio }: { showsValues: boolean; isRatio: boolean },
): HeatCells {
  const [rows, columns] = [Math.min(runs.length, maxRows), axis.widthPx];
  const values = new Float64Array(rows * columns).fill(NaN);
  const furthest = new Float64Array(rows * columns).fill(-1);
  const runOfCell = new Int32Array(rows * columns).fill(-1);
  const xOfCell = new Float64Array(rows * columns);
  const spansByGrid = new Map<Float64Array, Int32Array>();
  runs.forEach(({ x, y, origins = x, median, nonFiniteXs }, run) => {
    const spans = spansByGrid.get(x) ?? columnSpans(x, axis);
    spansByGrid.set(x, spans);
    const rowStart = Math.floor((run * rows) / runs.length) * columns;
    const paint = (index: number, distance: number, value: number, origin = origins[index]): void => {
      for (let cell = rowStart + spans[2 * index]; cell < rowStart + spans[2 * index + 1]; cell++) {
        if (distance <= furthest[cell]) continue;
        furthest[cell] = distance;
        values[cell] = value;
        runOfCell[cell] = run;
        xOfCell[cell] = origin;
      }
    };
    const end = Math.min(y.length, upperBound(x, axis.range[1]) + 1);
    for (let i = Math.max(0, lowerBound(x, axis.range[0]) - 1); i < end; i++) {
      const deviation = deviationOf(y[i], median[i], isRatio);
      if (deviation - deviation === 0) paint(i, Math.abs(deviation), showsValues ? y[i] : deviation);
    }
    for (const at of nonFiniteXs) paint(nearestIndex(x, at), Infinity, Infinity, at);
  });
  return { rows, columns, values, runOfCell, xOfCell, colorRange: colorRangeOf(values, showsValues), isRatio };
}

/** Each grid point reaches halfway to its neighbours: its first column and the one after its last, in turn. */
function columnSpans(x: Float64Array, axis: PixelAxis): Int32Array {
  const [min, max] = axis.range;
  const pixelOf = pixelOn(axis);
  const spans = new Int32Array(2 * x.length);
  for (let i = 0; i < x.length; i++) {
    const from = x.length === 1 ? min : (x[i] + x[Math.max(0, i - 1)]) / 2;
    const to = x.length === 1 ? max : (x[i] + x[Math.min(x.length - 1, i + 1)]) / 2;
    if (to < min || from > max) continue;
    spans[2 * i] = pixelOf(Math.max(min, from));
    spans[2 * i + 1] = to >= max ? axis.widthPx : Math.max(spans[2 * i] + 1, pixelOf(to));
  }
  return spans;
}

/** A few extreme cells saturate, so that they do not wash out a steady stripe. Plain noise stays pale. */
function colorRangeOf(cells: Float64Array, showsValues: boolean): Range {
  const finite = cells.filter(Number.isFinite);
  if (finite.length === 0) return [0, 0];
  const quantile = (q: number): number => quantileInPlace(finite, finite.length, q);
  if (showsValues)
    return quantile(0.01) < quantile(0.99) ? [quantile(0.01), quantile(0.99)] : [quantile(0), quantile(1)];
  for (let i = 0; i < finite.length; i++) finite[i] = Math.abs(finite[i]);
  const limit = Math.max(2 * quantile(0.9), Math.min(quantile(1), 4 * quantile(0.9) || Infinity));
  return [-limit, limit];
}
