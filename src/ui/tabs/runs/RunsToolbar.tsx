import { ChartScatter, Columns3, Download, Palette, Scale, Trophy } from 'lucide-react';
import { type ReactElement, useId } from 'react';
import { csvLines } from '../../../analysis/experiments/runs-csv';
import { LIMITS } from '../../../format/limits';
import { selectLabelOf } from '../../../store/selectors/runs';
import { useStore } from '../../../store/store';
import { Button } from '../../controls/Button';
import { sortRows } from '../../controls/DataTable';
import { download } from '../../controls/download';
import { Check } from '../../controls/fields';
import { limitedTo, Mistake } from '../../controls/mistakes';
import { Popover } from '../../controls/overlays';
import { inTurn } from '../../hooks/turns';
import { GroupBy } from '../../shell/sidebar/GroupBy';
import { ColumnChooser } from './ColumnChooser';
import { KeepBest } from './KeepBest';
import { selectHidesPlots, setRunsTab } from './runs-view';
import { gridColumns } from './RunsGrid';
import type { RunsTable } from './use-runs-table';

const CELLS_PER_TASK = 10_000;

async function exportCsv({ rows, keptColumns }: RunsTable): Promise<void> {
  const state = useStore.getState();
  const sorted = sortRows(rows, gridColumns(keptColumns, []), state.view.runsTab.sort);
  const linesPerTask = Math.ceil(CELLS_PER_TASK / (keptColumns.length + 1));
  const parts: Blob[] = [];
  const lines: string[] = [];
  for (const line of csvLines(sorted, keptColumns, selectLabelOf(state))) {
    if (lines.push(line) < linesPerTask) continue;
    parts.push(new Blob([lines.splice(0).join('')]));
    await new Promise<void>((resolve) => inTurn(resolve));
  }
  download(new Blob([...parts, lines.join('')], { type: 'text/csv' }), 'runs.csv');
}

export function RunsToolbar({ table, showsComparison }: { table: RunsTable; showsComparison: boolean }): ReactElement {
  const { filter = '', onlyDiffering = false } = useStore(({ view }) => view.runsTab);
  const hidesPlots = useStore(selectHidesPlots);
  const problemId = useId();
  const hasSeveral = table.allRows.length > 1;
  return (
    <div className="toolbar runs-toolbar">
      <div className="row wrap">
        <div className="pattern">
          <input
            type="text"
            aria-label="Filter rows"
            placeholder="Filter rows, as in lr<0.01 adam"
            spellCheck={false}
            autoComplete="off"
            aria-invalid={table.filterProblem !== undefined}
            aria-describedby={table.filterProblem && problemId}
            {...limitedTo(LIMITS.patternLength)}
            value={filter}
            onChange={({ target }) => setRunsTab({ filter: target.value || undefined }, 'row filter')}
          />
          <Mistake id={problemId} problem={table.filterProblem} floats />
        </div>
        <Popover label="Choose columns" trigger={<Button icon={Columns3}>Columns</Button>}>
          {() => <ColumnChooser table={table} />}
        </Popover>
        {hasSeveral && (
          <>
            <Popover label="Keep the best" trigger={<Button icon={Trophy}>Keep the best</Button>}>
              {(close) => <KeepBest columns={table.allColumns} onDone={close} />}
            </Popover>
            <Check
              label="Only columns that differ"
              isOn={onlyDiffering}
              onChange={(isOn) => setRunsTab({ onlyDiffering: isOn || undefined })}
            />
          </>
        )}
        <div className="row toolbar-end">
          {hasSeveral && (
            <>
              <Popover
                label="Colour and group"
                trigger={
                  <Button look="quiet" icon={Palette}>
                    Colour and group
                  </Button>
                }
              >
                {() => <GroupBy />}
              </Popover>
              <Button
                look="quiet"
                icon={Scale}
                aria-pressed={showsComparison}
                onClick={() => setRunsTab({ showsComparison: !showsComparison })}
              >
                Compare
              </Button>
              <Button
                look="quiet"
                icon={ChartScatter}
                aria-pressed={!hidesPlots}
                onClick={() => setRunsTab({ hidesPlots: !hidesPlots })}
              >
                Plots
              </Button>
            </>
          )}
          <Button look="quiet" icon={Download} aria-label="Export as CSV" onClick={() => void exportCsv(table)}>
            CSV
          </Button>
        </div>
      </div>
    </div>
  );
}
