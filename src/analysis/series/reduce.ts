import type { Values } from '../../format/columns/batch';
import { lowerBound, upperBound } from '../../model/columns';
import { BLOCK, BLOCK_BITS, blockExtremesOf } from './block-extremes';
import type { Curve } from './curve';
import { fractionOn, type Range, type Scale, valueOn } from './scale';

// Reduces a line of any length to at most four points for each pixel column: its first, least, greatest and last.
// Drawn, these cover the same pixels as all points would, so no spike is lost.

export interface PixelAxis extends Scale {
  widthPx: number;
}

export interface Reduced {
  /** x and y in turn: the first, least, greatest and last point of each pixel column. A NaN y breaks the line. */
  vertices: Float64Array;
  /** How many points are drawn in the range, and the range of their values. */
  count: number;
  yRange: Range;
  /** One x for each pixel column that has a NaN or an infinity. */
  nonFiniteXs: number[];
  /** Points at or below zero that a log axis cannot show. */
  omitted: number;
}

/** The pixel column of an x within the axis. */
export function pixelOn(axis: PixelAxis): (x: number) => number {
  const fractionOf = fractionOn(axis);
  const { widthPx } = axis;
  return (x) => Math.min(widthPx - 1, Math.floor(fractionOf(x) * widthPx));
}

/** Keeps every extreme of a line, in a few points per pixel. `pieces` follow one another in x. */
export function reduceToPixels(pieces: readonly Curve[], axis: PixelAxis, isLogY: boolean): Reduced {
  const [min, max] = axis.range;
  const pixelOf = pixelOn(axis);
  const columns = new PixelColumns(isLogY ? 0 : -Infinity, axis.widthPx);
  // The neighbours outside the range carry the line to the chart's edges.
  const before = pieces.findLast(({ x }) => x[0] < min);
  const after = pieces.find(({ x }) => x[x.length - 1] > max);
  const beforeAt = before ? lowerBound(before.x, min) - 1 : -1;
  if (before && (!axis.isLog || before.x[beforeAt] > 0)) columns.addOutside(before, beforeAt);
  for (const piece of pieces) {
    const { x } = piece;
    if (x[0] > max || x[x.length - 1] < min) continue;
    const end = upperBound(x, max);
    for (let start = lowerBound(x, min), stride = 1; start < end;) {
      const pixel = pixelOf(x[start]);
      let next = start + 1;
      if (next < end && pixelOf(x[next]) === pixel) {
        // Points are usually evenly spaced, so the last column's length is a close guess at this one's.
        const edge = valueOn(axis, (pixel + 1) / axis.widthPx);
        const [low, high] = [Math.min(end, start + Math.max(1, stride - 2)), Math.min(end, start + stride + 2)];
        const isNear = x[low - 1] < edge && (high === end || x[high] >= edge);
        next = isNear ? lowerBound(x, edge, low, high) : lowerBound(x, edge, next, end);
        // Rounding can put a point at the edge on either side; the pixel function decides.
        while (next < end && pixelOf(x[next]) === pixel) next++;
        while (pixelOf(x[next - 1]) > pixel) next--;
      }
      columns.add(piece, start, next, pixel);
      stride = next - start;
      start = next;
    }
  }
  columns.close();
  if (after) columns.addOutside(after, upperBound(after.x, max));
  return columns.result();
}

/** The vertices so far, reused between calls. A column adds six at most: a break, four points, and a break. */
let scratch = new Float64Array(0);

/** Takes points a pixel column at a time, from left to right, and gives their vertices. */
class PixelColumns {
  private length = 0;
  private count = 0;
  private omitted = 0;
  private yMin = Infinity;
  private yMax = -Infinity;
  private readonly nonFiniteXs: number[] = [];
  // The column that is being filled. Its numbers start as fractions, so that V8 stores them as doubles from the start.
  private pixel = -1;
  private points = 0;
  private firstX = 0.5;
  private firstY = 0.5;
  private lastX = 0.5;
  private lastY = 0.5;
  private min = Infinity;
  private max = -Infinity;
  private breaksBefore = false;
  private breaksAfter = false;
  private markedPixel = -1;

  /** Only values above `floor` are drawn. */
  constructor(
    private readonly floor: number,
    widthPx: number,
  ) {
    if (scratch.length < 12 * (widthPx + 2)) scratch = new Float64Array(12 * (widthPx + 2));
  }

  addOutside({ x, y }: Curve, index: number): void {
    if (y[index] > this.floor && y[index] < Infinity) this.emit(x[index], y[index]);
  }

  add({ x, y }: Curve, start: number, end: number, pixel: number): void {
    if (pixel !== this.pixel) this.close();
    this.pixel = pixel;
    // The first and last points are always taken singly, so the blocks between need give only their extremes.
    const firstBlock = (start >> BLOCK_BITS) + 1;
    const endBlock = (end - 1) >> BLOCK_BITS;
    if (endBlock <= firstBlock) return this.addPoints(x, y, start, end);
    this.addPoints(x, y, start, firstBlock * BLOCK);
    const extremes = blockExtremesOf(y);
    for (let block = firstBlock; block < endBlock; block++) {
      const next = y[(block + 1) * BLOCK];
      if (this.points > 0 && extremes[2 * block] > this.floor && next > this.floor && next < Infinity) {
        if (extremes[2 * block] < this.min) this.min = extremes[2 * block];
        if (extremes[2 * block + 1] > this.max) this.max = extremes[2 * block + 1];
        this.points += BLOCK;
      } else {
        this.addPoints(x, y, block * BLOCK, (block + 1) * BLOCK);
      }
    }
    this.addPoints(x, y, endBlock * BLOCK, end);
  }

  close(): void {
    const { points, firstX, lastX, min, max } = this;
    if (this.breaksBefore) this.emit(firstX, NaN);
    if (points > 0) this.emit(firstX, this.firstY);
    if (points > 2) {
      const isRising = this.firstY <= this.lastY;
      this.emit(firstX, isRising ? min : max);
      this.emit(lastX, isRising ? max : min);
    }
    if (points > 1) this.emit(lastX, this.lastY);
    if (this.breaksAfter) this.emit(lastX, NaN);
    if (min < this.yMin) this.yMin = min;
    if (max > this.yMax) this.yMax = max;
    this.count += points;
    this.points = 0;
    this.min = Infinity;
    this.max = -Infinity;
    this.breaksBefore = this.breaksAfter = false;
  }

  result(): Reduced {
    const { count, nonFiniteXs, omitted } = this;
    return { vertices: scratch.slice(0, this.length), count, yRange: [this.yMin, this.yMax], nonFiniteXs, omitted };
  }

  private addPoints(x: Float64Array, y: Values, start: number, end: number): void {
    let { min, max, points } = this;
    let last = -1;
    for (let i = start; i < end; i++) {
      const value = y[i];
      if (value > this.floor && value < Infinity) {
        if (points++ === 0) {
          this.firstX = x[i];
          this.firstY = value;
        }
        if (value < min) min = value;
        if (value > max) max = value;
        last = i;
      } else {
        this.skip(x[i], value, points === 0);
      }
    }
    if (last >= 0) {
      this.lastX = x[last];
      this.lastY = y[last];
    }
    this.breaksAfter = points > 0 && last !== end - 1;
    this.min = min;
    this.max = max;
    this.points = points;
  }

  private skip(x: number, value: number, isFirst: boolean): void {
    if (isFirst) this.breaksBefore = true;
    if (Number.isFinite(value)) this.omitted++;
    else if (this.markedPixel !== this.pixel) {
      this.markedPixel = this.pixel;
      this.nonFiniteXs.push(x);
    }
  }

  private emit(x: number, y: number): void {
    scratch[this.length++] = x;
    scratch[this.length++] = y;
  }
}
