import { lruMemoize } from 'reselect';
import { useStore } from '../../store/store';
import { type Answer, useQuery } from './use-query';

let listings = 0;
/** A new number for each new list of artifacts. */
const listingOf = lruMemoize<(artifacts: unknown) => number>(() => listings++);

/** Like `useQuery`, for what depends on traces alone: the points that a running job adds do not make it ask again. */
export function useTraceQuery<Args, Reply>(
  args: Args | undefined,
  ask: (args: Args, signal: AbortSignal) => Promise<Reply>,
): Answer<Args, Reply> {
  const listing = useStore(({ catalog }) => listingOf(catalog.artifacts));
  const asked = args === undefined ? undefined : { args, listing };
  const answer = useQuery(asked, ({ args }, signal) => ask(args, signal), { isFixed: true });
  return { ...answer, args: answer.args?.args };
}
