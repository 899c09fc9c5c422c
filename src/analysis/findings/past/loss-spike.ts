import { formatCount, formatNumber } from '../../format-number';
import type { Evidence } from '../detector';
import { jitterOf, lowerMedian, spacingOf, spreadOf } from '../statistics';
import { isSmooth, sampledMedian } from './blocks';
import type { Loss } from './losses';

// Finds where a job's loss leaps. Each point is set against the median of those just before it, in logarithms. A rise
// is a spike if it is far beyond both the noise around it and the other leaps of the same loss.

/** Each point is set against the median of this many before it. */
const PAST = 9;
/** A low, broad leap is sought in averages of 3, 9, 27... points, for as long as this many averages are left. */
const MIN_COARSE_POINTS = 60;
/** Noise is measured anew for each stretch of this many points, over it and both neighbours. */
const NOISE_POINTS = 32;
/** Batches differ, and have heavier tails than normal noise: the worst of a thousand reaches 6 deviations. */
const MIN_DEVIATIONS = 7.5;
/** Two high points in a row are better evidence than one, by this factor. */
const PAIR_CREDIT = 1.35;
const MIN_RISE = Math.log(1.1);
const MIN_COARSE_RISE = Math.log(1.2);
/** A loss that is averaged over many steps is so smooth that a slight leap is plain to see, and was far taller. */
const MIN_SLIGHT_RISE = Math.log(1.04);
const MIN_SLIGHT_DEVIATIONS = 15;
/**
 * A spike must be this many times a usual leap: the sixth tallest, or in a long log the one that comes once in 100
 * points.
 */
const MIN_LEAD = 2.25;
const HABIT_LEAPS = 6;
/** A leap must be this share of the opening loss, since a large factor means nothing in a loss near zero. */
const MIN_SHARE = 0.005;
/** A lesser leap that takes longer than this share of the log to halve is a new phase, as after a warm restart. */
const BRIEF_SHARE = 0.05;
const MIN_LINGERING_RISE = Math.log(2);
const WARM_UP_SHARE = 0.02;
const MAX_SPIKES = 3;

export interface LossSpike extends Evidence {
  step: number;
  /** The levels just before it and at its top. */
  base: number;
  top: number;
}

interface Leap {
  /** Indexes the points of its own scale. */
  at: number;
  base: number;
  rise: number;
  deviations: number;
}

/** The tallest first. */
export function findLossSpikes(loss: Loss): LossSpike[] {
  const spikes: LossSpike[] = [];
  for (let [logs, scale] = [loss.logs, 1]; scale === 1 || logs.length >= MIN_COARSE_POINTS; scale *= 3) {
    for (const leap of spikesAmong(leapsIn(logs), logs.length, scale)) {
      const spike = describe(loss, logs, scale, leap);
      const overlaps = (other: LossSpike): boolean =>
        spike !== undefined && other.step <= (spike.endStep ?? Infinity) && spike.step <= (other.endStep ?? Infinity);
      if (spike && !spikes.some(overlaps)) spikes.push(spike);
    }
    const fine = logs;
    logs = new Float64Array(Math.floor(fine.length / 3)).map(
      (_, i) => (fine[3 * i] + fine[3 * i + 1] + fine[3 * i + 2]) / 3,
    );
  }
  return spikes.sort((a, b) => b.strength - a.strength).slice(0, MAX_SPIKES);
}

/** The top of each excursion above the recent past, the most surprising first. */
function leapsIn(logs: Float64Array): Leap[] {
  const rises = new Float64Array(logs.length);
  for (let at = 1; at < logs.length; at++) rises[at] = logs[at] - lowerMedian(logs, at - PAST, at);
  // A quick way out, for the many short logs of a sweep.
  if (logs.length <= 4 * NOISE_POINTS && Math.max(...rises) < (MIN_DEVIATIONS / 2) * jitterOf(logs)) return [];
  const leaps: Leap[] = [];
  // A long log is judged in longer stretches, and the noise of each is measured on its start.
  const stretch = Math.max(NOISE_POINTS, logs.length >> 8);
  for (let from = Math.max(PAST, Math.floor(WARM_UP_SHARE * logs.length)); from < logs.length; from += stretch) {
    const start = Math.max(1, Math.min(from - NOISE_POINTS, logs.length - 3 * NOISE_POINTS));
    const end = start + Math.min(stretch, 8 * NOISE_POINTS) + 2 * NOISE_POINTS;
    // The noise has a floor, since rounded values can be equal more often than not, and would show none.
    const noise = Math.max(1e-3, jitterOf(logs.subarray(start, end)), spreadOf(rises.subarray(start, end)));
    // A falling loss is always a little below its past.
    const lag = Math.max(0, Math.min(noise, -lowerMedian(rises, start, end)));
    for (let at = from; at < Math.min(logs.length, from + stretch); at++) {
      if (rises[at] < 1.5 * noise) continue;
      const deviations =
        Math.max(rises[at] + lag, PAIR_CREDIT * (Math.min(rises[at], rises[at + 1] ?? 0) + lag)) / noise;
      const leap = { at, base: logs[at] - rises[at], rise: rises[at], deviations };
      const last = leaps.at(-1);
      if (!last || at - last.at > PAST / 2) leaps.push(leap);
      else if (deviations > last.deviations) leaps[leaps.length - 1] = leap;
    }
  }
  return leaps.sort((a, b) => b.deviations - a.deviations);
}

function spikesAmong(leaps: Leap[], count: number, scale: number): Leap[] {
  const habit = leaps[Math.max(HABIT_LEAPS, Math.min(4 * HABIT_LEAPS, Math.floor(count / 100))) - 1]?.deviations ?? 0;
  // Few points tell little of their noise, and many give it more chances.
  const needed = Math.max(MIN_DEVIATIONS * (1 + 10 / count), MIN_LEAD * habit);
  const leastRise = (deviations: number): number =>
    scale > 1 ? MIN_COARSE_RISE : deviations >= MIN_SLIGHT_DEVIATIONS ? MIN_SLIGHT_RISE : MIN_RISE;
  return leaps.filter(({ deviations, rise }) => deviations >= needed && rise >= leastRise(deviations));
}

function describe(loss: Loss, logs: Float64Array, scale: number, { at, base, rise }: Leap): LossSpike | undefined {
  const { x, y } = loss.curve;
  let [from, to] = [at, at];
  while (from > at - PAST && logs[from - 1] > base + rise / 3) from--;
  while (to < logs.length && logs[to] > base + rise / 2) to++;
  const isBrief = to < logs.length && (to - from) * scale <= Math.max(10, BRIEF_SHARE * y.length);
  // What only ever grows, without noise, is a sum or a count.
  if (!isBrief && (rise < MIN_LINGERING_RISE || (loss.best === 0 && isSmooth(y)))) return undefined;
  // A gradient's norm can have the shape of a loss, and leaps for single steps in healthy jobs.
  if (
    !loss.isNamed &&
    loss.logs.subarray(from * scale, (to + 1) * scale).filter((log) => log > base + rise / 3).length < 2
  )
    return undefined;

  let top = from * scale;
  for (let index = top; index < to * scale; index++) if (y[index] > y[top]) top = index;
  const before = loss.valueOf(base);
  if (y[top] - before < MIN_SHARE * Math.exp(loss.opening)) return undefined;
  let first = from * scale;
  while (first < top && loss.logs[first] < base + rise / 3) first++;
  const near = base + Math.min(rise / 3, Math.log(1.25));
  let back = top + 1;
  while (back < y.length && !(loss.logs[back] < near && sampledMedian(loss.logs, back, back + 5) < near)) back++;
  const after =
    back < y.length
      ? `is back by step ${formatCount(x[back])}`
      : y.length - top > PAST
        ? 'stays high'
        : 'is not back yet';
  const margin = Math.max(30, 3 * (to - from) * scale);
  return {
    kind: 'loss-spike',
    ranks: [],
    tags: [loss.tag],
    step: x[first],
    endStep: x[back],
    statement: `${loss.tag} leaps from ${formatNumber(before, 3)} to ${formatNumber(y[top], 3)} at step ${formatCount(x[first])}, and ${after}`,
    view: { mode: 'overlay', steps: [x[Math.max(0, first - margin)], x[Math.min(x.length - 1, top + margin)]] },
    strength: loss.logs[top] - base,
    slack: Math.max(2, scale) * spacingOf(x),
    base,
    top: loss.logs[top],
  };
}
