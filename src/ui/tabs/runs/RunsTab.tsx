import { type ReactElement, useMemo } from 'react';
import { selectIsLoading, useStore } from '../../../store/store';
import { Button } from '../../controls/Button';
import { NoRunMatches } from '../../shell/sidebar/NoRunMatches';
import { RowCount } from './RowCount';
import { selectHidesPlots, setRunsTab } from './runs-view';
import { RunsGrid } from './RunsGrid';
import { RunsPlots } from './RunsPlots';
import { RunsToolbar } from './RunsToolbar';
import { useLater } from './use-later';
import { type RunsTable, useRunsTable } from './use-runs-table';
import './runs.css';

export function RunsTab(): ReactElement {
  const table = useRunsTable();
  if (table.allRows.length === 0) return <NoRuns />;
  return (
    <div className="runs-tab">
      <RunsToolbar table={table} />
      {table.isReady && <Body table={table} />}
    </div>
  );
}

function Body({ table }: { table: RunsTable }): ReactElement {
  const { allRows, rows, columns } = table;
  const hidesPlots = useStore(selectHidesPlots);
  const grid = useLater(useMemo(() => ({ allRows, rows, columns }), [allRows, rows, columns]));
  return (
    <div className="tab-page">
      {!hidesPlots && allRows.length > 1 && <RunsPlots table={table} />}
      <RowCount table={table} />
      {grid && grid.rows.length > 0 && <RunsGrid {...grid} />}
      {rows.length === 0 && (
        <div className="message">
          <h2>No run is left</h2>
          <Button onClick={() => setRunsTab({ filter: undefined, brushes: undefined, best: undefined })}>
            Show all rows
          </Button>
        </div>
      )}
    </div>
  );
}

function NoRuns(): ReactElement {
  const [isLoading, hasRuns] = [useStore(selectIsLoading), useStore(({ catalog }) => catalog.runs.length > 0)];
  if (!hasRuns) return <p className="message">{isLoading ? 'Reading…' : 'These logs hold no runs.'}</p>;
  return <NoRunMatches />;
}
