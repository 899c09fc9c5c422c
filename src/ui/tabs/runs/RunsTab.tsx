import { type ReactElement, useMemo } from 'react';
import { selectIsLoading, useStore } from '../../../store/store';
import { type ListedVariant, useVariants } from '../../comparison/use-comparison';
import { Button } from '../../controls/Button';
import { NoRunMatches } from '../../shell/sidebar/NoRunMatches';
import { RowCount } from './RowCount';
import { selectHidesPlots, setRunsTab } from './runs-view';
import { RunsComparison } from './RunsComparison';
import { RunsGrid } from './RunsGrid';
import { RunsPlots } from './RunsPlots';
import { RunsToolbar } from './RunsToolbar';
import { useInTurn } from '../../hooks/turns';
import { type RunsTable, useRunsTable } from './use-runs-table';
import './runs.css';

const ROW_HEIGHT = 30;
/** The headings, and a scroll bar. */
const TABLE_CHROME = 48;
const LEAST_ROOM = 240;

export function RunsTab(): ReactElement {
  const table = useRunsTable();
  const variants = useVariants(
    useStore(({ view }) => view.runFilter),
    useStore(({ view }) => view.grouping),
  );
  const hasSeeds = variants.length > 1 && variants.some(({ trials }) => trials.length > 1);
  const showsComparison = useStore(({ view }) => view.runsTab.showsComparison) ?? hasSeeds;
  if (table.allRows.length === 0) return <NoRuns />;
  return (
    <div className="runs-tab">
      <RunsToolbar table={table} showsComparison={showsComparison} />
      {table.isReady && (
        <Body table={table} variants={showsComparison && table.allRows.length > 1 ? variants : undefined} />
      )}
    </div>
  );
}

function Body({ table, variants }: { table: RunsTable; variants: ListedVariant[] | undefined }): ReactElement {
  const { allRows, rows, columns } = table;
  const hidesPlots = useStore(selectHidesPlots);
  const grid = useInTurn(useMemo(() => ({ allRows, rows, columns }), [allRows, rows, columns]));
  // The table keeps its room as rows drop out, or a brush would move the plot under the pointer.
  const height = TABLE_CHROME + ROW_HEIGHT * Math.max(2, allRows.length);
  return (
    <div className="tab-page">
      {variants && <RunsComparison variants={variants} />}
      <RowCount table={table} />
      <div className="runs-room" style={{ height, minHeight: Math.min(height, LEAST_ROOM) }}>
        {grid && grid.rows.length > 0 && <RunsGrid {...grid} />}
        {rows.length === 0 && (
          <div className="message">
            <h2>The filters hide every run</h2>
            <Button onClick={() => setRunsTab({ filter: undefined, brushes: undefined, best: undefined })}>
              Show all rows
            </Button>
          </div>
        )}
      </div>
      {!hidesPlots && allRows.length > 1 && <RunsPlots table={table} />}
    </div>
  );
}

function NoRuns(): ReactElement {
  const [isLoading, hasRuns] = [useStore(selectIsLoading), useStore(({ catalog }) => catalog.runs.length > 0)];
  if (!hasRuns) return <p className="message">{isLoading ? 'Reading…' : 'These logs hold no runs.'}</p>;
  return <NoRunMatches />;
}
