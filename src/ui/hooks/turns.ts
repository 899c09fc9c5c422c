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

/** Follows `value` a little later, in a task of its own. Undefined until the first turn. */
export function useInTurn<Value>(value: Value): Value | undefined {
  const [taken, setTaken] = useState<{ value: Value }>();
  const next = useRef<{ value: Value }>(undefined);
  useEffect(() => {
    const take = (): void => {
      setTaken(next.current);
      next.current = undefined;
    };
    // A newer value takes over the place in the queue, so that constant change cannot starve it.
    if (!next.current) inTurn(take);
    next.current = { value };
  }, [value]);
  useUnfinished(!taken || taken.value !== value);
  return taken?.value;
}

/** False at first, and true once it is this component's turn to mount what is costly. */
export const useTurn = (): boolean => useInTurn(true) ?? false;

export function InTurn({ children }: { children: ReactNode }): ReactNode {
  return useTurn() && children;
}

/** Holds back `rankboard:loaded` while something on screen does not show its data yet. */
export function useUnfinished(isUnfinished: boolean): void {
  useLayoutEffect(() => (isUnfinished ? beginWork() : undefined), [isUnfinished]);
}
