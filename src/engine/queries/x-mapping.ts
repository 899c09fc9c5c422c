import { joinColumns, lowerBound, upperBound } from '../../model/columns';
import { counterpartOf } from '../../model/counterparts';
import { attemptsOf } from '../../model/history';
import { buildLine, type Line, type Piece, type Stretch, stretchesIn } from '../../model/line';
import { extentsOf, type Run, tagsOf, wallTimesOf } from '../../model/run';
import type { XAxis } from '../../protocol/charts';

/** Gives the x of each point of a piece, or NaN where it has none. `before` counts the stretch's earlier points. */
export type XOf = (piece: Piece, before: number) => Float64Array;

/** `hasOwnAxis` says that the line's steps are not the run's. */
type XMapping = (line: Line, stretch: Stretch, hasOwnAxis: boolean) => XOf;

const byStep: XOf = ({ step }) => step;

/** Numbers the points. A stretch that a restart replaced is numbered on from the points before it. */
export const byIndex: XMapping = (line, stretch) => {
  const earlier = line.replaced.includes(stretch) ? (counterpartOf(line, line, stretch) ?? []) : [];
  const start = earlier.reduce((count, { step }) => count + lowerBound(step, stretch.pieces[0].step[0]), 0);
  return ({ step }, before) => step.map((_, index) => start + before + index);
};

/** Undefined if the run lacks the tag that x is taken from. */
export function xMapping(run: Run, axis: XAxis): XMapping | undefined {
  if (axis === 'step') return () => byStep;
  if (axis === 'index') return byIndex;
  if (axis === 'clock') return always(({ wallTime }) => wallTime);
  if (axis === 'running') return always(byRunningTime(run));
  if (axis === 'elapsed') {
    const { firstWallTime } = wallTimesOf(run.parts);
    return always(({ wallTime }) => wallTime.map((time) => time - firstWallTime));
  }
  if (axis === 'relative') {
    const start = firstStepOf(run);
    return (_, __, hasOwnAxis) => (start === 0 || hasOwnAxis ? byStep : ({ step }) => step.map((each) => each - start));
  }
  const source = buildLine(run, axis.slice('tag:'.length));
  if (!source) return undefined;
  let byTime: XOf | undefined;
  return (line, stretch, hasOwnAxis) => {
    const areAlike = !hasOwnAxis && !source.isOrdinal && !line.isOrdinal;
    const pieces = areAlike ? counterpartOf(source, line, stretch) : undefined;
    if (!pieces) return (byTime ??= currentByTime(source));
    const current = joinColumns(pieces);
    // The value that was current at the point's step: the last one logged up to then.
    return ({ step }) => step.map((each) => current.value[upperBound(current.step, each) - 1] ?? NaN);
  };
}

function always(xOf: XOf): XMapping {
  return () => xOf;
}

/**
 * Pairs two tags by wall time, where their steps cannot be compared. A point takes the other tag's last value before
 * it, or its next value if that is nearer and has the same step.
 */
function currentByTime(source: Line): XOf {
  const { step, wallTime, value } = joinColumns(stretchesIn(source).flatMap(({ pieces }) => pieces));
  const order = Array.from(wallTime.keys()).sort((a, b) => wallTime[a] - wallTime[b]);
  const times = Float64Array.from(order, (at) => wallTime[at]);
  return (piece) =>
    piece.wallTime.map((time, index) => {
      const after = upperBound(times, time);
      const isNextNearer =
        step[order[after]] === piece.step[index] && !(time - times[after - 1] <= times[after] - time);
      return value[order[isNextNearer ? after : after - 1]] ?? NaN;
    });
}

function byRunningTime(run: Run): XOf {
  const attempts = attemptsOf(run);
  return ({ wallTime, attempt: own }) =>
    wallTime.map((time) => {
      let at = Math.min(own, attempts.length - 1);
      // Another process's file goes on through the attempts after its own.
      while (time > attempts[at].end && time >= attempts[at + 1]?.start && attempts[at + 1].start >= attempts[at].end)
        at++;
      return attempts[at].secondsBefore + time - attempts[at].start;
    });
}

/** A tag with one step, such as a final metric at step 0, says nothing of where the run began. */
function firstStepOf(run: Run): number {
  let [first, fallback] = [Infinity, Infinity];
  for (const tag of tagsOf(run, 'scalar')) {
    for (const extent of extentsOf(run, 'scalar', tag)) {
      const start = extent.first.step;
      if (start !== extent.last.step) first = Math.min(first, start);
      fallback = Math.min(fallback, start);
    }
  }
  return Number.isFinite(first) ? first : fallback;
}
