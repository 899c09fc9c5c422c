import type { Curve } from '../../series/curve';
import type { Waiting } from '../finding';
import { isWholeLoss } from '../roles';
import { jitterOf, median } from '../statistics';
import { blocksOf } from './blocks';
import { curveIn, type JobLog, type LoggedTag, tagsAs } from './job-log';

// Picks the loss to judge a job by, and prepares it for the detectors of spikes, divergence and overfitting.

export const MIN_LOSS_POINTS = 20;
const MIN_HELD_OUT_POINTS = 6;
const MAX_BLOCKS = 60;
/** How many tags are tried for the shape of a loss, where no name tells of one. */
const MAX_TRIED = 12;
const MIN_FALL = Math.log(1.25);
/** A schedule has no noise. */
const MIN_JITTER = 5e-4;

/** A loss, with its course. Levels are logarithms, so that a difference is a factor. */
export interface Loss {
  tag: string;
  curve: Curve;
  /** Whether its name says that it is what the job minimises. */
  isSure: boolean;
  isNamed: boolean;
  /** The logarithm of each point. */
  logs: Float64Array;
  /** The medians of a few dozen stretches, and the index at which each begins. */
  levels: Float64Array;
  edges: number[];
  /** The level at its start. */
  opening: number;
  /** The stretch with the lowest level. */
  best: number;
  /** Turns a level back into a value of the loss. */
  valueOf(level: number): number;
}

/** The training loss, by name or else by shape, and a loss on data that is held out. */
export function* lossesIn(job: JobLog): Waiting<{ training?: Loss; heldOut?: Loss }> {
  const named = tagsAs(job, 'loss', MIN_HELD_OUT_POINTS);
  const [chosen] = [...named.filter(({ tag, points }) => points >= MIN_LOSS_POINTS && isWholeLoss(tag)), ...named];
  const [held] = tagsAs(job, 'held-out loss', MIN_HELD_OUT_POINTS);
  const heldOut = held && (yield* lossOf(job, held, true));
  if (chosen) return { training: yield* lossOf(job, chosen, named.length === 1 || isWholeLoss(chosen.tag)), heldOut };

  let training: Loss | undefined;
  let other: Loss | undefined;
  for (const logged of tagsAs(job, 'unknown', MIN_HELD_OUT_POINTS).slice(0, MAX_TRIED)) {
    const loss = yield* lossOf(job, logged, false);
    if (!loss) continue;
    if (!training) training = fallsLikeLoss(loss) ? loss : undefined;
    else if (beginsLike(loss, training)) other = loss;
    if (other) break;
  }
  return { training, heldOut: heldOut ?? other };
}

export function* lossOf(job: JobLog, logged: LoggedTag, isSure: boolean): Waiting<Loss | undefined> {
  const curve = yield* curveIn(job, logged);
  const { y } = curve;
  if (y.length < MIN_HELD_OUT_POINTS) return undefined;
  let least = Infinity;
  for (const value of y) if (value < least) least = value;
  if (least < 0 && !isSure) return undefined;
  // Logarithms need positive values. A loss that goes below zero is lifted by its own range, and one that touches it a
  // little.
  const range = Math.max(median(y, 0, 3), median(y)) - least;
  const lift = least > 0 ? 0 : (least < 0 ? range : range / 100) - least;
  if (!(least + lift > 0)) return undefined;
  const logs = new Float64Array(y.length);
  for (let index = 0; index < y.length; index++) logs[index] = Math.log(y[index] + lift);
  const each = y.length >= 100 ? 7 : y.length >= 30 ? 3 : 1;
  const { levels, edges } = blocksOf(logs, Math.min(MAX_BLOCKS, Math.floor(y.length / each)));
  const opening = Math.max(levels[0], median(logs, 0, Math.min(3, each)));
  const best = levels.indexOf(Math.min(...levels));
  return {
    tag: logged.tag,
    curve,
    isSure,
    isNamed: logged.role !== 'unknown',
    logs,
    levels,
    edges,
    opening,
    best,
    valueOf: (at) => Math.exp(at) - lift,
  };
}

export function levelNear({ curve, levels, edges, opening }: Loss, step: number): number {
  const block = edges.findLastIndex((edge) => curve.x[edge] <= step);
  return step <= curve.x[0] ? opening : levels[block];
}

/** Whether it could be the held-out twin of the training loss: it begins near that, and falls at first. */
function beginsLike({ opening, levels, best, logs, curve }: Loss, training: Loss): boolean {
  const noise = logs.length >= MIN_LOSS_POINTS ? jitterOf(logs.subarray(0, 500)) : 0;
  const fall = Math.min(opening, levels[0] + noise) - levels[best];
  return fall > Math.max(MIN_FALL / 10, 5 * noise) && Math.abs(opening - levelNear(training, curve.x[0])) < MIN_FALL;
}

/** Noisy, and falling from the start, fastest at first and for more than a slow first step. */
function fallsLikeLoss({ logs, levels, opening, best }: Loss): boolean {
  const fall = opening - levels[best];
  const jitter = jitterOf(logs.subarray(0, 500));
  const isSchedule = jitterOf(logs.subarray(1, 40).map((log, index) => log - logs[index])) < MIN_JITTER;
  if (fall < Math.max(MIN_FALL, 3 * jitter) || best < 2) return false;
  return (
    (!isSchedule || levels[1] - levels[2] > levels[best - 1] - levels[best]) &&
    opening - levels[best >> 1] > 0.4 * fall &&
    median(logs, 2, 5) - levels[best] > fall / 4
  );
}
