import type { Curve } from '../../analysis/series/curve';
import { smooth, type Smoothing } from '../../analysis/series/smooth';
import type { Values } from '../../format/columns/batch';
import { isAscending, joinArrays, pick } from '../../model/columns';
import type { Stretch } from '../../model/line';
import type { XOf } from './x-mapping';

/** A curve that remembers where each point came from. */
export interface Points extends Curve {
  step?: Float64Array;
  wallTime?: Float64Array;
  /** The values before smoothing. */
  raw?: Values;
}

/** Smooths in step order, and then puts the points in order of x. Unsmoothed steps are not copied. */
export function pointsOf({ pieces }: Stretch, xOf: XOf, smoothing?: Smoothing): Points[] {
  const isSmoothed = smoothing !== undefined && smoothing.weight > 0;
  const smoothed = isSmoothed ? smooth(joinArrays(pieces.map(({ value }) => value)), smoothing) : undefined;
  let before = 0;
  const points = pieces.map((piece): Points => {
    const { step, wallTime, value } = piece;
    const [start, end] = [before, (before += step.length)];
    return { x: xOf(piece, start), y: smoothed?.subarray(start, end) ?? value, step, wallTime, raw: smoothed && value };
  });
  const isInOrder = points.every(
    ({ x, step }, index) =>
      (x === step || (isAscending(x) && Number.isFinite(x[0] - x[x.length - 1]))) &&
      x[0] >= (points[index - 1]?.x.at(-1) ?? -Infinity),
  );
  return isInOrder ? points : sortedByX(points);
}

function sortedByX(pieces: Points[]): Points[] {
  const whole = (column: keyof Points): Values => joinArrays(pieces.map((piece) => piece[column] ?? piece.y));
  const x = whole('x');
  const order = Array.from(x.keys()).filter((index) => Number.isFinite(x[index]));
  order.sort((a, b) => x[a] - x[b]);
  const sorted = (column: keyof Points): Float64Array => pick(whole(column), order);
  const raw = pieces[0].raw && sorted('raw');
  return order.length > 0
    ? [{ x: sorted('x'), y: sorted('y'), step: sorted('step'), wallTime: sorted('wallTime'), raw }]
    : [];
}

export function asLogged({ x, y, raw }: Points): Curve {
  return { x, y: raw ?? y };
}

export function joinCurves(pieces: readonly Curve[]): Curve {
  return { x: joinArrays(pieces.map(({ x }) => x)), y: joinArrays(pieces.map(({ y }) => y)) };
}
