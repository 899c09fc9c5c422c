import * as v from 'valibot';
import { stored } from '../browser-storage';
import { notify, selectIsLoading, selectLogdirNames, selectPlacedLogdirs, type State, useStore } from '../store';
import { openSavedView, savedView, toSavedView } from './saved-views';
import { applySharedView } from './view-actions';

const MAX_REMEMBERED = 20;

/** Many logdirs are called `runs`, so one is known again by its name together with one of its runs. */
const lastViews = stored('last-views', v.array(v.object({ run: v.string(), saved: savedView })), []);

const runKeysOf = ({ catalog }: State): string[] => catalog.runs.map(({ id, host }) => `${id} ${host}`);

function lastingViewOf(state: State): ReturnType<typeof toSavedView> | undefined {
  const view = { ...state.view, fullScreen: undefined, isLive: undefined };
  const saved = toSavedView(selectLogdirNames(state), view, selectPlacedLogdirs(state));
  return JSON.stringify(saved.view) === '{}' ? undefined : saved;
}

function isOfOpenLogs(state: State): (last: ReturnType<typeof lastViews.read>[number]) => boolean {
  const [name, marks] = [selectLogdirNames(state), runKeysOf(state)];
  return ({ run, saved }) => saved.name === name && marks.includes(run);
}

let stopWaiting: (() => void) | undefined;

/** Keeps the view for the next time that these logs are opened. */
export function rememberView(state: State): void {
  if (stopWaiting || state.catalog.runs.length === 0 || state.view.chartsAlone) return;
  const [saved, known, isOwn] = [lastingViewOf(state), lastViews.read(), isOfOpenLogs(state)];
  if (!saved && !known.some(isOwn)) return;
  const own = saved ? [{ run: runKeysOf(state)[0], saved }] : [];
  lastViews.write([...own, ...known.filter((last) => !isOwn(last))].slice(0, MAX_REMEMBERED));
}

/** Once the logs that are opening are recognised, shows their last view, unless one has been set by then. */
export function restoreLastView(): void {
  stopWaiting?.();
  stopWaiting = undefined;
  const known = lastViews.read();
  if (known.length === 0) return;
  stopWaiting = useStore.subscribe((state, before) => {
    const isOver = !selectIsLoading(state) || (state.view !== before.view && lastingViewOf(state));
    const last = state.catalog === before.catalog ? undefined : known.find(isOfOpenLogs(state));
    if (!last && !isOver) return;
    stopWaiting?.();
    stopWaiting = undefined;
    const opened = last && !lastingViewOf(state) && openSavedView(last.saved);
    if (!opened || !('view' in opened)) return;
    applySharedView(opened.view);
    notify('info', 'Your last view of these logs is restored. The browser’s Back button shows the default one.');
  });
}
