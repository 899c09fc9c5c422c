import { quantileInPlace } from '../series/select';

/** A value this many robust standard deviations from the median has the full colour. */
const FULL_AT = 8;
/** Ranks that all but agree would otherwise be coloured for a rounding error. */
const LEAST_SPREAD = 0.005;

/** Gives how far a value lies from the rest, from -1 to 1. */
export function deviationAmong(values: readonly (number | null)[]): (value: number | null) => number {
  const finite = Float64Array.from(values.filter((value) => Number.isFinite(value)) as number[]);
  const median = quantileInPlace(finite, finite.length, 0.5);
  const distances = finite.map((value) => Math.abs(value - median));
  const spread = Math.max(1.4826 * quantileInPlace(distances, distances.length, 0.5), LEAST_SPREAD * Math.abs(median));
  return (value) =>
    value === null || finite.length < 3 ? 0 : Math.max(-1, Math.min(1, (value - median) / spread / FULL_AT)) || 0;
}
