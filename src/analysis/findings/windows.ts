import type { Values } from '../../format/columns/batch';
import { lowerBound } from '../../model/columns';
import type { Curve } from '../series/curve';
import { chooseScale, type LevelScale, toLevel } from './levels';
import { lowerMedian, median, medianOfThree, type Scatter, scatterOf, upperMedian } from './statistics';

// Condenses one tag of all ranks into a small table, which is what most detectors look at. The steps are cut into
// windows. In each, a line has a level (about its median: see `levels.ts`), a peak, and a gap to the typical line:
//
//              levels                  gaps
//   rank 0     5.0  5.0  5.1  5.0      0   0   0     0
//   rank 1     5.0  5.0  5.1  5.0      0   0   0     0
//   rank 2     5.0  5.0  5.8  5.7      0   0   0.7   0.7     twice the others, from the third window on

const MIN_POINTS = 15;
/** Below this many points a window holds 3 of them, from there on at least 9. */
const SHORT_LINE = 144;
const MIN_WINDOW_LIMIT = 48;
const MAX_WINDOW_LIMIT = 192;
/** Lines times windows. With many lines, there are fewer windows. */
const CELL_BUDGET = 6000;
/** Where in each ninth of a window its sample lies. Uneven, so that nothing periodic keeps time with the samples. */
const JITTER = Float64Array.from({ length: 9 * MAX_WINDOW_LIMIT }, (_, index) => (index * index * 0.6180339887) % 1);

/**
 * A tag cut into windows of steps, the same for every line, so that lines need not share their steps.
 * In the tables, line `l` and window `w` are at `l * count + w`, and NaN stands for no data.
 */
export interface Windows {
  count: number;
  pointsEach: number;
  /** The first step of each window, then the last step of all. */
  starts: Float64Array;
  scale: LevelScale;
  /** The largest magnitude among all of the points. */
  peaks: Float64Array;
  /** Close to the median, on `scale`. */
  levels: Float64Array;
  /** Per window, the level of the typical line. */
  centre: Float64Array;
  /** Level minus centre; with two lines, minus the other's level. */
  gaps: Float64Array;
  /** Of each line's gaps. */
  scatters: Scatter[];
}

/** Takes two or more lines. Reads every point once, and yields how many it has read. */
export function* cutIntoWindows(
  lines: readonly Curve[],
): Generator<number, { windows: Windows; mayHoldNonFinite: boolean } | undefined> {
  // At least half of the lines go as far as this one, and are as dense.
  const end = upperMedian(lines.map(({ x }) => x[x.length - 1]));
  const reaching = lines.filter(({ x }) => x[x.length - 1] >= end).sort((a, b) => a.x.length - b.x.length);
  const steps = reaching[(reaching.length - 1) >> 1].x;
  const points = lowerBound(steps, end + 0.5);
  if (points < MIN_POINTS || steps[0] === end) return undefined;
  const limit = Math.max(MIN_WINDOW_LIMIT, Math.min(MAX_WINDOW_LIMIT, Math.floor(CELL_BUDGET / lines.length)));
  const count = Math.min(limit, Math.floor(points / (points < SHORT_LINE ? 3 : 9)));
  const cells = lines.length * count;
  const memory = new Float64Array(3 * cells + 2 * count + 1);
  const windows: Windows = {
    count,
    pointsEach: points / count,
    scale: chooseScale(lines),
    peaks: memory.subarray(0, cells),
    levels: memory.subarray(cells, 2 * cells),
    gaps: memory.subarray(2 * cells, 3 * cells),
    centre: memory.subarray(3 * cells, 3 * cells + count),
    starts: memory.subarray(3 * cells + count),
    scatters: [],
  };
  for (let window = 0; window < count; window++) windows.starts[window] = steps[Math.floor((window * points) / count)];
  windows.starts[count] = end;
  let mayHoldNonFinite = false;
  for (let line = 0; line < lines.length; line++) {
    if (!summarise(lines[line], line * count, windows)) mayHoldNonFinite = true;
    yield lines[line].x.length;
  }
  fillGaps(windows, lines.length);
  return { windows, mayHoldNonFinite };
}

/** The indices of a line's points in the windows from `from` up to `to`. */
export function pointsIn({ x }: Curve, { starts, count }: Windows, from: number, to: number): [number, number] {
  return [lowerBound(x, starts[Math.max(0, from)]), lowerBound(x, to < count ? starts[to] : starts[count] + 0.5)];
}

export function isAllFinite(y: Values, from = 0, to = y.length): boolean {
  for (let i = from; i < to; i++) if (y[i] - y[i] !== 0) return false;
  return true;
}

/** Fills one line's peaks and levels. False if it met a value that is not finite. */
function summarise({ x, y }: Curve, row: number, windows: Windows): boolean {
  const { count, starts, peaks, levels, scale, pointsEach } = windows;
  let from = lowerBound(x, starts[0]);
  let isFinite = isAllFinite(y, 0, from);
  for (let window = 0; window < count; window++) {
    const next = window + 1 < count ? starts[window + 1] : starts[count] + 0.5;
    let to = Math.floor((window + 1) * pointsEach + 1e-6);
    if (to >= x.length || x[to] < next || x[to - 1] >= next) to = lowerBound(x, next, from);
    const peak = peakOf(y, from, to);
    // Part of a window would differ from the whole wherever the tag has a slope.
    const isCovered = to > from && ((from > 0 && to < x.length) || to - from >= 0.7 * pointsEach);
    if (peak < Infinity) {
      peaks[row + window] = to > from ? peak : NaN;
      levels[row + window] = isCovered ? toLevel(ninther(y, from, to - from, window), scale) : NaN;
    } else {
      isFinite = false;
      let kept = 0;
      const finite = new Float64Array(to - from);
      for (let index = from; index < to; index++) if (Number.isFinite(y[index])) finite[kept++] = y[index];
      peaks[row + window] = kept > 0 ? peakOf(finite, 0, kept) : NaN;
      levels[row + window] = isCovered && 2 * kept > to - from ? toLevel(median(finite, 0, kept), scale) : NaN;
    }
    from = to;
  }
  return isFinite && isAllFinite(y, from);
}

/** Infinity if any value is not finite. */
function peakOf(y: Values, from: number, to: number): number {
  let peak = 0;
  for (let i = from; i < to; i++) {
    const size = Math.abs(y[i]);
    if (size <= peak) continue;
    if (Number.isNaN(size)) return Infinity;
    peak = size;
  }
  return peak;
}

/** Tukey's median of three medians of three. */
function ninther(y: Values, from: number, length: number, window: number): number {
  const ninth = length / 9;
  const first = medianOfThird(y, from, ninth, 0, 9 * window);
  return medianOfThree(
    first,
    medianOfThird(y, from, ninth, 3, 9 * window),
    medianOfThird(y, from, ninth, 6, 9 * window),
  );
}

function medianOfThird(y: Values, from: number, ninth: number, part: number, jitterAt: number): number {
  return medianOfThree(
    y[from + (((part + JITTER[jitterAt + part]) * ninth) | 0)],
    y[from + (((part + 1 + JITTER[jitterAt + part + 1]) * ninth) | 0)],
    y[from + (((part + 2 + JITTER[jitterAt + part + 2]) * ninth) | 0)],
  );
}

function fillGaps({ count, levels, centre, gaps, scatters }: Windows, lineCount: number): void {
  // Each line's opening level is taken off first. Otherwise, among unlike ranks, the middle one could never stand out.
  const opening = Math.min(6, Math.ceil(count / 4));
  const offsets = Array.from({ length: lineCount }, (_, line) => median(levels, line * count, line * count + opening));
  const typicalOffset = lowerMedian(offsets);
  for (let line = 0; line < lineCount; line++) {
    const offset = offsets[line] - typicalOffset || 0;
    for (let cell = line * count; cell < (line + 1) * count; cell++) gaps[cell] = levels[cell] - offset;
  }
  for (let window = 0; window < count; window++) {
    let present = 0;
    for (let cell = window; cell < gaps.length; cell += count) if (!Number.isNaN(gaps[cell])) present++;
    const isEnough = present >= Math.max(Math.min(3, lineCount), lineCount / 2);
    centre[window] = isEnough ? lowerMedian(gaps, window, gaps.length, count) : NaN;
  }
  for (let line = 0; line < lineCount; line++) {
    for (let window = 0; window < count; window++) {
      const reference = lineCount === 2 ? levels[(1 - line) * count + window] : centre[window];
      gaps[line * count + window] = levels[line * count + window] - reference;
    }
    scatters.push(scatterOf(gaps, line * count, (line + 1) * count));
  }
}
