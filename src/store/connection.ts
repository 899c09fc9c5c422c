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

/** The engine, its epoch and the scope that the catalog on screen came from. Queries go there, so that they match it. */
export interface Connection {
  transport: Transport;
  epoch: string;
  scope: Scope;
}

let connection: Connection | undefined;
/** Aborts when the engine is found to be out of reach, since a request to a server that hangs would never end. */
let reach = new AbortController();
let onDoubt = (): void => {};

export function setConnection(next: Connection | undefined): void {
  connection = next;
  if (reach.signal.aborted) reach = new AbortController();
}

export function abandonRequests(): void {
  reach.abort(new EngineRefusal({ kind: 'unreachable', message: '' }));
}

/** `listener` hears when a request finds the engine gone or changed, before the next poll would. */
export function onDoubtOfConnection(listener: () => void): void {
  onDoubt = listener;
}

/** Whether a request failed for a reason that passes. The store's revision changes when it is worth asking again. */
export function isPassing(error: unknown): boolean {
  return ['unreachable', 'outdated', 'unknown-logdir', 'other-version'].includes(refusalOf(error).kind);
}

async function through<Value>(
  signal: AbortSignal | undefined,
  send: (to: Connection, signal: AbortSignal) => Promise<Value>,
): Promise<Value> {
  const used = connection;
  if (!used || reach.signal.aborted) return refuse('unreachable', 'The server is not answering.');
  try {
    return await send(used, signal ? AbortSignal.any([signal, reach.signal]) : reach.signal);
  } catch (error) {
    if (isPassing(error) && !reach.signal.aborted) onDoubt();
    throw error;
  }
}

export function ask<Name extends QueryName>(
  name: Name,
  args: ArgsOf<Name>,
  signal?: AbortSignal,
): Promise<ReplyOf<Name>> {
  return through(signal, ({ transport, epoch, scope }, signal) => transport.ask(name, { epoch, scope, args }, signal));
}

const chartKeys = new WeakMap<ChartData, string>();

/** Sends a chart's data, with all its runs, only until the engine has given it a key. */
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
  return through(signal, ({ transport }, signal) => transport.media(handle, signal));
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
      return await through(signal, ({ transport, epoch, scope }, signal) =>
        transport.download(name, { epoch, scope, args }, signal, onProgress),
      );
    } catch (error) {
      if (!isPassing(error)) throw error;
      if (tries === MAX_DOWNLOAD_TRIES)
        throw new Error('The download broke off three times. Check the connection.', { cause: error });
      const { revision } = useStore.getState();
      await whenStore((state) => state.revision !== revision && !state.outage, signal);
      if (useStore.getState().freshStarts !== freshStarts)
        throw new Error('The server now has other logs.', { cause: error });
    }
  }
}
