import { type ReactNode, useEffect, useLayoutEffect, useRef, useState } from 'react';
import { flushSync } from 'react-dom';
import { beginWork } from '../../store/activity';

// Spreads rendering over many short tasks. React renders all updates that are due in one task, and with a screen full
// of charts that would freeze the page. So costly updates wait in a queue, and each gets a "turn": a task of its own. A
// message channel starts those tasks, since nested timers are delayed by 4 ms each.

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

/** Runs a state update, and its render, in a task of its own. */
export function inTurn(update: () => void): void {
  if (waiting.push(update) === 1) askForTurn();
}

/**
 * Returns `value` once it has had its turn: until then the previous value, or undefined at first. So `useInTurn(true)`
 * says when to mount something costly. `choresOf` lists work to do beforehand, each piece in a turn of its own.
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
