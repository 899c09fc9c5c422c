import { type RefObject, useLayoutEffect, useState, useSyncExternalStore } from 'react';
import { useUnfinished } from './turns';

export interface Size {
  width: number;
  height: number;
}

/** A hidden page, and an element without a size, are not reported by the observer. */
const FALLBACK_MS = 300;

/** An element's inner size in whole CSS pixels; undefined until it has one. It waits for a layout, and forces none. */
export function useSize(ref: RefObject<HTMLElement | null>): Size | undefined {
  const [size, setSize] = useState<Size | null>();
  useLayoutEffect(() => {
    const measure = (): void => {
      clearTimeout(fallback);
      const { clientWidth: width = 0, clientHeight: height = 0 } = ref.current ?? {};
      const keeps = (old: typeof size): boolean =>
        width * height === 0 || (old?.width === width && old.height === height);
      setSize((old) => (keeps(old) ? (old ?? null) : { width, height }));
    };
    const fallback = setTimeout(measure, FALLBACK_MS);
    const observer = new ResizeObserver(measure);
    if (ref.current) observer.observe(ref.current);
    return () => {
      clearTimeout(fallback);
      observer.disconnect();
    };
  }, [ref]);
  useUnfinished(size === undefined);
  return size ?? undefined;
}

/** The width at which the style sheets turn the sidebar into a drawer. */
let narrowQuery: MediaQueryList | undefined;
const narrow = (): MediaQueryList => (narrowQuery ??= matchMedia('(width <= 760px)'));

function subscribe(onChange: () => void): () => void {
  narrow().addEventListener('change', onChange);
  return () => narrow().removeEventListener('change', onChange);
}

export const useIsNarrow = (): boolean => useSyncExternalStore(subscribe, () => narrow().matches);
