import { useEffect, useState } from 'react';
import { flushSync } from 'react-dom';
import { useUnfinished } from './use-unfinished';

const waiting: (() => void)[] = [];
const channel = new MessageChannel();

channel.port1.onmessage = () => {
  const update = waiting.shift();
  if (waiting.length > 0) channel.port2.postMessage(undefined);
  if (update) flushSync(update);
};

/** Gives a state update a task of its own. React would otherwise render all charts that changed in one long task. */
export function inTurn(update: () => void): void {
  if (waiting.push(update) === 1) channel.port2.postMessage(undefined);
}

/** False at first, and true once it is this component's turn to mount what is costly. */
export function useTurn(): boolean {
  const [hasTurn, setHasTurn] = useState(false);
  useEffect(() => inTurn(() => setHasTurn(true)), []);
  useUnfinished(!hasTurn);
  return hasTurn;
}
