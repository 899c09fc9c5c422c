import type { Curve } from '../series/curve';
import { median } from './statistics';

// A "level" is a value on a nearly logarithmic scale, so that a difference of levels is a factor: 0.69 means twice as
// much, for a loss near 0.01 as for a time near 300. Unlike a logarithm, it also exists for 0 and below.

const SAMPLES = 24;
/** Keeps a count that goes from 0 to 1, or from 1 to 3, from looking like a large factor. */
const WHOLE_NUMBER_FLOOR = 8;

/** Levels are linear within `floor` of 0. `isWhole` is set if the sampled values are all whole numbers. */
export interface LevelScale {
  floor: number;
  isWhole: boolean;
}

const magnitudes = new Float64Array(SAMPLES);

export function chooseScale(lines: readonly Curve[]): LevelScale {
  let isWhole = true;
  let least = Infinity;
  let most = -Infinity;
  for (let sample = 0; sample < SAMPLES; sample++) {
    const { y } = lines[sample % lines.length];
    const value = y[Math.floor(((sample + 0.5) * y.length) / SAMPLES)];
    const isFinite = Number.isFinite(value);
    magnitudes[sample] = isFinite && value !== 0 ? Math.abs(value) : NaN;
    if (!isFinite) continue;
    isWhole &&= Number.isInteger(value);
    least = Math.min(least, value);
    most = Math.max(most, value);
  }
  // Near zero a factor means nothing for a tag that crosses it, and little for one that touches it.
  const share = least < 0 && most > 0 ? 2 : least === 0 || most === 0 ? 0.5 : 1e-4;
  return { floor: Math.max(share * median(magnitudes) || 0, isWhole ? WHOLE_NUMBER_FLOOR : 0), isWhole };
}

/** `asinh(value / floor)`, written out because the built-in is several times slower. */
export function toLevel(value: number, { floor }: LevelScale): number {
  const size = Math.abs(value / floor);
  const level = Math.log(size > 1e8 ? 2 * size : size + Math.sqrt(size * size + 1));
  return value < 0 ? -level : level;
}

export function fromLevel(level: number, { floor }: LevelScale): number {
  return Math.sinh(level) * floor;
}

/** The typical change in level from one point to the next: large for a timing, near 0 for a gauge such as memory. */
export function roughnessOf({ y }: Curve, scale: LevelScale): number {
  for (let sample = 0; sample < SAMPLES; sample++) {
    const index = Math.floor(((sample + 0.5) * (y.length - 2)) / SAMPLES);
    // A second difference, so that a steady slope is not taken for noise.
    const bend = toLevel(y[index], scale) - 2 * toLevel(y[index + 1], scale) + toLevel(y[index + 2], scale);
    magnitudes[sample] = Math.abs(bend) / Math.sqrt(3);
  }
  return median(magnitudes);
}
