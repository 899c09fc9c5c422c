import { lowerBound, upperBound } from '../../model/columns';
import type { Curve } from './curve';
import type { Range } from './scale';
import { quantileInPlace } from './select';

const MAX_LINES = 64;
const SAMPLES_PER_LINE = 64;
const MIN_SAMPLES = 12;
/** Three quarters of the points then lie in the lowest eighth of a linear axis. */
const BULK = 0.75;
const PEAK_OVER_BULK = 8;

/** Whether a linear axis over `yRange` would flatten the lines, while a log axis would leave no point out. */
export function isFlattened(lines: readonly (readonly Curve[])[], [from, to]: Range, [min, max]: Range): boolean {
  if (!(min > 0 && max >= PEAK_OVER_BULK * min)) return false;
  const samples: number[] = [];
  for (let line = 0; line < lines.length; line += Math.ceil(lines.length / MAX_LINES)) {
    const inView = lines[line].map(({ x, y }) => y.subarray(lowerBound(x, from), upperBound(x, to)));
    const stride = Math.ceil(inView.reduce((count, { length }) => count + length, 0) / SAMPLES_PER_LINE);
    // The stride runs on across pieces, so it does not matter where a line is cut.
    let at = 0;
    for (const y of inView) {
      for (; at < y.length; at += stride) if (Number.isFinite(y[at])) samples.push(y[at]);
      at -= y.length;
    }
  }
  if (samples.length < MIN_SAMPLES) return false;
  return max >= PEAK_OVER_BULK * quantileInPlace(Float64Array.from(samples), samples.length, BULK);
}
