import type { Values } from '../../format/columns/batch';
import type { Aligned } from './align';
import { quantileInPlace } from './select';

export type BandCenter = 'median' | 'mean';
export type BandSpread = 'min-max' | 'p5-p95' | 'p25-p75' | 'std';

export interface Band {
  center: Float64Array;
  low: Float64Array;
  high: Float64Array;
}

const PERCENTILES = { 'p5-p95': 0.05, 'p25-p75': 0.25 };

/** Copies the finite values at one grid point into `column`, and returns how many there are. */
function gather(rows: readonly Values[], index: number, column: Float64Array): number {
  let count = 0;
  for (let row = 0; row < rows.length; row++) {
    const value = index < rows[row].length ? rows[row][index] : NaN;
    if (value - value === 0) column[count++] = value;
  }
  return count;
}

export function medianOf({ x, rows }: Aligned): Float64Array {
  const column = new Float64Array(rows.length);
  return x.map((_, index) => quantileInPlace(column, gather(rows, index, column), 0.5));
}

/** At each grid point, over the curves that have a finite value there; NaN where none has. */
export function bandOf({ x, rows, envelope }: Aligned, centerKind: BandCenter, spread: BandSpread): Band {
  const [center, low, high] = [0, 1, 2].map(() => new Float64Array(x.length).fill(NaN));
  const column = new Float64Array(rows.length);
  for (let index = 0; index < x.length; index++) {
    const count = gather(rows, index, column);
    if (count === 0) continue;
    // Measured from the first value, so that ranks in exact agreement have exactly no spread.
    const origin = column[0];
    let [min, max, sum, squares] = [origin, origin, 0, 0];
    for (let i = 1; i < count; i++) {
      if (column[i] < min) min = column[i];
      if (column[i] > max) max = column[i];
      sum += column[i] - origin;
      squares += (column[i] - origin) ** 2;
    }
    center[index] = centerKind === 'mean' ? origin + sum / count : quantileInPlace(column, count, 0.5);
    if (spread === 'min-max') {
      low[index] = envelope?.low[index] ?? min;
      high[index] = envelope?.high[index] ?? max;
    } else if (spread === 'std') {
      const deviation = Math.sqrt(Math.max(0, squares / count - (sum / count) ** 2));
      low[index] = center[index] - deviation;
      high[index] = center[index] + deviation;
    } else {
      low[index] = quantileInPlace(column, count, PERCENTILES[spread]);
      high[index] = quantileInPlace(column, count, 1 - PERCENTILES[spread]);
    }
  }
  return { center, low, high };
}
