import { useLayoutEffect } from 'react';
import { beginWork } from '../../store/activity';

/** Holds back `rankboard:loaded` while something on screen does not show its data yet. */
export function useUnfinished(isUnfinished: boolean): void {
  useLayoutEffect(() => (isUnfinished ? beginWork() : undefined), [isUnfinished]);
}
