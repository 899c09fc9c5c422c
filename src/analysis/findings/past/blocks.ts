import { lowerBound, upperBound } from '../../../model/columns';
import type { Curve } from '../../series/curve';
import { median } from '../statistics';

// Medians over stretches of one curve, which show its course whatever a few wild points do.

/** A median of more values than this is taken from a sample. */
const SAMPLE = 63;

export function sampledMedian(values: ArrayLike<number>, from: number, to: number): number {
  const count = Math.min(to, values.length) - Math.max(0, from);
  // The stride avoids multiples of 2 and 5, or it could always hit an evaluation on every tenth or hundredth step.
  let stride = count > SAMPLE ? Math.floor(count / SAMPLE) | 1 : 1;
  if (stride % 5 === 0) stride += 2;
  return median(values, from, Math.min(to, values.length), stride);
}

/** The median value in the steps from `first` to `last`, both included. */
export function levelBetween({ x, y }: Curve, first: number, last: number): number {
  return sampledMedian(y, lowerBound(x, first), upperBound(x, last));
}

/** The medians of `count` equal stretches, and the index at which each begins, then the end. */
export function blocksOf(values: ArrayLike<number>, count: number): { levels: Float64Array; edges: number[] } {
  const edges = Array.from({ length: count + 1 }, (_, block) => Math.round((block * values.length) / count));
  const levels = new Float64Array(count).map((_, block) => sampledMedian(values, edges[block], edges[block + 1]));
  return { levels, edges };
}

/** The index in `from` up to `to` from which the values stay beyond `threshold`, on the side of `direction`. */
export function crossingIn(
  values: ArrayLike<number>,
  [from, to]: [number, number],
  threshold: number,
  direction: number,
): number {
  let best = Math.max(0, from);
  for (let index = best, sum = 0, least = 0; index < Math.min(to, values.length - 1); index++) {
    sum += direction * Math.sign(values[index] - threshold) || 0;
    if (sum <= least) [least, best] = [sum, index + 1];
  }
  return best;
}

/** Whether a line has no noise. Noise changes direction at two points in three, and a schedule hardly ever. */
export function isSmooth(y: Curve['y']): boolean {
  let turns = 0;
  for (let i = 2; i < y.length; i++) if ((y[i] - y[i - 1]) * (y[i - 1] - y[i - 2]) < 0) turns++;
  return turns < y.length / 8;
}
