import type { DrawnMarks } from '../../../protocol/charts';
import { FONT_SIZE, type Geometry, type Ink, type PixelOf, type Shape } from '../../plot/scene';

/** Half the size of a cross or an arrowhead. */
const MARK = 3;
/** Labels further apart than this do not get in each other's way. */
const LABEL_WIDTH = 160;

/** An arrowhead at the edge wherever a point lies beyond the y range. */
export function clippedShapes(points: Float32Array, { plot }: Geometry, ink: Ink): Shape[] {
  const heads: number[] = [];
  const [top, bottom] = [plot.top, plot.top + plot.height];
  const freeFrom = [-Infinity, -Infinity];
  for (let at = 0; at < points.length; at += 2) {
    const [x, y] = [points[at], points[at + 1]];
    const side = y < top - 0.5 ? 0 : y > bottom + 0.5 ? 1 : -1;
    if (side < 0 || x < freeFrom[side] || x < plot.left || x > plot.left + plot.width) continue;
    const [base, tip] = side === 0 ? [top + MARK, top - MARK] : [bottom - MARK, bottom + MARK];
    heads.push(x - MARK, base, x + MARK, base, x, tip, NaN, NaN);
    freeFrom[side] = x + 3 * MARK;
  }
  return heads.length > 0 ? [{ ...ink, kind: 'fill', points: Float32Array.from(heads) }] : [];
}

/** A dashed vertical line at each restart, or a cross at the top for NaN and infinite values. */
export function markShapes({ kind, xs }: DrawnMarks, xOf: PixelOf, { plot }: Geometry, ink: Ink): Shape[] {
  if (xs.length === 0) return [];
  const rules = (pixels: number[]): Float32Array =>
    Float32Array.from(pixels.flatMap((x) => [x, plot.top, x, plot.top + plot.height, NaN, NaN]));
  if (kind === 'restart')
    return [{ ...ink, kind: 'line', points: rules(xs.map(xOf)), width: 1, dash: [3, 3], alpha: 0.7 }];
  let freeFrom = -Infinity;
  const spaced = xs.map(xOf).filter((x) => x >= freeFrom && (freeFrom = x + 4 * MARK));
  const y = plot.top + MARK;
  const crosses = spaced.flatMap((x) => [
    x - MARK,
    y - MARK,
    x + MARK,
    y + MARK,
    NaN,
    NaN,
    x - MARK,
    y + MARK,
    x + MARK,
    y - MARK,
    NaN,
    NaN,
  ]);
  return [
    { ...ink, kind: 'line', points: rules(spaced.slice(0, 1)), width: 1, alpha: 0.25 },
    { ...ink, kind: 'line', points: Float32Array.from(crosses), width: 1.5 },
  ];
}

/** Where to put a line's label: above its last part in view or, if `prefersEnd` and there is room, after its end. */
export function labelAt(
  points: Float32Array,
  { plot }: Geometry,
  prefersEnd = false,
): { x: number; y: number; anchor: 'start' | 'end' } | undefined {
  const [endX, endY] = points.subarray(-2);
  const hasRoom =
    endX >= plot.left && endX < plot.left + plot.width - 70 && endY > plot.top && endY < plot.top + plot.height;
  if (prefersEnd && hasRoom) return { x: endX + 2 * MARK, y: endY + FONT_SIZE / 3, anchor: 'start' };
  let [x, y] = [NaN, Infinity];
  for (let at = points.length - 2; at >= 0 && !(points[at] < x - 40); at -= 2) {
    if (Number.isNaN(points[at + 1]) || points[at] > plot.left + plot.width + 1) continue;
    if (Number.isNaN(x)) x = points[at];
    y = Math.min(y, points[at + 1]);
  }
  if (!(x >= plot.left)) return undefined;
  return { x, y: Math.min(y - 4, plot.top + plot.height - 2), anchor: x < plot.left + 60 ? 'start' : 'end' };
}

/** Moves labels down until they do not overlap, and drops one that would repeat the label just above it. */
export function spreadOut<Label extends { x: number; y: number; text: string }>(
  labels: Label[],
  { plot }: Geometry,
): Label[] {
  const kept: Label[] = [];
  for (const label of labels.sort((a, b) => a.y - b.y)) {
    const last = kept.findLast(({ x }) => Math.abs(x - label.x) < LABEL_WIDTH);
    const freeFrom = (last?.y ?? plot.top - MARK) + FONT_SIZE + 1;
    if (last?.text !== label.text || label.y >= freeFrom + FONT_SIZE)
      kept.push({ ...label, y: Math.max(label.y, freeFrom) });
  }
  return kept;
}
