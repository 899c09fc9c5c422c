import jStat from 'jstat';

export interface Sample {
  n: number;
  mean: number | null;
  /** The sample standard deviation, which divides by n - 1. */
  sd: number | null;
}

export interface Contrast {
  difference: number | null;
  /** The 95% confidence interval of the difference. */
  interval: [number, number] | null;
  /** Two-sided. */
  p: number | null;
}

export const NO_CONTRAST: Contrast = { difference: null, interval: null, p: null };

const finiteOrNull = (value: number): number | null => (Number.isFinite(value) ? value : null);

/** One NaN leaves no mean: to pass over a run that diverged would flatter its variant. */
export function sampleOf(values: readonly number[]): Sample {
  const n = values.length;
  // Summing differences from the first value keeps the spread of equal values at exactly 0.
  const mean = values[0] + values.reduce((sum, value) => sum + (value - values[0]), 0) / n;
  const squares = values.reduce((sum, value) => sum + (value - mean) ** 2, 0);
  return { n, mean: finiteOrNull(mean), sd: n > 1 ? finiteOrNull(Math.sqrt(squares / (n - 1))) : null };
}

/** Welch's test of `sample` minus `baseline`. It needs two values a side, and a spread on one. */
export function welch(sample: Sample, baseline: Sample): Contrast {
  if (sample.mean === null || baseline.mean === null) return NO_CONTRAST;
  const difference = sample.mean - baseline.mean;
  const [a, b] = [sample, baseline].map(({ sd, n }) => (sd ?? NaN) ** 2 / n);
  if (!(a + b > 0)) return { ...NO_CONTRAST, difference };
  const degrees = 1 / ((a / (a + b)) ** 2 / (sample.n - 1) + (b / (a + b)) ** 2 / (baseline.n - 1));
  const margin = jStat.studentt.inv(0.975, degrees) * Math.sqrt(a + b);
  // Both tails at once, which keeps the digits of a small p.
  const p = jStat.ibeta(degrees / (degrees + difference ** 2 / (a + b)), degrees / 2, 0.5);
  return { difference, interval: [difference - margin, difference + margin], p };
}
