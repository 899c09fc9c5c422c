import { whenSettled } from './activity';
import { engine } from './engine-client';
import { rememberAddress } from './opening';
import { selectIsLoading, type State, useStore } from './store';

/** Findings over a live job are looked for at most this share of the time. */
const SEARCH_SHARE = 0.2;

/** Tells the engine what the view asks of it, and marks the end of each load. */
export function syncWithEngine(): void {
  const follow = (): void =>
    void engine.setFollowing({ isOn: useStore.getState().view.isLive, isPageHidden: document.hidden });
  document.addEventListener('visibilitychange', follow);
  let giveUp: (() => void) | undefined;
  useStore.subscribe((state, before) => {
    if (state.view.isLive !== before.view.isLive) follow();
    if (state.view.ranksFromTags !== before.view.ranksFromTags) void engine.setRanksFromTags(state.view.ranksFromTags);
    const [isLoading, wasLoading] = [selectIsLoading(state), selectIsLoading(before)];
    if (isLoading) {
      giveUp?.();
      giveUp = undefined;
    } else if (wasLoading && state.opened.length > 0) {
      giveUp = whenSettled(() => {
        giveUp = undefined;
        finishLoad(useStore.getState());
      });
    } else if (!giveUp && (state.revision !== before.revision || state.view.grouping !== before.view.grouping)) {
      void search();
    }
  });
}

function finishLoad({ logdirs, opened }: State): void {
  if (logdirs.every(({ choices, wasCancelled }) => !choices && !wasCancelled)) {
    const scalarPoints = logdirs.reduce((points, logdir) => points + logdir.scalarPoints, 0);
    performance.mark('rankboard:loaded', { detail: { scalarPoints } });
  }
  for (const { id, address } of opened) {
    if (address !== undefined && logdirs.some((logdir) => logdir.id === id && logdir.files > 0))
      rememberAddress(address);
  }
  void search();
}

let isSearching = false;
let mustSearchAgain = false;

async function search(): Promise<void> {
  mustSearchAgain = isSearching;
  if (isSearching) return;
  isSearching = true;
  const { view, logdirs, opened } = useStore.getState();
  const start = performance.now();
  try {
    // A cancelled load has cut some logs short, which says nothing about the job.
    const isPartial = logdirs.some(({ wasCancelled }) => wasCancelled);
    const findings = isPartial ? undefined : await engine.findings(view.grouping);
    const now = useStore.getState();
    if (now.opened === opened && now.view.grouping === view.grouping) useStore.setState({ findings });
    performance.clearMeasures('rankboard:findings');
    performance.measure('rankboard:findings', { start });
  } finally {
    const isLive = logdirs.some(({ isFollowing }) => isFollowing);
    setTimeout(
      () => {
        isSearching = false;
        if (mustSearchAgain && !selectIsLoading(useStore.getState())) void search();
      },
      isLive ? (performance.now() - start) / SEARCH_SHARE : 0,
    );
  }
}
