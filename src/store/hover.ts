import { create } from 'zustand';
import type { XAxis } from '../protocol/charts';

export interface Highlight {
  run?: string;
  group?: string;
  /** A tag or formula, by name. */
  series?: string;
}

interface Hover {
  /** Shared by every chart on that axis. */
  cursor?: { axis: XAxis; x: number };
  highlight?: Highlight;
}

/** Changes with every move of the pointer, so charts subscribe to it directly and draw without a render. */
export const useHover = create<Hover>(() => ({}));

export function setHighlight(highlight: Highlight | undefined): void {
  if (JSON.stringify(highlight) !== JSON.stringify(useHover.getState().highlight)) useHover.setState({ highlight });
}

/** Props for an element that stands for a run, a group or a tag: hovering or focusing it highlights that everywhere. */
export function highlighting(
  highlight: Highlight,
): Record<'onPointerEnter' | 'onPointerLeave' | 'onFocus' | 'onBlur', () => void> {
  const [enter, leave] = [(): void => setHighlight(highlight), (): void => setHighlight(undefined)];
  return { onPointerEnter: enter, onPointerLeave: leave, onFocus: enter, onBlur: leave };
}
