import * as v from 'valibot';
import { create } from 'zustand';
import { type LoadFilter, problemWithFilter } from '../../model/load-filter';
import { cleanAddress, splitLogin } from '../../sources/address';
import { close, isAt, markOpen, openAddress, setFilter } from '../opening';
import { NOT_BY_USER, notify, selectIsServed, selectPlacedLogdirs, type State, useStore } from '../store';
import { rememberView, restoreLastView } from '../view/last-views';
import { withIdsForNames, withOwnPlaces, withSharedPlaces } from '../view/run-references';
import { DEFAULT_VIEW } from '../view/view';
import type { ViewProblem } from '../view/view-format';
import { viewOfBookmark } from './bookmark';
import { decodeFragment, encodeFragment } from './link';

// Keeps the address bar and the store in step. The query names the logdirs and the load filter, and the fragment holds
// the view. Each change by the user is a step in the browser's history, but a continuing gesture, such as a drag, is
// only one.

const FILTER_PARAMETERS = { runs: 'runs', excludeRuns: 'exclude-runs', tags: 'tags', excludeTags: 'exclude-tags' };
/** Browsers refuse more than a few history writes a second. */
const GESTURE_WRITE_MS = 300;
/** After a pause this long, the same gesture starts a new step of history. */
const GESTURE_GAP_MS = 1500;

const PROBLEM_WORDS: Record<ViewProblem, string> = {
  garbled: 'This link is cut short or garbled, so the default view is shown. Ask for the link again.',
  newer: 'This link was made by a newer version of Rankboard, so the default view is shown. Update to see the rest.',
  'too-long': 'This link’s view is over the limit of 64 KiB, so the default view is shown.',
};

/** What a published page or a snapshot opens when its address does not say. */
interface PageDefaults {
  address?: string;
  fragment?: string;
  filter?: LoadFilter;
}

/** What a step of history remembers beyond its address, so that a reload can name the local logs that it has lost. */
const historySchema = v.object({ localNames: v.array(v.string()) });

/** Set while the address shows a view of local files that have not been dropped again: their names, if known. */
export const useAwaitedLocal = create<string[] | undefined>(() => undefined);

/** `tail` is the query and the fragment of a link. */
export function pageDefaultsOf(tail: string): PageDefaults {
  const { searchParams, hash } = new URL(tail, 'file:///');
  const filter = Object.entries(FILTER_PARAMETERS).map(([field, name]) => [field, searchParams.get(name) ?? undefined]);
  return { fragment: hash, filter: Object.fromEntries(filter) };
}

let defaults: PageDefaults = {};
/** True while the store is being set from the address, when its changes must not be written back. */
let isApplyingLocation = false;
let pendingWrite: ReturnType<typeof setTimeout> | undefined;
let lastChange: { gesture?: string; at: number } = { at: 0 };

/** Keeps the address bar and the store the same, in both directions. */
export function syncWithLocation(pageDefaults: PageDefaults): void {
  defaults = pageDefaults;
  readLocation();
  // The address that `serve` prints has no view, so the last one is restored. A link to hosted logs must look the same
  // to everyone, so there it is not.
  if (!location.hash && selectIsServed(useStore.getState())) restoreLastView();
  addEventListener('popstate', () => {
    readLocation();
    rememberView(useStore.getState());
  });
  useStore.subscribe((state, before) => {
    const isSame = state.view === before.view && state.opened === before.opened && state.filter === before.filter;
    if (!isApplyingLocation && !isSame) noteChange(state.gesture);
    if (!isApplyingLocation && state.view !== before.view && state.opened === before.opened) rememberView(state);
    if (!isApplyingLocation && before.opened.length === 0 && state.opened.length > 0) restoreLastView();
    if (!isApplyingLocation && state.opened !== before.opened) useAwaitedLocal.setState(undefined, true);
  });
}

/** Shows what a link shows, as a step of history. One with only a view applies to what is open. */
export function openLink({ search, searchParams, hash }: URL): void {
  const query = searchParams.has('logdir') ? search : new URL(linkOf(useStore.getState()).url).search;
  applyLocation(query, hash, []);
  writeLocation('pushState');
}

function readLocation(): void {
  const { search, hash } = location;
  const state: unknown = history.state;
  applyLocation(search, hash, v.is(historySchema, state) ? state.localNames : []);
  // A password in a logdir's URL must not stay in the address bar.
  const hasPassword = (address: string): boolean => splitLogin(address).address !== cleanAddress(address);
  if (new URLSearchParams(search).getAll('logdir').some(hasPassword)) writeLocation('replaceState');
}

function applyLocation(search: string, hash: string, localNames: string[]): void {
  clearTimeout(pendingWrite);
  pendingWrite = undefined;
  lastChange = { at: 0 };
  isApplyingLocation = true;
  const parameters = new URLSearchParams(search);
  const bookmarked = viewOfBookmark(search, hash);
  const { view = DEFAULT_VIEW, problem } = bookmarked
    ? { view: bookmarked }
    : decodeFragment(hash || (defaults.fragment ?? ''));
  if (problem) notify('warning', PROBLEM_WORDS[problem]);
  const named = parameters.getAll('logdir').filter(Boolean);
  const addresses = named.length === 0 && defaults.address ? [defaults.address] : named;
  const bare = addresses.map((address) => splitLogin(address).address);
  for (const entry of useStore.getState().opened) {
    if (entry.address !== undefined && !bare.some((address) => isAt(entry, address))) close(entry);
  }
  const fields = Object.entries(FILTER_PARAMETERS) as [keyof LoadFilter, string][];
  const filter = Object.fromEntries(
    fields.map(([field, name]) => [field, parameters.get(name) ?? defaults.filter?.[field]]),
  );
  if (fields.some(([field]) => (filter[field] ?? '') !== (useStore.getState().filter[field] ?? ''))) {
    setFilter(filter);
    reportBadPatterns(filter);
  }
  const missing = bare.filter((address) => !useStore.getState().opened.some((each) => isAt(each, address)));
  if (missing.length > 0) markOpen();
  const places = addresses.map((address) => openAddress(address, { readsAgain: false }));
  const state = useStore.getState();
  useStore.setState({ view: withIdsForNames(withOwnPlaces(view, places, selectPlacedLogdirs(state)), state.catalog) });
  isApplyingLocation = false;
  const isOfLocal = localNames.length > 0 || (addresses.length === 0 && hash !== '' && !problem);
  const holdsOwnLogs = defaults.fragment !== undefined;
  const isAwaited = isOfLocal && !holdsOwnLogs && localNamesIn(state).length === 0;
  useAwaitedLocal.setState(isAwaited ? localNames : undefined, true);
}

function localNamesIn({ opened }: State): string[] {
  return opened.flatMap(({ dropName }) => dropName ?? []);
}

function reportBadPatterns(filter: LoadFilter): void {
  for (const [field, name] of Object.entries(FILTER_PARAMETERS)) {
    const pattern = filter[field as keyof LoadFilter];
    const problem = pattern && problemWithFilter({ [field]: pattern });
    if (problem)
      notify(
        'warning',
        `The link’s “${name}” filter is not applied. ${problem} Correct it under “Load only some runs or tags”.`,
      );
  }
}

/** The link to what the page shows. A view that is too large for one is left out, with `isWhole` false. */
export function linkOf(state: State): { url: string; isWhole: boolean } {
  const { opened, filter, view } = state;
  const addresses = opened.toSorted((a, b) => a.place - b.place).flatMap(({ address }) => address ?? []);
  const isDefault = addresses.length === 1 && isAt(defaults, addresses[0]);
  const parameters = [
    ...(isDefault ? [] : addresses).map((address) => ['logdir', address]),
    ...Object.entries(FILTER_PARAMETERS).map(([field, name]) => [name, filter[field as keyof LoadFilter] ?? '']),
  ].filter(([, value]) => value);
  const url = new URL(location.href);
  // Slashes and colons are legal in a query, and the link reads better with them.
  url.search = new URLSearchParams(parameters).toString().replaceAll('%2F', '/').replaceAll('%3A', ':');
  const fragment = encodeFragment(withSharedPlaces(view, selectPlacedLogdirs(state)));
  url.hash = fragment ?? '';
  url.username = url.password = '';
  return { url: url.href, isWhole: fragment !== undefined };
}

function noteChange(gesture: string | undefined): void {
  if (gesture === NOT_BY_USER) return writeLocation('replaceState');
  const isSameGesture =
    gesture !== undefined && gesture === lastChange.gesture && Date.now() - lastChange.at < GESTURE_GAP_MS;
  lastChange = { gesture, at: Date.now() };
  if (isSameGesture) pendingWrite ??= setTimeout(() => writeLocation('replaceState'), GESTURE_WRITE_MS);
  else writeLocation('pushState');
}

function writeLocation(method: 'pushState' | 'replaceState'): void {
  clearTimeout(pendingWrite);
  pendingWrite = undefined;
  const { url, isWhole } = linkOf(useStore.getState());
  if (!isWhole)
    return notify('info', 'This view is over the limit of 64 KiB for a link. Save it under Views to keep it.');
  try {
    const { pathname, search, hash } = new URL(url);
    const localNames = localNamesIn(useStore.getState());
    const state = localNames.length > 0 ? { localNames } : null;
    if (search !== location.search || hash !== location.hash) history[method](state, '', pathname + search + hash);
    else if (state || v.is(historySchema, history.state)) history.replaceState(state, '');
  } catch {
    // A page on disk, or one that wrote too often, may not change its address. "Copy link" does not depend on it.
  }
}
