import { nextTask } from '../format/next-task';

// The engine has one thread, and must keep answering while it works. So long work is written as a generator, and
// `inSlices` runs it a few milliseconds at a time.

/** Work that yields wherever it could pause, and yields a promise where it must wait for that. */
export type Sliced<Result> = Generator<void | Promise<void>, Result>;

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
    let next = work.next();
    while (!next.done && !next.value && performance.now() < endMs) next = work.next();
    if (next.done) return next.value;
    await (next.value ? unlessAborted(next.value, signal) : turn());
  }
}

/** Like `await`, inside sliced work: `yield* awaited(promise)`. */
export function* awaited<Value>(promise: Promise<Value>): Sliced<Value> {
  let outcome: PromiseSettledResult<Value> | undefined;
  yield Promise.allSettled([promise]).then((outcomes) => void ([outcome] = outcomes));
  if (outcome?.status === 'fulfilled') return outcome.value;
  throw outcome ? outcome.reason : new Error('Sliced work was resumed before what it waited for.');
}

/** Rejects with the signal's reason if that comes first. The work itself goes on. */
export function unlessAborted<Value>(work: Promise<Value>, signal?: AbortSignal): Promise<Value> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal?.reason);
    if (signal?.aborted) abort();
    signal?.addEventListener('abort', abort);
    work.then(resolve, reject).finally(() => signal?.removeEventListener('abort', abort));
  });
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
