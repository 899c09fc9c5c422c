import { type ReactNode, useLayoutEffect, useRef } from 'react';
import { createPortal } from 'react-dom';
import { create } from 'zustand';

interface Tip {
  /** In the window. */
  x: number;
  y: number;
  content: ReactNode;
  /** Whether a screen reader should say it, as it should when the keyboard moved the cursor. */
  isSpoken?: boolean;
}

const useTip = create<{ tip?: Tip }>(() => ({}));
const OFFSET = 16;

export function showTooltip(tip: Tip | undefined): void {
  if (tip || useTip.getState().tip) useTip.setState({ tip });
}

/** The page's one tooltip. Only it renders when the pointer moves. */
export function Tooltip(): ReactNode {
  const { tip } = useTip();
  const ref = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (!tip || !ref.current) return;
    const { offsetWidth: width, offsetHeight: height } = ref.current;
    const left = tip.x + OFFSET + width < innerWidth ? tip.x + OFFSET : Math.max(4, tip.x - OFFSET - width);
    const top = tip.y + OFFSET + height < innerHeight ? tip.y + OFFSET : Math.max(4, tip.y - OFFSET - height);
    ref.current.style.translate = `${Math.round(left)}px ${Math.round(top)}px`;
  }, [tip]);
  return createPortal(
    <div aria-live={tip && !tip.isSpoken ? 'off' : 'polite'}>
      {tip && (
        <div ref={ref} className="tooltip" role="tooltip">
          {tip.content}
        </div>
      )}
    </div>,
    document.body,
  );
}
