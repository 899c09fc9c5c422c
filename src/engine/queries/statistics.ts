import type { RunSummary, TagStatistic } from '../../analysis/experiments/run-columns';
import type { Curve } from '../../analysis/series/curve';
import type { Range } from '../../analysis/series/scale';
import { quantileInPlace } from '../../analysis/series/select';
import { joinArrays, lowerBound, upperBound } from '../../model/columns';
import { buildLine } from '../../model/line';
import { itemSeriesOf, type Run, scalarPartsOf, tagsOf, wallTimesOf } from '../../model/run';
import type { Statistics, TraceId } from '../../protocol/charts';
import { mapSliced, type Sliced } from '../slices';
import { asLogged } from './run-points';
import type { Traces } from './traces';

function statisticsOf(pieces: readonly Curve[], [from, to]: Range = [-Infinity, Infinity]): Statistics {
  let [count, finite, sum, last, min, max, xOfMin, xOfMax] = [0, 0, 0, NaN, Infinity, -Infinity, NaN, NaN];
  for (const { x, y } of pieces) {
    for (let i = lowerBound(x, from), end = upperBound(x, to); i < end; i++) {
      count++;
      last = y[i];
      if (!Number.isFinite(last)) continue;
      finite++;
      sum += last;
      if (last < min) [min, xOfMin] = [last, x[i]];
      if (last > max) [max, xOfMax] = [last, x[i]];
    }
  }
  return { count, last, min: finite ? min : NaN, max: finite ? max : NaN, mean: sum / finite, xOfMin, xOfMax };
}

/** A row per line of a chart, from the values as logged, not as smoothed. */
export function* lineStatistics({ lines, heatRows }: Traces, range: Range): Sliced<(TraceId & Statistics)[]> {
  const drawn = lines.filter(({ role }) => role === 'line' || role === 'center');
  return [
    ...(yield* mapSliced(drawn, ({ series, run, group, label, pieces }) => ({
      series,
      run,
      group,
      label,
      ...statisticsOf(pieces.map(asLogged), range),
    }))),
    ...(yield* mapSliced(heatRows, ({ series, run, logged }) => ({ series, run, ...statisticsOf(logged, range) }))),
  ];
}

/** The figures of the Ranks and Runs tables. `steps` limits the columns' statistics to a range. */
export function summariseRun(run: Run, columns: readonly TagStatistic[], steps?: Range): RunSummary {
  const { firstWallTime, lastWallTime } = wallTimesOf(run.parts);
  const finiteOrNaN = (value: number): number => (Number.isFinite(value) ? value : NaN);
  const values = columns.map(({ tag, statistic }) => {
    const pieces = buildLine(run, tag)?.solid.flatMap((stretch) => stretch.pieces) ?? [];
    const curves = pieces.map(({ step, value }) => ({ x: step, y: value }));
    const statistics = statisticsOf(curves, steps);
    if (statistics.count === 0) return null;
    return statistic === 'median' ? medianIn(curves, steps) : statistics[statistic];
  });
  return {
    run: run.id,
    firstWallTime: finiteOrNaN(firstWallTime),
    lastWallTime: finiteOrNaN(lastWallTime),
    ...paceOf(run),
    values,
  };
}

function medianIn(curves: readonly Curve[], [from, to]: Range = [-Infinity, Infinity]): number {
  const inRange = joinArrays(curves.map(({ x, y }) => y.subarray(lowerBound(x, from), upperBound(x, to))));
  const finite = Float64Array.from(inRange).filter(Number.isFinite);
  return quantileInPlace(finite, finite.length, 0.5);
}

/** The pace is that of the longest series in its own file, which leaves out the pause before a restart. */
function paceOf(run: Run): { lastStep: number; stepsPerSecond: number } {
  let [lastStep, stepsPerSecond, mostSteps] = [-Infinity, NaN, 0];
  for (const tag of tagsOf(run, 'scalar')) {
    for (const { pieces } of scalarPartsOf(run, tag)) {
      const [first, last] = [pieces[0], pieces[pieces.length - 1]];
      const at = last.step.length - 1;
      const [steps, seconds] = [last.step[at] - first.step[0], last.wallTime[at] - first.wallTime[0]];
      lastStep = Math.max(lastStep, last.step[at]);
      if (steps > mostSteps && seconds > 0) [mostSteps, stepsPerSecond] = [steps, steps / seconds];
    }
  }
  for (const part of run.parts)
    for (const items of itemSeriesOf(part)) lastStep = Math.max(lastStep, items[items.length - 1].step);
  return { lastStep: Number.isFinite(lastStep) ? lastStep : NaN, stepsPerSecond };
}
