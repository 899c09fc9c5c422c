import { quantileInPlace } from './select';

// Measures a heatmap's rows for `heatmap.ts`. A slot is one run's points in one pixel column. The fences are how far
// from the median an ordinary run's slots go, and a slot beyond them is unusual.

/** One run's points, gathered by the pixel column that they begin in. */
export interface Slots {
  count: number;
  /** Indices of points: the one furthest from the median, and the one nearest to the slot's mean. */
  furthest: Int32Array;
  typical: Int32Array;
  /** How far the furthest is from the median, and how far the run is on average over the neighbouring slots. */
  peak: Float64Array;
  level: Float64Array;
  /** The first column, and the one after the last. */
  from: Int32Array;
  to: Int32Array;
}

/** The `peak` and the `level` from which a slot is unusual. */
export interface Fences {
  peak: number;
  level: number;
}

const LEVEL_REACH = 10;
/** The share of a healthy run's slots that may stand out by chance, where it has a row to itself. */
const ODD_SHARE = 0.005;
/** Every run is wild in its first steps, which would put the fences out of a later spike's reach. */
const WARM_UP_SHARE = 0.02;

/**
 * `deviations` is NaN where there is nothing to show. `spans` has each point's first column and the one after its last.
 */
export function slotsOf(deviations: Float64Array, offset: number, spans: Int32Array, columns: number): Slots {
  const room = Math.min(deviations.length, columns + 1);
  const [furthest, typical, from, to] = Array.from({ length: 4 }, () => new Int32Array(room));
  const [peak, level] = [new Float64Array(room), new Float64Array(room)];
  const sums = new Float64Array(room + 1);
  let count = 0;
  for (let start = 0, end = 1; start < deviations.length; start = end++) {
    const column = spans[2 * (offset + start)];
    while (end < deviations.length && spans[2 * (offset + end)] === column) end++;
    let [far, sum, finite] = [-1, 0, 0];
    for (let i = start; i < end; i++) {
      if (deviations[i] - deviations[i] !== 0) continue;
      sum += deviations[i];
      finite++;
      if (far < 0 || Math.abs(deviations[i]) > Math.abs(deviations[far])) far = i;
    }
    if (far < 0) continue;
    const mean = sum / finite;
    let near = far;
    for (let i = start; i < end; i++) if (Math.abs(deviations[i] - mean) < Math.abs(deviations[near] - mean)) near = i;
    furthest[count] = offset + far;
    typical[count] = offset + near;
    peak[count] = Math.abs(deviations[far]);
    from[count] = column;
    to[count] = spans[2 * (offset + end) - 1];
    sums[count + 1] = sums[count] + mean;
    count++;
  }
  for (let slot = 0; slot < count; slot++) {
    const [first, last] = [Math.max(0, slot - LEVEL_REACH), Math.min(count, slot + LEVEL_REACH + 1)];
    level[slot] = Math.abs(sums[last] - sums[first]) / (last - first);
  }
  return { count, furthest, typical, peak, level, from, to };
}

/** Measured in each run, and then taken from an ordinary one, so that an odd run cannot raise its own fence. */
export function fencesOf(sample: readonly Slots[], runsPerRow: number): Fences {
  const runs = sample.filter(({ count }) => count > 0);
  // The more runs share a row, the more chances it has, and the thinner is the stripe that must be seen among them.
  const share = ODD_SHARE / runsPerRow ** 2;
  const fenceOf = (measure: 'peak' | 'level'): number => {
    const own = Float64Array.from(runs, (slots) => {
      const settled = slots[measure].slice(Math.floor(WARM_UP_SHARE * slots.count), slots.count);
      return quantileInPlace(settled, settled.length, 1 - share);
    });
    // Where a run is allowed less than one odd slot, most runs must have none.
    const rank = Math.min(0.9, Math.max(0.5, 1 - share * runs[0].count));
    return own.sort()[Math.floor(rank * (own.length - 1))];
  };
  return runs.length === 0 ? { peak: 0, level: 0 } : { peak: fenceOf('peak'), level: fenceOf('level') };
}
