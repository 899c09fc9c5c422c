import { type ReactNode, useEffect, useLayoutEffect, useRef, useState } from 'react';
import { flushSync } from 'react-dom';
import { beginWork } from '../../store/activity';

const waiting: (() => void)[] = [];
let channel: MessageChannel | undefined;

function askForTurn(): void {
  channel ??= new MessageChannel();
  channel.port1.onmessage = takeTurn;
  channel.port2.postMessage(undefined);
}

function takeTurn(): void {
  const update = waiting.shift();
  if (waiting.length > 0) askForTurn();
  if (update) flushSync(update);
}

/** Gives a state update a task of its own. React would otherwise render all charts that changed in one long task. */
export function inTurn(update: () => void): void {
  if (waiting.push(update) === 1) askForTurn();
}

/**
 * Follows `value` a little later, in a task of its own, and is undefined until then. So `useInTurn(true)` says when to
 * mount what is costly. Each of the value's chores has a task before that.
 */
export function useInTurn<Value>(value: Value, choresOf?: (value: Value) => (() => void)[]): Value | undefined {
  const [taken, setTaken] = useState<{ value: Value }>();
  const next = useRef<{ value: Value; chores?: (() => void)[] }>(undefined);
  useEffect(() => {
    function take(): void {
      const chore = next.current?.chores?.shift();
      if (chore) {
        inTurn(take);
        return chore();
      }
      setTaken(next.current);
      next.current = undefined;
    }
    // A newer value takes over the place in the queue, so that constant change cannot starve it.
    if (!next.current) inTurn(take);
    next.current = { value, chores: choresOf?.(value) };
  }, [value, choresOf]);
  useUnfinished(!taken || taken.value !== value);
  return taken?.value;
}

export function InTurn({ children }: { children: ReactNode }): ReactNode {
  return useInTurn(true) && children;
}

/** Holds back `rankboard:loaded` while something on screen does not show its data yet. */
export function useUnfinished(isUnfinished: boolean): void {
  useLayoutEffect(() => (isUnfinished ? beginWork() : undefined), [isUnfinished]);
}
