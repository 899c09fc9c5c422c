import { csvNumber, csvText } from '../../format/encode/csv-cell';
import type { RunsColumn } from './run-columns';
import type { Cell, RunRow } from './run-rows';

const csvCell = (cell: Cell): string => (typeof cell === 'number' ? csvNumber(cell) : csvText(String(cell ?? '')));

/** The header, then a line a row. Numbers are exact, and times are seconds. */
export function* csvLines(
  rows: readonly RunRow[],
  columns: readonly RunsColumn[],
  labelOf: (run: string) => string,
): Generator<string> {
  const line = (cells: Cell[]): string => `${cells.map(csvCell).join(',')}\n`;
  yield line(['Run', ...columns.map(({ title }) => title)]);
  for (const { index, id } of rows) yield line([labelOf(id), ...columns.map(({ cells }) => cells[index])]);
}
