import { joinColumns, pickColumns } from '../../model/columns';
import { inAttempt, type Line, type Piece, stretchesIn } from '../../model/line';
import { groupBy } from '../../model/multimap';
import type { Run } from '../../model/run';
import type { Dataset } from '../dataset';
import { pinChart } from '../queries/chart-runs';
import { formulaLine } from '../queries/formula-line';
import { inSlices } from '../slices';
import { type SelectedRun, standingPointsOf } from './selection';

/** Adds formulas to a selection, for each of `runs`. They are worked out as for a chart, when their turn comes. */
export function withFormulas(
  selection: readonly SelectedRun[],
  dataset: Dataset,
  runs: readonly Run[],
  formulas: readonly string[],
): SelectedRun[] {
  const tagsByRun = new Map(selection.map(({ run, tags }) => [run, tags]));
  // `a-b` can be a tag as well as a difference. The formula then gets brackets, so that the two names differ.
  const nameOf = (formula: string): string => (dataset.scalarTags.has(formula) ? `(${formula})` : formula);
  return runs.map((run) => ({
    run,
    tags: tagsByRun.get(run) ?? [],
    formulas: new Map(
      formulas.map((formula) => [nameOf(formula), (latestOnly) => valuesOf(dataset, run, formula, latestOnly)]),
    ),
  }));
}

async function valuesOf(dataset: Dataset, { id }: Run, formula: string, latestOnly: boolean): Promise<Piece[]> {
  const chart = await inSlices(pinChart(dataset, { runs: [id], series: [{ formula }], x: 'step' }, true));
  const [line] = chart.runs.map((run) => formulaLine(chart, run, formula).line);
  return !line ? [] : latestOnly ? standingPointsOf(line) : asWritten(line);
}

/**
 * A formula's points in the order that a tag's would have been written in. A wide table pairs the points of a repeated
 * step by that order.
 */
function asWritten(line: Line): Piece[] {
  const stretches = stretchesIn(line);
  if (stretches.length === 1) return stretches[0].pieces;
  const pieces = stretches.flatMap((stretch) => stretch.pieces).sort((a, b) => a.attempt - b.attempt);
  return [...groupBy(pieces, ({ attempt }) => attempt)].map(([attempt, own]) => {
    const all = joinColumns(own);
    const order = Array.from(all.step.keys()).sort((a, b) => all.wallTime[a] - all.wallTime[b] || 0);
    return inAttempt(pickColumns(all, order), attempt);
  });
}
