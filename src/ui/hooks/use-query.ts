import { useEffect, useRef, useState } from 'react';
import { messageOf } from '../../format/error-message';
import { useStore } from '../../store/store';
import { inTurn, useUnfinished } from './turns';

export interface Answer<Args, Reply> {
  /** The arguments that `reply` answers. They lag behind the newest while that is being worked out. */
  args?: Args;
  reply?: Reply;
  error?: string;
  /** Whether a newer answer is on its way. */
  isPending?: boolean;
}

/** Runs one request at a time. Of those asked for meanwhile, only the newest is run. */
export function newestOnly(): (request: () => Promise<void>) => void {
  let isBusy = false;
  let next: (() => Promise<void>) | undefined;
  const run = (request: () => Promise<void>): void => {
    next = isBusy ? request : undefined;
    if (isBusy) return;
    isBusy = true;
    void request().finally(() => {
      isBusy = false;
      if (next) run(next);
    });
  };
  return run;
}

/** Asks the engine whenever `args`, which are plain data, or the loaded data change. Undefined `args` ask nothing. */
export function useQuery<Args, Reply>(
  args: Args | undefined,
  ask: (args: Args) => Promise<Reply>,
): Answer<Args, Reply> {
  const revision = useStore((state) => state.revision);
  const key = args === undefined ? undefined : `${revision} ${JSON.stringify(args)}`;
  const [answer, setAnswer] = useState<Answer<Args, Reply> & { key?: string }>({});
  const [run] = useState(newestOnly);
  const latest = useRef({ args, ask });
  useEffect(() => {
    latest.current = { args, ask };
  });
  useEffect(() => {
    const { args, ask } = latest.current;
    if (args === undefined) return;
    let isWanted = true;
    run(async () => {
      if (!isWanted) return;
      const next = await ask(args).then(
        (reply) => ({ key, args, reply }),
        (error: unknown) => ({ key, error: messageOf(error) }),
      );
      await new Promise<void>((resolve) => inTurn(() => resolve(setAnswer(next))));
    });
    return () => void (isWanted = false);
  }, [key, run]);
  const isPending = key !== undefined && key !== answer.key;
  useUnfinished(isPending);
  return { ...answer, isPending };
}
