import type { Curve } from '../../analysis/series/curve';
import { isFlattened } from '../../analysis/series/flattened';
import { allPositive, meanDeviationOf, poolHeatmap } from '../../analysis/series/heatmap';
import { type PixelAxis, pixelOn, reduceToPixels } from '../../analysis/series/reduce';
import { reduceArea } from '../../analysis/series/reduce-area';
import { drawableRange, EMPTY_RANGE, type Range, unionOf } from '../../analysis/series/scale';
import { selectInPlace } from '../../analysis/series/select';
import { joinArrays, lowerBound, upperBound } from '../../model/columns';
import { groupBy } from '../../model/multimap';
import { compareNatural } from '../../model/natural-order';
import type { ChartReply, ChartWindow, DrawnHeatmap, DrawnMarks, TraceId } from '../../protocol/charts';
import type { Dataset } from '../dataset';
import { mapSliced, type Sliced } from '../slices';
import type { Traces } from './traces';

/** Reduces a chart's traces to what its pixels can show. */
export function* drawChart(dataset: Dataset, traces: Traces, window: ChartWindow): Sliced<Omit<ChartReply, 'key'>> {
  const { isLogX, isLogY, isLogRight = isLogY } = window;
  const isLogOn = [isLogY, isLogRight];
  // A measured element can be a fraction of a pixel wide, or not laid out yet.
  const widthPx = Math.max(1, Math.round(window.widthPx) || 0);
  const allX = [...traces.lines.flatMap(({ pieces }) => pieces), ...traces.areas, ...traces.heatRows].map(({ x }) => x);
  const xExtent = unionOf(allX.map((x) => extentOf(x, isLogX)));
  const asked = window.xRange;
  const xRange = drawableRange(asked ? [isLogX && asked[0] <= 0 ? xExtent[0] : asked[0], asked[1]] : xExtent, isLogX);
  const axis = { range: xRange, isLog: isLogX, widthPx };
  const sideOf = ({ series }: TraceId): number => Number(window.rightSeries.includes(series));
  const yRanges: ChartReply['yRanges'] = [EMPTY_RANGE, EMPTY_RANGE];
  const reach = (id: TraceId, range: Range): void => void (yRanges[sideOf(id)] = unionOf([yRanges[sideOf(id)], range]));

  const marks = traces.marks.map((each) => thinned(each, axis));
  const notes = new Set(traces.notes);
  const vertices: Float64Array[] = [];
  let [end, omitted] = [0, 0];
  const lines = yield* mapSliced(traces.lines, ({ pieces, series, run, group, label, role }) => {
    const id = { series, run, group, label };
    const reduced = reduceToPixels(pieces, axis, isLogOn[sideOf(id)]);
    reach(id, reduced.yRange);
    vertices.push(reduced.vertices);
    if ((role === 'line' || role === 'earlier') && reduced.nonFiniteXs.length > 0)
      marks.push({ ...id, kind: 'non-finite', xs: reduced.nonFiniteXs });
    if (role === 'replaced' && reduced.nonFiniteXs.length > 0) notes.add('Some replaced values are NaN or infinite.');
    if (role !== 'raw') {
      omitted += reduced.omitted + (isLogX ? pieces.reduce((count, { x }) => count + upperBound(x, 0), 0) : 0);
    }
    const line = { ...id, role, count: reduced.count, start: end, end: (end += reduced.vertices.length) };
    const last = reduced.omitted + reduced.nonFiniteXs.length > 0 ? lastValueIn(pieces, xRange) : 1;
    return Number.isFinite(last) && (last > 0 || !isLogOn[sideOf(id)]) ? line : { ...line, undrawnLast: last };
  });
  const areas = yield* mapSliced(traces.areas, ({ series, run, group, ...area }) => {
    const { spans, yRange } = reduceArea(area, axis, isLogOn[sideOf({ series })]);
    reach({ series }, yRange);
    return { series, run, group, spans };
  });
  const joined = joinArrays(vertices);
  for (const side of [0, 1]) {
    const own = traces.lines.filter(
      (line) => sideOf(line) === side && (line.role === 'line' || line.role === 'center'),
    );
    if (window.ignoresOutliers)
      yRanges[side] =
        innerRange(
          own.flatMap(({ pieces }) => pieces),
          xRange,
          isLogOn[side],
        ) ?? yRanges[side];
    // Zoomed in between two points, only the segment that joins them is in view.
    if (yRanges[side][0] > yRanges[side][1]) {
      const ys = lines.flatMap((line, index) =>
        sideOf(line) === side ? [...vertices[index].filter((y, at) => at % 2 === 1 && y === y)] : [],
      );
      yRanges[side] = unionOf(ys.map((y) => [y, y]));
    }
  }
  const main = traces.lines.filter(({ role }) => role === 'line' || role === 'center').map(({ pieces }) => pieces);
  const choseLogY = window.mayChooseLogY && isFlattened(main, xRange, yRanges[0]);
  const { isOrdinal, stepUnit, earlierAttempts, rewrites } = traces;
  const heatmaps = yield* drawHeatmaps(dataset, traces, axis, window.heatmap);

  return {
    xExtent,
    xRange,
    yRanges,
    ...(choseLogY && { choseLogY }),
    vertices: joined,
    lines,
    areas,
    marks,
    heatmaps,
    omitted,
    isOrdinal,
    stepUnit,
    notes: [...notes],
    earlierAttempts,
    rewrites,
  };
}

function extentOf(x: Float64Array, isLog: boolean): Range {
  const first = isLog ? upperBound(x, 0) : 0;
  return first < x.length ? [x[first], x[x.length - 1]] : EMPTY_RANGE;
}

function lastValueIn(pieces: readonly Curve[], [, max]: Range): number {
  const last = pieces.findLast(({ x }) => x[0] <= max);
  return last ? last.y[upperBound(last.x, max) - 1] : NaN;
}

function thinned(marks: DrawnMarks, axis: PixelAxis): DrawnMarks {
  const pixelOf = pixelOn(axis);
  const inside = marks.xs.filter((x) => x >= axis.range[0] && x <= axis.range[1]);
  return { ...marks, xs: inside.filter((x, index) => index === 0 || pixelOf(x) !== pixelOf(inside[index - 1])) };
}

/** TensorBoard's bounds for ignoring outliers: the 5th and 95th percentiles of the values in view. */
function innerRange(pieces: readonly Curve[], [min, max]: Range, isLogY: boolean): Range | undefined {
  const inView = pieces.map(({ x, y }) => y.subarray(lowerBound(x, min), upperBound(x, max)));
  const values = new Float64Array(inView.reduce((length, y) => length + y.length, 0));
  const floor = isLogY ? 0 : -Infinity;
  let count = 0;
  for (const y of inView)
    for (let i = 0; i < y.length; i++) if (y[i] > floor && y[i] < Infinity) values[count++] = y[i];
  if (count <= 2) return undefined;
  return [
    selectInPlace(values, count, Math.ceil(0.05 * (count - 1))),
    selectInPlace(values, count, Math.floor(0.95 * (count - 1))),
  ];
}

function* drawHeatmaps(
  dataset: Dataset,
  traces: Traces,
  axis: PixelAxis,
  options: ChartWindow['heatmap'],
): Sliced<DrawnHeatmap[]> {
  if (!options) return [];
  const hostOf = new Map(dataset.catalog.runs.map(({ id, host }) => [id, host]));
  return yield* mapSliced([...groupBy(traces.heatRows, (row) => row.series)], ([series, rows]) => {
    const isRatio = allPositive(rows);
    if (options.sort === 'host') rows.sort((a, b) => compareNatural(hostOf.get(a.run) ?? '', hostOf.get(b.run) ?? ''));
    if (options.sort === 'deviation') {
      const deviations = new Map(rows.map((row) => [row, Math.abs(meanDeviationOf(row, axis.range, isRatio))]));
      rows.sort((a, b) => (deviations.get(b) ?? 0) - (deviations.get(a) ?? 0));
    }
    const cells = poolHeatmap(rows, axis, Math.max(1, Math.floor(options.rows)), {
      showsValues: options.showsValues,
      isRatio,
    });
    return { series, runs: rows.map(({ run }) => run), ...cells };
  });
}
