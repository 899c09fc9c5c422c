export type InTurn = <T>(task: () => Promise<T>) => Promise<T>;

/** Runs tasks in the order given, at most `most` at a time. */
export function atMost(most: number): InTurn {
  const waiting: (() => void)[] = [];
  let running = 0;
  return async (task) => {
    if (running < most) running++;
    else await new Promise<void>((resolve) => waiting.push(resolve));
    try {
      return await task();
    } finally {
      const next = waiting.shift();
      if (next) next();
      else running--;
    }
  };
}
