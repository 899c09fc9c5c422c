import { pause } from '../../../sources/http/patience';

export const PERFETTO_HOST = 'ui.perfetto.dev';
const ORIGIN = `https://${PERFETTO_HOST}`;
const PING_MS = 100;
const MAX_PINGS = 300;

/** Call it during a click, or the browser blocks the window. The trace goes from window to window, and over no network. */
export async function handToPerfetto(fileName: string, read: () => Promise<Blob>, signal: AbortSignal): Promise<void> {
  const opened = window.open(ORIGIN);
  if (!opened) throw new Error('The browser blocked the new tab. Allow pop-ups for this page, or save the trace.');
  const buffer = await (await read()).arrayBuffer();
  let isReady = false;
  const hear = ({ origin, source, data }: MessageEvent): void => {
    isReady ||= origin === ORIGIN && source === opened && data === 'PONG';
  };
  addEventListener('message', hear);
  try {
    // What is sent before the site answers is lost.
    for (let pings = 0; !isReady; pings++) {
      if (opened.closed || pings === MAX_PINGS)
        throw new Error(`${PERFETTO_HOST} did not answer. Save the trace, and open it there.`);
      opened.postMessage('PING', ORIGIN);
      await pause(PING_MS, signal);
    }
  } finally {
    removeEventListener('message', hear);
  }
  opened.postMessage({ perfetto: { buffer, title: fileName, fileName } }, ORIGIN, [buffer]);
}
