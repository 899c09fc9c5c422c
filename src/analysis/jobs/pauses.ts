import type { Extent } from '../../segments/pieces';
import { median } from '../findings/statistics';

// Tells a stall from the pauses that healthy jobs make, by one tag's steps and wall times. A long pause is routine if
// it recurs, if it ends with an evaluation's point, or if it comes at a round step, as a first checkpoint does.

/** One attempt's points of the timed tag, in the order written. */
export interface Ticks {
  step: Float64Array;
  wallTime: Float64Array;
}

export interface Pause {
  attempt: number;
  /** It lies between this point and the next. */
  index: number;
  fromStep: number;
  toStep: number;
  start: number;
  /** Beyond what its steps would have taken. */
  seconds: number;
}

/** Checkpoints and evaluations of a few minutes are everyday, and a stall so short costs little. */
const LEAST_STALL_SECONDS = 300;
/** A stall takes this many usual intervals between points, and this share of the job unless it is long in any job. */
const LEAST_INTERVALS = 5;
const LEAST_SHARE = 0.02;
const ALWAYS_LONG_SECONDS = 1800;
/** Pauses within this factor of one another may have one cause. */
const ALIKE = 3;
/** This many similar pauses are routine, however they are spaced. */
const HABIT = 5;
/** A first checkpoint cannot be known by recurring yet, so a pause at a round step may take this long. */
const LONGEST_CHECKPOINT_SECONDS = 900;
/** Compiling and filling caches slow the first points of an attempt. */
const WARM_UP_POINTS = 2;
const LEAST_POINTS_FOR_STALLS = 15;
const NEIGHBOURS = 15;
const SAMPLES = 128;

function sampledMedian(from: number, to: number, valueAt: (index: number) => number): number {
  const stride = Math.max(1, Math.floor((to - from) / SAMPLES));
  const values: number[] = [];
  for (let index = from; index < to; index += stride) values.push(valueAt(index));
  return median(values);
}

/** The usual seconds from one point to the next; 0 with a single point. */
export function intervalOf({ wallTime }: Ticks): number {
  return (
    Math.max(
      0,
      sampledMedian(0, wallTime.length - 1, (at) => wallTime[at + 1] - wallTime[at]),
    ) || 0
  );
}

/** How much longer it took from one point to the next than the slower of the stretches before and after suggests. */
export function excessAt({ step, wallTime }: Ticks, index: number): number {
  const steps = step[index + 1] - step[index];
  const expectedBy = (at: number): number => {
    const [own, seconds] = [step[at + 1] - step[at], wallTime[at + 1] - wallTime[at]];
    return steps > 0 && own > 0 ? (seconds * steps) / own : seconds;
  };
  const before = sampledMedian(Math.max(0, index - NEIGHBOURS), index, expectedBy);
  const after = sampledMedian(index + 1, Math.min(step.length - 1, index + 1 + NEIGHBOURS), expectedBy);
  return Math.max(0, wallTime[index + 1] - wallTime[index] - Math.max(before || 0, after || 0)) || 0;
}

/** `sparse` are the tags that are written now and then, such as validation's. `routine` leaves out short pauses. */
export function pausesIn(
  attempts: readonly Ticks[],
  intervals: readonly number[],
  sparse: readonly Extent[],
): Record<'stalls' | 'routine', Pause[]> {
  const pauses = attempts.flatMap((ticks, attempt) => longPausesIn(ticks, attempt, intervals[attempt]));
  if (pauses.length === 0) return { stalls: [], routine: [] };
  const span = attempts.reduce((sum, { wallTime }) => sum + wallTime[wallTime.length - 1] - wallTime[0], 0);
  const points = attempts.reduce((sum, { step }) => sum + step.length, 0);
  const reach: Reach = [attempts[0].step[0], attempts[attempts.length - 1].step.at(-1) as number];
  const longest = pauses.toSorted((a, b) => b.seconds - a.seconds);
  const least = Math.max(LEAST_STALL_SECONDS, Math.min(ALWAYS_LONG_SECONDS, LEAST_SHARE * span));
  const isStall = (pause: Pause): boolean => {
    const { seconds, index, attempt } = pause;
    if (seconds < Math.max(least, LEAST_INTERVALS * intervals[attempt]) || index < WARM_UP_POINTS) return false;
    const alike = longest.filter((other) => other.seconds >= seconds / ALIKE && other.seconds <= seconds * ALIKE);
    if (alike.length >= HABIT || arePeriodic(alike, reach)) return false;
    const isCheckpoint = seconds < LONGEST_CHECKPOINT_SECONDS && mayBeFirstCheckpoint(pause, reach[1]);
    return !isCheckpoint && !sparse.some((extent) => endsWithPointOf(pause, attempts[attempt], extent));
  };
  // Among very many pauses, only the longest can stand out.
  const stalls = new Set(points < LEAST_POINTS_FOR_STALLS ? [] : longest.slice(0, 10 * HABIT).filter(isStall));
  return { stalls: pauses.filter((each) => stalls.has(each)), routine: pauses.filter((each) => !stalls.has(each)) };
}

type Reach = [firstStep: number, lastStep: number];

function longPausesIn(ticks: Ticks, attempt: number, interval: number): Pause[] {
  const { step, wallTime } = ticks;
  const least = Math.max(LEAST_STALL_SECONDS / ALIKE, interval);
  const pauses: Pause[] = [];
  for (let index = 0; index + 1 < step.length; index++) {
    if (!(wallTime[index + 1] - wallTime[index] >= least)) continue;
    const seconds = wallTime[index + 1] - wallTime[index] > 1.5 * interval ? excessAt(ticks, index) : 0;
    if (seconds >= least)
      pauses.push({ attempt, index, seconds, fromStep: step[index], toStep: step[index + 1], start: wallTime[index] });
  }
  return pauses;
}

/** Evenly spaced, with none missing before or after. A restart may have one step's pause twice. */
function arePeriodic(pauses: readonly Pause[], [firstStep, lastStep]: Reach): boolean {
  const steps = [...new Set(pauses.map(({ toStep }) => toStep))].sort((a, b) => a - b);
  if (steps.length < 2) return pauses.length > 1;
  const gaps = steps.slice(1).map((step, at) => step - steps[at]);
  const period = Math.max(...gaps);
  const ends = [steps[0] - firstStep, lastStep - steps[steps.length - 1]];
  return gaps.every((gap) => gap >= 0.8 * period) && ends.every((gap) => gap <= 1.1 * period);
}

/**
 * Whether it is at a round step such as 1,200 or 25,000, and the job has not passed twice that, where a second would
 * be.
 */
function mayBeFirstCheckpoint({ fromStep, toStep }: Pause, lastStep: number): boolean {
  const power = 10 ** Math.floor(Math.log10(Math.max(1, toStep + 1)));
  // Where points are few, nearly every gap has a step with two digits in it.
  const unit = power / 10 >= LEAST_INTERVALS * (toStep - fromStep) ? power / 10 : power / 2;
  const round = Math.floor((toStep + 1) / unit) * unit;
  return round >= fromStep && 2 * round >= lastStep;
}

/** Whether a sparse tag has its first or last point late in the pause, as an evaluation does when it is done. */
function endsWithPointOf({ start, seconds, index }: Pause, { wallTime }: Ticks, { first, last }: Extent): boolean {
  return [first, last].some(
    (point) => point.wallTime > start + seconds / 2 && point.wallTime <= wallTime[index + 1] + 1,
  );
}
