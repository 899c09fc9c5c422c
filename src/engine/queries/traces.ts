import type { Aligned } from '../../analysis/align';
import type { Curve } from '../../analysis/curve';
import { plural } from '../../analysis/format-number';
import type { HeatRow } from '../../analysis/heatmap';
import type { Area } from '../../analysis/reduce-area';
import { lowerBound } from '../../model/columns';
import { type Line, mainStretchOf } from '../../model/line';
import type { Run } from '../../model/run';
import type { ChartData, DrawnMarks, SeriesSpec, TraceId, TraceRole } from './chart-query';
import {
  byIndex,
  joinCurves,
  lineOfSeries,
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
}

/** A chart at full resolution. */
export interface Traces {
  lines: Trace[];
  areas: (TraceId & Area)[];
  marks: DrawnMarks[];
  heatRows: (HeatRow & { series: number; run: string })[];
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

export function runLinesOf({ series, x }: ChartData, runs: readonly Run[], traces: Traces): RunLine[] {
  const mappings = runs.map((run) => xMapping(run, x));
  const lacking = new Set<Run>();
  const found = series.flatMap((spec, index) =>
    runs.flatMap((run, position) => {
      const line = lineOfSeries(run, spec);
      const xOf = mappings[position];
      if (line && !xOf) lacking.add(run);
      return line && xOf ? [{ series: index, run, line, xOf }] : [];
    }),
  );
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
  const id = { series, run: run.name };
  for (const stretch of line.replaced) traces.lines.push({ ...id, role: 'replaced', pieces: pointsOf(stretch, xOf) });
  for (const stretch of line.solid) {
    const pieces = pointsOf(stretch, xOf, data.smoothing);
    const { label } = stretch;
    if (withRaw && pieces[0]?.raw) {
      traces.lines.push({ ...id, label, role: 'raw', pieces: pieces.map(({ x, y, raw }) => ({ x, y: raw ?? y })) });
    }
    traces.lines.push({ ...id, label, role: 'line', pieces });
    const xs = line.restarts.flatMap((step) => xAtStep(pieces, step) ?? []);
    if (xs.length > 0) traces.marks.push({ ...id, kind: 'restart', xs });
  }
  addMargin(runLine, data.series[series], data, traces);
}

function xAtStep(pieces: readonly Points[], wanted: number): number | undefined {
  for (const { x, step } of pieces) {
    const index = step?.indexOf(wanted) ?? -1;
    if (index >= 0) return x[index];
  }
  return undefined;
}

/** The shading of a margin chart lies at the steps that both its bounds have. */
function addMargin({ series, run, xOf }: RunLine, spec: SeriesSpec, data: ChartData, traces: Traces): void {
  if (!('tag' in spec) || !spec.margin) return;
  const [lower, upper] = [spec.margin.lower, spec.margin.upper].map((tag) => mainColumnsOf(run, tag));
  if (!lower || !upper) {
    traces.notes.add(`No margin for ${run.name}: it lacks ${lower ? spec.margin.upper : spec.margin.lower}.`);
    return;
  }
  const upperValues = lower.step.map((step) => {
    const index = lowerBound(upper.step, step);
    return upper.step[index] === step ? upper.value[index] : NaN;
  });
  const [low, high] = [lower.value, upperValues].map((value) =>
    joinCurves(pointsOf({ pieces: [{ ...lower, value }] }, xOf, data.smoothing)),
  );
  traces.areas.push({ series, run: run.name, x: low.x, low: low.y, high: high.y });
}

/** The one curve that stands for a run where runs are compared. */
export function comparedCurveOf({ line, xOf }: RunLine, data: ChartData): Curve | undefined {
  const stretch = mainStretchOf(line);
  const pieces = stretch ? pointsOf(stretch, xOf, data.smoothing) : [];
  return pieces.length > 0 ? joinCurves(pieces) : undefined;
}
