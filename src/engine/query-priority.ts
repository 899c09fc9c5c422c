import { nextTurn } from './slices';

/** Bounded, so that a stream of queries cannot starve the rest. */
const MOST_TURNS_GIVEN = 10;

let queriesUnderWay = 0;

/** Runs what someone is waiting to see. */
export async function withPriority<Result>(query: () => Result | Promise<Result>): Promise<Result> {
  queriesUnderWay++;
  try {
    return await query();
  } finally {
    queriesUnderWay--;
  }
}

/** The next turn of work that gives way to queries. */
export async function spareTurn(): Promise<void> {
  await nextTurn();
  for (let given = 0; queriesUnderWay > 0 && given < MOST_TURNS_GIVEN; given++) await nextTurn();
}
