/** The result of work that yields, without a pause. */
export function finished<Result>(work: Generator<unknown, Result>): Result {
  for (let next = work.next(); ; next = work.next()) if (next.done) return next.value;
}
