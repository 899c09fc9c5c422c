import * as v from 'valibot';
import type { ChosenDirs } from '../engine/ingest/logdir';
import type { LoadFilter } from '../model/load-filter';
import type { Origin } from '../runtime/browser/engine-api';
import { cleanAddress, isPresigned } from '../sources/address';
import type { Drop } from '../sources/local/dropped';
import { stored } from './browser-storage';
import { drops } from './drops';
import { engine } from './engine-client';
import { type Opened, updateView, useStore } from './store';
import { DEFAULT_VIEW } from './view/view';

export const DEMO_ADDRESS = 'demo/rankboard.json';
const ASK_ABOVE_BYTES = 1e9;
const MAX_RECENT = 6;

export const recentAddresses = stored('recent', v.array(v.string()), []);
/** By origin. They last for the tab, and are kept here as well in case its storage is blocked. */
const storedTokens = stored('tokens', v.record(v.string(), v.string()), {}, 'sessionStorage');
let tokens = storedTokens.read();
let nextKey = 0;

/** Call at the moment when the user hands something over. */
export function markOpen(): void {
  performance.mark('rankboard:open');
}

export function openDrop(drop: Drop): void {
  const key = nextKey++;
  drops.set(key, drop);
  add({ key });
}

export function openAddress(text: string): void {
  const address = cleanAddress(text);
  const known = useStore.getState().opened.find((each) => each.address === address);
  if (known) void reload(known.id);
  else add({ key: nextKey++, address });
}

function add(entry: Opened): void {
  useStore.setState(({ opened }) => ({ opened: [...opened, entry], findings: undefined }));
  void start(entry);
}

function originOf({ key, address }: Opened): Origin {
  if (address !== undefined) return { kind: 'hosted', address, baseUrl: document.baseURI, tokens };
  const { name = '', areLoose = false, renew } = drops.get(key) ?? {};
  return { kind: 'drop', dropId: key, name, areLoose, canRenew: renew !== undefined };
}

function hostedPlaceOf(key: number): number {
  return useStore
    .getState()
    .opened.filter(({ address }) => address !== undefined)
    .findIndex((each) => each.key === key);
}

async function start(entry: Opened): Promise<void> {
  const { filter, view } = useStore.getState();
  const chosen = view.chosenDirs.find(({ logdir }) => logdir === hostedPlaceOf(entry.key))?.dirs;
  const asksAboveBytes = entry.address === undefined ? undefined : ASK_ABOVE_BYTES;
  const id = await engine.open(originOf(entry), { filter, chosen, asksAboveBytes });
  const { opened } = useStore.getState();
  if (opened.includes(entry))
    useStore.setState({ opened: opened.map((each) => (each === entry ? { ...entry, id } : each)) });
  else void engine.remove(id);
}

/** Reads whatever is new, failed or cancelled. */
export async function reload(id: number | undefined, chosen?: ChosenDirs): Promise<void> {
  if (id !== undefined) await engine.reload(id, { chosen });
}

export function chooseDirs(id: number, dirs: ChosenDirs): void {
  const logdir = hostedPlaceOf(useStore.getState().opened.find((each) => each.id === id)?.key ?? -1);
  updateView(({ chosenDirs }) => ({
    chosenDirs: [...chosenDirs.filter((old) => old.logdir !== logdir), { logdir, dirs }],
  }));
  markOpen();
  void reload(id, dirs);
}

export function tryToken(id: number, origin: string, token: string): void {
  tokens = { ...tokens, [origin]: token.trim() };
  storedTokens.write(tokens);
  const entry = useStore.getState().opened.find((each) => each.id === id);
  if (entry) void engine.reload(id, { origin: originOf(entry) });
}

/** The last logdir takes its view with it, unless it showed nothing. `keepsView` is for a view that replaces it. */
export function close({ key, id }: Opened, { keepsView = false } = {}): void {
  const place = hostedPlaceOf(key);
  drops.delete(key);
  useStore.setState((state) => {
    const opened = state.opened.filter((each) => each.key !== key);
    const logdirs = state.logdirs.filter((logdir) => logdir.id !== id);
    const chosenDirs = state.view.chosenDirs
      .filter(({ logdir }) => logdir !== place)
      .map((each) => (place >= 0 && each.logdir > place ? { ...each, logdir: each.logdir - 1 } : each));
    const isFresh = opened.length === 0 && state.logdirs.some(({ files }) => files > 0);
    const view = keepsView ? state.view : isFresh ? DEFAULT_VIEW : { ...state.view, chosenDirs };
    return { opened, logdirs, view, findings: undefined, zoomHistory: [], gesture: undefined };
  });
  if (id !== undefined) void engine.remove(id);
}

/** What was left out was never read, so everything open is read again. */
export function setFilter(filter: LoadFilter): void {
  const { opened } = useStore.getState();
  for (const { id } of opened) if (id !== undefined) void engine.remove(id);
  const reopened = opened.map(({ key, address }) => ({ key, address }));
  useStore.setState({ filter, opened: reopened, findings: undefined, gesture: undefined });
  if (reopened.length > 0) markOpen();
  for (const entry of reopened) void start(entry);
}

/** An address that holds its own credential is a secret, and is not kept. */
export function rememberAddress(address: string): void {
  if (isPresigned(address) || !address.includes('://')) return;
  recentAddresses.write([address, ...recentAddresses.read().filter((old) => old !== address)].slice(0, MAX_RECENT));
}

export function reloadDrop(key: number): void {
  void reload(useStore.getState().opened.find((each) => each.key === key)?.id);
}

/** What gave nothing but an error makes way for the user's next try. */
export function closeFailed(): void {
  const { opened, logdirs } = useStore.getState();
  for (const entry of opened) {
    const status = logdirs.find(({ id }) => id === entry.id);
    const isWaiting = status?.isLoading || status?.isFollowing || status?.choices;
    if (status && !isWaiting && status.files + status.companions === 0) close(entry);
  }
}
