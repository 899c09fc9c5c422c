import { LOGS_FOLDER, type Transport } from '../protocol/requests';
import type { OwnEngine } from '../runtime/browser/worker-transport';
import { parseUrl } from '../sources/address';
import type { Drop } from '../sources/local/dropped';
import { restoreCredentials, useCredentials } from './credentials';
import { selectIsServed, useStore } from './store';

// Chooses between the server's engine and the page's own, which runs in a worker. The page's own must be told which
// logdirs to read: each is "mounted" under the key of its entry in the store's `opened`.

/** Where the page's engine may run. */
export interface Runtimes {
  /** Called once, when the page first needs an engine of its own. */
  startOwn(dropOf: (key: string) => Drop | undefined): OwnEngine;
  /** Present if the page came from `rankboard serve`. */
  served?: Transport;
}

const ASK_ABOVE_BYTES = 1e9;

/** The dropped or chosen files, by the key of their entry in `opened`. */
export const drops = new Map<string, Drop>();

let runtimes: Runtimes;
let own: OwnEngine | undefined;
const mounted = new Set<string>();

export function setRuntimes(given: Runtimes): void {
  [runtimes, own] = [given, undefined];
  restoreCredentials();
  mounted.clear();
}

export function ownEngine(): OwnEngine {
  return (own ??= runtimes.startOwn((key) => drops.get(key)));
}

export function serverEngine(): Transport | undefined {
  return runtimes.served;
}

/** The key by which this page's server knows the logdir at an address, if the address is one of its own. */
export function servedKeyOf(address: string): string | undefined {
  const folder = new URL(`${LOGS_FOLDER}/`, document.baseURI).href;
  const href = runtimes.served && parseUrl(address, document.baseURI)?.href;
  return href?.startsWith(folder)
    ? /^([\w-]+)(\/(rankboard\.json)?)?$/.exec(href.slice(folder.length))?.[1]
    : undefined;
}

/**
 * The engine to ask about what is open. It also mounts and unmounts logdirs, so that the page's own engine holds
 * exactly what is open, or nothing while the server's is in use.
 */
export function engineForOpened(): Transport | undefined {
  const { opened } = useStore.getState();
  const isServed = selectIsServed({ opened });
  const wanted = new Set(isServed ? [] : opened.map(({ key }) => key));
  for (const key of mounted) if (!wanted.has(key) && mounted.delete(key)) ownEngine().unmount(key);
  for (const key of wanted) if (!mounted.has(key)) mountAgain(key);
  return isServed ? runtimes.served : opened.length > 0 ? ownEngine() : undefined;
}

/** Tells the page's own engine to read a logdir, or the rest of it, with the current credentials and chosen folders. */
export function mountAgain(key: string): void {
  const { opened, view } = useStore.getState();
  const { place, address } = opened.find((each) => each.key === key) ?? {};
  mounted.add(key);
  if (address === undefined) {
    const { name = '', areLoose = false, renew } = drops.get(key) ?? {};
    return ownEngine().mount(key, { kind: 'drop', name, areLoose, canRenew: renew !== undefined }, {});
  }
  const chosen = view.chosenDirs.find(({ logdir }) => logdir === place)?.dirs;
  ownEngine().mount(
    key,
    { kind: 'hosted', address, baseUrl: document.baseURI, ...useCredentials.getState() },
    { chosen, asksAboveBytes: ASK_ABOVE_BYTES },
  );
}
