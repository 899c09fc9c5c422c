import { formatCell, type RunsColumn } from '../../../analysis/experiments/run-columns';
import type { RunRow } from '../../../analysis/experiments/run-rows';
import { setHighlight } from '../../../store/hover';
import { selectLabelOf } from '../../../store/selectors/runs';
import { useStore } from '../../../store/store';
import { PathText } from '../../controls/labels';
import { showTooltip } from '../../plot/Tooltip';
import { highlightOf } from './run-scenes';

const MAX_CHARACTERS = 40;

export function leaveRow(): void {
  setHighlight(undefined);
  showTooltip(undefined);
}

/** Names a row beside a point of the window, and highlights it everywhere. */
export function pointAtRow(row: RunRow, columns: RunsColumn[], at: { x: number; y: number; isSpoken?: boolean }): void {
  setHighlight(highlightOf(row));
  const content = (
    <>
      <strong className="row">
        <PathText text={selectLabelOf(useStore.getState())(row.id)} />
      </strong>
      <table>
        <tbody>
          {[...new Set(columns)].map((column) => (
            <tr key={column.id}>
              <td className="muted clip">{column.title}</td>
              <td>{formatCell(column, column.cells[row.index]).slice(0, MAX_CHARACTERS) || 'none'}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </>
  );
  showTooltip({ ...at, content });
}

/** Undefined if none is within `reach` pixels. */
export function nearestRow(rows: RunRow[], reach: number, distanceOf: (row: RunRow) => number): RunRow | undefined {
  let nearest: RunRow | undefined;
  for (const row of rows) {
    const distance = distanceOf(row);
    if (distance <= reach) [nearest, reach] = [row, distance];
  }
  return nearest;
}
