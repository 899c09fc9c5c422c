import { createRoot } from 'react-dom/client';
import { ENGINE_META } from '../../protocol/requests';
import { connectToEngine } from '../../runtime/browser/engine-thread';
import { httpTransport } from '../../runtime/browser/http-transport';
import { startEngine } from '../../runtime/browser/start-engine';
import { workerTransport } from '../../runtime/browser/worker-transport';
import { syncWithEngine } from '../../store/engine-sync';
import { ownEngine, type Runtimes } from '../../store/engines';
import { syncWithLocation } from '../../store/location/location-sync';
import { waitForServer } from '../../store/page-parts';
import { notify, selectIsServed, useStore } from '../../store/store';
import { syncWithSystemTheme } from '../../store/theme';
import { keepFocus } from '../controls/keep-focus';
import { App } from './App';
import { IS_SNAPSHOT, publishedLogdir } from './page-kind';

function browserRuntimes(): Runtimes {
  const onFailure = (reason: string): void =>
    notify('warning', `Rankboard’s engine failed (${reason}). Reload the page, and open the logs again.`);
  const isServed = document.querySelector(`meta[name="${ENGINE_META}"]`) !== null;
  return {
    startOwn: (dropOf) => workerTransport(connectToEngine(startEngine, onFailure, waitForServer()), dropOf),
    served: isServed ? httpTransport(new URL('.', document.baseURI)) : undefined,
  };
}

/** Puts the page together in `container`. Nothing starts before this is called. */
export function assemblePage(container: Element, runtimes: Runtimes = browserRuntimes()): void {
  syncWithSystemTheme();
  syncWithEngine(runtimes);
  createRoot(container).render(<App />);
  keepFocus();
  if (IS_SNAPSHOT) void import('./open/open-snapshot').then(({ openSnapshot }) => openSnapshot());
  else syncWithLocation({ address: publishedLogdir() });
  // Started with the page, so that its threads are ready by the time of the first drop.
  if (!selectIsServed(useStore.getState())) ownEngine();
}
