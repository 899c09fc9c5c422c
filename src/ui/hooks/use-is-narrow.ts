import { useSyncExternalStore } from 'react';

/** The width at which the style sheets turn the sidebar into a drawer. */
const narrow = matchMedia('(width <= 760px)');

function subscribe(onChange: () => void): () => void {
  narrow.addEventListener('change', onChange);
  return () => narrow.removeEventListener('change', onChange);
}

export const useIsNarrow = (): boolean => useSyncExternalStore(subscribe, () => narrow.matches);
