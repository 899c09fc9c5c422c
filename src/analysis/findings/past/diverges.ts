import { formatCount, formatNumber } from '../../format-number';
import type { Evidence } from '../detector';
import { jitterOf, median, spacingOf } from '../statistics';
import { crossingIn, isSmooth } from './blocks';
import type { LossSpike } from './loss-spike';
import type { Loss } from './losses';

/** How far above its best a loss must end. Like all rises here, it is the logarithm of a factor. */
const MIN_RISE = Math.log(1.4);
/** For a loss that may be one term of several, or is known only by its shape. It must also end well above its start. */
const MIN_DOUBTFUL_RISE = Math.log(3);
/** For one that never fell. */
const MIN_RISE_WITHOUT_FALL = Math.log(2);
/** For one that never fell and has no noise, which is more likely a sum or a count. */
const MIN_SMOOTH_RISE = Math.log(1000);
/** It must give back this share of its fall, since near its floor a loss wanders by large factors. */
const MIN_SHARE_LOST = 1 / 3;
const MIN_DEVIATIONS = 6;
const MIN_POINTS_HIGH = 5;
/** It has turned once it stays this far above its best. */
const TURN = Math.log(1.1);

/** A loss that ends far above its best, unless that is what is left of a spike. */
export function findDivergence(loss: Loss, spikes: LossSpike[]): (Evidence & { step: number }) | undefined {
  const { tag, curve, logs, levels, edges, opening, best, isSure } = loss;
  const lowest = Math.min(levels[best], median(levels, best - 1, best + 2));
  const last = median(logs, Math.min(edges[levels.length - 1], logs.length - 2 * MIN_POINTS_HIGH + 1));
  const [fall, rise] = [opening - lowest, last - lowest];
  const noise = jitterOf(levels.subarray(0, Math.max(best + 1, levels.length >> 1)));
  const least = !isSure ? Math.max(MIN_DOUBTFUL_RISE, fall + MIN_RISE) : fall < TURN ? MIN_RISE_WITHOUT_FALL : MIN_RISE;
  if (!(rise >= Math.max(least, MIN_SHARE_LOST * fall, MIN_DEVIATIONS * noise))) return undefined;
  if (fall < TURN && (!isSure || (isSmooth(curve.y) && rise < MIN_SMOOTH_RISE))) return undefined;

  const turn = lowest + Math.min(rise / 2, Math.max(TURN, 3 * noise));
  const at = crossingIn(logs, [edges[best], logs.length], turn, 1);
  const step = curve.x[at];
  const isAftermath = ({ base, top, endStep }: LossSpike): boolean =>
    endStep === undefined && base < lowest + rise / 2 && last < (base + top) / 2 && last < opening;
  if (spikes.some(isAftermath)) return undefined;
  const [from, to] = [lowest, last].map((level) => formatNumber(loss.valueOf(level), 3));
  return {
    kind: 'diverges',
    ranks: [],
    tags: [tag],
    step,
    statement: `${tag} turns upward at about step ${formatCount(step)}, and goes from ${from} to ${to} by the end`,
    view: { mode: 'overlay' },
    strength: rise,
    slack: (edges[1] - edges[0]) * spacingOf(curve.x),
  };
}
