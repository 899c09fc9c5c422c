import type { Pausing } from '../graph/graph';

/** Runs work without its pauses. */
export function finished<Result>(work: Pausing<Result>): Result {
  for (;;) {
    const { done, value } = work.next();
    if (done) return value;
  }
}
