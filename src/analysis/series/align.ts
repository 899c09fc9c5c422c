import type { Values } from '../../format/columns/batch';
import { lowerBound, upperBound } from '../../model/columns';
import type { Curve } from './curve';
import { quantileInPlace } from './select';

// Puts several runs' curves on one grid of x, for a band, a difference or a heatmap. Curves with nearly the same steps
// get the union of them. Otherwise the curve that logs least often sets the grid, and each point counts for the nearest
// place on it.

/** Curves on one grid. Every value is one that was logged: nothing is interpolated or carried forward. */
export interface Aligned {
  x: Float64Array;
  /** A row per curve. It is NaN where the curve has no point, and may end before the grid does. */
  rows: Values[];
  /** Set where a grid point stands for several of a curve's points: the extremes over all of them. */
  envelope?: { low: Float64Array; high: Float64Array };
  /** Set where some value was logged only near its grid point: the curves, in which `originOf` finds its own x. */
  inexact?: readonly Curve[];
}

/** Curves line up step for step if each has at least this share of all the steps within its own range. */
const SHARED_GRID = 0.8;
/** A curve this many times sparser than the typical one would take all detail from the others, so it sets no grid. */
const MAX_SPARSENESS = 20;
const MAX_SPACING_SAMPLES = 1001;

export function align(curves: readonly Curve[]): Aligned {
  const longest = curves.reduce((best, curve) => (curve.x.length > best.x.length ? curve : best)).x;
  if (isStrict(longest) && curves.every(({ x }) => isPrefix(x, longest))) {
    return { x: longest, rows: curves.map(({ y }) => y) };
  }
  const union = sharedGrid(curves);
  return onGrid(curves, union ?? coarsestGrid(curves));
}

function isStrict(x: Float64Array): boolean {
  for (let i = 1; i < x.length; i++) if (x[i] === x[i - 1]) return false;
  return true;
}

function isPrefix(x: Float64Array, whole: Float64Array): boolean {
  if (x !== whole) for (let i = 0; i < x.length; i++) if (x[i] !== whole[i]) return false;
  return true;
}

function sharedGrid(curves: readonly Curve[]): Float64Array | undefined {
  const isShared = (x: Float64Array, union: Float64Array): boolean =>
    x.length >= SHARED_GRID * (upperBound(union, x[x.length - 1]) - lowerBound(union, x[0]));
  let union: Float64Array = new Float64Array(0);
  for (const { x } of curves) {
    union = mergeDistinct(union, x);
    if (!isShared(x, union)) return undefined;
  }
  return curves.every(({ x }) => isShared(x, union)) ? union : undefined;
}

function mergeDistinct(a: Float64Array, b: Float64Array): Float64Array {
  const merged = new Float64Array(a.length + b.length);
  let length = 0;
  for (let i = 0, j = 0; i < a.length || j < b.length;) {
    const next = j === b.length || (i < a.length && a[i] <= b[j]) ? a[i++] : b[j++];
    if (length === 0 || next !== merged[length - 1]) merged[length++] = next;
  }
  return merged.subarray(0, length);
}

/** The points of the curve that logs least often, continued at the same spacing wherever others go further. */
function coarsestGrid(curves: readonly Curve[]): Float64Array {
  const spaced = curves.map(({ x }) => ({ x, spacing: medianSpacing(x) })).sort((a, b) => b.spacing - a.spacing);
  const typical = spaced[(spaced.length - 1) >> 1].spacing || Infinity;
  const { x: coarsest, spacing } = spaced.find((each) => each.spacing <= MAX_SPARSENESS * typical) ?? spaced[0];
  let grid = mergeDistinct(new Float64Array(0), coarsest);
  for (const { x } of spaced) {
    const added: number[] = [];
    for (let i = 0, next = 0; i < x.length; i++) {
      while (next < grid.length && grid[next] < x[i]) next++;
      const previous = Math.max(grid[next - 1] ?? -Infinity, added.at(-1) ?? -Infinity);
      const isFarFromNext = next === grid.length || grid[next] - x[i] > 0.75 * spacing;
      if (x[i] > previous && x[i] - previous >= spacing && isFarFromNext) added.push(x[i]);
    }
    if (added.length > 0) grid = mergeDistinct(grid, Float64Array.from(added));
  }
  return grid;
}

function medianSpacing(x: Float64Array): number {
  const gaps: number[] = [];
  const stride = Math.ceil(x.length / MAX_SPACING_SAMPLES);
  for (let i = 0; i < x.length; i += stride) {
    const next = upperBound(x, x[i], i);
    if (next < x.length) gaps.push(x[next] - x[i]);
  }
  return gaps.length > 0 ? quantileInPlace(Float64Array.from(gaps), gaps.length, 0.5) : 0;
}

/**
 * A curve's row for a heatmap, in which an unusual point must not be lost. Of the points that share a grid point, it
 * takes the one furthest outside the range that `median` covers around there. A mere trend stays within that range.
 */
export function oddestRow({ x, y }: Curve, grid: Float64Array, nearest: Values, median: Float64Array): Float64Array {
  const row = Float64Array.from(nearest);
  const oddness = (value: number, cell: number): number => {
    const here = median[cell];
    const toBefore = median[cell - 1] - here;
    const toAfter = median[cell + 1] - here;
    // At an end of the grid, the course is taken to go on as it came.
    const [before, after] = [
      Number.isNaN(toBefore) ? -toAfter || 0 : toBefore,
      Number.isNaN(toAfter) ? -toBefore || 0 : toAfter,
    ];
    return Math.max(0, value - here - Math.max(0, before, after), here - value + Math.min(0, before, after));
  };
  for (let i = 0, cell = 0; i < x.length; i++) {
    while (isNearerToNext(grid, cell, x[i])) cell++;
    if (y[i] !== row[cell] && Number.isFinite(y[i]) && oddness(y[i], cell) > oddness(row[cell], cell)) row[cell] = y[i];
  }
  return row;
}

function isNearerToNext(grid: Float64Array, cell: number, x: number): boolean {
  return cell + 1 < grid.length && grid[cell + 1] - x < x - grid[cell];
}

/** Each point belongs to its nearest grid point, and of a curve's points there the nearest stands for it. */
function onGrid(curves: readonly Curve[], grid: Float64Array): Aligned {
  const low = new Float64Array(grid.length).fill(Infinity);
  const high = new Float64Array(grid.length).fill(-Infinity);
  let isExact = true;
  const rows = curves.map(({ x, y }) => {
    const row = new Float64Array(grid.length).fill(NaN);
    let nearest = Infinity;
    for (let i = 0, cell = 0; i < x.length; i++) {
      for (; isNearerToNext(grid, cell, x[i]); cell++) nearest = Infinity;
      const distance = Math.abs(x[i] - grid[cell]);
      if (distance <= nearest) [row[cell], nearest] = [y[i], distance];
      if (distance > 0) isExact = false;
      if (y[i] < low[cell] && y[i] > -Infinity) low[cell] = y[i];
      if (y[i] > high[cell] && y[i] < Infinity) high[cell] = y[i];
    }
    return row;
  });
  return { x: grid, rows, envelope: { low, high }, inexact: isExact ? undefined : curves };
}

/** The x at which a curve logged a value that counts for a grid point. Undefined if it logged none such there. */
export function originOf({ x, y }: Curve, grid: Float64Array, cell: number, value: number): number | undefined {
  const start = cell > 0 ? lowerBound(x, (grid[cell - 1] + grid[cell]) / 2) : 0;
  let origin: number | undefined;
  for (let i = start; i < x.length && !isNearerToNext(grid, cell, x[i]); i++) {
    if (y[i] !== value || (cell > 0 && !isNearerToNext(grid, cell - 1, x[i]))) continue;
    if (origin === undefined || Math.abs(x[i] - grid[cell]) <= Math.abs(origin - grid[cell])) origin = x[i];
  }
  return origin;
}
