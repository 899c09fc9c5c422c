import { nextTurn } from './slices';

/** Background work waits at most this long for a turn, so that a stream of queries cannot starve it. */
const LONGEST_WAIT_MS = 200;

let queriesUnderWay = 0;
const waiting = new Set<() => void>();

/** Runs a query that someone is waiting to see. Background work, such as findings, gives way meanwhile. */
export async function withPriority<Result>(query: () => Result | Promise<Result>): Promise<Result> {
  queriesUnderWay++;
  try {
    return await query();
  } finally {
    if (--queriesUnderWay === 0) for (const goOn of waiting) goOn();
  }
}

/** Like `nextTurn`, for background work. */
export async function spareTurn(): Promise<void> {
  await nextTurn();
  if (queriesUnderWay === 0) return;
  await new Promise<void>((resolve) => {
    const timer = setTimeout(goOn, LONGEST_WAIT_MS);
    function goOn(): void {
      clearTimeout(timer);
      waiting.delete(goOn);
      resolve();
    }
    waiting.add(goOn);
  });
  // The last query's reply is sent first.
  await nextTurn();
}
