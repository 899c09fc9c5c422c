import type { ScalarColumns } from '../format/columns/batch';
import type { Extent } from '../segments/pieces';
import { isAscending, lowerBound, pickColumns, sortByStep, upperBound } from './columns';

// Interprets steps that go back, from one file to the next (`sequelOf`) or within a file (`splitIntoPasses`). After the
// steps 0 to 999, a series that goes on with
//
//   1000 1001 ...      continues
//   500 501 ...        resumes from a checkpoint, and replaces the points from 500 on
//   0 1 2 ...          starts over
//   0 1000 1001 ...    continues, and its point at 0 is a stray
//   0                  stops, with nothing but a stray

/** The steps that a series has covered. */
export interface Reach {
  first: number;
  last: number;
  count: number;
}

/** How later points follow on from a reach. */
export interface Sequel {
  /** How many of the first points lie far before the rest, and belong to no line. */
  strays: number;
  /** `stops` has nothing but strays. */
  kind: 'stops' | 'continues' | 'resumes' | 'starts-over' | 'wraps';
  /** Of the first point that is no stray. */
  step: number;
}

/**
 * A gap of this many usual spacings parts a stray from the rest. A smaller gap is enough if the rest continues the
 * series.
 */
const LEAP = 3;
const LEAP_TO_END = 1.5;

export function spacingIn({ first, last, count }: Reach): number {
  return count > 1 ? (last - first) / (count - 1) : 0;
}

export function reachOf({ first, last, count }: Extent): Reach {
  return { first: first.step, last: last.step, count };
}

export function sequelOf(earlier: Reach, later: Pick<Extent, 'opening' | 'count'> & { lastStep: number }): Sequel {
  const { opening, count, lastStep } = later;
  if (wraps(earlier.last, opening[0])) return { strays: 0, kind: 'wraps', step: opening[0] };
  const spacing = spacingIn(earlier);
  const leapsTo = (step: number, index: number): boolean => {
    const usual = Math.max(spacing, spacingIn({ first: step, last: lastStep, count: count - index }));
    const before = opening[index - 1];
    return before < earlier.last && step - before > usual * (step > earlier.last ? LEAP_TO_END : LEAP);
  };
  const strays = Math.max(0, opening.findLastIndex(leapsTo));
  const step = opening[strays];
  if (step > earlier.last) return { strays, kind: 'continues', step };
  if (step < earlier.last && step === lastStep && count <= opening.length)
    return { strays: count, kind: 'stops', step };
  return { strays, kind: spacing > 0 && step < earlier.first + spacing ? 'starts-over' : 'resumes', step };
}

/** Whether a counter of 32 bits, signed or not, overflowed between two steps. */
export function wraps(before: number, after: number): boolean {
  return before - after > 2 ** 31 && (after < 0 ? before < 2 ** 31 && after >= -(2 ** 31) : before < 2 ** 32);
}

/** Columns never change, and a live job asks about the same ones on every update. */
const ascending = new WeakMap<Float64Array, boolean>();

export function isInOrder(pieces: readonly ScalarColumns[]): boolean {
  return pieces.every(({ step }, index) => {
    if (!ascending.has(step)) ascending.set(step, isAscending(step));
    return ascending.get(step) && step[0] >= (pieces[index - 1]?.step.at(-1) ?? -Infinity);
  });
}

export interface Passes {
  /** One for each time the step counter ran from its start. Each is in step order. */
  passes: ScalarColumns[];
  replaced: ScalarColumns[];
  /** The index of the first point written after each rollback. */
  rollbacks: number[];
  hasWrapped: boolean;
}

/** A stretch that shares no step with the points before it must be this long to count as going over them again. */
const MIN_OFFSET_ROLLBACK = 8;

/** Tells rollbacks and new passes from points that merely arrived late, in one file whose steps go backwards. */
export function splitIntoPasses(columns: ScalarColumns): Passes {
  const { step } = columns;
  const result: Passes = { passes: [], replaced: [], rollbacks: [], hasWrapped: false };
  // The spine is the points of the current pass that arrived in order, and `late` has the others.
  const spine = { steps: new Float64Array(step.length), indices: new Int32Array(step.length), length: 0 };
  let late: number[] = [];

  const takeFrom = (position: number): ScalarColumns => {
    const from = position === 0 ? -Infinity : spine.steps[position];
    const indices = [...spine.indices.subarray(position, spine.length), ...late.filter((index) => step[index] >= from)];
    late = late.filter((index) => step[index] < from);
    spine.length = position;
    return sortByStep(pickColumns(columns, indices));
  };

  for (let start = 0, end = 1; start < step.length; start = end++) {
    while (end < step.length && step[end] >= step[end - 1]) end++;
    const earlier = spine.steps.subarray(0, spine.length);
    let overlapEnd = start;
    if (wraps(step[start - 1], step[start])) {
      result.passes.push(takeFrom(0));
      result.hasWrapped = true;
    } else if (spine.length > 0 && step[start] < earlier[spine.length - 1]) {
      overlapEnd = upperBound(step, earlier[spine.length - 1], start, end);
      const isAtStart = step[start] <= earlier[0] || step[start] < earlier[1];
      const isLastPass = result.passes.length > 0 && step[start] <= earlier[0];
      if (isLastPass || goesOver(earlier, step.subarray(start, overlapEnd))) {
        if (isAtStart) {
          result.passes.push(takeFrom(0));
        } else {
          result.replaced.push(takeFrom(lowerBound(earlier, step[start])));
          result.rollbacks.push(start);
        }
        overlapEnd = start;
      }
    }
    for (let index = start; index < overlapEnd; index++) late.push(index);
    for (let index = overlapEnd; index < end; index++) {
      spine.steps[spine.length] = step[index];
      spine.indices[spine.length++] = index;
    }
  }
  result.passes.push(takeFrom(0));
  return result;
}

/** Whether `again` covers ground that `earlier` covered, instead of filling holes in it. */
function goesOver(earlier: Float64Array, again: Float64Array): boolean {
  const repeated = countShared(earlier, again);
  if (repeated >= 2 && 2 * repeated >= again.length) return true;
  const covered = upperBound(earlier, again[again.length - 1]) - lowerBound(earlier, again[0]);
  return again.length >= MIN_OFFSET_ROLLBACK && 2 * covered >= again.length && covered <= 2 * again.length;
}

/** How many distinct steps of `steps` are also in `sorted`. */
export function countShared(sorted: Float64Array, steps: Float64Array): number {
  let shared = 0;
  for (let i = 0; i < steps.length; i++) {
    if (steps[i] !== steps[i - 1] && sorted[lowerBound(sorted, steps[i])] === steps[i]) shared++;
  }
  return shared;
}
