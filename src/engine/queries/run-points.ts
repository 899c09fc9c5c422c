import { evaluateFormula } from '../../analysis/formula/evaluate';
import { parseFormula } from '../../analysis/formula/parse';
import type { Curve } from '../../analysis/series/curve';
import { smooth, type Smoothing } from '../../analysis/series/smooth';
import type { ScalarColumns, Values } from '../../format/columns/batch';
import { isAscending, joinArrays, joinColumns, lowerBound, pick, upperBound } from '../../model/columns';
import { buildLine, type Line, mainStretchOf, type Stretch } from '../../model/line';
import { extentsOf, hasScalar, type Run, tagsOf, wallTimesOf } from '../../model/run';
import type { ChartData, SeriesSpec, XAxis } from '../../protocol/charts';
import type { Dataset } from '../dataset';
import type { Sliced } from '../slices';
import { pin, type Pinned } from '../storage/pin';

/** A curve that remembers where each point came from. */
export interface Points extends Curve {
  step?: Float64Array;
  wallTime?: Float64Array;
  /** The values before smoothing. */
  raw?: Values;
}

/** Pins every tag that the chart is made from. */
export function pinChart(dataset: Dataset, { runs, series, x }: ChartData, withTimes: boolean): Sliced<Pinned> {
  const tagsIn = (run: Run, spec: SeriesSpec): string[] =>
    'tag' in spec
      ? [spec.tag, ...(spec.margin ? [spec.margin.lower, spec.margin.upper] : [])]
      : (parseFormula(spec.formula, (tag) => hasScalar(run, tag)).formula?.tags ?? []);
  const ofAxis = x.startsWith('tag:') ? [x.slice('tag:'.length)] : [];
  return pin(dataset.runsWith(runs), {
    kind: 'scalar',
    tagsOf: (run) => [...new Set([...ofAxis, ...series.flatMap((spec) => tagsIn(run, spec))])],
    withTimes: withTimes || x === 'clock' || x === 'elapsed',
  });
}

export function buildSeriesLine(run: Run, spec: SeriesSpec): Line | undefined {
  return 'tag' in spec ? buildLine(run, spec.tag) : formulaLine(run, spec.formula);
}

export function mainColumnsOf(run: Run, tag: string): ScalarColumns | undefined {
  const line = buildLine(run, tag);
  const stretch = line && mainStretchOf(line);
  return stretch && joinColumns(stretch.pieces);
}

function formulaLine(run: Run, text: string): Line | undefined {
  const { formula } = parseFormula(text, (tag) => hasScalar(run, tag));
  const operands = new Map(formula?.tags.map((tag) => [tag, mainColumnsOf(run, tag)]));
  const curveOf = (tag: string): Curve | undefined => {
    const columns = operands.get(tag);
    return columns && { x: columns.step, y: columns.value };
  };
  const result = formula && evaluateFormula(formula, curveOf);
  const [first] = operands.values();
  if (!result?.x.length || !first) return undefined;
  const isSameSteps = result.x.length === first.step.length;
  const wallTime = isSameSteps ? first.wallTime : result.x.map((step) => first.wallTime[lowerBound(first.step, step)]);
  const isOrdinal = result.x.length > 1 && result.x[0] === result.x.at(-1);
  return {
    solid: [{ pieces: [{ step: result.x, wallTime, value: result.y }] }],
    replaced: [],
    restarts: [],
    isOrdinal,
  };
}

/** Gives the x of each point of a piece; `before` counts the line's earlier points. */
export type XOf = (piece: ScalarColumns, before: number) => Float64Array;

/** Undefined if the run lacks the tag that x is taken from. */
export function xMapping(run: Run, axis: XAxis): XOf | undefined {
  if (axis === 'step') return ({ step }) => step;
  if (axis === 'clock') return ({ wallTime }) => wallTime;
  if (axis === 'index') return byIndex;
  if (axis === 'elapsed') {
    const { firstWallTime } = wallTimesOf(run.parts);
    return ({ wallTime }) => wallTime.map((time) => time - firstWallTime);
  }
  if (axis === 'relative') {
    const start = firstStepOf(run);
    return ({ step }) => (start === 0 ? step : step.map((each) => each - start));
  }
  const source = mainColumnsOf(run, axis.slice('tag:'.length));
  // The value that was current at the point's step: the last one logged up to then.
  return source && (({ step }) => step.map((each) => source.value[upperBound(source.step, each) - 1] ?? NaN));
}

export const byIndex: XOf = ({ step }, before) => step.map((_, index) => before + index);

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

/** Smooths in step order, and then puts the points in order of x. Unsmoothed steps are not copied. */
export function pointsOf({ pieces }: Stretch, xOf: XOf, smoothing?: Smoothing): Points[] {
  const isSmoothed = smoothing !== undefined && smoothing.weight > 0;
  const smoothed = isSmoothed ? smooth(joinArrays(pieces.map(({ value }) => value)), smoothing) : undefined;
  let before = 0;
  const points = pieces.map((piece): Points => {
    const { step, wallTime, value } = piece;
    const [start, end] = [before, (before += step.length)];
    return { x: xOf(piece, start), y: smoothed?.subarray(start, end) ?? value, step, wallTime, raw: smoothed && value };
  });
  const isInOrder = points.every(
    ({ x, step }, index) =>
      (x === step || (isAscending(x) && Number.isFinite(x[0] - x[x.length - 1]))) &&
      x[0] >= (points[index - 1]?.x.at(-1) ?? -Infinity),
  );
  return isInOrder ? points : sortedByX(points);
}

function sortedByX(pieces: Points[]): Points[] {
  const whole = (column: keyof Points): Values => joinArrays(pieces.map((piece) => piece[column] ?? piece.y));
  const x = whole('x');
  const order = Array.from(x.keys()).filter((index) => Number.isFinite(x[index]));
  order.sort((a, b) => x[a] - x[b]);
  const sorted = (column: keyof Points): Float64Array => pick(whole(column), order);
  const raw = pieces[0].raw && sorted('raw');
  return order.length > 0
    ? [{ x: sorted('x'), y: sorted('y'), step: sorted('step'), wallTime: sorted('wallTime'), raw }]
    : [];
}

export function asLogged({ x, y, raw }: Points): Curve {
  return { x, y: raw ?? y };
}

export function joinCurves(pieces: readonly Curve[]): Curve {
  return { x: joinArrays(pieces.map(({ x }) => x)), y: joinArrays(pieces.map(({ y }) => y)) };
}
