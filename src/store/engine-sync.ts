import { whenSettled } from './activity';
import { rememberAddress } from './browser-storage';
import { onConnectionTrouble } from './connection';
import { type Runtimes, setRuntimes } from './engines';
import { Poller } from './poller';
import { selectIsLoading, type State, useStore } from './store';

let poller: Poller | undefined;

/** Keeps the store up with the engine, and marks the end of each load. Returns the function that stops it. */
export function syncWithEngine(runtimes: Runtimes): () => void {
  setRuntimes(runtimes);
  const own = (poller = new Poller());
  onConnectionTrouble(() => own.checkConnectionSoon());
  const onVisibility = (): void => void (document.hidden || own.restart({ looksAtLogs: true }));
  document.addEventListener('visibilitychange', onVisibility);

  let isRetargeting = false;
  const unsubscribe = useStore.subscribe((state, before) => {
    const [view, was] = [state.view, before.view];
    const hasOtherRuns = view.ranksFromTags !== was.ranksFromTags || view.joinsResumed !== was.joinsResumed;
    if (state.opened !== before.opened || state.filter !== before.filter || hasOtherRuns) {
      // A link sets its logdirs, its filter and its view one after another. Waiting a microtask tells the engine once.
      own.stop();
      if (!isRetargeting) queueMicrotask(() => ((isRetargeting = false), own.retarget()));
      isRetargeting = true;
    } else if (
      !isRetargeting &&
      (view.isLive !== was.isLive || JSON.stringify(view.grouping) !== JSON.stringify(was.grouping))
    ) {
      own.restart({ looksAtLogs: view.isLive !== was.isLive });
    }
  });
  const stopMarking = markLoads();
  return () => {
    own.stop();
    unsubscribe();
    stopMarking();
    document.removeEventListener('visibilitychange', onVisibility);
  };
}

/** Gives the engine a command, and then polls for what it changed. */
export async function pollAfter(command: () => unknown): Promise<void> {
  await poller?.restartAfter(command);
}

/** Sets `rankboard:loaded` after each load, and measures how long the findings take after that. */
function markLoads(): () => void {
  let cancelWait: (() => void) | undefined;
  let readAtMs: number | undefined;
  return useStore.subscribe((state, before) => {
    const [isLoading, wasLoading] = [selectIsLoading(state), selectIsLoading(before)];
    if (isLoading) {
      cancelWait?.();
    } else if ((wasLoading || state.freshStarts !== before.freshStarts) && state.opened.length > 0) {
      cancelWait?.();
      cancelWait = whenSettled(() => finishLoad(useStore.getState()));
      readAtMs = performance.now();
    }
    if (state.findings && readAtMs !== undefined) {
      performance.clearMeasures('rankboard:findings');
      performance.measure('rankboard:findings', { start: readAtMs });
      readAtMs = undefined;
    }
  });
}

function finishLoad({ logdirs, opened }: State): void {
  if (logdirs.length > 0 && logdirs.every(({ choices, wasCancelled }) => !choices && !wasCancelled)) {
    const scalarPoints = logdirs.reduce((points, logdir) => points + logdir.scalarPoints, 0);
    performance.mark('rankboard:loaded', { detail: { scalarPoints } });
  }
  for (const { key, address } of opened) {
    if (address !== undefined && logdirs.some((logdir) => logdir.key === key && logdir.files > 0))
      rememberAddress(address);
  }
}
