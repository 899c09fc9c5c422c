import * as v from 'valibot';
import { create } from 'zustand';
import { FindingNews } from '../analysis/jobs/watching';
import type { RunFinding } from '../protocol/changes';
import { stored } from './browser-storage';
import { selectActiveFindings } from './selectors/runs';
import { notify, selectLogdirNames, useStore } from './store';
import { showFinding } from './view/evidence';

// Findings that appear while a running job is followed are "news". They are counted in the tab's title and, if the user
// has asked for it, sent as notifications.

const wantsNotifications = stored('notifications', v.boolean(), false);

/** Safari on iPhones has no notifications for ordinary pages. */
export const canNotify = (): boolean => typeof Notification !== 'undefined';

export const useNews = create<{ unseen: number; notifies: boolean }>(() => ({ unseen: 0, notifies: false }));

export function markNewsSeen(): void {
  if (useNews.getState().unseen > 0) useNews.setState({ unseen: 0 });
}

export async function setNotifies(isWanted: boolean): Promise<void> {
  const notifies = isWanted && (await Notification.requestPermission()) === 'granted';
  if (isWanted && !notifies)
    notify(
      'warning',
      isSecureContext
        ? 'The browser blocks notifications from this page. Allow them in its settings for this site.'
        : 'Browsers allow notifications only from HTTPS or localhost. The tab’s title still shows new findings.',
    );
  wantsNotifications.write(notifies);
  useNews.setState({ notifies });
}

/** Starts to watch the store for new findings. Returns a function that stops it. */
export function watchForNews(): () => void {
  useNews.setState({ notifies: canNotify() && Notification.permission === 'granted' && wantsNotifications.read() });
  // Undefined until the first findings have come for these logs and this grouping. Those first ones are not news.
  let news: FindingNews | undefined;
  const unsubscribe = useStore.subscribe((state, before) => {
    const isRegrouped = JSON.stringify(state.view.grouping) !== JSON.stringify(before.view.grouping);
    if (!state.findings || isRegrouped) {
      news = undefined;
      return markNewsSeen();
    }
    const isSame = state.findings === before.findings && state.silences === before.silences;
    if (news ? isSame : state.logdirs === before.logdirs) return;
    const isFirst = !news;
    const fresh = new Set((news ??= new FindingNews()).take([...state.silences, ...state.findings]));
    const active = selectActiveFindings(state);
    const told = isFirst ? [] : active.filter((finding) => fresh.has(finding));
    useNews.setState(({ unseen }) => ({ unseen: Math.min(active.length, unseen + told.length) }));
    if (told.length > 0 && useNews.getState().notifies) showNotification(told, selectLogdirNames(state));
  });
  const onVisibility = (): void => void (document.hidden || markNewsSeen());
  document.addEventListener('visibilitychange', onVisibility);
  return () => {
    unsubscribe();
    document.removeEventListener('visibilitychange', onVisibility);
  };
}

function showNotification([worst, ...rest]: RunFinding[], names: string): void {
  const body = rest.length > 0 ? `${worst.message} And ${rest.length} more.` : worst.message;
  try {
    new Notification(`${names} · Rankboard`, { body }).onclick = () => {
      window.focus();
      showFinding(worst);
    };
  } catch {
    // Chrome on Android notifies only through a service worker.
    useNews.setState({ notifies: false });
    notify('warning', 'This browser cannot show notifications from a page. The tab’s title still shows new findings.');
  }
}
