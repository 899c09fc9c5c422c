import type { TagData } from './detector';
import { roughnessOf } from './levels';
import { median } from './statistics';
import { isFalling } from './track';

/** Compiling and filling caches make the first step at least this much slower. */
const SLOW_START = 1.5;
/** A device's pace jitters by more than memory does, by less than a loss does, and around one level. */
const MIN_JITTER = 0.004;
const MAX_JITTER = 0.05;
const MAX_TREND = Math.log(1.1);

/** Whether a tag is the time that a rank's own work takes: by its name, or else by its shape. */
export function isTiming({ role, lines, windows }: TagData): boolean {
  if (role !== 'unknown' || !windows) return role === 'time';
  const { centre, scale, scatters } = windows;
  if (isFalling(windows)) return false;
  const some = lines.slice(0, 5);
  const startsSlowly = ({ y }: TagData['lines'][number]): number =>
    Number(y[1] > 0 && y[0] > SLOW_START * y[1] && Math.abs(Math.log(median(y, 1, 4) / median(y, 4, 15))) < MAX_TREND);
  if (median(some.map(startsSlowly)) === 1) return true;
  const jitter = median(some.map((line) => roughnessOf(line, scale)));
  const isLevel = centre[0] > 0 && Math.abs(centre[0] - median(centre, centre.length >> 1)) < MAX_TREND;
  const isUncorrelated = median(scatters.map(({ correlation }) => correlation)) < 0.4;
  return jitter >= MIN_JITTER && jitter <= MAX_JITTER && isLevel && isUncorrelated && !scale.isWhole;
}
