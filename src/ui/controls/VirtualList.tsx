import { type ReactElement, type ReactNode, useRef } from 'react';
import { useVirtualRows } from '../hooks/use-virtual-rows';

const ROW_HEIGHT = 26;

interface VirtualListProps<Row> {
  label: string;
  rows: readonly Row[];
  keyOf(row: Row): string;
  children(row: Row): ReactNode;
}

/** A list of any length: only the rows in view exist. */
export function VirtualList<Row>({ label, rows, keyOf, children }: VirtualListProps<Row>): ReactElement {
  const scroller = useRef<HTMLDivElement>(null);
  const { items } = useVirtualRows(scroller, { count: rows.length, estimateSize: () => ROW_HEIGHT, overscan: 4 });
  return (
    <div ref={scroller} className="list-scroll">
      <ul aria-label={label} style={{ height: rows.length * ROW_HEIGHT }}>
        {items.map(({ index, start }) => (
          <li
            key={keyOf(rows[index])}
            aria-setsize={rows.length}
            aria-posinset={index + 1}
            style={{ top: start, height: ROW_HEIGHT }}
          >
            {children(rows[index])}
          </li>
        ))}
      </ul>
    </div>
  );
}
