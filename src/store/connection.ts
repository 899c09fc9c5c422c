import type { ChartData } from '../protocol/charts';
import type { MediaHandle } from '../protocol/items';
import {
  type ArgsOf,
  type DownloadName,
  EngineRefusal,
  type Progress,
  type QueryName,
  refusalOf,
  refuse,
  type ReplyOf,
  type Scope,
  type Transport,
} from '../protocol/requests';
import { useStore, whenStore } from './store';

// How the page asks the engine for data. The poller says which engine to ask, and every query, image and download goes
// through here, so that all of them fail quickly in an outage.

/** The engine, its epoch and the scope that the catalog on screen came from. Queries go there, so that they match it. */
export interface Connection {
  transport: Transport;
  epoch: string;
  scope: Scope;
}

let connection: Connection | undefined;
/** Aborts when the engine is found to be out of reach, since a request to a server that hangs would never end. */
let reachable = new AbortController();
let onTrouble = (): void => {};

export function setConnection(next: Connection | undefined): void {
  connection = next;
  if (reachable.signal.aborted) reachable = new AbortController();
}

export function abandonRequests(): void {
  reachable.abort(new EngineRefusal({ kind: 'unreachable', message: '' }));
}

/** Calls `listener` when a request finds the engine gone or changed, which may be before the next poll does. */
export function onConnectionTrouble(listener: () => void): void {
  onTrouble = listener;
}

/**
 * Whether a request failed because the server is away or has changed. Such a request is worth making again when the
 * store's `revision` next changes.
 */
export function isTransient(error: unknown): boolean {
  return ['unreachable', 'outdated', 'unknown-logdir', 'other-version'].includes(refusalOf(error).kind);
}

async function sendToEngine<Value>(
  signal: AbortSignal | undefined,
  send: (to: Connection, signal: AbortSignal) => Promise<Value>,
): Promise<Value> {
  const used = connection;
  if (!used || reachable.signal.aborted) return refuse('unreachable', 'The server is not answering.');
  try {
    return await send(used, signal ? AbortSignal.any([signal, reachable.signal]) : reachable.signal);
  } catch (error) {
    if (isTransient(error) && !reachable.signal.aborted) onTrouble();
    throw error;
  }
}

export function ask<Name extends QueryName>(
  name: Name,
  args: ArgsOf<Name>,
  signal?: AbortSignal,
): Promise<ReplyOf<Name>> {
  return sendToEngine(signal, ({ transport, epoch, scope }, signal) =>
    transport.ask(name, { epoch, scope, args }, signal),
  );
}

const chartKeys = new WeakMap<ChartData, string>();

/**
 * A chart's definition lists all its runs, and can be large. The engine answers the first request with a key, which
 * later ones send instead, until the engine says that it has forgotten the key.
 */
export async function askOfChart<Name extends 'chart' | 'probe' | 'lineStatistics'>(
  name: Name,
  args: Omit<ArgsOf<Name>, 'data'> & { data: ChartData },
  signal?: AbortSignal,
): Promise<ReplyOf<Name>> {
  const key = chartKeys.get(args.data);
  try {
    const reply = await ask(name, { ...args, data: key ?? args.data } as ArgsOf<Name>, signal);
    if (reply && 'key' in reply) chartKeys.set(args.data, reply.key);
    return reply;
  } catch (error) {
    if (key === undefined || refusalOf(error).kind !== 'forgotten') throw error;
    chartKeys.delete(args.data);
    return askOfChart(name, args, signal);
  }
}

export function fetchMedia(handle: MediaHandle, signal: AbortSignal): Promise<Uint8Array<ArrayBuffer>> {
  return sendToEngine(signal, ({ transport }, signal) => transport.media(handle, signal));
}

const MAX_DOWNLOAD_TRIES = 3;

/** A download that an outage stops starts again once the server is back with the same logs. */
export async function fetchDownload<Name extends DownloadName>(
  name: Name,
  args: ArgsOf<Name>,
  signal: AbortSignal,
  onProgress?: (progress: Progress) => void,
): Promise<Blob> {
  const { freshStarts } = useStore.getState();
  for (let tries = 1; ; tries++) {
    try {
      return await sendToEngine(signal, ({ transport, epoch, scope }, signal) =>
        transport.download(name, { epoch, scope, args }, signal, onProgress),
      );
    } catch (error) {
      if (!isTransient(error)) throw error;
      if (tries === MAX_DOWNLOAD_TRIES)
        throw new Error('The download broke off three times. Check the connection.', { cause: error });
      const { revision } = useStore.getState();
      await whenStore((state) => state.revision !== revision && !state.outage, signal);
      if (useStore.getState().freshStarts !== freshStarts)
        throw new Error('The server now has other logs.', { cause: error });
    }
  }
}
