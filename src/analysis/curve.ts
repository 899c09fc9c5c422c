import type { Values } from '../format/batch';
import { lowerBound } from '../model/columns';

/** Points with `x` ascending, though not always strictly. Either array may be shared, so never write to one. */
export interface Curve {
  readonly x: Float64Array;
  readonly y: Values;
}

/** The index of the x nearest to `x`, or -1 if there is none. */
export function nearestIndex(xs: ArrayLike<number>, x: number): number {
  const after = lowerBound(xs, x);
  if (after === xs.length) return after - 1;
  return after > 0 && x - xs[after - 1] <= xs[after] - x ? after - 1 : after;
}

/** Gathers at most `capacity` points, in order of x. */
export class CurveBuilder {
  length = 0;
  private readonly x: Float64Array;
  private readonly y: Float64Array;

  constructor(capacity: number) {
    this.x = new Float64Array(capacity);
    this.y = new Float64Array(capacity);
  }

  add(x: number, y: number): void {
    this.x[this.length] = x;
    this.y[this.length++] = y;
  }

  /** Shares `grid` if the points lie on it, as those of hundreds of ranks mostly do. */
  build(grid: Float64Array): Curve {
    const { length } = this;
    let same = 0;
    while (same < length && this.x[same] === grid[same]) same++;
    return { x: (same === length ? grid : this.x).subarray(0, length), y: this.y.subarray(0, length) };
  }
}
