import { create } from 'zustand';
import { refusalOf } from '../protocol/requests';
import { pause } from '../sources/http/patience';
import { serverEngine } from './engines';
import { selectIsServed, useStore } from './store';

// Loads the parts of the page whose code is fetched on first use. With `rankboard serve` that code comes from a server
// that may be down for a while, so loading waits for it.

const RETRY_MS = 1000;
/** Marks a step of history at which the page has reloaded itself, so that it does so only once. */
const RELOADED = 'reloaded';

/** Counts the parts that wait for the server, for the page to say so. */
export const useWaitingParts = create<number>(() => 0);

/** False while this page's server does not answer. Any answer will do, a refusal too. */
async function isServerThere(): Promise<boolean> {
  const scope = { logdirs: [], filter: {}, ranksFromTags: false };
  const pinged = serverEngine()?.ask('ping', { scope, args: null }, new AbortController().signal);
  return Promise.resolve(pinged).then(
    () => true,
    (error: unknown) => refusalOf(error).kind !== 'unreachable',
  );
}

/** Resolves once code can be fetched from the server that sent this page. */
export async function waitForServer(): Promise<void> {
  if (await isServerThere()) return;
  useWaitingParts.setState((count) => count + 1, true);
  do await pause(RETRY_MS, new AbortController().signal);
  while (!(await isServerThere()));
  useWaitingParts.setState((count) => count - 1, true);
}

/**
 * Loads code that the page fetches on first use. A browser remembers a failed import until the page is reloaded, so
 * none is tried while the server is away. `isEager` skips that check, for a part that is asked for as the page starts.
 */
export function pagePart<Module>(load: () => Promise<Module>, { isEager = false } = {}): () => Promise<Module> {
  let loading: Promise<Module> | undefined;
  async function loadOnce(): Promise<Module> {
    if (!isEager) await waitForServer();
    try {
      return await load();
    } catch (error) {
      await waitForServer();
      // The address holds the view, and the server the data, so a reload loses nothing.
      if (selectIsServed(useStore.getState()) && history.state !== RELOADED) {
        history.replaceState(RELOADED, '');
        location.reload();
        return new Promise(() => {});
      }
      loading = undefined;
      throw new Error('Part of Rankboard did not load. Check the connection, and reload the page.', { cause: error });
    }
  }
  return () => (loading ??= loadOnce());
}
