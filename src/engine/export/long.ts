import { countPoints, sliceColumns } from '../../model/columns';
import { type RowBlock, BLOCK_ROWS, COLUMNS, type Table } from './rows';
import { pointsOf, type SelectedRun } from './selection';

/** A row per point. */
export function longTable(selection: readonly SelectedRun[], latestOnly: boolean): Table {
  const { run, rank, wallTime, name, step, value } = COLUMNS;
  return { columns: [run, rank, wallTime, name, step, value], blocks: longBlocks(selection, latestOnly) };
}

/** The long table without its first two columns, for a file whose name says which rank it holds. */
export function rankTable(selected: SelectedRun, latestOnly: boolean): Table {
  const { columns, blocks } = longTable([selected], latestOnly);
  function* narrowed(): Generator<RowBlock> {
    for (const block of blocks) yield { ...block, cells: block.cells.slice(2) };
  }
  return { columns: columns.slice(2), blocks: narrowed() };
}

function* longBlocks(selection: readonly SelectedRun[], latestOnly: boolean): Generator<RowBlock> {
  const series = selection.reduce((count, { tags }) => count + tags.length, 0);
  let seriesDone = 0;
  for (const { run, tags } of selection) {
    for (const tag of tags) {
      const pieces = pointsOf(run, tag, latestOnly);
      const points = countPoints(pieces);
      let pointsDone = 0;
      for (const piece of pieces) {
        for (let start = 0; start < piece.step.length; start += BLOCK_ROWS) {
          const { wallTime, step, value } = sliceColumns(piece, start, start + BLOCK_ROWS);
          pointsDone += step.length;
          yield {
            rows: step.length,
            cells: [run.name, run.rank ?? null, { values: wallTime }, tag, { values: step }, { values: value }],
            share: (seriesDone + pointsDone / points) / series,
          };
        }
      }
      seriesDone++;
    }
  }
}
