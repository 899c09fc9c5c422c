import { median, spreadOf } from '../findings/statistics';

/** A value this many robust standard deviations from the median has the full colour. */
const FULL_AT = 8;
/** Ranks that all but agree would otherwise be coloured for a rounding error. */
const LEAST_SPREAD = 0.005;

/** For colouring a table's cells: gives how far a value lies from the rest, from -1 to 1. */
export function deviationAmong(values: readonly (number | null)[]): (value: number | null) => number {
  const finite = Float64Array.from(values.filter((value) => Number.isFinite(value)) as number[]);
  const middle = median(finite);
  const spread = Math.max(spreadOf(finite), LEAST_SPREAD * Math.abs(middle));
  return (value) =>
    value === null || finite.length < 3 ? 0 : Math.max(-1, Math.min(1, (value - middle) / spread / FULL_AT)) || 0;
}
