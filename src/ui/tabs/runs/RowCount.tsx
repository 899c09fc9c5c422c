import { ChartLine } from 'lucide-react';
import type { ReactElement } from 'react';
import { formatCell } from '../../../analysis/experiments/run-columns';
import { runIdsOf } from '../../../analysis/experiments/run-rows';
import { formatCount, plural } from '../../../analysis/format-number';
import { updateView, useStore } from '../../../store/store';
import type { View } from '../../../store/view/view';
import { Button } from '../../controls/Button';
import { Chip } from '../../controls/fields';
import { setForColumn, setRunsTab } from './runs-view';
import type { RunsTable } from './use-runs-table';

/** How many rows are left, what narrowed them, and the way from them to the charts. */
export function RowCount({ table }: { table: RunsTable }): ReactElement {
  const { rows, allRows, allColumns, keptColumns, columns } = table;
  const { brushes, best } = useStore(({ view }) => view.runsTab);
  const all = plural(allRows.length, allRows.every(({ isJob }) => isJob) ? 'job' : 'run');
  const judged = allColumns.find(({ id }) => id === best?.column);
  const selection = (): View['selection'] =>
    rows.length === allRows.length ? { mode: 'except', runs: [] } : { mode: 'only', runs: runIdsOf(rows) };
  return (
    <div className="row wrap row-count">
      <output>
        <strong>{rows.length < allRows.length ? `${formatCount(rows.length)} of ${all}` : all}</strong>
      </output>
      {columns.length < keptColumns.length && (
        <span className="muted">· {formatCount(keptColumns.length - columns.length)} more under Columns</span>
      )}
      {allColumns.map((column) => {
        const ends = brushes?.[column.id]?.map((end) => formatCell(column, end));
        return (
          ends && (
            <Chip
              key={column.id}
              removeLabel={`Clear the range of ${column.title}`}
              onRemove={() => setForColumn('brushes', column.id, undefined)}
            >
              {column.title}: {[...new Set(ends)].join(' to ')}
            </Chip>
          )
        );
      })}
      {best && judged && (
        <Chip removeLabel="Stop keeping only the best" onRemove={() => setRunsTab({ best: undefined })}>
          {formatCount(best.count)} {best.isGreatest ? 'highest' : 'lowest'} in {judged.title}
        </Chip>
      )}
      {allRows.length > 1 && (
        <div className="row toolbar-end">
          <Button look="quiet" disabled={rows.length === 0} onClick={() => updateView({ selection: selection() })}>
            Tick only these
          </Button>
          <Button
            icon={ChartLine}
            disabled={rows.length === 0}
            onClick={() => updateView({ selection: selection(), tab: 'charts' })}
          >
            Chart these
          </Button>
        </div>
      )}
    </div>
  );
}
