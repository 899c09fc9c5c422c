import type { Endpoint } from 'comlink';

const FIRST_WAIT_MS = 3000;
const MAX_STARTS = 4;

/**
 * Holds messages back until a worker has answered. On a busy machine, about one in twenty that Firefox starts never
 * runs. So after a wait another is started beside it, and the first to answer is kept. None is started before `canLoad`
 * resolves.
 */
export function connectToEngine(
  start: () => Worker,
  onFailure: (reason: string) => void,
  canLoad: Promise<void>,
): Endpoint {
  const replies = new EventTarget();
  const started: Worker[] = [];
  const held: [message: unknown, transfer: Transferable[]][] = [];
  let chosen: Worker | undefined;
  let timer: ReturnType<typeof setTimeout>;

  function choose(worker: Worker): void {
    if (chosen) return;
    chosen = worker;
    clearTimeout(timer);
    for (const other of started) if (other !== worker) other.terminate();
    worker.addEventListener('message', ({ data }) => replies.dispatchEvent(new MessageEvent('message', { data })));
    for (const [message, transfer] of held.splice(0)) worker.postMessage(message, transfer);
  }

  function startAnother(): void {
    if (started.length === MAX_STARTS) return onFailure('it did not start');
    const worker = start();
    timer = setTimeout(startAnother, FIRST_WAIT_MS * 2 ** started.length);
    started.push(worker);
    worker.onerror = (event) => onFailure(event.message || 'its script did not load');
    worker.addEventListener('message', () => choose(worker), { once: true });
    // Not through comlink, which would close the worker's end once a proxy made for this was collected.
    worker.postMessage(null);
  }

  void canLoad.then(startAnother);
  return {
    postMessage: (message, transfer = []) =>
      chosen ? chosen.postMessage(message, transfer) : void held.push([message, transfer]),
    addEventListener: (type, listener) => replies.addEventListener(type, listener),
    removeEventListener: (type, listener) => replies.removeEventListener(type, listener),
  };
}
