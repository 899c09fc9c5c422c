import { plural } from '../../analysis/format-number';
import type { Aligned } from '../../analysis/series/align';
import type { Curve } from '../../analysis/series/curve';
import type { HeatRow } from '../../analysis/series/heatmap';
import type { Area } from '../../analysis/series/reduce-area';
import type { Smoothing } from '../../analysis/series/smooth';
import { countPoints, joinColumns, lowerBound, sliceColumns } from '../../model/columns';
import { counterpartOf } from '../../model/counterparts';
import { buildLine, inAttempt, type Line, mainStretchOf, type Stretch, stretchesIn } from '../../model/line';
import type { Run } from '../../model/run';
import type { ChartData, ChartReply, DrawnMarks, TraceId, TraceRole } from '../../protocol/charts';
import { mapSliced, type Sliced } from '../slices';
import type { ChartRuns } from './chart-runs';
import { formulaLine, type FormulaLine } from './formula-line';
import { asLogged, joinCurves, type Points, pointsOf } from './run-points';
import { byIndex, xMapping, type XOf } from './x-mapping';

// A trace is one line of a scalar chart, with every point, on the chart's x axis and after smoothing. It has nothing to
// do with a profiler's trace. `draw-chart.ts` reduces traces to pixels, and `probe.ts` reads exact points from them.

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
  stepUnit?: string;
  notes: Set<string>;
  earlierAttempts: number;
  rewrites: ChartReply['rewrites'];
  /** Counts of points not drawn: those that have no x, and those from before a restart, which comparisons leave out. */
  leftOut: { unplaced: number; replaced: number };
}

/** One series of one run. */
export interface RunLine {
  series: number;
  run: Run;
  line: Line;
  xOf(stretch: Stretch): XOf;
}

export function emptyTraces(): Traces {
  const leftOut = { unplaced: 0, replaced: 0 };
  return {
    lines: [],
    areas: [],
    marks: [],
    heatRows: [],
    isOrdinal: false,
    notes: new Set(),
    earlierAttempts: 0,
    rewrites: [],
    leftOut,
  };
}

const PASS_NOTES = {
  restarts: 'The step counter starts again, so each pass is a segment. Point index shows them as one line.',
  wraps: 'The step counter wraps at 32 bits, so each pass is a segment. Point index shows them as one line.',
};

export function* runLinesOf({ series, x }: ChartData, chart: ChartRuns, traces: Traces): Sliced<RunLine[]> {
  const { runs } = chart;
  const mappings = yield* mapSliced(runs, (run) => xMapping(run, x));
  const isByStep = x === 'step' || x === 'relative';
  const units = series.map((spec) => {
    const [tag] = 'tag' in spec ? [spec.tag] : ((runs[0] && chart.formulaOf(runs[0], spec.formula)?.tags) ?? []);
    return { tag, unit: chart.ownAxisOf(tag)?.unit };
  });
  const lacking = new Set<Run>();
  const found: RunLine[] = [];
  for (const [index, spec] of series.entries()) {
    const results = yield* mapSliced(runs, (run): FormulaLine =>
      'tag' in spec ? { line: buildLine(run, spec.tag) } : formulaLine(chart, run, spec.formula),
    );
    noteFormula(results, index, traces);
    const { tag, unit } = units[index];
    if (isByStep && unit) {
      if (units.every((other) => other.unit === unit)) traces.stepUnit = unit;
      traces.notes.add(`${traces.stepUnit ? 'x' : `For ${tag}, x`} counts ${unit}, not steps.`);
    }
    results.forEach(({ line: asDrawn }, at) => {
      const mapping = isByStep && asDrawn?.isOrdinal ? byIndex : mappings[at];
      if (!asDrawn || !mapping) return void (asDrawn && lacking.add(runs[at]));
      const line = x === 'index' ? withPassesJoined(asDrawn) : asDrawn;
      if (isByStep && line.passes && line.solid.length > 1) traces.notes.add(PASS_NOTES[line.passes]);
      found.push({ series: index, run: runs[at], line, xOf: (stretch) => mapping(line, stretch, unit !== undefined) });
    });
  }
  if (lacking.size > 0) traces.notes.add(`Left out: ${plural(lacking.size, 'run')} without ${x.slice('tag:'.length)}.`);
  const ordinal = isByStep ? found.filter(({ line }) => line.isOrdinal) : [];
  if (ordinal.length > 0) {
    const step = stretchesIn(ordinal[0].line)[0].pieces[0].step[0];
    const which = ordinal.length === found.length ? 'Every point has' : `In ${ordinal[0].run.name}, every point has`;
    traces.notes.add(`${which} step ${step}, so they are shown in the order written.`);
    traces.isOrdinal = ordinal.length === found.length;
  }
  return found;
}

function noteFormula(results: FormulaLine[], series: number, traces: Traces): void {
  const fewShared = results.find((result) => result.fewShared)?.fewShared;
  const whyNone = results.some(({ line }) => line) ? undefined : results.find((result) => result.whyNone)?.whyNone;
  if (fewShared) traces.rewrites.push({ series, formula: fewShared.instead });
  const note = fewShared?.note ?? whyNone;
  if (note) traces.notes.add(note);
}

/** The result is in the order written, and not of step. */
function withPassesJoined(line: Line): Line {
  const isJoined = line.passes && line.solid.every(({ label = 'pass' }) => label.startsWith('pass'));
  return isJoined && line.solid.length > 1
    ? { ...line, solid: [{ pieces: line.solid.flatMap(({ pieces }) => pieces) }] }
    : line;
}

/** A stretch as drawn. What has no x is counted. */
export function placed({ xOf }: RunLine, stretch: Stretch, traces: Traces, smoothing?: Smoothing): Points[] {
  const points = pointsOf(stretch, xOf(stretch), smoothing);
  traces.leftOut.unplaced += countPoints(stretch.pieces) - points.reduce((count, { x }) => count + x.length, 0);
  return points;
}

/** Draws a run's line as it is: every stretch, with its marks. */
export function addOwnTraces(runLine: RunLine, data: ChartData, traces: Traces, { withRaw = true } = {}): void {
  const { series, run, line } = runLine;
  const id = { series, run: run.id };
  const earlier = data.onlyLastAttempt ? [] : line.earlier;
  const lastStart = line.earlier.at(-1)?.endedBy ?? 0;
  const isShown = ({ pieces }: Stretch): boolean => !data.onlyLastAttempt || pieces[0].attempt >= lastStart;
  const labelOf = ({ label, endedBy = Infinity }: Stretch): string | undefined => {
    if (earlier.length === 0) return label;
    const began = earlier.findLast((other) => (other.endedBy ?? 0) < endedBy)?.endedBy ?? earlier[0].pieces[0].attempt;
    return [`attempt ${began + 1}`, label].filter(Boolean).join(', ');
  };
  traces.earlierAttempts += new Set(line.earlier.map(({ endedBy }) => endedBy)).size;

  for (const stretch of line.replaced.filter(isShown)) {
    traces.lines.push({ ...id, role: 'replaced', pieces: placed(runLine, stretch, traces) });
    traces.notes.add('A dashed rule marks a restart; what it replaced is faint.');
  }
  for (const piece of line.strays.filter(isShown).flatMap((stretch) => placed(runLine, stretch, traces))) {
    piece.x.forEach((_, at) => traces.lines.push({ ...id, role: 'stray', pieces: [onePoint(piece, at)] }));
    traces.notes.add('A lone dot is a stray point at the start of a later file.');
  }
  for (const stretch of [...earlier, ...line.solid]) {
    const pieces = placed(runLine, stretch, traces, data.smoothing);
    const [label, stands] = [labelOf(stretch), stretch.endedBy === undefined];
    if (withRaw && stands && pieces[0]?.raw)
      traces.lines.push({ ...id, label, role: 'raw', pieces: pieces.map(asLogged) });
    traces.lines.push({ ...id, label, role: stands ? 'line' : 'earlier', pieces });
  }
  const xs = restartXsOf(runLine);
  if (xs.length > 0) traces.marks.push({ ...id, kind: 'restart', xs });
  addMargin(runLine, data, traces);
}

function onePoint({ x, y, step, wallTime }: Points, at: number): Points {
  const [from, to] = [at, at + 1];
  return {
    x: x.subarray(from, to),
    y: y.subarray(from, to),
    step: step?.subarray(from, to),
    wallTime: wallTime?.subarray(from, to),
  };
}

/**
 * Where to mark restarts. On an axis of steps, at the step that the job went on from. On any other, at the first point
 * after it.
 */
export function restartXsOf({ line, xOf }: RunLine): number[] {
  const stretch = line.solid.at(-1) ?? line.replaced[0];
  if (line.restarts.length === 0 || !stretch) return [];
  const mapping = xOf(stretch);
  return line.restarts
    .flatMap((wanted) => {
      let [before, index] = [0, 0];
      const next = stretch.pieces.find(
        ({ step }) => (index = lowerBound(step, wanted)) < step.length || void (before += index),
      );
      const [piece, at] = next ? [next, index] : [stretch.pieces[stretch.pieces.length - 1], index - 1];
      const point = inAttempt(sliceColumns(piece, at, at + 1), piece.attempt);
      return mapping({ ...point, step: Float64Array.of(wanted) }, next ? before + at : before)[0];
    })
    .filter(Number.isFinite)
    .sort((a, b) => a - b);
}

/** The shading of a margin chart lies at the steps that both its bounds have. A repeated step pairs in order. */
function addMargin({ series, run, line, xOf }: RunLine, data: ChartData, traces: Traces): void {
  const spec = data.series[series];
  if (!('tag' in spec) || !spec.margin) return;
  const bounds = [spec.margin.lower, spec.margin.upper].map((tag) => buildLine(run, tag));
  if (!bounds[0] || !bounds[1]) {
    traces.notes.add(`No margin for ${run.name}: it lacks ${bounds[0] ? spec.margin.upper : spec.margin.lower}.`);
    return;
  }
  const [lowers, uppers] = (bounds as Line[]).map((bound) => (data.x === 'index' ? withPassesJoined(bound) : bound));
  for (const stretch of lowers.solid) {
    const upper = joinColumns(counterpartOf(uppers, lowers, stretch) ?? mainStretchOf(uppers)?.pieces ?? []);
    const lower = joinColumns(stretch.pieces);
    const upperValues = lower.step.map((step, at) => {
      const index = upper.step[at] === step ? at : lowerBound(upper.step, step) + at - lowerBound(lower.step, step);
      return upper.step[index] === step ? upper.value[index] : NaN;
    });
    let start = 0;
    const pieces = stretch.pieces.map((piece) => ({
      ...piece,
      value: upperValues.subarray(start, (start += piece.step.length)),
    }));
    const mapping = xOf(line.solid.find(({ label }) => label === stretch.label) ?? stretch);
    const [low, high] = [stretch, { pieces }].map((bound) => joinCurves(pointsOf(bound, mapping, data.smoothing)));
    traces.areas.push({ series, run: run.id, x: low.x, low: low.y, high: high.y });
  }
}
