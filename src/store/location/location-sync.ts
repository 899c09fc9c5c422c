import type { LoadFilter } from '../../model/load-filter';
import { cleanAddress } from '../../sources/address';
import { close, markOpen, openAddress, setFilter } from '../opening';
import { NOT_BY_USER, notify, selectPlacedLogdirs, type State, useStore } from '../store';
import { withIdsForNames, withOwnPlaces, withSharedPlaces } from '../view/run-references';
import { DEFAULT_VIEW } from '../view/view';
import type { ViewProblem } from '../view/view-format';
import { decodeFragment, encodeFragment } from './link';

const FILTER_PARAMETERS = { runs: 'runs', excludeRuns: 'exclude-runs', tags: 'tags', excludeTags: 'exclude-tags' };
/** Browsers refuse more than a few history writes a second. */
const GESTURE_WRITE_MS = 300;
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

/** From the end of a link: its query, then its fragment. */
export function pageDefaultsOf(tail: string): PageDefaults {
  const { searchParams, hash } = new URL(tail, 'file:///');
  const filter = Object.entries(FILTER_PARAMETERS).map(([field, name]) => [field, searchParams.get(name) ?? undefined]);
  return { fragment: hash, filter: Object.fromEntries(filter) };
}

let defaults: PageDefaults = {};
let isReading = false;
let pendingWrite: ReturnType<typeof setTimeout> | undefined;
let last: { gesture?: string; at: number } = { at: 0 };

/** Keeps the address bar and the store the same, in both directions. */
export function syncWithLocation(pageDefaults: PageDefaults): void {
  defaults = pageDefaults;
  readLocation();
  addEventListener('popstate', readLocation);
  useStore.subscribe((state, before) => {
    const isSame = state.view === before.view && state.opened === before.opened && state.filter === before.filter;
    if (!isReading && !isSame) noteChange(state.gesture);
  });
}

function readLocation(): void {
  clearTimeout(pendingWrite);
  pendingWrite = undefined;
  last = { at: 0 };
  isReading = true;
  const parameters = new URLSearchParams(location.search);
  const { view = DEFAULT_VIEW, problem } = decodeFragment(location.hash || (defaults.fragment ?? ''));
  if (problem) notify('warning', PROBLEM_WORDS[problem]);
  const named = parameters.getAll('logdir').filter(Boolean);
  const addresses = (named.length === 0 && defaults.address ? [defaults.address] : named).map(cleanAddress);
  for (const entry of useStore.getState().opened) {
    if (entry.address !== undefined && !addresses.includes(entry.address)) close(entry);
  }
  const fields = Object.entries(FILTER_PARAMETERS) as [keyof LoadFilter, string][];
  const filter = Object.fromEntries(
    fields.map(([field, name]) => [field, parameters.get(name) ?? defaults.filter?.[field]]),
  );
  if (fields.some(([field]) => (filter[field] ?? '') !== (useStore.getState().filter[field] ?? ''))) setFilter(filter);
  const missing = addresses.filter((address) => !useStore.getState().opened.some((each) => each.address === address));
  if (missing.length > 0) markOpen();
  const places = addresses.map((address) => openAddress(address, { readsAgain: false }));
  const state = useStore.getState();
  useStore.setState({ view: withIdsForNames(withOwnPlaces(view, places, selectPlacedLogdirs(state)), state.catalog) });
  isReading = false;
}

/** The link to what the page shows. A view that is too large for one is left out, with `isWhole` false. */
export function linkOf(state: State): { url: string; isWhole: boolean } {
  const { opened, filter, view } = state;
  const addresses = opened.toSorted((a, b) => a.place - b.place).flatMap(({ address }) => address ?? []);
  const isDefault = addresses.length === 1 && addresses[0] === defaults.address;
  const parameters = [
    ...(isDefault ? [] : addresses).map((address) => ['logdir', address]),
    ...Object.entries(FILTER_PARAMETERS).map(([field, name]) => [name, filter[field as keyof LoadFilter] ?? '']),
  ].filter(([, value]) => value);
  const url = new URL(location.href);
  // Slashes and colons are legal in a query, and the link reads better with them.
  url.search = new URLSearchParams(parameters).toString().replaceAll('%2F', '/').replaceAll('%3A', ':');
  const fragment = encodeFragment(withSharedPlaces(view, selectPlacedLogdirs(state)));
  url.hash = fragment ?? '';
  return { url: url.href, isWhole: fragment !== undefined };
}

function noteChange(gesture: string | undefined): void {
  if (gesture === NOT_BY_USER) return writeLocation('replaceState');
  const isSameGesture = gesture !== undefined && gesture === last.gesture && Date.now() - last.at < GESTURE_GAP_MS;
  last = { gesture, at: Date.now() };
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
    if (url !== location.href) history[method](null, '', url);
  } catch {
    // A page on disk, or one that wrote too often, may not change its address. "Copy link" does not depend on it.
  }
}
