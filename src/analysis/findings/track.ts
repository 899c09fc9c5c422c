import type { MemberCurve } from './detector';
import { roughnessOf, toLevel } from './levels';
import { lowerMedian, median, type Scatter, scatterOf } from './statistics';
import { pointsIn, type Windows } from './windows';

// Looks closely at one suspect line: its gap to the others in each window, and how much a healthy line's gap varies.
// Both are measured without the suspect, so that its fault does not hide itself by raising the noise.

/** From this roughness on, a tag is a noisy measurement such as a timing; below it, a gauge such as memory. */
export const NOISY = 0.01;
/** A tag that falls this far from its first window is converging, like a loss. */
const CONVERGING_FALL = Math.log(4);

/** A tag that falls this far may not be converging, but is no timing. */
const LEAST_FALL = Math.log(2);
/** From this correlation between windows on, a tag wanders. */
const WANDERING = 0.6;
/** How many of the other lines a suspect is set against. */
const MAX_PEERS = 9;

export type Noise = Pick<Scatter, 'deviation' | 'correlation'>;

/** One line beside the others, over the windows in which both have data. */
export interface Track {
  /** Which window each entry is. */
  windowAt: number[];
  own: Float64Array;
  others: Float64Array;
  gaps: Float64Array;
  /** The noise of a healthy line's level, measured without this one. */
  noise: Noise;
  roughness: number;
  isConverging: boolean;
}

export function trackOf(windows: Windows, lines: readonly MemberCurve[], line: number): Track {
  const row = line * windows.count;
  const peers = peersOf(line, lines.length);
  const windowAt: number[] = [];
  for (let window = 0; window < windows.count; window++) {
    if (!Number.isNaN(windows.gaps[row + window])) windowAt.push(window);
  }
  const count = windowAt.length;
  const memory = new Float64Array(3 * count);
  const [own, others, gaps] = [0, 1, 2].map((part) => memory.subarray(part * count, (part + 1) * count));
  windowAt.forEach((window, index) => {
    own[index] = windows.levels[row + window];
    others[index] = own[index] - windows.gaps[row + window];
  });
  if (peers.length > 1) refineOthers(others, windows, windowAt, peers);
  for (let index = 0; index < count; index++) gaps[index] = own[index] - others[index];
  const isConverging = fallOf(others) >= CONVERGING_FALL;
  // A stalled rank is often smoother than a healthy one, so a neighbour is asked too.
  const neighbour = lines[(line + 1) % lines.length];
  const roughness = Math.max(roughnessOf(lines[line], windows.scale), roughnessOf(neighbour, windows.scale) || 0);
  const noise = peers.length > 1 ? noiseAmong(windows, peers) : typicalNoise(windows);
  return { windowAt, own, others, gaps, noise, roughness, isConverging };
}

export function isFalling({ centre }: Windows): boolean {
  return fallOf(centre) >= LEAST_FALL;
}

/** From the first window to the second half. */
function fallOf(levels: Float64Array): number {
  return Math.abs(levels[0]) - Math.abs(median(levels, levels.length >> 1));
}

/** Spread evenly, since neighbouring ranks share a machine and its faults. */
function peersOf(line: number, lineCount: number): number[] {
  const count = Math.min(MAX_PEERS, lineCount - 1);
  return Array.from(
    { length: count },
    (_, peer) => (line + 1 + Math.floor((peer * (lineCount - 1)) / count)) % lineCount,
  );
}

/** Among a few lines the suspect pulls the centre along, so the centre is taken again without it. */
function refineOthers(others: Float64Array, windows: Windows, windowAt: number[], peers: number[]): void {
  const { levels, count, scatters } = windows;
  if (scatters.length > MAX_PEERS + 1) return;
  const typicalOffset = median(peers.map((peer) => scatters[peer].mean));
  const column = new Float64Array(peers.length);
  windowAt.forEach((window, index) => {
    for (let peer = 0; peer < peers.length; peer++) {
      column[peer] = levels[peers[peer] * count + window] - scatters[peers[peer]].mean;
    }
    others[index] = median(column) + typicalOffset;
  });
}

/** From the differences between pairs of peers, which neither the suspect nor anything common to all can touch. */
function noiseAmong({ levels, count }: Windows, peers: number[]): Noise {
  const differences = new Float64Array(count);
  const pairs = peers.map((peer, index) => {
    const other = peers[(index + 1) % peers.length];
    for (let window = 0; window < count; window++) {
      differences[window] = levels[peer * count + window] - levels[other * count + window];
    }
    return scatterOf(differences);
  });
  const longest = Math.max(...pairs.map((pair) => pair.count));
  const scatters = pairs.filter((pair) => pair.count >= 0.75 * longest);
  // A second faulty line spoils two of three pairs.
  const quietest = Math.min(...scatters.map(({ deviation }) => deviation || 0));
  const clean = scatters.filter(({ deviation }) => peers.length > 3 || !(deviation > 2 * quietest));
  const cleanCorrelation = lowerMedian(clean.map((scatter) => scatter.correlation));
  // Unless the quiet pair wanders too, and is only close by luck.
  const judged = cleanCorrelation > 0.4 && clean.length < scatters.length ? scatters : clean;
  const correlation = lowerMedian(judged.map((scatter) => scatter.correlation));
  return {
    deviation: lowerMedian(judged.map(({ deviation }) => deviation)) / Math.SQRT2,
    // So weak a correlation could be chance.
    correlation: correlation < Math.min(0.4, 1.5 / Math.sqrt(count)) ? 0 : correlation,
  };
}

/** Roughly how much a healthy line's gap varies. Two lines have one gap between them, so only its jumps can tell. */
export function typicalNoise({ scatters }: Windows): Noise {
  if (scatters.length === 2) {
    return { deviation: scatters[0].deviation * Math.sqrt(1 - scatters[0].correlation), correlation: 0 };
  }

  return {
    deviation: lowerMedian(scatters.map(({ deviation }) => deviation)),
    correlation: lowerMedian(scatters.map(({ correlation }) => correlation)),
  };
}

/** A quick test (CUSUM) of whether the gap stays on one side of its own mean for longer than noise would. */
export function mayHaveChanged({ gaps, count, scatters }: Windows, line: number, noise: Noise): boolean {
  const { mean, deviation } = scatters[line];
  if (!(deviation > 0.002 && deviation > 1.1 * noise.deviation)) return false;
  const allowance = 0.75 * noise.deviation;
  for (let cell = line * count, above = 0, below = 0; cell < (line + 1) * count; cell++) {
    if (Number.isNaN(gaps[cell])) continue;
    above = Math.max(0, above + gaps[cell] - mean - allowance);
    below = Math.max(0, below - gaps[cell] + mean - allowance);
    if (Math.max(above, below) > 4 * noise.deviation) return true;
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
  // A fault makes a line's own gap wander, so that counts as noise only if there are no other lines to measure it by.
  return lineCount === 2 ? 1.5 * errorOf(own) : Math.max(errorOf(noise), errorOf({ ...own, correlation: 0 }));
}

/**
 * How far apart healthy lines may stray by chance, if they wander like rewards or queue lengths; 0 if they do not.
 * A few such lines may stay close by luck, so this goes by the size of their moves, as for a random walk.
 */
export function strayingOf({ noise: { deviation, correlation }, gaps }: Track): number {
  if (correlation < WANDERING) return 0;
  return deviation * Math.min(20, 5 * Math.sqrt(2 * (1 - correlation) * gaps.length));
}

/** The step at which a line's points cross `threshold` for good, in the windows around the start of `window`. */
export function crossingStep(
  line: MemberCurve,
  windows: Windows,
  window: number,
  threshold: number,
  rise: number,
): number {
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
