import { plural } from '../../analysis/format-number';
import { align, type Aligned, oddestRow, originOf } from '../../analysis/series/align';
import { bandOf, medianOf } from '../../analysis/series/band';
import type { Curve } from '../../analysis/series/curve';
import type { Values } from '../../format/columns/batch';
import { countPoints, joinArrays, pick } from '../../model/columns';
import { mainStretchOf, type Stretch } from '../../model/line';
import { groupBy } from '../../model/multimap';
import type { ChartData, Comparison } from '../../protocol/charts';
import { mapSliced, type Sliced } from '../slices';
import type { ChartRuns } from './chart-runs';
import { asLogged, joinCurves, type Points } from './run-points';
import { addOwnTraces, emptyTraces, placed, restartXsOf, type RunLine, runLinesOf, type Traces } from './traces';

// Builds a chart's traces for its mode: each run's own line, or a band, differences or a heatmap over the runs of a
// group. For those three, the runs are first lined up on one grid of x.

/** One series over the runs of one group that have it. */
interface Compared {
  series: number;
  group: string;
  /** Set where it is one of several passes. */
  label?: string;
  members: (RunLine & { pieces: Points[]; curve: Curve })[];
  aligned: Aligned;
}

type Of<Mode> = Extract<Comparison, { mode: Mode }>;

/** How many values of a group are worked through between two chances to pause. */
const BLOCK_VALUES = 200_000;
const MIN_BLOCK_WIDTH = 200;

export function* buildTraces(data: ChartData, chart: ChartRuns): Sliced<Traces> {
  const traces = emptyTraces();
  const runLines = yield* runLinesOf(data, chart, traces);
  if (data.comparison.mode === 'overlay') yield* mapSliced(runLines, (runLine) => addOwnTraces(runLine, data, traces));
  else yield* addComparisons(runLines, data, data.comparison, traces);
  const { unplaced, replaced } = traces.leftOut;
  const why = data.x.startsWith('tag:') ? `before the first value of ${data.x.slice('tag:'.length)}` : 'without a time';
  if (unplaced > 0) traces.notes.add(`Left out: ${plural(unplaced, 'point')} ${why}.`);
  if (replaced > 0) traces.notes.add(`Left out: ${plural(replaced, 'point')} from before a restart.`);
  return traces;
}

function* addComparisons(
  runLines: RunLine[],
  data: ChartData,
  comparison: Exclude<Comparison, { mode: 'overlay' }>,
  traces: Traces,
): Sliced<void> {
  const groupOf = new Map(data.groups.flatMap(({ id, runs }) => runs.map((run) => [run, id])));
  // A chosen reference serves every group, so they are lined up together.
  const hasReference = comparison.mode === 'difference' && comparison.reference !== undefined;
  for (const [series, ofSeries] of groupBy(runLines, (each) => each.series)) {
    for (const [group, own] of groupBy(ofSeries, ({ run }) => (hasReference ? '' : groupOf.get(run.id)))) {
      if (comparison.mode === 'band' && (group === undefined || own.length === 1)) {
        yield* mapSliced(own, (runLine) => addOwnTraces(runLine, data, traces));
        continue;
      }
      const passes = own.map((runLine) => comparedStretchesOf(runLine, comparison, traces));
      const count = passes.reduce((most, { length }) => Math.max(most, length), 0);
      for (let pass = 0; pass < count; pass++) {
        const curves = yield* mapSliced(own, (runLine, at) => {
          const pieces = passes[at][pass] ? placed(runLine, passes[at][pass], traces, data.smoothing) : [];
          return pieces.length > 0 ? [{ ...runLine, pieces, curve: joinCurves(pieces) }] : [];
        });
        const members = curves.flat();
        if (members.length === 0) continue;
        const [label, aligned] = [count > 1 ? `pass ${pass + 1}` : undefined, align(members.map(({ curve }) => curve))];
        const compared = { series, group: group ?? '', label, members, aligned };
        // Runs never meet on a clock, and nobody expects them to.
        if (aligned.inexact && !['clock', 'elapsed', 'running'].includes(data.x))
          traces.notes.add('The runs log at different steps, so each counts with its nearest.');
        if (comparison.mode === 'band') yield* addBand(compared, comparison, traces);
        else if (comparison.mode === 'difference') yield* addDifferences(compared, comparison, groupOf, traces);
        else yield* addHeatRows(compared, traces);
      }
      if (comparison.mode === 'heatmap') continue;
      const restarts = own.flatMap((runLine) => restartXsOf(runLine).map((x) => ({ x, run: runLine.run.id })));
      const xs = [...new Set(restarts.map(({ x }) => x))].sort((a, b) => a - b);
      const owner = comparison.mode === 'band' ? { group } : { run: restarts[0]?.run };
      if (xs.length > 0) traces.marks.push({ series, ...owner, kind: 'restart', xs });
      if (xs.length > 0) traces.notes.add('A dashed rule marks a restart.');
      if (comparison.mode !== 'band') continue;
      // Runs drawn over the band get a copy of `leftOut`, so that what they leave out is not counted twice.
      const uncounted = { ...traces, leftOut: { ...traces.leftOut } };
      for (const { line, ...member } of own.filter(({ run }) => comparison.drawnOver.includes(run.id))) {
        const standing = { ...line, replaced: [], earlier: [], strays: [], restarts: [] };
        addOwnTraces({ ...member, line: standing }, data, uncounted, { withRaw: false });
      }
    }
  }
}

/**
 * The stretches by which a run is compared, one for each pass of its step counter. A heatmap takes only the longest.
 */
function comparedStretchesOf({ line }: RunLine, { mode }: Comparison, traces: Traces): Stretch[] {
  const { solid, replaced, earlier, strays, passes } = line;
  traces.leftOut.replaced += countPoints([...replaced, ...earlier, ...strays].flatMap(({ pieces }) => pieces));
  if (solid.length < 2 || (passes && mode !== 'heatmap')) return solid;
  traces.notes.add(`Where a run has several ${passes ? 'passes' : 'lines'}, only its longest is compared.`);
  return [mainStretchOf(line) as Stretch];
}

/** The same curves, a stretch of the grid at a time. */
function blocksOf({ x, rows, envelope }: Aligned): Aligned[] {
  const width = Math.ceil(BLOCK_VALUES / Math.min(rows.length, BLOCK_VALUES / MIN_BLOCK_WIDTH));
  return Array.from({ length: Math.ceil(x.length / width) }, (_, block) => {
    const cut = <Column extends Values>(column: Column): Column =>
      column.subarray(block * width, (block + 1) * width) as Column;
    return {
      x: cut(x),
      rows: rows.map(cut),
      envelope: envelope && { low: cut(envelope.low), high: cut(envelope.high) },
    };
  });
}

function* slicedMedianOf(aligned: Aligned): Sliced<Float64Array> {
  return joinArrays(yield* mapSliced(blocksOf(aligned), medianOf));
}

function* addBand(compared: Compared, options: Of<'band'>, traces: Traces): Sliced<void> {
  const { series, group, label, members, aligned } = compared;
  const bands = yield* mapSliced(blocksOf(aligned), (block) => bandOf(block, options.center, options.spread));
  const [center, low, high] = (['center', 'low', 'high'] as const).map((part) =>
    joinArrays(bands.map((band) => band[part])),
  );
  const area = { x: aligned.x, low, high };
  const runs = members.map(({ run }) => run.id);
  traces.areas.push({ series, group, ...area });
  traces.lines.push({
    series,
    group,
    label,
    role: 'center',
    pieces: [{ x: aligned.x, y: center }],
    band: { aligned, runs, area },
  });
  const failed = yield* mapSliced(members, ({ curve }) => [...nonFiniteXsOf(curve)]);
  const xs = [...new Set(failed.flat())].sort((a, b) => a - b);
  if (xs.length > 0) traces.marks.push({ series, group, kind: 'non-finite', xs });
}

function* addDifferences(
  { series, label, members, aligned }: Compared,
  options: Of<'difference'>,
  groupOf: ReadonlyMap<string, string>,
  traces: Traces,
): Sliced<void> {
  const { reference, operation } = options;
  // A reference that is a group means the median of its runs.
  const ofGroup = aligned.rows.filter(
    (_, row) => reference !== undefined && groupOf.get(members[row].run.id) === reference,
  );
  const isMedian = reference === undefined || ofGroup.length > 0;
  const referenceRow = isMedian ? undefined : members.findIndex(({ run }) => run.id === reference);
  const baseline: Values | undefined =
    referenceRow === undefined
      ? yield* slicedMedianOf(ofGroup.length > 0 ? { x: aligned.x, rows: ofGroup } : aligned)
      : aligned.rows[referenceRow];
  if (!baseline) return void traces.notes.add('The reference run is hidden, or lacks this tag.');
  if (members.length === 1) traces.notes.add('There is no other run to compare with.');
  yield* mapSliced(members, ({ run, curve }, index) => {
    const row = aligned.rows[index];
    const y = new Float64Array(Math.min(row.length, baseline.length));
    const unmarked = new Set(nonFiniteXsOf(curve));
    const shared: number[] = [];
    for (let i = 0; i < y.length; i++) {
      y[i] = operation === 'minus' ? row[i] - baseline[i] : row[i] / baseline[i];
      // The line passes over a step that either side lacks, but breaks at one where the run's own value failed.
      if (Number.isFinite(y[i]) || unmarked.delete(aligned.x[i])) shared.push(i);
    }
    const id = { series, run: run.id };
    const isWhole = shared.length === y.length;
    const piece = isWhole
      ? { x: aligned.x.subarray(0, y.length), y }
      : { x: pick(aligned.x, shared), y: pick(y, shared) };
    const difference = aligned.inexact && { aligned, row: index, referenceRow };
    if (shared.length > 0) traces.lines.push({ ...id, label, role: 'line', pieces: [piece], difference });
    if (unmarked.size > 0) traces.marks.push({ ...id, kind: 'non-finite', xs: [...unmarked] });
  });
}

function* addHeatRows({ series, members, aligned }: Compared, traces: Traces): Sliced<void> {
  const { x } = aligned;
  const usual = yield* slicedMedianOf(aligned);
  const oddest =
    aligned.envelope &&
    (yield* mapSliced(members, ({ curve }, index) => oddestRow(curve, x, aligned.rows[index], usual)));
  const ofOddest = oddest && (yield* slicedMedianOf({ x, rows: oddest }));
  yield* mapSliced(members, ({ run, pieces, curve }, index) => {
    const nearest = aligned.rows[index];
    const y = oddest?.[index] ?? nearest;
    // A cell that shows a run's most extreme point is set against the median of the runs' extremes, and any other
    // against the usual median. So a spike that all ranks share is no deviation, and neither is missing it.
    const median = ofOddest?.map((value, cell) => (y[cell] === nearest[cell] ? usual[cell] : value)) ?? usual;
    const logged = pieces.map(asLogged);
    const origins = aligned.inexact && x.map((at, cell) => originOf(curve, x, cell, y[cell]) ?? at);
    traces.heatRows.push({ series, run: run.id, x, y, origins, median, nonFiniteXs: nonFiniteXsOf(curve), logged });
  });
}

function nonFiniteXsOf({ x, y }: Curve): Float64Array {
  const xs: number[] = [];
  for (let i = 0; i < y.length; i++) if (y[i] - y[i] !== 0) xs.push(x[i]);
  return Float64Array.from(xs);
}
