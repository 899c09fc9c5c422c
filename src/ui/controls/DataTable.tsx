import { ArrowDown, ArrowUp } from 'lucide-react';
import { type ComponentProps, type CSSProperties, type ReactElement, type ReactNode, useMemo, useRef } from 'react';
import { compareValues } from '../../model/natural-order';
import type { Sort } from '../../store/view/view';
import { useIsNarrow, useSize } from '../hooks/use-size';
import { useVirtualRows } from '../hooks/use-virtual-rows';

export type Cell = string | number | boolean | null | undefined;

export interface Column<Row> {
  id: string;
  title: string;
  /** Stands beside the title. */
  mark?: ReactNode;
  /** In pixels. A column that wraps takes what the others leave, and at least this. */
  width: number;
  /** What it sorts by, and what it shows if there is no `render`. */
  value(row: Row): Cell;
  render?(row: Row): ReactNode;
  style?(row: Row): CSSProperties | undefined;
  isNumeric?: boolean;
  wraps?: boolean;
  /** On a narrow screen or in a narrow box it comes last. */
  isMinor?: boolean;
}

interface DataTableProps<Row> {
  label: string;
  rows: readonly Row[];
  columns: readonly Column<Row>[];
  sort: Sort | undefined;
  onSort(sort: Sort): void;
  rowProps?(row: Row): ComponentProps<'tr'>;
  className?: string;
}

const ROW_HEIGHT = 30;
const NARROW_PX = 760;
const isBlank = (cell: Cell): cell is null | undefined => cell === null || cell === undefined || Number.isNaN(cell);

/** Numbers come before text, and blanks last in either direction. */
export function sortRows<Row>(
  rows: readonly Row[],
  columns: readonly Pick<Column<Row>, 'id' | 'value'>[],
  sort: Sort | undefined,
): readonly Row[] {
  const column = columns.find(({ id }) => id === sort?.column);
  if (!column) return rows;
  const direction = sort?.isDescending ? -1 : 1;
  const compare = (a: Cell, b: Cell): number => {
    if (isBlank(a) || isBlank(b)) return Number(isBlank(a)) - Number(isBlank(b));
    return Number(typeof b === 'number') - Number(typeof a === 'number') || direction * compareValues(a, b);
  };
  return rows
    .map((row) => ({ row, cell: column.value(row) }))
    .sort((a, b) => compare(a.cell, b.cell))
    .map(({ row }) => row);
}

/** A sortable table of any length: only the rows in view exist. */
export function DataTable<Row>({
  label,
  rows,
  columns: given,
  sort,
  onSort,
  rowProps,
  className = '',
}: DataTableProps<Row>): ReactElement {
  const scroller = useRef<HTMLDivElement>(null);
  const minWidth = given.reduce((sum, { width }) => sum + width, 0);
  const room = useSize(scroller)?.width ?? Infinity;
  const isNarrow = useIsNarrow() || room < Math.min(minWidth, NARROW_PX);
  const columns = isNarrow ? given.toSorted((a, b) => Number(!!a.isMinor) - Number(!!b.isMinor)) : given;
  const { id, value } = columns.find(({ id }) => id === sort?.column) ?? {};
  const sorted = useMemo(() => sortRows(rows, id && value ? [{ id, value }] : [], sort), [rows, id, value, sort]);
  const { virtualizer, items } = useVirtualRows(scroller, {
    count: sorted.length,
    estimateSize: () => ROW_HEIGHT,
    overscan: 4,
  });
  const spacer = (height: number): ReactNode => height > 0 && <tr aria-hidden style={{ height }} />;
  return (
    <div ref={scroller} className={`table-scroll ${className}`} role="group" aria-label={label} tabIndex={0}>
      <table className="table" aria-label={label} aria-rowcount={rows.length + 1} style={{ minWidth }}>
        <thead>
          <tr aria-rowindex={1}>
            {columns.map((column) => (
              <Heading key={column.id} column={column} sort={sort} onSort={onSort} />
            ))}
          </tr>
        </thead>
        <tbody>
          {spacer(items[0]?.start ?? 0)}
          {items.map(({ index }) => (
            <tr
              key={index}
              ref={virtualizer.measureElement}
              data-index={index}
              aria-rowindex={index + 2}
              {...rowProps?.(sorted[index])}
            >
              {columns.map(({ id, value, render, style, isNumeric, wraps }) => (
                <td
                  key={id}
                  className={isNumeric ? 'numeric' : wraps ? 'wraps' : undefined}
                  style={style?.(sorted[index])}
                >
                  {render ? render(sorted[index]) : String(value(sorted[index]) ?? '')}
                </td>
              ))}
            </tr>
          ))}
          {spacer(virtualizer.getTotalSize() - (items.at(-1)?.end ?? 0))}
        </tbody>
      </table>
    </div>
  );
}

function Heading<Row>({
  column,
  sort,
  onSort,
}: { column: Column<Row> } & Pick<DataTableProps<Row>, 'sort' | 'onSort'>): ReactElement {
  const { id, title, mark, width, isNumeric, wraps } = column;
  const own = sort?.column === id ? sort : undefined;
  const Arrow = own?.isDescending ? ArrowDown : ArrowUp;
  return (
    <th
      scope="col"
      className={isNumeric ? 'numeric' : undefined}
      style={{ width: wraps ? undefined : width }}
      aria-sort={own && (own.isDescending ? 'descending' : 'ascending')}
    >
      <button
        type="button"
        title={title}
        onClick={() => onSort({ column: id, isDescending: own ? !own.isDescending : false })}
      >
        {mark}
        <span className="clip">{title}</span>
        {own && <Arrow aria-hidden />}
      </button>
    </th>
  );
}
