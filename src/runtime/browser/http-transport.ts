import * as v from 'valibot';
import {
  ENGINE_FOLDER,
  EngineRefusal,
  PROTOCOL_VERSION,
  type Refusal,
  REFUSAL_KINDS,
  refuse,
  type Transport,
} from '../../protocol/requests';
import { decodeReply, ORIGIN_HEADER, VERSION_HEADER } from '../../protocol/wire';

/** A poll is answered within seconds, so a longer silence is a tunnel or a server that hangs. */
const SILENCE_MS = 12_000;
/** Lists of thousands of runs shrink tenfold, which keeps them under a proxy's limit on bodies. */
const MIN_PACKED_BYTES = 4096;
const BUSY_WAIT_MS = 1000;
const MAX_BUSY_TRIES = 20;

const refusalSchema = v.object({
  kind: v.picklist(REFUSAL_KINDS),
  message: v.string(),
  logdirs: v.optional(v.array(v.object({ key: v.string(), name: v.string() }))),
});

/** The engine of `rankboard serve`. `base` is the page's folder, so that any sub-path of a proxy works. */
export function httpTransport(base: URL): Transport {
  async function send(path: string, init: RequestInit, signal: AbortSignal): Promise<Response> {
    for (let tries = 1; ; tries++) {
      const headers = { ...init.headers, [VERSION_HEADER]: `${PROTOCOL_VERSION}`, [ORIGIN_HEADER]: base.origin };
      const options: RequestInit = { ...init, headers, referrerPolicy: 'strict-origin', signal };
      const response = await orUnreachable(fetch(new URL(`${ENGINE_FOLDER}/${path}`, base), options), signal);
      if (response.ok && response.headers.has(VERSION_HEADER)) return response;
      const refusal = await refusalIn(response);
      if (refusal.kind !== 'busy' || tries === MAX_BUSY_TRIES) throw new EngineRefusal(refusal);
      await new Promise((resolve) => setTimeout(resolve, BUSY_WAIT_MS));
    }
  }

  async function post(name: string, request: unknown, signal: AbortSignal): Promise<Response> {
    const json = new Blob([JSON.stringify(request, withinJson)]);
    const headers = { 'Content-Type': 'application/json' };
    if (json.size < MIN_PACKED_BYTES) return send(name, { method: 'POST', headers, body: await json.text() }, signal);
    const body = await new Response(json.stream().pipeThrough(new CompressionStream('gzip'))).arrayBuffer();
    return send(name, { method: 'POST', headers: { ...headers, 'Content-Encoding': 'gzip' }, body }, signal);
  }

  /** Gives up after a silence, and not after a fixed time, since a large catalog may take long over a slow link. */
  async function postPoll(name: string, request: unknown, signal: AbortSignal): Promise<ArrayBuffer> {
    const patience = new AbortController();
    const either = AbortSignal.any([signal, patience.signal]);
    let timer: ReturnType<typeof setTimeout> | undefined;
    const waitAfresh = (): void => {
      clearTimeout(timer);
      timer = setTimeout(() => patience.abort(new EngineRefusal({ kind: 'unreachable', message: '' })), SILENCE_MS);
    };
    try {
      waitAfresh();
      return await orUnreachable(watched(await post(name, request, either), waitAfresh).arrayBuffer(), either);
    } finally {
      clearTimeout(timer);
    }
  }

  const ask: Transport['ask'] = async (name, request, signal) => {
    const isPoll = name === 'changes' || name === 'ping';
    const bytes = new Uint8Array(
      isPoll
        ? await postPoll(name, request, signal)
        : await orUnreachable((await post(name, request, signal)).arrayBuffer(), signal),
    );
    try {
      return decodeReply(name, bytes);
    } catch {
      return refuse('unreachable', 'Its reply was cut short or garbled on the way.');
    }
  };

  return {
    ask,
    async download(name, request, signal, onProgress) {
      let bytes = 0;
      const count = (length: number): void => onProgress?.({ bytes: (bytes += length) });
      const blob = await orUnreachable(watched(await post(name, request, signal), count).blob(), signal);
      // Behind a proxy, a download that the server's end cut short can look whole.
      await ask('ping', { ...request, args: null }, signal);
      return blob;
    },
    async media(handle, signal) {
      const query = new URLSearchParams(Object.entries(handle).map(([name, value]) => [name, `${value}`]));
      return new Uint8Array(await orUnreachable((await send(`media?${query}`, {}, signal)).arrayBuffer(), signal));
    },
  };
}

/** The same body, with a call for each chunk that arrives. */
function watched({ body }: Response, onChunk: (length: number) => void): Response {
  const watcher = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, stream) {
      onChunk(chunk.length);
      stream.enqueue(chunk);
    },
  });
  return new Response(body?.pipeThrough(watcher));
}

/** JSON has no infinity, and the nearest number serves as well in a range. */
function withinJson(_: string, value: unknown): unknown {
  return typeof value === 'number' && !Number.isFinite(value) ? (Math.sign(value) || 0) * Number.MAX_VALUE : value;
}

async function orUnreachable<Value>(work: Promise<Value>, signal: AbortSignal): Promise<Value> {
  try {
    return await work;
  } catch {
    signal.throwIfAborted();
    return refuse('unreachable', '');
  }
}

/** The refusal in a reply. If its body is not the engine's, it came from the server's access checks or from a proxy. */
async function refusalIn(response: Response): Promise<Refusal> {
  const { status } = response;
  const parsed = v.safeParse(refusalSchema, await response.json().catch(() => undefined));
  if (parsed.success) return parsed.output;
  if (status === 413) return { kind: 'failed', message: 'A proxy refused the request as too large. Show fewer runs.' };
  if (status === 429) return { kind: 'busy', message: 'A proxy refused the request as one too many.' };
  if (status === 401)
    return {
      kind: 'unreachable',
      message: 'It asks for a token or a sign-in. Open the whole URL that “rankboard serve” printed.',
    };
  return {
    kind: 'unreachable',
    message: status >= 500 ? '' : `Something else answered in its place, with status ${status}.`,
  };
}
