import { plural } from '../../analysis/format-number';
import type { Aligned } from '../../analysis/series/align';
import type { Curve } from '../../analysis/series/curve';
import type { HeatRow } from '../../analysis/series/heatmap';
import type { Area } from '../../analysis/series/reduce-area';
import { lowerBound, sliceColumns } from '../../model/columns';
import { type Line, mainStretchOf, type Stretch } from '../../model/line';
import type { Run } from '../../model/run';
import type { ChartData, DrawnMarks, SeriesSpec, TraceId, TraceRole } from '../../protocol/charts';
import { mapSliced, type Sliced } from '../slices';
import {
  asLogged,
  buildSeriesLine,
  byIndex,
  joinCurves,
  mainColumnsOf,
  type Points,
  pointsOf,
  xMapping,
  type XOf,
} from './run-points';

export interface Trace extends TraceId {
  role: TraceRole;
  pieces: Points[];
  /** On a band's centre: what it was made from. */
  band?: { aligned: Aligned; runs: string[]; area: Area };
  /** On a difference between runs that log at different steps: the rows that it was made from. */
  difference?: { aligned: Aligned; row: number; referenceRow?: number };
}

/** A chart at full resolution. */
export interface Traces {
  lines: Trace[];
  areas: (TraceId & Area)[];
  marks: DrawnMarks[];
  heatRows: (HeatRow & { series: number; run: string; logged: Curve[] })[];
  isOrdinal: boolean;
  notes: Set<string>;
}

/** One series of one run. */
export interface RunLine {
  series: number;
  run: Run;
  line: Line;
  xOf: XOf;
}

export function emptyTraces(): Traces {
  return { lines: [], areas: [], marks: [], heatRows: [], isOrdinal: false, notes: new Set() };
}

export function* runLinesOf({ series, x }: ChartData, runs: readonly Run[], traces: Traces): Sliced<RunLine[]> {
  const mappings = yield* mapSliced(runs, (run) => xMapping(run, x));
  const lacking = new Set<Run>();
  const found: RunLine[] = [];
  for (const [index, spec] of series.entries()) {
    for (const [position, run] of runs.entries()) {
      const [line, xOf] = [buildSeriesLine(run, spec), mappings[position]];
      if (line && xOf) found.push({ series: index, run, line, xOf });
      else if (line) lacking.add(run);
      yield;
    }
  }
  if (lacking.size > 0) traces.notes.add(`Left out: ${plural(lacking.size, 'run')} without ${x.slice('tag:'.length)}.`);
  const ordinal = x === 'step' || x === 'relative' ? found.filter(({ line }) => line.isOrdinal) : [];
  for (const each of ordinal) each.xOf = byIndex;
  if (ordinal.length > 0) {
    const step = ordinal[0].line.solid[0].pieces[0].step[0];
    const which = ordinal.length === found.length ? 'Every point has' : `In ${ordinal[0].run.name}, every point has`;
    traces.notes.add(`${which} step ${step}, so they are shown in the order written.`);
    traces.isOrdinal = ordinal.length === found.length;
  }
  return found;
}

/** Draws a run's line as it is: every stretch, with its marks. */
export function addOwnTraces(runLine: RunLine, data: ChartData, traces: Traces, { withRaw = true } = {}): void {
  const { series, run, line, xOf } = runLine;
  const id = { series, run: run.id };
  const main = mainStretchOf(line)?.pieces ?? [];
  for (const stretch of line.replaced) {
    // Where x counts points, a replaced stretch goes on from the points that came before it.
    const earlier = main.reduce((count, { step }) => count + lowerBound(step, stretch.pieces[0].step[0]), 0);
    const pieces = pointsOf(stretch, (piece, before) => xOf(piece, earlier + before));
    traces.lines.push({ ...id, role: 'replaced', pieces });
  }
  for (const stretch of line.solid) {
    const pieces = pointsOf(stretch, xOf, data.smoothing);
    const { label } = stretch;
    if (withRaw && pieces[0]?.raw) {
      traces.lines.push({ ...id, label, role: 'raw', pieces: pieces.map(asLogged) });
    }
    traces.lines.push({ ...id, label, role: 'line', pieces });
    const xs = line.restarts.flatMap((step) => xAtStep(stretch, xOf, step) ?? []);
    if (xs.length > 0) traces.marks.push({ ...id, kind: 'restart', xs });
  }
  addMargin(runLine, data.series[series], data, traces);
}

function xAtStep({ pieces }: Stretch, xOf: XOf, wanted: number): number | undefined {
  let before = 0;
  for (const piece of pieces) {
    const index = lowerBound(piece.step, wanted);
    if (piece.step[index] === wanted) return xOf(sliceColumns(piece, index, index + 1), before + index)[0];
    before += piece.step.length;
  }
  return undefined;
}

/** The shading of a margin chart lies at the steps that both its bounds have. A repeated step pairs in order. */
function addMargin({ series, run, xOf }: RunLine, spec: SeriesSpec, data: ChartData, traces: Traces): void {
  if (!('tag' in spec) || !spec.margin) return;
  const [lower, upper] = [spec.margin.lower, spec.margin.upper].map((tag) => mainColumnsOf(run, tag));
  if (!lower || !upper) {
    traces.notes.add(`No margin for ${run.name}: it lacks ${lower ? spec.margin.upper : spec.margin.lower}.`);
    return;
  }
  const upperValues = lower.step.map((step, at) => {
    const index = lowerBound(upper.step, step) + at - lowerBound(lower.step, step);
    return upper.step[index] === step ? upper.value[index] : NaN;
  });
  const [low, high] = [lower.value, upperValues].map((value) =>
    joinCurves(pointsOf({ pieces: [{ ...lower, value }] }, xOf, data.smoothing)),
  );
  traces.areas.push({ series, run: run.id, x: low.x, low: low.y, high: high.y });
}

/** The points that stand for a run where runs are compared. */
export function comparedPointsOf({ line, xOf }: RunLine, data: ChartData): Points[] {
  const stretch = mainStretchOf(line);
  return stretch ? pointsOf(stretch, xOf, data.smoothing) : [];
}
