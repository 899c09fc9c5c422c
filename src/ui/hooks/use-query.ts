import { createContext, useContext, useEffect, useRef, useState } from 'react';
import { messageOf } from '../../format/error-message';
import { isTransient } from '../../store/connection';
import { NewestRequest } from '../../store/newest-request';
import { useStore } from '../../store/store';
import { inTurn, useUnfinished } from './turns';

export interface Answer<Args, Reply> {
  /** The arguments that `reply` answers. They lag behind the newest while that is being worked out. */
  args?: Args;
  reply?: Reply;
  error?: string;
  /** Whether a newer answer is on its way. */
  isPending?: boolean;
  /** Whether the reply or the error belongs to older arguments. */
  isOutdated?: boolean;
}

/** Tells the enclosing `Stallable` how many of its queries an outage has left unanswered. */
export const StalledQueries = createContext<(change: number) => void>(() => {});

/** True in a card that is rendered just off screen. New data does not make it ask again until it scrolls into view. */
export const IsOffScreen = createContext(false);

/**
 * Asks the engine whenever `args` or the loaded data change. `args` are compared as JSON, and undefined asks nothing.
 * The last answer stays while a new one is awaited, also through an outage. Set `isFixed` for data that never changes,
 * such as an image's bytes: new data then causes no new request.
 */
export function useQuery<Args, Reply>(
  args: Args | undefined,
  ask: (args: Args, signal: AbortSignal) => Promise<Reply>,
  { isFixed = false } = {},
): Answer<Args, Reply> {
  const question = args === undefined ? undefined : JSON.stringify(args);
  const [answer, setAnswer] = useState<Answer<Args, Reply> & { question?: string; revision?: number }>({});
  const isOffScreen = useContext(IsOffScreen);
  const isSettled = (isFixed || isOffScreen) && answer.question === question && answer.error === undefined;
  const revision = useStore((state) => (isSettled ? answer.revision : state.revision));
  const isPending = question !== undefined && (question !== answer.question || revision !== answer.revision);
  const [requests] = useState(() => new NewestRequest());
  const latest = useRef({ args, ask, asked: question });
  useEffect(() => {
    latest.current = { ...latest.current, args, ask };
  });
  useEffect(() => {
    const { args, ask, asked } = latest.current;
    latest.current.asked = question;
    if (args === undefined) return requests.abort();
    // Newer data alone does not abort a query, or a slow one on a running job would never end.
    requests.run(async (signal) => {
      const next = await ask(args, signal).then(
        (reply) => ({ question, revision, args, reply }),
        (error: unknown) =>
          signal.aborted || isTransient(error) ? undefined : { question, revision, error: messageOf(error) },
      );
      if (next) await new Promise<void>((resolve) => inTurn(() => resolve(setAnswer(next))));
    }, question !== asked);
  }, [question, revision, requests]);
  useEffect(() => () => requests.abort(), [requests]);
  useUnfinished(isPending);

  const isStalled = useStore(({ outage }) => isPending && outage !== undefined);
  const countStalled = useContext(StalledQueries);
  useEffect(() => (isStalled ? (countStalled(1), () => countStalled(-1)) : undefined), [isStalled, countStalled]);
  return { ...answer, isPending, isOutdated: question !== answer.question };
}
