import { create } from 'zustand';
import type { RunFinding } from '../engine/findings/search';
import type { LogdirStatus } from '../engine/status';
import { type Catalog, EMPTY_CATALOG } from '../model/catalog';
import type { LoadFilter } from '../model/load-filter';
import { DEFAULT_VIEW, type View } from './view/view';

/** One thing that the user opened. */
export interface Opened {
  key: number;
  /** The engine's id for it, once it has answered. */
  id?: number;
  /** Absent for local files. */
  address?: string;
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
  /** Changes when the engine's answers may have. */
  revision: number;
  /** Undefined until the first search after a load has ended. */
  findings: RunFinding[] | undefined;
  view: View;
  /** Names a continuing action, such as a drag, whose changes make one step of history. */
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
  findings: undefined,
  view: DEFAULT_VIEW,
  gesture: undefined,
  zoomHistory: [],
  notices: [],
}));

export function updateView(change: Partial<View> | ((view: View) => Partial<View>), gesture?: string): void {
  useStore.setState(({ view }) => ({
    gesture,
    view: { ...view, ...(typeof change === 'function' ? change(view) : change) },
  }));
}

/** True from the user's handing something over until the engine has read it. */
export function selectIsLoading({ opened, logdirs }: State): boolean {
  return opened.some(({ id }) => logdirs.find((logdir) => logdir.id === id)?.isLoading ?? true);
}

export function selectHasFiles({ logdirs }: State): boolean {
  return logdirs.some(({ files, companions }) => files + companions > 0);
}

export function selectLogdirNames({ logdirs }: State, separator = ', '): string {
  return logdirs.map(({ name }) => name).join(separator);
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
