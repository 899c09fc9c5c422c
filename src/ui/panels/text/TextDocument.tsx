import { useVirtualizer } from '@tanstack/react-virtual';
import { type ReactElement, useCallback, useEffect, useRef } from 'react';
import type { RunText } from '../../../protocol/items';
import { TextBlock } from './TextBlock';

const LINE_HEIGHT = 18;

export const matchCount = ({ matches }: RunText): number => matches.reduce((sum, count) => sum + count, 0);

/** The index of the match that `moves` steps lead to, wrapping round at both ends. */
export function matchAfter(text: RunText, moves: number): number {
  const count = matchCount(text);
  return ((moves % count) + count) % count;
}

function placeOfMatch(text: RunText, moves: number): { block: number; nth: number } {
  let nth = matchAfter(text, moves);
  const block = text.matches.findIndex((count) => nth < count || ((nth -= count), false));
  return { block, nth };
}

interface TextDocumentProps {
  label: string;
  text: RunText;
  search: string;
  /** How often the user went to the next match, less how often to the one before. */
  moves: number;
}

/** A text of any length: only the blocks in view exist. */
export function TextDocument({ label, text, search, moves }: TextDocumentProps): ReactElement {
  const scroller = useRef<HTMLDivElement>(null);
  const { blocks } = text;
  const heightOf = (index: number): number => blocks[index].lines * LINE_HEIGHT;
  const virtualizer = useVirtualizer({
    count: blocks.length,
    getScrollElement: () => scroller.current,
    estimateSize: heightOf,
    overscan: 1,
    useFlushSync: false,
  });
  const match = placeOfMatch(text, moves);
  /** The current match is scrolled to once, and not again when the user scrolls back to its block. */
  const isSought = useRef(false);
  useEffect(() => {
    isSought.current = match.block >= 0;
    if (match.block >= 0 && !virtualizer.getVirtualIndexes().includes(match.block))
      scroller.current?.scrollTo(0, virtualizer.measurementsCache[match.block].start);
  }, [virtualizer, match.block, match.nth, search]);
  const reveal = useCallback((mark: Element): void => {
    // By the second frame, the blocks around it have been measured and have moved to their places.
    const center = (): void => {
      const box = scroller.current;
      if (!box || !mark.isConnected || !isSought.current) return;
      isSought.current = false;
      const [own, around] = [mark.getBoundingClientRect(), box.getBoundingClientRect()];
      if (own.top < around.top || own.bottom > around.bottom) box.scrollTop += own.top - around.top - around.height / 2;
      if (own.left < around.left || own.right > around.right)
        box.scrollLeft += own.left - around.left - around.width / 2;
    };
    requestAnimationFrame(() => requestAnimationFrame(center));
  }, []);
  const items = virtualizer.getVirtualItems();
  return (
    <div ref={scroller} className="text-document" role="group" aria-label={label} tabIndex={0}>
      <div style={{ height: virtualizer.getTotalSize(), paddingTop: items[0]?.start }}>
        {items.map(({ index, size }) => (
          <div key={index} ref={virtualizer.measureElement} data-index={index}>
            <TextBlock
              block={blocks[index]}
              height={size}
              search={search}
              current={index === match.block ? match.nth : undefined}
              onCurrent={reveal}
            />
          </div>
        ))}
      </div>
    </div>
  );
}
