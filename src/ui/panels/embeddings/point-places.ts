import type { Size } from '../../hooks/use-size';
import { CHARACTER_WIDTH } from '../../plot/scene';

/** Points as a camera sees them. */
export interface Viewed {
  positions: Float32Array;
  /** From the points' space to the camera's clip space, column by column. */
  matrix: ArrayLike<number>;
  size: Size;
}

/** In CSS pixels from the top left corner. Undefined for a point that is not in the picture. */
function placeOf({ positions, matrix: m, size }: Viewed, point: number): [number, number] | undefined {
  const [x, y, z] = [positions[3 * point], positions[3 * point + 1], positions[3 * point + 2]];
  const w = m[3] * x + m[7] * y + m[11] * z + m[15];
  const right = (m[0] * x + m[4] * y + m[8] * z + m[12]) / w;
  const up = (m[1] * x + m[5] * y + m[9] * z + m[13]) / w;
  const isSeen = w > 0 && Math.abs(right) <= 1 && Math.abs(up) <= 1;
  return isSeen ? [((1 + right) * size.width) / 2, ((1 - up) * size.height) / 2] : undefined;
}

/** The nearest within `reach` pixels, where one that is faded comes after any that is not. */
export function pointAt(
  viewed: Viewed,
  [x, y]: [number, number],
  reach: number,
  isFaded: (point: number) => boolean,
): number | undefined {
  let nearest: number | undefined;
  let least = Infinity;
  for (let point = 0; 3 * point < viewed.positions.length; point++) {
    const place = placeOf(viewed, point);
    const square = place ? (place[0] - x) ** 2 + (place[1] - y) ** 2 : Infinity;
    if (square > reach ** 2) continue;
    const rank = square + (isFaded(point) ? reach ** 2 : 0);
    if (rank <= least) [nearest, least] = [point, rank];
  }
  return nearest;
}

interface PlacedName {
  point: number;
  text: string;
  left: number;
  top: number;
  width: number;
}

const LINE_PIXELS = 16;
const MAX_CHARACTERS = 24;
const MAX_NAMES = 40;
const MAX_TRIED = 1000;

/** Names to the right of their points, in the order given, without those that would cover an earlier one. */
export function placeNames(
  viewed: Viewed,
  points: Iterable<number>,
  nameOf: (point: number) => string,
  gap: number,
): PlacedName[] {
  const placed: PlacedName[] = [];
  let tried = 0;
  for (const point of points) {
    const place = placeOf(viewed, point);
    if (!place) continue;
    const name = nameOf(point);
    const text = name.length > MAX_CHARACTERS ? `${name.slice(0, MAX_CHARACTERS - 1)}…` : name;
    const [width, top] = [text.length * CHARACTER_WIDTH + gap, place[1] - LINE_PIXELS / 2];
    const left = place[0] + gap + width > viewed.size.width ? place[0] - width : place[0] + gap;
    const covers = (other: PlacedName): boolean =>
      Math.abs(other.top - top) < LINE_PIXELS && left < other.left + other.width && other.left < left + width;
    if (!placed.some(covers)) placed.push({ point, text, left, top, width });
    if (placed.length === MAX_NAMES || ++tried === MAX_TRIED) break;
  }
  return placed;
}
