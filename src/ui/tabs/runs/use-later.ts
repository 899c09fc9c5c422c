import { useEffect, useState } from 'react';
import { inTurn, useUnfinished } from '../../hooks/turns';

/**
 * Follows a value one task behind, so that what is drawn from it does not lengthen the task that changed it. Before
 * that, each of the value's chores has a task of its own.
 */
export function useLater<Value>(value: Value, choresOf?: (value: Value) => (() => void)[]): Value | undefined {
  const [later, setLater] = useState<Value>();
  useEffect(() => {
    let isWanted = true;
    for (const chore of choresOf?.(value) ?? []) inTurn(() => isWanted && chore());
    inTurn(() => isWanted && setLater(value));
    return () => void (isWanted = false);
  }, [value, choresOf]);
  useUnfinished(later !== value);
  return later;
}
