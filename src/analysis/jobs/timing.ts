import { lowerBound } from '../../model/columns';
import type { Extent } from '../../segments/pieces';
import { excessAt, intervalOf, type Pause, pausesIn, type Ticks } from './pauses';

// Divides a job's time into spans, from one tag's steps and wall times. A job that crashed at step 700, and was resumed
// from its checkpoint at step 500, has:
//
//   kept (0 to 500) | redone (500 to 700) | wait | kept (500 to 800) | stall | kept (800 to 1000)

export const SPAN_KINDS = ['kept', 'redone', 'wait', 'stall'] as const;

/** A stretch of a job's time. `redone` went on steps that a restart wrote over, and `wait` lay between two attempts. */
export interface Span {
  kind: (typeof SPAN_KINDS)[number];
  /** Counts from 0. A wait belongs to the attempt that it came before. */
  attempt: number;
  /** Indexes the job's stages. */
  stage: number;
  seconds: number;
  /** At evenly spaced times, from its start to its end. */
  steps: number[];
}

/** Where a job's time went. Nothing in it depends on the present. */
export interface Timing {
  /** The tag that was timed; empty if there is no scalar. */
  tag: string;
  /** How many of its points stand. */
  points: number;
  spans: Span[];
  lostSteps: number;
  /** The recent pace, with the usual pauses and without stalls. NaN where the log does not tell. */
  stepsPerSecond: number;
  /** From one point to the next. */
  stepsPerPoint: number;
  /** The longest that the job is known to go without a point while it is well. */
  quietSeconds: number;
}

export interface TimedAttempt extends Ticks {
  stage: number;
  /** Earlier attempts' points from this step on are lost. Absent where it took nothing back. */
  fromStep?: number;
}

export const NO_TIMING: Timing = {
  tag: '',
  points: 0,
  spans: [],
  lostSteps: 0,
  stepsPerSecond: NaN,
  stepsPerPoint: 0,
  quietSeconds: 0,
};

/**
 * How many steps are noted over the whole job: enough to place one on a timeline to a few percent if the pace changes.
 */
const KNOTS = 12;
/** The pace is that of the last quarter of the last attempt, or of so many points if that is more. */
const PACE_POINTS = 30;

/** No attempt is empty. `sparse` are the extents of the tags that are written now and then. */
export function timeAttempts(tag: string, attempts: readonly TimedAttempt[], sparse: readonly Extent[]): Timing {
  if (attempts.length === 0) return NO_TIMING;
  const intervals = attempts.map(intervalOf);
  const { stalls, routine } = pausesIn(attempts, intervals, sparse);
  const whole = attempts.reduce((sum, { wallTime }) => sum + (wallTime.at(-1) as number) - wallTime[0], 0);
  const spans: Span[] = [];
  let [lostSteps, points, lastKept] = [0, 0, NaN];
  let end = NaN;
  attempts.forEach((own, attempt) => {
    const { step, wallTime, stage } = own;
    const last = step.length - 1;
    const cut = attempts
      .slice(attempt + 1)
      .reduce((least, { fromStep = least }) => Math.min(least, fromStep), Infinity);
    const kept = cut === Infinity ? step.length : lowerBound(step, cut);
    // The steps up to the first point took time too.
    let time = wallTime[0] - (intervals[attempt] || (intervals[attempt - 1] ?? 0));
    const add = (kind: Span['kind'], until: number, steps = stepsBetween(own, time, until, whole)): void => {
      if (until > time) spans.push({ kind, attempt, stage, seconds: until - time, steps });
      time = Math.max(time, until);
    };
    if (attempt > 0) {
      const steps = [attempts[attempt - 1].step.at(-1) as number, step[0]];
      // Where clocks disagree, the wait is unknown, and counts as none.
      spans.push({ kind: 'wait', attempt, stage, seconds: Math.max(0, time - end) || 0, steps });
      if (wallTime[0] >= end) time = Math.max(time, end);
    }
    // The pause after the last step that was kept is the checkpoint which kept it.
    const keptUntil = kept === 0 ? time : wallTime[kept - 1] + (kept <= last ? excessAt(own, kept - 1) : 0);
    const workUntil = (until: number): void => {
      add('kept', Math.min(until, keptUntil));
      add('redone', until);
    };
    for (const stall of stalls.filter((each) => each.attempt === attempt)) {
      workUntil(stall.start);
      add('stall', stall.start + stall.seconds, [stall.fromStep, stall.fromStep]);
    }
    workUntil((end = wallTime[last]));
    if (kept > 0) lastKept = step[kept - 1];
    const from = kept > 0 ? lastKept : step[0] - spacingOf(own);
    lostSteps += Math.max(0, step[last] - from);
    points += kept;
  });
  const paced = attempts.findLastIndex(({ step }) => step.length > 1);
  const ofPaced = stalls.filter(({ attempt }) => attempt === paced);
  return {
    tag,
    points,
    spans,
    lostSteps: Math.round(lostSteps),
    stepsPerSecond: paced < 0 ? NaN : paceOf(attempts[paced], ofPaced),
    stepsPerPoint: paced < 0 ? 0 : spacingOf(attempts[paced]),
    quietSeconds: (intervals[paced] ?? 0) + routine.reduce((most, { seconds }) => Math.max(most, seconds), 0),
  };
}

const spacingOf = ({ step }: Ticks): number =>
  Math.max(0, ((step.at(-1) as number) - step[0]) / (step.length - 1)) || 0;

function stepsBetween({ step, wallTime }: Ticks, from: number, to: number, whole: number): number[] {
  const parts = Math.max(1, Math.min(KNOTS, Math.ceil((KNOTS * (to - from)) / whole))) || 1;
  return Array.from({ length: parts + 1 }, (_, part) => {
    const time = part === parts ? to : from + (part * (to - from)) / parts;
    const at = Math.min(step.length - 1, lowerBound(wallTime, time));
    return step[at > 0 && wallTime[at] > time ? at - 1 : at];
  });
}

function paceOf({ step, wallTime }: Ticks, stalls: readonly Pause[]): number {
  const last = step.length - 1;
  const from = Math.max(0, last - Math.max(PACE_POINTS, last >> 2));
  let steps = 0;
  // A counter may begin again with each epoch.
  for (let at = from; at < last; at++) steps += Math.max(0, step[at + 1] - step[at]);
  const stalled = stalls.reduce((sum, { index, seconds }) => sum + (index >= from ? seconds : 0), 0);
  const pace = steps / (wallTime[last] - wallTime[from] - stalled);
  return pace > 0 && pace < Infinity ? pace : NaN;
}

export function secondsIn(spans: readonly Span[], ...kinds: Span['kind'][]): number {
  return spans.reduce((sum, { kind, seconds }) => sum + (kinds.length === 0 || kinds.includes(kind) ? seconds : 0), 0);
}

/**
 * Where a step lies on the timeline: its span, and its share of the way through that. A step that was made twice is
 * placed where it was kept, or else where it was last made. `spans` must not be empty.
 */
export function placeOfStep(spans: readonly Span[], step: number, stage: number): { span: number; share: number } {
  const places = spans.flatMap(({ kind, steps, stage: own }, span) => {
    const part = steps.findIndex((to, at) => at > 0 && step <= to);
    if (own !== stage || (kind !== 'kept' && kind !== 'redone') || part < 0 || step < steps[0]) return [];
    const within = (step - steps[part - 1]) / (steps[part] - steps[part - 1]) || 0;
    return [{ span, share: (part - 1 + within) / (steps.length - 1) }];
  });
  const found = places.find(({ span }) => spans[span].kind === 'kept') ?? places.at(-1);
  if (found) return found;
  // Other tags may begin before the timed one, or go on after it.
  return step < spans[0].steps[0] ? { span: 0, share: 0 } : { span: spans.length - 1, share: 1 };
}
