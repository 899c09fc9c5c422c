import { type Endpoint, proxy, releaseProxy, type Remote, wrap } from 'comlink';
import { EngineRefusal, type Transport } from '../../protocol/requests';
import type { Drop, DroppedFile } from '../../sources/local/dropped';
import type { EngineApi, MountOptions, Origin, Outcome, PageApi } from './engine-api';

/** The page's own engine, which reads whatever the page mounts in it. */
export interface OwnEngine extends Transport {
  /** Mounting a key again reads on with the new origin and options. */
  mount(key: string, origin: Origin, options: MountOptions): void;
  unmount(key: string): void;
  /** Stops every load under way, and keeps what was read. */
  cancel(): void;
}

/** Sending a `File` to a worker blocks for a moment, and thousands at once would freeze the page. */
const FILES_PER_MESSAGE = 32;
/** A walk finds files one at a time, and a message costs more than a file in it. */
const GATHERING_MS = 20;

/** `dropOf` gives the files behind a key, which stay on this thread since entries cannot be sent to a worker. */
export function workerTransport(endpoint: Endpoint, dropOf: (key: string) => Drop | undefined): OwnEngine {
  const api = wrap<EngineApi>(endpoint);
  const page: PageApi = {
    async listDrop(key, take) {
      try {
        await listInPieces(dropOf(key), take);
        return dropOf(key)?.lacks?.();
      } finally {
        (take as Remote<typeof take>)[releaseProxy]();
      }
    },
    renewDrop: async (key, path) => dropOf(key)?.renew?.(path),
    async snapshotTemplate() {
      const reply = await fetch('snapshot.html').catch(() => undefined);
      if (reply?.ok) return reply.text();
      throw new Error(
        'The viewer’s file, snapshot.html, could not be fetched from beside this page. Check the connection.',
      );
    },
  };
  void api.connect(proxy(page));

  let nextId = 0;
  async function call<Value>(signal: AbortSignal, send: (id: number) => Promise<Outcome<unknown>>): Promise<Value> {
    signal.throwIfAborted();
    const id = nextId++;
    let abort = (): void => {};
    // The call rejects as soon as its signal aborts, as a fetch does. Otherwise a read that hangs would hold up the
    // requests that replace it.
    const outcome = await new Promise<Outcome<unknown>>((resolve, reject) => {
      abort = () => (void api.abort(id), reject(signal.reason));
      signal.addEventListener('abort', abort);
      send(id).then(resolve, reject);
    }).finally(() => signal.removeEventListener('abort', abort));
    if ('refusal' in outcome) throw new EngineRefusal(outcome.refusal);
    return outcome.value as Value;
  }

  return {
    ask: (name, request, signal) => call(signal, (id) => api.ask(id, name, request)),
    download: (name, request, signal, onProgress = () => {}) =>
      call(signal, (id) => api.download(id, name, request, proxy(onProgress))),
    media: (handle, signal) => call(signal, (id) => api.media(id, handle)),
    mount: (key, origin, options) => void api.mount(key, origin, options),
    unmount: (key) => void api.unmount(key),
    cancel: () => void api.cancel(),
  };
}

/** Hands over each file once: those found early while the walk goes on, and the rest at its end. */
async function listInPieces(drop: Drop | undefined, take: (files: DroppedFile[]) => unknown): Promise<void> {
  const seen = new Set<DroppedFile>();
  const waiting: DroppedFile[] = [];
  let sent = Promise.resolve();
  let timer: ReturnType<typeof setTimeout> | undefined;
  function add(files: DroppedFile[]): void {
    for (const file of files) if (!seen.has(file)) waiting.push(file);
    for (const file of files) seen.add(file);
    timer ??= setTimeout(send, GATHERING_MS);
  }
  function send(): void {
    clearTimeout(timer);
    timer = undefined;
    sent = sent.then(async () => {
      while (waiting.length > 0) await take(waiting.splice(0, FILES_PER_MESSAGE));
    });
  }
  try {
    add((await drop?.list(add)) ?? []);
  } finally {
    send();
    await sent;
  }
}
