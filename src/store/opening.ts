import type { ChosenDirs, LoadFilter } from '../model/load-filter';
import { identityOf, parseUrl, splitLogin } from '../sources/address';
import type { Drop } from '../sources/local/dropped';
import { ask } from './connection';
import { type Credential, setCredential } from './credentials';
import { pollAfter } from './engine-sync';
import { drops, mountAgain, servedKeyOf } from './engines';
import { NOT_BY_USER, type Opened, updateView, useStore } from './store';
import { lowestPlace, withoutPlaces } from './view/run-references';
import { DEFAULT_VIEW } from './view/view';

// Actions that open, reload and close logdirs. They mostly change the store's `opened`, and `engine-sync.ts` then tells
// the engine. A logdir's "place" is a small number that the ids of its runs begin with.

export const DEMO_ADDRESS = 'demo/rankboard.json';
export const VARIANTS_DEMO_ADDRESS = 'demo-variants/rankboard.json';

let nextKey = 0;

/** No served logdir has a key like these. */
const newKey = (): string => `#${nextKey++}`;

/** Call at the moment when the user drops files or gives an address. Loads are timed from here. */
export function markOpen(): void {
  performance.mark('rankboard:open');
}

/**
 * If the view names this logdir, it gets the place that the view has for it. So several can be dropped in any order.
 */
export function openDrop(drop: Drop): void {
  const key = newKey();
  drops.set(key, drop);
  const named = useStore.getState().view.logdirNames.findIndex((name, place) => name === drop.name && isFree(place));
  add({ key, place: named >= 0 ? named : lowestPlace(isFree), dropName: drop.name });
}

/** Returns the logdir's place. A logdir that is open already is read again, unless `readsAgain` is false. */
export function openAddress(text: string, { readsAgain = true } = {}): number {
  const { address, login } = splitLogin(text);
  // What is open goes into the address bar and into links, so a password is kept apart from it.
  const origin = /^https?:/i.test(address) ? parseUrl(address)?.origin : undefined;
  if (login && origin) setCredential(origin, login);
  const servedKey = servedKeyOf(address);
  const known = useStore.getState().opened.find((each) => isAt(each, address) || each.key === servedKey);
  if (known && login && !known.isServed) void loadAgain(known.key, () => mountAgain(known.key));
  else if (known && readsAgain) reload(known.key);
  return (
    known?.place ??
    add({ key: servedKey ?? newKey(), place: lowestPlace(isFree), address, isServed: servedKey !== undefined })
  );
}

export function isAt({ address }: Pick<Opened, 'address'>, other: string): boolean {
  return address !== undefined && identityOf(address, document.baseURI) === identityOf(other, document.baseURI);
}

function isFree(place: number): boolean {
  return useStore.getState().opened.every((each) => each.place !== place);
}

function add(entry: Opened): number {
  useStore.setState(({ opened }) => ({
    opened: [...opened, entry],
    findings: undefined,
    jobs: undefined,
    gesture: undefined,
  }));
  return entry.place;
}

/** Reads whatever is new, failed or cancelled. */
export function reload(key: string): void {
  void loadAgain(key, () => ask('reload', { logdirKey: key }));
}

export function chooseDirs(key: string, dirs: ChosenDirs): void {
  const logdir = useStore.getState().opened.find((each) => each.key === key)?.place ?? -1;
  updateView(({ chosenDirs }) => ({
    chosenDirs: [...chosenDirs.filter((old) => old.logdir !== logdir), { logdir, dirs }],
  }));
  markOpen();
  void loadAgain(key, () => mountAgain(key));
}

/** Stores a credential, and retries every logdir that failed for lack of it. */
export function signIn(origin: string, credential: Credential): void {
  setCredential(origin, credential);
  const keys = useStore
    .getState()
    .logdirs.filter(({ failure, firstFailed }) => (failure ?? firstFailed?.failure)?.token?.origin === origin)
    .map(({ key }) => key);
  for (const key of keys) void loadAgain(key, () => mountAgain(key));
}

/** The engine holds a credential with each file that it has listed, so the hosted logdirs are opened anew. */
export function signOut(origin: string): void {
  setCredential(origin, undefined);
  const isHosted = ({ address, isServed }: Opened): boolean => address !== undefined && !isServed;
  const { opened, logdirs } = useStore.getState();
  if (!opened.some(isHosted)) return;
  markOpen();
  const next = opened.map((each) => (isHosted(each) ? { ...each, key: newKey() } : each));
  useStore.setState({
    opened: next,
    logdirs: logdirs.filter(({ key }) => next.some((each) => each.key === key)),
    findings: undefined,
    jobs: undefined,
    watchedJobs: [],
    gesture: NOT_BY_USER,
  });
}

/** Lets go of what was read from files that are no longer there. */
export function clearGone(): void {
  void pollAfter(() => ask('forgetGone', null));
}

/** The logdir counts as loading from now, and not only from when the engine says so. */
function loadAgain(key: string, command: () => unknown): Promise<void> {
  useStore.setState(({ logdirs }) => ({
    logdirs: logdirs.map((each) => (each.key === key ? { ...each, isLoading: true } : each)),
  }));
  return pollAfter(command);
}

/**
 * Also removes the logdir's runs from the view. Closing the last one resets the view, unless it never showed a file.
 */
export function close({ key, place }: Opened): void {
  drops.delete(key);
  useStore.setState((state) => {
    const opened = state.opened.filter((each) => each.key !== key);
    const logdirs = state.logdirs.filter((logdir) => logdir.key !== key);
    const showedFiles = state.logdirs.some((logdir) => logdir.key === key && logdir.files > 0);
    const chosenDirs = state.view.chosenDirs.filter(({ logdir }) => logdir !== place);
    const view = !showedFiles
      ? { ...state.view, chosenDirs }
      : opened.length === 0
        ? DEFAULT_VIEW
        : withoutPlaces(state.view, (each) => each === place);
    return {
      opened,
      logdirs,
      view,
      findings: undefined,
      jobs: undefined,
      watchedJobs: [],
      zoomHistory: [],
      gesture: undefined,
    };
  });
}

/** What the old filter left out was never read, so everything that is open is read again. */
export function setFilter(filter: LoadFilter): void {
  if (useStore.getState().opened.length > 0) markOpen();
  useStore.setState({ filter, logdirs: [], findings: undefined, jobs: undefined, gesture: undefined });
}

/** Closes the logdirs that gave only an error, to make way for the user's next try. */
export function closeFailed(): void {
  const { opened, logdirs, outage } = useStore.getState();
  for (const entry of opened) {
    const status = logdirs.find(({ key }) => key === entry.key);
    if (!status && outage?.logdirs?.every(({ key }) => key !== entry.key)) close(entry);
    const isWaiting = status?.isLoading || status?.isFollowing || status?.choices;
    if (status && !isWaiting && status.files + status.artifacts === 0) close(entry);
  }
}
