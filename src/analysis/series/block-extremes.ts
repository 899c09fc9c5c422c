import type { Values } from '../../format/columns/batch';

export const BLOCK_BITS = 4;
export const BLOCK = 1 << BLOCK_BITS;

const known = new WeakMap<Values, Values>();

/**
 * The least and greatest value of each whole block of points, as pairs; NaN where the block has a non-finite value.
 * A zoom then costs blocks instead of points. It is computed on first use, and lives as long as the column.
 */
export function blockExtremesOf(values: Values): Values {
  let extremes = known.get(values);
  if (extremes) return extremes;
  const blocks = values.length >> BLOCK_BITS;
  extremes = values instanceof Float32Array ? new Float32Array(2 * blocks) : new Float64Array(2 * blocks);
  for (let block = 0; block < blocks; block++) {
    let min = Infinity;
    let max = -Infinity;
    let zeroIfFinite = 0;
    for (let i = block * BLOCK; i < (block + 1) * BLOCK; i++) {
      const value = values[i];
      if (value < min) min = value;
      if (value > max) max = value;
      zeroIfFinite += value - value;
    }
    extremes[2 * block] = zeroIfFinite === 0 ? min : NaN;
    extremes[2 * block + 1] = max;
  }
  known.set(values, extremes);
  return extremes;
}
