import { copyOf, joinBytes } from '../format/bytes';
import { type Network, PLAIN_NETWORK } from './http/network';
import { openUrl } from './http/url-bytes';
import { openBlob } from './local/blob-bytes';
import type { ByteRange, ByteStream, GzipLocation, Location, OpenBytes } from './source';

export const openBytes: OpenBytes = openerOn(PLAIN_NETWORK);

export function openerOn(network: Network): OpenBytes {
  const open: OpenBytes = async (location, range, signal) => {
    signal.throwIfAborted();
    if (location.kind === 'blob') return openBlob(location.blob, range, signal);
    if (location.kind === 'url') return openUrl(network, location, range, signal);
    if (location.kind === 'gzip') return openGzipped(open, location, range, signal);
    throw new Error('A file on disk can be opened only in Node');
  };
  return open;
}

/** The inflater is loaded on first use, since few logs are gzipped. */
export async function openGzipped(
  open: OpenBytes,
  location: GzipLocation,
  range: ByteRange,
  signal: AbortSignal,
): Promise<ByteStream> {
  return (await import('./archives/gzip-bytes')).openGzip(open, location, range, signal);
}

/** A range that is small enough to hold whole. */
export async function readRange(
  open: OpenBytes,
  location: Location,
  range: ByteRange,
  signal: AbortSignal,
): Promise<Uint8Array<ArrayBuffer>> {
  return readAll(await open(location, range, signal));
}

export async function readAll({ chunks }: ByteStream): Promise<Uint8Array<ArrayBuffer>> {
  const parts: Uint8Array[] = [];
  for await (const chunk of chunks) parts.push(copyOf(chunk));
  return joinBytes(parts);
}
