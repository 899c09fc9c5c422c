import { create } from 'zustand';
import type { JobStatus } from '../analysis/jobs/status';
import { type Catalog, EMPTY_CATALOG } from '../model/catalog';
import type { LoadFilter } from '../model/load-filter';
import type { LogdirStatus, RunFinding } from '../protocol/changes';
import type { Refusal } from '../protocol/requests';
import type { PlacedLogdir } from './view/run-references';
import { DEFAULT_VIEW, type View } from './view/view';

/** One thing that the user opened. */
export interface Opened {
  /** The engine's name for it. */
  key: string;
  /** A small number that the ids of its runs begin with. It does not change while the logdir is open. */
  place: number;
  /** One of the two is set: a hosted or served logdir has an address, and local files a name. */
  address?: string;
  dropName?: string;
  /** Whether the server that sent this page has it on disk. */
  isServed?: boolean;
}

/** Why the page is not hearing from the server's engine. */
export interface Outage extends Omit<Refusal, 'kind'> {
  /** `restarting`: the server is back, and still reading. `refused`: it answered with any other error. */
  kind: 'unreachable' | 'restarting' | 'refused' | 'unknown-logdir' | 'other-version';
}

interface Notice {
  id: number;
  tone: 'info' | 'warning';
  text: string;
}

export interface State {
  opened: Opened[];
  filter: LoadFilter;
  logdirs: LogdirStatus[];
  catalog: Catalog;
  /** Goes up whenever the engine's answers may have changed. Queries are then asked again. */
  revision: number;
  outage: Outage | undefined;
  /** How often the server has come back with other logs. */
  freshStarts: number;
  /** Undefined until the first search after a load has ended. */
  findings: RunFinding[] | undefined;
  /** Undefined until then too. */
  jobs: JobStatus[] | undefined;
  /** The ids of the jobs that were seen alive, and a finding for each that has since fallen silent. */
  watchedJobs: string[];
  silences: RunFinding[];
  view: View;
  /** Names a continuing action, such as a drag, whose changes make one step of history. See also `NOT_BY_USER`. */
  gesture: string | undefined;
  /** Earlier zooms, for undo. */
  zoomHistory: Pick<View, 'zoom' | 'panels'>[];
  notices: Notice[];
}

export const useStore = create<State>(() => ({
  opened: [],
  filter: {},
  logdirs: [],
  catalog: EMPTY_CATALOG,
  revision: 0,
  outage: undefined,
  freshStarts: 0,
  findings: undefined,
  jobs: undefined,
  watchedJobs: [],
  silences: [],
  view: DEFAULT_VIEW,
  gesture: undefined,
  zoomHistory: [],
  notices: [],
}));

/** The gesture of a change that makes no step of history. */
export const NOT_BY_USER = 'not by the user';

export function updateView(change: Partial<View> | ((view: View) => Partial<View>), gesture?: string): void {
  useStore.setState(({ view }) => ({
    gesture,
    view: { ...view, ...(typeof change === 'function' ? change(view) : change) },
  }));
}

/** True from the user's handing something over until the engine has read it. */
export function selectIsLoading({ opened, logdirs }: State): boolean {
  return opened.some(({ key }) => logdirs.find((logdir) => logdir.key === key)?.isLoading ?? true);
}

/** A page has one engine: the server's while it has all that is open, and otherwise the page's own. */
export function selectIsServed({ opened }: Pick<State, 'opened'>): boolean {
  return opened.length > 0 && opened.every(({ isServed }) => isServed);
}

export function selectHasFiles({ logdirs }: State): boolean {
  return logdirs.some(({ files, artifacts }) => files + artifacts > 0);
}

/** The open logdirs in the order that a link has them: those with an address first. */
export function selectPlacedLogdirs({ opened, logdirs }: Pick<State, 'opened' | 'logdirs'>): PlacedLogdir[] {
  return opened
    .toSorted((a, b) => Number(a.address === undefined) - Number(b.address === undefined) || a.place - b.place)
    .map(({ key, place, dropName }) => ({
      place,
      name: dropName ?? logdirs.find((each) => each.key === key)?.name ?? '',
    }));
}

export function selectLogdirNames({ logdirs }: State, separator = ', '): string {
  return logdirs.map(({ name }) => name).join(separator);
}

/** Resolves once the state passes a test. Rejects with the signal's reason if that aborts first. */
export function whenStore(test: (state: State) => boolean, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    const check = (): void => {
      if (!signal?.aborted && !test(useStore.getState())) return;
      unsubscribe();
      signal?.removeEventListener('abort', check);
      if (signal?.aborted) reject(signal.reason);
      else resolve();
    };
    const unsubscribe = useStore.subscribe(check);
    signal?.addEventListener('abort', check);
    check();
  });
}

const INFO_MS = 6000;
let nextNotice = 0;

/** Information goes by itself; a warning stays until it is dismissed. */
export function notify(tone: Notice['tone'], text: string): void {
  const id = nextNotice++;
  useStore.setState(({ notices }) => ({
    notices: [...notices.filter((old) => old.text !== text), { id, tone, text }],
  }));
  if (tone === 'info') setTimeout(() => dismissNotice(id), INFO_MS);
}

export function dismissNotice(id: number): void {
  useStore.setState(({ notices }) => ({ notices: notices.filter((notice) => notice.id !== id) }));
}
