import type { Line } from './detector';
import { roughnessOf, toLevel } from './scale';
import { lowerMedian, median, scatterOf, type Scatter } from './statistics';
import { pointsIn, type Windows } from './windows';

/** From this roughness on, a tag is a noisy measurement such as a timing; below it, a gauge such as memory. */
export const NOISY = 0.01;
/** A tag that falls this far from its first window is converging, like a loss. */
const CONVERGING_FALL = Math.log(4);

export type Noise = Omit<Scatter, 'mean'>;

/** One line beside the others, over the windows in which both have data. */
export interface Track {
  /** Which window each entry is. */
  windowAt: number[];
  own: Float64Array;
  others: Float64Array;
  gaps: Float64Array;
  roughness: number;
  isConverging: boolean;
}

export function trackOf(windows: Windows, lines: readonly Line[], line: number): Track {
  const row = line * windows.count;
  const windowAt: number[] = [];
  for (let window = 0; window < windows.count; window++) {
    if (!Number.isNaN(windows.gaps[row + window])) windowAt.push(window);
  }
  const count = windowAt.length;
  const memory = new Float64Array(3 * count);
  const [own, others, gaps] = [0, 1, 2].map((part) => memory.subarray(part * count, (part + 1) * count));
  windowAt.forEach((window, index) => {
    own[index] = windows.levels[row + window];
    gaps[index] = windows.gaps[row + window];
    others[index] = own[index] - gaps[index];
  });
  const isConverging = Math.abs(others[0]) - Math.abs(median(others, count >> 1)) >= CONVERGING_FALL;
  // A stalled rank is often smoother than a healthy one, so a neighbour is asked too.
  const neighbour = lines[(line + 1) % lines.length];
  const roughness = Math.max(roughnessOf(lines[line], windows.scale), roughnessOf(neighbour, windows.scale) || 0);
  return { windowAt, own, others, gaps, roughness, isConverging };
}

/** How much the gap of a healthy line varies. Two lines have one gap between them, so only its jumps can tell. */
export function typicalNoise({ scatters }: Windows): Noise {
  if (scatters.length === 2) {
    return { deviation: scatters[0].deviation * Math.sqrt(1 - scatters[0].correlation), correlation: 0 };
  }
  // Of three lines, one is the centre in each window, which hides part of its noise.
  const hidden = scatters.length === 3 ? 1.3 : 1;
  return {
    deviation: hidden * lowerMedian(scatters.map(({ deviation }) => deviation)),
    correlation: lowerMedian(scatters.map(({ correlation }) => correlation)),
  };
}

/** A cheap screen: whether the gap stays on one side of its own mean for longer than noise would. */
export function mayHaveChanged({ gaps, count, scatters }: Windows, line: number, noise: Noise): boolean {
  const { mean, deviation } = scatters[line];
  if (!(deviation > 0.002 && deviation > 1.1 * noise.deviation)) return false;
  const allowance = 0.75 * noise.deviation;
  for (let cell = line * count, above = 0, below = 0; cell < (line + 1) * count; cell++) {
    if (Number.isNaN(gaps[cell])) continue;
    above = Math.max(0, above + gaps[cell] - mean - allowance);
    below = Math.max(0, below - gaps[cell] + mean - allowance);
    if (Math.max(above, below) > 5 * noise.deviation) return true;
  }
  return false;
}

/**
 * The standard error of the difference between two stretches of gaps. A gap that wanders has fewer independent
 * windows than it seems to. `residuals` are what a fitted shape leaves of the line's own gaps.
 */
export function standardError(noise: Noise, residuals: Float64Array, inside: number, lineCount: number): number {
  const own = scatterOf(residuals);
  const errorOf = ({ deviation, correlation }: Noise): number => {
    const memory = (1 + correlation) / (1 - correlation);
    const outside = Math.max(1, residuals.length - inside);
    return deviation * Math.sqrt(Math.min(1, memory / inside) + Math.min(1, memory / outside));
  };
  // A faulty line's own gap may wander, which is held against it only where no others can vouch for the noise.
  return lineCount === 2 ? 1.5 * errorOf(own) : Math.max(errorOf(noise), errorOf({ ...own, correlation: 0 }));
}

/** The step at which a line's points cross `threshold` for good, in the windows around the start of `window`. */
export function crossingStep(line: Line, windows: Windows, window: number, threshold: number, rise: number): number {
  const [from, to] = pointsIn(line, windows, window - 2, window + 2);
  let best = from;
  for (let index = from, sum = 0, least = 0; index < to - 1; index++) {
    // Clipped, so that one wild point counts for no more than any other.
    sum += Math.max(-1, Math.min(1, (2 * (toLevel(line.y[index], windows.scale) - threshold)) / rise)) || 0;
    if (sum < least) {
      least = sum;
      best = index + 1;
    }
  }
  return line.x[best];
}
