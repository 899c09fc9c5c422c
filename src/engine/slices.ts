import { nextTask } from '../format/next-task';

/** Work that yields wherever it could pause. */
export type Sliced<Result> = Generator<void, Result>;

const SLICE_MS = 10;

let lastTurn: Promise<void> = Promise.resolve();

/** All paused work waits in one queue, so that a new request is behind one slice at most, however much is under way. */
export function nextTurn(): Promise<void> {
  return (lastTurn = lastTurn.then(nextTask));
}

/** Runs `work` a few milliseconds at a time. Throws the signal's reason once it aborts. */
export async function inSlices<Result>(work: Sliced<Result>, signal?: AbortSignal, turn = nextTurn): Promise<Result> {
  for (;;) {
    signal?.throwIfAborted();
    const endMs = performance.now() + SLICE_MS;
    do {
      const next = work.next();
      if (next.done) return next.value;
    } while (performance.now() < endMs);
    await turn();
  }
}

/** Like `map`, with a chance to pause after each item. */
export function* mapSliced<Item, Result>(
  items: readonly Item[],
  change: (item: Item, index: number) => Result,
): Sliced<Result[]> {
  const results: Result[] = [];
  for (const item of items) {
    results.push(change(item, results.length));
    yield;
  }
  return results;
}
