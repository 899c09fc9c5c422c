import { formatCount, formatNumber } from '../../format-number';
import type { Evidence } from '../detector';
import { jitterOf, median } from '../statistics';
import { blocksOf } from './blocks';
import { levelNear, type Loss } from './losses';

const MIN_RISE = Math.log(1.05);
const MIN_DEVIATIONS = 4;
/** The rise must have gone on for this share of the log, and for three evaluations. */
const MIN_SHARE_AFTER = 0.2;
const MIN_POINTS_AFTER = 3;
/** The rise must be this share of the opening loss, since a large factor means nothing in a loss near zero. */
const MIN_SHARE = 0.01;
/** The rise must be this share of all its ups and downs since its best. A loss that only wanders has far less. */
const MIN_DIRECTNESS = 0.6;
const MIN_TRAINING_FALL = Math.log(1.01);

/** A held-out loss that rises from its best, while the training loss goes on falling. */
export function findOverfitting(heldOut: Loss, training: Loss): Evidence | undefined {
  const { tag, curve, logs, levels, edges, best } = heldOut;
  let at = edges[best];
  for (let index = edges[Math.max(0, best - 1)]; index < (edges[best + 2] ?? logs.length); index++)
    if (logs[index] < logs[at]) at = index;
  const after = logs.length - 1 - at;
  if (after < Math.max(MIN_POINTS_AFTER, MIN_SHARE_AFTER * logs.length)) return undefined;
  const rise = Math.min(levels[levels.length - 1], median(levels, levels.length - 2)) - levels[best];
  const noise = jitterOf(levels.subarray(Math.min(best, levels.length - 5)));
  const isHeld = levels.subarray((best + levels.length + 1) >> 1).every((level) => level > levels[best] + rise / 4);
  if (!(rise >= Math.max(MIN_RISE, MIN_DEVIATIONS * noise)) || !isHeld) return undefined;
  const course = blocksOf(levels.subarray(best), Math.min(10, levels.length - best)).levels;
  const way = course.reduce((sum, level, index) => sum + Math.abs(level - (course[index - 1] ?? level)), 0);
  if (course[course.length - 1] - course[0] < MIN_DIRECTNESS * way) return undefined;
  if (Math.exp(levels[best]) * Math.expm1(rise) < MIN_SHARE * Math.exp(training.opening)) return undefined;
  const step = curve.x[at];
  const gain = levelNear(training, step) - median(training.levels, training.levels.length - 3);
  if (!(gain >= Math.max(MIN_TRAINING_FALL, jitterOf(training.levels)))) return undefined;
  const [lowest, last] = [curve.y[at], curve.y[logs.length - 1]].map((value) => formatNumber(value, 3));
  const other = training.tag === tag ? 'the training loss' : training.tag;
  return {
    kind: 'overfits',
    ranks: [],
    tags: [...new Set([tag, training.tag])],
    step,
    statement: `${tag} is best at step ${formatCount(step)}, with ${lowest}, and rises to ${last} while ${other} goes on falling`,
    view: { mode: 'overlay' },
    strength: rise,
    slack: 0,
  };
}
