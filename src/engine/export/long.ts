import { sliceColumns } from '../../model/columns';
import { ReadAhead } from '../storage/pin';
import { type RowBlock, BLOCK_ROWS, COLUMNS, type Table } from './rows';
import { namesIn, piecesOf, pointCountOf, type SelectedRun } from './selection';

/** A row per point. */
export function longTable(selection: readonly SelectedRun[], latestOnly: boolean): Table {
  const { run, rank, wallTime, name, step, value } = COLUMNS;
  return { columns: [run, rank, wallTime, name, step, value], blocks: longBlocks(selection, latestOnly) };
}

/** The long table without its first two columns, for a file whose name says which rank it holds. */
export function rankTable(selected: SelectedRun, latestOnly: boolean): Table {
  const { columns, blocks } = longTable([selected], latestOnly);
  async function* narrowed(): AsyncGenerator<RowBlock> {
    for await (const block of blocks) yield { ...block, cells: block.cells.slice(2) };
  }
  return { columns: columns.slice(2), blocks: narrowed() };
}

async function* longBlocks(selection: readonly SelectedRun[], latestOnly: boolean): AsyncGenerator<RowBlock> {
  const series = selection.flatMap((selected) =>
    namesIn(selected).map((tag) => ({ selected, run: selected.run, tag })),
  );
  const ahead = new ReadAhead(series, ({ run, tag }) => [{ run, tags: [tag] }], true);
  for (const [seriesDone, { selected, run, tag }] of series.entries()) {
    await ahead.before(seriesDone);
    const points = pointCountOf(run, tag);
    let pointsDone = 0;
    for await (const piece of piecesOf(selected, tag, latestOnly)) {
      for (let start = 0; start < piece.step.length; start += BLOCK_ROWS) {
        const { wallTime, step, value } = sliceColumns(piece, start, start + BLOCK_ROWS);
        pointsDone += step.length;
        yield {
          rows: step.length,
          cells: [run.name, run.rank ?? null, { values: wallTime }, tag, { values: step }, { values: value }],
          share: (seriesDone + Math.min(1, pointsDone / points)) / series.length,
        };
      }
    }
  }
}
