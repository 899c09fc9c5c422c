import type { Point } from './arrange';

/** An SVG path through the points that leaves and arrives upright, and never swings beyond them sideways. */
export function curveThrough(points: readonly Point[]): string {
  const slopeAfter = (at: number): number => {
    const [from, to] = [points[at], points[at + 1]];
    return from && to && to[1] !== from[1] ? (to[0] - from[0]) / (to[1] - from[1]) : 0;
  };
  const slopes = points.map((_, at) => {
    const [before, after] = [slopeAfter(at - 1), slopeAfter(at)];
    return before * after > 0 ? (2 * before * after) / (before + after) : 0;
  });
  const written = (x: number, y: number): string => `${Math.round(x * 10) / 10} ${Math.round(y * 10) / 10}`;
  const pieces = points.map(([x, y], at) => {
    if (at === 0) return `M${written(x, y)}`;
    const [fromX, fromY] = points[at - 1];
    if (fromX === x) return points[at + 1]?.[0] === x ? '' : `L${written(x, y)}`;
    const reach = (y - fromY) / 2;
    return `C${written(fromX + slopes[at - 1] * reach, fromY + reach)} ${written(x - slopes[at] * reach, y - reach)} ${written(x, y)}`;
  });
  return pieces.join('');
}
