import type { NonFinite, RunSummary, TagStatistic } from '../../analysis/experiments/run-columns';
import type { Curve } from '../../analysis/series/curve';
import type { Range } from '../../analysis/series/scale';
import { quantileInPlace } from '../../analysis/series/select';

import { joinArrays, lowerBound, upperBound } from '../../model/columns';
import { buildLine, plainSeriesOf } from '../../model/line';
import { progressOf } from '../../model/history';
import { listAt } from '../../model/multimap';
import { type Run, wallTimesOf } from '../../model/run';
import type { Statistics, TraceId } from '../../protocol/charts';
import { isStored } from '../../segments/pieces';
import { mapSliced, type Sliced } from '../slices';
import { pinHistory, pinTag, ReadAhead } from '../storage/pin';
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
  const drawn = lines.filter(({ role }) => role === 'line' || role === 'earlier' || role === 'center');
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
export function* summariseRuns(
  runs: readonly Run[],
  columns: readonly TagStatistic[],
  steps?: Range,
): Sliced<RunSummary[]> {
  yield* pinHistory(runs);
  const values: RunSummary['values'][] = yield* mapSliced(runs, () => columns.map(() => null));
  // Column by column, which is the order of a segment.
  const cells = columns.flatMap((column, index) => runs.map((run, row) => ({ run, row, column, index })));
  const unknown: typeof cells = [];
  yield* mapSliced(cells, (cell) => {
    const stored = steps || cell.column.countsNonFinite ? undefined : storedFigureOf(cell.run, cell.column);
    if (stored === undefined) unknown.push(cell);
    else values[cell.row][cell.index] = stored;
  });
  const nonFinite = new Map<number, NonFinite[]>();
  const ahead = new ReadAhead(unknown, ({ run, column }) => [{ run, tags: [column.tag] }], false);
  for (const [turn, { run, row, column, index }] of unknown.entries()) {
    yield ahead.before(turn);
    const curves = curvesOf((yield* pinTag([run], 'scalar', column.tag))[0], column.tag);
    values[row][index] = figureOf(curves, column, steps);
    const failed = column.countsNonFinite && nonFiniteIn(curves, steps);
    if (failed) listAt(nonFinite, row).push({ column: index, ...failed });
  }
  const finiteOrNaN = (value: number): number => (Number.isFinite(value) ? value : NaN);
  return yield* mapSliced(runs, (run, row) => {
    const { firstWallTime, lastWallTime } = wallTimesOf(run.parts);
    const times = { firstWallTime: finiteOrNaN(firstWallTime), lastWallTime: finiteOrNaN(lastWallTime) };
    return {
      run: run.id,
      ...times,
      ...progressOf(run),
      values: values[row],
      ...(nonFinite.has(row) && { nonFinite: nonFinite.get(row) }),
    };
  });
}

function curvesOf(run: Run, tag: string): Curve[] {
  const pieces = buildLine(run, tag)?.solid.flatMap((stretch) => stretch.pieces) ?? [];
  return pieces.map(({ step, value }) => ({ x: step, y: value }));
}

function nonFiniteIn(
  curves: readonly Curve[],
  [from, to]: Range = [-Infinity, Infinity],
): Omit<NonFinite, 'column'> | undefined {
  let [count, firstStep] = [0, NaN];
  for (const { x, y } of curves)
    for (let i = lowerBound(x, from), end = upperBound(x, to); i < end; i++)
      if (y[i] - y[i] !== 0 && count++ === 0) firstStep = x[i];
  return count > 0 ? { count, firstStep } : undefined;
}

function figureOf(curves: readonly Curve[], { statistic }: TagStatistic, steps?: Range): number | null {
  const statistics = statisticsOf(curves, steps);
  if (statistics.count === 0) return null;
  if (statistic === 'lastStep') return curves.findLast(({ x }) => x.length > 0)?.x.at(-1) ?? null;
  return statistic === 'median' ? medianIn(curves, steps) : statistics[statistic];
}

/**
 * The figure from the files' summaries, so that no point is read. Undefined unless it is exactly what the points would
 * give: a mean over several pieces would differ in the last digits.
 */
function storedFigureOf(run: Run, { tag, statistic }: TagStatistic): number | undefined {
  const entries = plainSeriesOf(run, tag)?.entries;
  if (!entries?.every(isStored) || statistic === 'median') return undefined;
  if (statistic === 'last') return entries[entries.length - 1].last.value;
  if (statistic === 'lastStep') return entries[entries.length - 1].last.step;
  if (statistic === 'mean') return entries.length === 1 ? entries[0].mean : undefined;
  const isBeyond = (next: number, best: number): boolean =>
    Number.isNaN(best) || (statistic === 'min' ? next < best : next > best);
  return entries.map((piece) => piece[statistic]).reduce((best, next) => (isBeyond(next, best) ? next : best));
}

function medianIn(curves: readonly Curve[], [from, to]: Range = [-Infinity, Infinity]): number {
  const inRange = joinArrays(curves.map(({ x, y }) => y.subarray(lowerBound(x, from), upperBound(x, to))));
  const finite = Float64Array.from(inRange).filter(Number.isFinite);
  return quantileInPlace(finite, finite.length, 0.5);
}
