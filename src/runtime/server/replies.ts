import type { IncomingMessage, ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { copyOf } from '../../format/bytes';
import { openNodeBytes } from '../../sources/local/open-node-bytes';
import { readAll, readRange } from '../../sources/open-bytes';
import type { Location } from '../../sources/source';

export function sendText(response: ServerResponse, status: number, text: string, type = 'text/plain'): void {
  const body = `${text}\n`;
  const headers = { 'Content-Type': `${type}; charset=utf-8`, 'Content-Length': Buffer.byteLength(body) };
  response.writeHead(status, { ...headers, 'Cache-Control': 'no-store' }).end(body);
}

/** `relative` keeps a proxy's sub-path, which this server cannot see. */
export function redirect(response: ServerResponse, relative: string): void {
  response.setHeader('Location', relative);
  sendText(response, 302, 'Moved.');
}

export async function sendFile(request: IncomingMessage, response: ServerResponse, location: Location): Promise<void> {
  const { signal } = new AbortController();
  const size = await sizeOf(location, signal);
  const range = rangeOf(request.headers.range, size);
  response.setHeader('Accept-Ranges', 'bytes');
  if (range && range.start >= range.end) {
    response.setHeader('Content-Range', `bytes */${size}`);
    return sendText(response, 416, 'The range is past the end of the file.');
  }
  const { start, end } = range ?? { start: 0, end: size };
  response.writeHead(range ? 206 : 200, {
    'Content-Type': 'application/octet-stream',
    'Content-Length': end - start,
    'Cache-Control': 'no-store, no-transform',
    ...(range && { 'Content-Range': `bytes ${start}-${end - 1}/${size}` }),
  });
  if (request.method === 'HEAD') return void response.end();
  await pipeline(async function* () {
    let unsent = end - start;
    for await (const chunk of (await openNodeBytes(location, { start, end }, signal)).chunks) {
      unsent -= chunk.length;
      yield copyOf(chunk);
    }
    // Throwing closes the connection, which tells the client. After a short body it would wait for the rest.
    if (unsent > 0) throw new Error('The file shrank while it was being sent');
  }, response);
}

/** A host tells the size only along with some bytes, and not at all of a file that it unpacks on the way. */
async function sizeOf(location: Location, signal: AbortSignal): Promise<number> {
  if (location.kind !== 'url') return (await openNodeBytes(location, { start: 0, end: 0 }, signal)).size ?? 0;
  const first = await openNodeBytes(location, { start: 0, end: 1 }, signal);
  await readAll(first);
  return first.size ?? (await readRange(openNodeBytes, location, { start: 0 }, signal)).length;
}

/**
 * Undefined for no range, or one that HTTP lets a server ignore. range-parser would refuse `bytes=9-2`, and a suffix
 * longer than the file, where this sends the whole file.
 */
function rangeOf(header: string | undefined, size: number): { start: number; end: number } | undefined {
  const [, first, last] = /^bytes=(\d*)-(\d*)$/.exec(header ?? '') ?? [];
  if (!first) return last ? { start: Math.max(0, size - Number(last)), end: size } : undefined;
  if (last && Number(last) < Number(first)) return undefined;
  return { start: Number(first), end: last ? Math.min(size, Number(last) + 1) : size };
}
