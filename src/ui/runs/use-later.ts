import { useEffect, useState } from 'react';
import { inTurn } from '../hooks/turns';
import { useUnfinished } from '../hooks/use-unfinished';

/** Follows a value one task behind, so that what is drawn from it does not lengthen the task that changed it. */
export function useLater<Value>(value: Value): Value | undefined {
  const [later, setLater] = useState<Value>();
  useEffect(() => {
    let isWanted = true;
    inTurn(() => isWanted && setLater(value));
    return () => void (isWanted = false);
  }, [value]);
  useUnfinished(later !== value);
  return later;
}
