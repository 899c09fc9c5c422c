import { type ReactElement, type ReactNode, useEffect, useRef } from 'react';
import { useVirtualRows } from '../hooks/use-virtual-rows';

const ROW_HEIGHT = 26;

interface VirtualListProps<Row> {
  label: string;
  rows: readonly Row[];
  keyOf(row: Row): string;
  children(row: Row, index: number): ReactNode;
  /** Each new object scrolls to that row, and focuses its first control. */
  focus?: { index: number };
}

/** A list of any length: only the rows in view exist. */
export function VirtualList<Row>({ label, rows, keyOf, children, focus }: VirtualListProps<Row>): ReactElement {
  const scroller = useRef<HTMLDivElement>(null);
  const { virtualizer, items } = useVirtualRows(scroller, {
    count: rows.length,
    estimateSize: () => ROW_HEIGHT,
    overscan: 4,
  });
  const focused = useRef(focus);
  useEffect(() => focus && virtualizer.scrollToIndex(focus.index), [focus, virtualizer]);
  // A distant row exists only after the scroll.
  useEffect(() => {
    if (!focus || focused.current === focus) return;
    const control = scroller.current?.querySelector<HTMLElement>(`[aria-posinset="${focus.index + 1}"] button`);
    control?.focus({ preventScroll: true });
    if (control) focused.current = focus;
  });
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
            {children(rows[index], index)}
          </li>
        ))}
      </ul>
    </div>
  );
}
