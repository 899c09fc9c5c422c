import { History } from 'lucide-react';
import { memo, type ReactElement, type ReactNode, useMemo, useState } from 'react';
import { formatCell, type RunsColumn } from '../../../analysis/experiments/run-columns';
import { runIdsOf, type RunRow } from '../../../analysis/experiments/run-rows';
import { plural } from '../../../analysis/format-number';
import { highlighting } from '../../../store/hover';
import { selectLabelOf } from '../../../store/selectors/runs';
import { useStore } from '../../../store/store';
import { type Column, DataTable } from '../../controls/DataTable';
import { PathText, Swatch } from '../../controls/labels';
import { RunsCheckbox } from '../../controls/RunsCheckbox';
import { useColors } from '../../plot/colors';
import { highlightOf } from './run-scenes';
import { setRunsTab } from './runs-view';

/** Widths are judged from the first rows. */
const MEASURED_ROWS = 40;
/** In a longer table, cells far to the side are left blank until they are scrolled to. */
const MAX_ROWS_IN_FULL = 100;
const SCROLL_STEP = 200;
const MAX_CELL_CHARACTERS = 1000;

function widthFor(texts: string[], chrome: number, most: number): number {
  return Math.round(Math.min(most, chrome + 8.2 * Math.max(6, ...texts.map(({ length }) => length))));
}

function NameCell({ row }: { row: RunRow }): ReactElement {
  const [labelOf, colors] = [useStore(selectLabelOf), useColors()];
  const runs = runIdsOf([row]);
  return (
    <label className="check">
      <RunsCheckbox runs={runs} />
      <Swatch color={row.isJob ? colors.ofGroup(row.id) : colors.ofRun(row.id)} />
      <PathText text={labelOf(row.id)} />
      {row.isJob && <span className="small muted rank-count">{plural(runs.length, 'rank')}</span>}
    </label>
  );
}

/** Memoised, so that scrolling renders only the new cells. */
const ValueCell = memo(function ValueCell({ column, index }: { column: RunsColumn; index: number }): ReactNode {
  const [cell, note] = [column.cells[index], column.notes?.get(index)];
  const text = formatCell(column, cell).slice(0, MAX_CELL_CHARACTERS);
  const whole = column.unit === 'number' && typeof cell === 'number' ? String(cell) : text;
  return (
    (text || note) && (
      <span title={note ?? whole}>
        {note && <History role="img" aria-label={note} />}
        {text}
      </span>
    )
  );
});

/**
 * The table's columns. That of the names sorts by index: rows are in natural order already, and that is far quicker.
 */
export function gridColumns(columns: readonly RunsColumn[], allRows: readonly RunRow[]): Column<RunRow>[] {
  const measured = allRows.slice(0, MEASURED_ROWS);
  const hasJobs = allRows.some(({ isJob }) => isJob);
  const names = measured.map(({ name }) => name);
  return [
    {
      id: 'name',
      title: hasJobs ? 'Job or run' : 'Run',
      width: widthFor(names, hasJobs ? 126 : 66, Math.min(320, 0.45 * innerWidth)),
      value: ({ index }) => index,
      render: (row) => <NameCell row={row} />,
    },
    ...columns.map((column): Column<RunRow> => {
      const texts = measured.map(({ index }) => formatCell(column, column.cells[index]));
      return {
        id: column.id,
        title: column.title,
        width: Math.max(
          widthFor(texts, column.notes?.size ? 44 : 26, 220),
          Math.min(320, 42 + 6.4 * column.title.length),
        ),
        isNumeric: column.cells.every((cell) => cell === undefined || typeof cell === 'number'),
        value: ({ index }) => column.cells[index],
        render: ({ index }) => <ValueCell column={column} index={index} />,
      };
    }),
  ];
}

interface RunsGridProps {
  allRows: RunRow[];
  rows: RunRow[];
  columns: RunsColumn[];
}

/** Blanks the cells that are far to either side of what is in view. */
function windowed(columns: Column<RunRow>[], scrollLeft: number): Column<RunRow>[] {
  let right = 0;
  return columns.map((column, at) => {
    right += column.width;
    const isNear = at === 0 || (right > scrollLeft && right - column.width < scrollLeft + SCROLL_STEP + innerWidth);
    return isNear ? column : { ...column, render: () => null };
  });
}

export const RunsGrid = memo(function RunsGrid({ allRows, rows, columns }: RunsGridProps): ReactElement {
  const sort = useStore(({ view }) => view.runsTab.sort);
  const [scrollLeft, setScrollLeft] = useState(0);
  const all = useMemo(() => gridColumns(columns, allRows), [columns, allRows]);
  const isLarge = allRows.length > MAX_ROWS_IN_FULL;
  const drawn = useMemo(() => (isLarge ? windowed(all, scrollLeft) : all), [all, isLarge, scrollLeft]);
  return (
    <div
      className="runs-grid"
      onScrollCapture={({ target }) =>
        setScrollLeft(SCROLL_STEP * Math.floor((target as Element).scrollLeft / SCROLL_STEP))
      }
    >
      <DataTable
        className="runs-table"
        label="Table of runs"
        rows={rows}
        columns={drawn}
        sort={sort}
        onSort={(sort) => setRunsTab({ sort })}
        rowProps={(row) => highlighting(highlightOf(row))}
      />
    </div>
  );
});
