import { lowerBound } from '../../model/columns';
import type { Curve } from '../series/curve';
import { lowerMedian } from './statistics';
import { pointsIn, type Windows } from './windows';

// Judges whether a tag's tallest peaks are spikes. Timings have heavy tails, so a fixed number of standard deviations
// would flag them all. Instead the next tallest peaks show how heavy this tag's tail is, and a peak is surprising only
// if it lies far beyond what that tail predicts.

/** More tall peaks than this are normal for the tag, such as pauses for garbage collection. */
const MAX_SPIKES = 3;
/** How many of the next highest peaks show how heavy the tag's tail is: at most, and as a share of all. */
const TAIL_PEAKS = 20;
const TAIL_SHARE = 1 / 8;
const MIN_TAIL_PEAKS = 6;
/** How many windows on either side give the usual peak. */
const USUAL_REACH = 4;
/** A gap of this factor between peaks sets all above it apart. */
const CLEAR_LEAD = 2.5;
const MIN_HEAVINESS = 0.02;

interface Peak {
  line: number;
  window: number;
  /** Its factor over the usual peak near that window. */
  height: number;
}

export interface TallPeak extends Peak {
  /** Its factor over the tallest ordinary peak; 1 if it is ordinary itself. */
  lead: number;
  /** Minus the logarithm of the chance of that lead, given the tail. */
  surprise: number;
  /** Whether other peaks stand out too. */
  hasCompany: boolean;
}

/** The few tallest peaks of a tag, each measured against the tail of the rest; none if all are below `minHeight`. */
export function tallPeaksOf(windows: Windows, lines: readonly Curve[], minHeight: number): TallPeak[] {
  if (!mayReach(windows, minHeight)) return [];
  const tailCount = Math.max(MIN_TAIL_PEAKS, Math.min(TAIL_PEAKS, Math.floor(TAIL_SHARE * windows.peaks.length)));
  const peaks = tallest(windows, lines, MAX_SPIKES + tailCount);
  if (peaks.length < MAX_SPIKES + tailCount) return [];
  let count = 1;
  for (let more = 2; more <= MAX_SPIKES; more++) {
    if (peaks[more - 1].height >= CLEAR_LEAD * peaks[more].height) count = more;
  }
  // Hill's estimator: the mean log ratio of the tail's peaks to the next below them.
  let heaviness = 0;
  const foot = peaks[count + tailCount - 1].height;
  for (let index = count; index < count + tailCount - 1; index++) heaviness += Math.log(peaks[index].height / foot);
  heaviness = Math.max(MIN_HEAVINESS, heaviness / (tailCount - 1));
  return peaks.slice(0, MAX_SPIKES).map(({ line, window, height }) => {
    const lead = Math.max(1, height / peaks[count].height);
    // The heaviness is itself uncertain, the more so from a short tail.
    const surprise = (tailCount - 1) * Math.log1p(Math.log(lead) / heaviness / (tailCount - 1));
    return { line, window, height, lead, surprise, hasCompany: count > 1 };
  });
}

/** The index of the point that makes a window's peak. */
export function topOf(line: Curve, windows: Windows, window: number): number {
  const [from, to] = pointsIn(line, windows, window, window + 1);
  let top = from;
  for (let index = from, peak = -1; index < to; index++) {
    const size = Math.abs(line.y[index]);
    if (!(size > peak && size < Infinity)) continue;
    peak = size;
    top = index;
  }
  return top;
}

/**
 * A quick test of whether any peak could be that tall. The least of three of the first line's peaks stands in for the
 * usual.
 */
function mayReach({ peaks, count }: Windows, height: number): boolean {
  for (let window = 1; window < count; window++) {
    const low = Math.min(peaks[window - 1], peaks[window], peaks[Math.min(count - 1, window + 1)]);
    for (let cell = window; cell < peaks.length; cell += count) if (!(peaks[cell] < height * low)) return true;
  }
  return false;
}

/** Tallest first. The first window is warm-up, and is left out. */
function tallest(windows: Windows, lines: readonly Curve[], wanted: number): Peak[] {
  const { peaks, centre, count, scatters, scale } = windows;
  const typical: number[] = [];
  for (let window = 0; window < count; window++) typical.push(lowerMedian(peaks, window, peaks.length, count));
  // Nothing can be judged where too few lines have data.
  const usual = typical.map((_, window) =>
    Number.isNaN(centre[window])
      ? NaN
      : Math.max(scale.floor, lowerMedian(typical, window - USUAL_REACH, window + USUAL_REACH + 1)),
  );
  const found: Peak[] = [];
  let lowest = 0;
  for (let line = 0; line < scatters.length; line++) {
    const row = line * count;
    const offset = Math.exp(Math.max(0, scatters[line].mean || 0));
    for (let window = 1; window < count; window++) {
      const peak = peaks[row + window] / offset;
      if (!(peak > lowest * usual[window])) continue;
      // What most ranks share is no spike, unless they only follow a far taller leap on this one.
      const mayLead =
        window >= USUAL_REACH && typical[window] > CLEAR_LEAD * usual[window] && peak > CLEAR_LEAD * typical[window];
      const shared = mayLead
        ? Math.min(typical[window], peakSoFar(windows, lines, line, window))
        : 0.7 * typical[window];
      const height = peak / Math.max(usual[window], shared);
      if (!(height > lowest)) continue;
      // A leap that spans neighbouring windows is one leap.
      const isLesser =
        peaks[row + window - 1] >= peaks[row + window] ||
        (window + 1 < count && peaks[row + window + 1] > peaks[row + window]);
      if (isLesser && height > CLEAR_LEAD) continue;
      let index = Math.min(found.length, wanted - 1);
      for (; index > 0 && found[index - 1].height < height; index--) found[index] = found[index - 1];
      found[index] = { line, window, height };
      if (found.length === wanted) lowest = found[wanted - 1].height;
    }
  }
  return found;
}

/** How high a few other lines are, at the step of this line's peak and just before. */
function peakSoFar(windows: Windows, lines: readonly Curve[], line: number, window: number): number {
  const step = lines[line].x[topOf(lines[line], windows, window)];
  const others = lines.slice(0, 6).filter((_, other) => other !== line);
  return lowerMedian(
    others.map(({ x, y }) => {
      const at = lowerBound(x, step);
      return Math.max(Math.abs(y[at]), Math.abs(y[at - 1]), Math.abs(y[at - 2]));
    }),
  );
}
