import { useVirtualizer, type VirtualItem, type Virtualizer } from '@tanstack/react-virtual';
import { type RefObject, useDeferredValue } from 'react';
import { useUnfinished } from './turns';
import { type Size, useSize } from './use-size';

interface RowOptions {
  count: number;
  estimateSize(index: number): number;
  overscan: number;
}

interface VirtualRows {
  virtualizer: Virtualizer<HTMLDivElement, Element>;
  /** The rows in view. */
  items: VirtualItem[];
}

/**
 * Virtual rows in a scroller of a known `size`. Waiting for the size avoids a forced layout, and the first rows are
 * deferred, so that React can render them in slices.
 */
export function useRowsIn(
  scroller: RefObject<HTMLDivElement | null>,
  size: Size | undefined,
  options: RowOptions,
): VirtualRows {
  const virtualizer = useVirtualizer({
    ...options,
    getScrollElement: () => (size ? scroller.current : null),
    useFlushSync: false,
  });
  const items = virtualizer.getVirtualItems();
  const isShown = useDeferredValue(items.length > 0);
  useUnfinished(items.length > 0 && !isShown);
  return { virtualizer, items: isShown ? items : [] };
}

export function useVirtualRows(scroller: RefObject<HTMLDivElement | null>, options: RowOptions): VirtualRows {
  return useRowsIn(scroller, useSize(scroller), options);
}
