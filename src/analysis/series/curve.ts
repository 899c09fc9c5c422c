import type { ScalarColumns, Values } from '../../format/columns/batch';
import { joinArrays, lowerBound } from '../../model/columns';

/** Points with `x` ascending, though not always strictly. Either array may be shared, so never write to one. */
export interface Curve {
  readonly x: Float64Array;
  readonly y: Values;
}

/** One column of the pieces by step. The pieces must follow one another in step order. */
export function curveOf(pieces: readonly ScalarColumns[], column: 'value' | 'wallTime' = 'value'): Curve {
  return { x: joinArrays(pieces.map(({ step }) => step)), y: joinArrays(pieces.map((piece) => piece[column])) };
}

/** The index of the x nearest to `x`, or -1 if there is none. */
export function nearestIndex(xs: ArrayLike<number>, x: number): number {
  const after = lowerBound(xs, x);
  if (after === xs.length) return after - 1;
  return after > 0 && x - xs[after - 1] <= xs[after] - x ? after - 1 : after;
}
