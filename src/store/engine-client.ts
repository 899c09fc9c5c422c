import { proxy, releaseProxy, type Remote, wrap } from 'comlink';
import type { Queries } from '../engine/queries/queries';
import type { EngineApi, PageApi } from '../runtime/browser/engine-api';
import { startEngine } from '../runtime/browser/start-engine';
import { drops } from './drops';
import { connectToEngine } from './engine-thread';
import { notify, useStore } from './store';

/** Sending a `File` to a worker blocks for a moment, and thousands at once would freeze the page. */
const FILES_PER_MESSAGE = 32;

const page: PageApi = {
  update: ({ catalog, ...rest }) =>
    useStore.setState((state) => ({ ...rest, catalog: catalog ? { ...state.catalog, ...catalog } : state.catalog })),
  async listDrop(dropId, take) {
    const files = (await drops.get(dropId)?.list()) ?? [];
    for (let at = 0; at < files.length; at += FILES_PER_MESSAGE) await take(files.slice(at, at + FILES_PER_MESSAGE));
    (take as Remote<typeof take>)[releaseProxy]();
  },
  renewDrop: async (dropId, path) => drops.get(dropId)?.renew?.(path),
};

// Started with the page, so that the threads are ready by the time of the first drop.
const endpoint = connectToEngine(startEngine, (reason) =>
  notify('warning', `Rankboard’s engine failed (${reason}). Reload the page, and open the logs again.`),
);

export const engine = wrap<EngineApi>(endpoint);
export const queries = engine.queries as unknown as Remote<Queries>;
void engine.connect(proxy(page));
