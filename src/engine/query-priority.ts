import { nextTurn } from './slices';

/** Background work skips at most this many turns in a row, so that a stream of queries cannot starve it. */
const MOST_TURNS_GIVEN = 10;

let queriesUnderWay = 0;

/** Runs a query that someone is waiting to see. Background work, such as findings, gives way meanwhile. */
export async function withPriority<Result>(query: () => Result | Promise<Result>): Promise<Result> {
  queriesUnderWay++;
  try {
    return await query();
  } finally {
    queriesUnderWay--;
  }
}

/** Like `nextTurn`, for background work. */
export async function spareTurn(): Promise<void> {
  await nextTurn();
  for (let given = 0; queriesUnderWay > 0 && given < MOST_TURNS_GIVEN; given++) await nextTurn();
}
