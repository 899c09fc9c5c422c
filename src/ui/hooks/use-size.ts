import { type RefObject, useLayoutEffect, useState, useSyncExternalStore } from 'react';
import { useUnfinished } from './turns';

export interface Size {
  width: number;
  height: number;
}

/**
 * An observer says nothing of an element without a size, or in a hidden tab. Each is measured once after this long, or
 * `rankboard:loaded` would wait for it for ever.
 */
const UNOBSERVED_MS = 300;

/** An element's inner size in whole CSS pixels; undefined until it has one. It waits for a layout, and forces none. */
export function useSize(ref: RefObject<HTMLElement | null>): Size | undefined {
  // Null once the element has been measured and has no size.
  const [size, setSize] = useState<Size | null>();
  useLayoutEffect(() => {
    const measure = (): void => {
      clearTimeout(timer);
      const { clientWidth: width = 0, clientHeight: height = 0 } = ref.current ?? {};
      const keeps = (old: typeof size): boolean =>
        width * height === 0 || (old?.width === width && old.height === height);
      setSize((old) => (keeps(old) ? (old ?? null) : { width, height }));
    };
    const timer = setTimeout(measure, UNOBSERVED_MS);
    const observer = new ResizeObserver(measure);
    if (ref.current) observer.observe(ref.current);
    return () => {
      clearTimeout(timer);
      observer.disconnect();
    };
  }, [ref]);
  useUnfinished(size === undefined);
  return size ?? undefined;
}

/** The width at which the style sheets turn the sidebar into a drawer. */
const NARROW = '(width <= 760px)';

export const isNarrowScreen = (): boolean => matchMedia(NARROW).matches;

function subscribe(onChange: () => void): () => void {
  const query = matchMedia(NARROW);
  query.addEventListener('change', onChange);
  return () => query.removeEventListener('change', onChange);
}

export const useIsNarrow = (): boolean => useSyncExternalStore(subscribe, isNarrowScreen);
