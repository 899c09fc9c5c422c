import { align, type Aligned, oddestRow } from '../../analysis/series/align';
import { bandOf, medianOf } from '../../analysis/series/band';
import type { Curve } from '../../analysis/series/curve';
import type { Values } from '../../format/columns/batch';
import { pick } from '../../model/columns';
import { groupBy } from '../../model/multimap';
import type { Run } from '../../model/run';
import type { ChartData, Comparison } from '../../protocol/charts';
import { asLogged, joinCurves, type Points } from './run-points';
import { addOwnTraces, comparedPointsOf, emptyTraces, type RunLine, runLinesOf, type Traces } from './traces';

/** One series over the runs of one group that have it. */
interface Compared {
  series: number;
  group: string;
  members: (RunLine & { pieces: Points[]; curve: Curve })[];
  aligned: Aligned;
}

type Of<Mode> = Extract<Comparison, { mode: Mode }>;

export function buildTraces(data: ChartData, runs: readonly Run[]): Traces {
  const traces = emptyTraces();
  const runLines = runLinesOf(data, runs, traces);
  const { comparison } = data;
  if (comparison.mode === 'overlay') {
    for (const runLine of runLines) addOwnTraces(runLine, data, traces);
    return traces;
  }
  const groupOf = new Map(data.groups.flatMap(({ name, runs }) => runs.map((run) => [run, name])));
  // A chosen reference serves every group, so they are lined up together.
  const hasReference = comparison.mode === 'difference' && comparison.reference !== undefined;
  for (const [series, ofSeries] of groupBy(runLines, (each) => each.series)) {
    for (const [group, own] of groupBy(ofSeries, ({ run }) => (hasReference ? '' : groupOf.get(run.name)))) {
      if (comparison.mode === 'band' && (group === undefined || own.length === 1)) {
        for (const runLine of own) addOwnTraces(runLine, data, traces);
        continue;
      }
      const members = own.flatMap((runLine) => {
        const pieces = comparedPointsOf(runLine, data);
        return pieces.length > 0 ? [{ ...runLine, pieces, curve: joinCurves(pieces) }] : [];
      });
      if (members.length === 0) continue;
      const compared = { series, group: group ?? '', members, aligned: align(members.map(({ curve }) => curve)) };
      if (comparison.mode === 'band') addBand(compared, comparison, data, traces);
      else if (comparison.mode === 'difference') addDifferences(compared, comparison, traces);
      else addHeatRows(compared, traces);
    }
  }
  return traces;
}

function addBand(compared: Compared, options: Of<'band'>, data: ChartData, traces: Traces): void {
  const { series, group, members, aligned } = compared;
  const { center, low, high } = bandOf(aligned, options.center, options.spread);
  const area = { x: aligned.x, low, high };
  const runs = members.map(({ run }) => run.name);
  traces.areas.push({ series, group, ...area });
  traces.lines.push({
    series,
    group,
    role: 'center',
    pieces: [{ x: aligned.x, y: center }],
    band: { aligned, runs, area },
  });
  const xs = [...new Set(members.flatMap(({ curve }) => [...nonFiniteXsOf(curve)]))].sort((a, b) => a - b);
  if (xs.length > 0) traces.marks.push({ series, group, kind: 'non-finite', xs });
  for (const member of members) {
    if (options.drawnOver.includes(member.run.name)) addOwnTraces(member, data, traces, { withRaw: false });
  }
}

function addDifferences({ series, members, aligned }: Compared, options: Of<'difference'>, traces: Traces): void {
  const { reference, operation } = options;
  const baseline: Values | undefined =
    reference === undefined ? medianOf(aligned) : aligned.rows[members.findIndex(({ run }) => run.name === reference)];
  if (!baseline) return void traces.notes.add(`${reference} is hidden, or lacks this tag.`);
  if (members.length === 1) traces.notes.add('A run with no other to compare with differs from itself by nothing.');
  members.forEach(({ run, curve }, index) => {
    const row = aligned.rows[index];
    const y = new Float64Array(Math.min(row.length, baseline.length));
    const unmarked = new Set(nonFiniteXsOf(curve));
    const shared: number[] = [];
    for (let i = 0; i < y.length; i++) {
      y[i] = operation === 'minus' ? row[i] - baseline[i] : row[i] / baseline[i];
      // The line passes over a step that either side lacks, but breaks at one where the run's own value failed.
      if (Number.isFinite(y[i]) || unmarked.delete(aligned.x[i])) shared.push(i);
    }
    const id = { series, run: run.name };
    const isWhole = shared.length === y.length;
    const piece = isWhole
      ? { x: aligned.x.subarray(0, y.length), y }
      : { x: pick(aligned.x, shared), y: pick(y, shared) };
    if (shared.length > 0) traces.lines.push({ ...id, role: 'line', pieces: [piece] });
    if (unmarked.size > 0) traces.marks.push({ ...id, kind: 'non-finite', xs: [...unmarked] });
  });
}

function addHeatRows({ series, members, aligned }: Compared, traces: Traces): void {
  const { x } = aligned;
  const usual = medianOf(aligned);
  const oddest = aligned.envelope && members.map(({ curve }, index) => oddestRow(curve, x, aligned.rows[index], usual));
  const ofOddest = oddest && medianOf({ x, rows: oddest });
  members.forEach(({ run, pieces, curve }, index) => {
    const nearest = aligned.rows[index];
    const y = oddest?.[index] ?? nearest;
    // Like is compared with like: an odd step that the ranks share is no deviation, nor is not having logged it.
    const median = ofOddest?.map((value, cell) => (y[cell] === nearest[cell] ? usual[cell] : value)) ?? usual;
    const logged = pieces.map(asLogged);
    traces.heatRows.push({ series, run: run.name, x, y, median, nonFiniteXs: nonFiniteXsOf(curve), logged });
  });
}

function nonFiniteXsOf({ x, y }: Curve): Float64Array {
  const xs: number[] = [];
  for (let i = 0; i < y.length; i++) if (y[i] - y[i] !== 0) xs.push(x[i]);
  return Float64Array.from(xs);
}
