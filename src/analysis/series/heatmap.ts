import type { Values } from '../../format/columns/batch';
import { lowerBound, upperBound } from '../../model/columns';
import { nearestIndex } from './curve';
import { fencesOf, type Slots, slotsOf } from './heat-slots';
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

function deviationOf(value: number, median: number, isRatio: boolean): number {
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

/** So many runs, and so many of their points, speak for all in measuring what is ordinary. */
const SAMPLED_RUNS = 64;
const SAMPLED_POINTS = 200_000;
/** Why a point is shown. Each outranks those before it. */
const [ORDINARY, ODD_LEVEL, ODD_PEAK, NON_FINITE] = [1, 2, 3, 4];

/**
 * Fits runs and their points into cells, each of which shows one of the points that fall in it. Always taking the point
 * furthest from the median would paint a healthy job in strong colours. So a cell takes that one only if ordinary runs
 * do not go so far; otherwise a point of a run that stays apart from the rest; and otherwise a typical point.
 */
export function poolHeatmap(
  runs: readonly HeatRow[],
  axis: PixelAxis,
  maxRows: number,
  { showsValues, isRatio }: { showsValues: boolean; isRatio: boolean },
): HeatCells {
  const [rows, columns] = [Math.min(runs.length, maxRows), axis.widthPx];
  const values = new Float64Array(rows * columns).fill(NaN);
  const [reasons, scores] = [new Uint8Array(rows * columns), new Float64Array(rows * columns)];
  const runOfCell = new Int32Array(rows * columns).fill(-1);
  const xOfCell = new Float64Array(rows * columns);
  const spansByGrid = new Map<Float64Array, Int32Array>();
  const spansOf = (x: Float64Array): Int32Array =>
    spansByGrid.get(x) ?? (spansByGrid.set(x, columnSpans(x, axis)).get(x) as Int32Array);

  const noise: number[] = [];
  function measure({ x, y, median }: HeatRow, noisePoints = 0): Slots {
    const spans = spansOf(x);
    let start = Math.max(0, lowerBound(x, axis.range[0]) - 1);
    let end = Math.min(y.length, upperBound(x, axis.range[1]) + 1);
    if (spans[2 * start + 1] === 0) start++;
    if (spans[2 * end - 1] === 0) end--;
    const deviations = new Float64Array(Math.max(0, end - start));
    for (let i = start; i < end; i++) deviations[i - start] = deviationOf(y[i], median[i], isRatio);
    const stride = Math.ceil(deviations.length / noisePoints);
    for (let i = 0; noisePoints > 0 && i < deviations.length; i += stride)
      if (Number.isFinite(deviations[i])) noise.push(Math.abs(deviations[i]));
    return slotsOf(deviations, start, spans, columns);
  }
  const sampled = Math.min(runs.length, SAMPLED_RUNS);
  const sample = new Map<number, Slots>();
  for (let at = 0; at < sampled; at++) {
    // The offset keeps the sample from being one rank of every host.
    const run = Math.floor((at * runs.length) / sampled) + (at % Math.floor(runs.length / sampled));
    sample.set(run, measure(runs[run], SAMPLED_POINTS / sampled));
  }
  const fences = fencesOf([...sample.values()], runs.length / rows);

  runs.forEach((row, run) => {
    const { x, y, origins = x, median, nonFiniteXs } = row;
    const rowStart = Math.floor((run * rows) / runs.length) * columns;
    const paint = (origin: number, from: number, to: number, reason: number, score: number, value: number): void => {
      for (let cell = rowStart + from; cell < rowStart + to; cell++) {
        if (reason < reasons[cell] || (reason === reasons[cell] && score <= scores[cell])) continue;
        reasons[cell] = reason;
        scores[cell] = score;
        values[cell] = value;
        runOfCell[cell] = run;
        xOfCell[cell] = origin;
      }
    };
    const { count, furthest, typical, peak, level, from, to } = sample.get(run) ?? measure(row);
    for (let slot = 0; slot < count; slot++) {
      const reason = peak[slot] >= fences.peak ? ODD_PEAK : level[slot] > fences.level ? ODD_LEVEL : ORDINARY;
      const index = reason === ODD_PEAK ? furthest[slot] : typical[slot];
      const deviation = deviationOf(y[index], median[index], isRatio);
      const score = reason === ODD_PEAK ? peak[slot] : reason === ODD_LEVEL ? level[slot] : -Math.abs(deviation);
      paint(origins[index], from[slot], to[slot], reason, score, showsValues ? y[index] : deviation);
    }
    for (const at of nonFiniteXs) {
      const [index, spans] = [nearestIndex(x, at), spansOf(x)];
      paint(at, spans[2 * index], spans[2 * index + 1], NON_FINITE, 0, Infinity);
    }
  });
  const colorRange = showsValues ? rangeOfValues(values) : rangeOfDeviations(values, Float64Array.from(noise));
  return { rows, columns, values, runOfCell, xOfCell, colorRange, isRatio };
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

function rangeOfValues(cells: Float64Array): Range {
  const finite = cells.filter(Number.isFinite);
  if (finite.length === 0) return [0, 0];
  const quantile = (q: number): number => quantileInPlace(finite, finite.length, q);
  return quantile(0.01) < quantile(0.99) ? [quantile(0.01), quantile(0.99)] : [quantile(0), quantile(1)];
}

/** A few extreme cells saturate, so that they do not wash out a steady stripe. Plain noise stays pale. */
function rangeOfDeviations(cells: Float64Array, noise: Float64Array): Range {
  const usual = noise.length > 0 ? quantileInPlace(noise, noise.length, 0.9) : 0;
  const greatest = cells.reduce((most, cell) => (Number.isFinite(cell) ? Math.max(most, Math.abs(cell)) : most), 0);
  const limit = Math.max(2 * usual, Math.min(greatest, 4 * usual || Infinity));
  return [-limit, limit];
}
