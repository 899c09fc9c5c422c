import type { ScalarColumns } from '../format/columns/batch';
import { lowerBound, pickColumns, sortByStep, upperBound } from './columns';

export interface Passes {
  /** One for each time the step counter ran from its start. Each is in step order. */
  passes: ScalarColumns[];
  replaced: ScalarColumns[];
  /** The steps from which a rollback went on. */
  restarts: number[];
}

/** A stretch that shares no step with the points before it must be this long to count as going over them again. */
const MIN_OFFSET_ROLLBACK = 8;

/** Tells rollbacks and new passes from points that merely arrived late, in one file whose steps go backwards. */
export function splitIntoPasses(columns: ScalarColumns): Passes {
  const { step } = columns;
  const result: Passes = { passes: [], replaced: [], restarts: [] };
  // The points of the current pass that arrived in order, and those that did not.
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
    if (spine.length > 0 && step[start] < earlier[spine.length - 1]) {
      overlapEnd = upperBound(step, earlier[spine.length - 1], start, end);
      const isAtStart = step[start] <= earlier[0] || step[start] < earlier[1];
      const isLastPass = result.passes.length > 0 && step[start] <= earlier[0];
      if (isLastPass || goesOver(earlier, step.subarray(start, overlapEnd))) {
        if (isAtStart) {
          result.passes.push(takeFrom(0));
        } else {
          result.replaced.push(takeFrom(lowerBound(earlier, step[start])));
          result.restarts.push(step[start]);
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
