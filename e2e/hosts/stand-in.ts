import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { RunningHost } from './real-servers';

export interface Asked {
  method: string;
  url: URL;
  /** Decoded. */
  path: string;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

export interface Answer {
  status?: number;
  headers?: Record<string, string>;
  body?: Buffer | string;
  /** Send only this many bytes of the body, then hang up or, with `stalls`, fall silent. */
  breaksAt?: number;
  stalls?: boolean;
}

export interface StandIn extends RunningHost {
  /** Every request so far, with the count of body bytes that it was sent. */
  log: (Asked & { sentBytes: number })[];
  /** May replace any answer. Undefined lets the usual one through. */
  interfere?: (asked: Asked, usual: Answer) => Answer | undefined;
}

export interface StandInOptions {
  /** False sends no CORS header at all. */
  cors?: boolean;
  exposes?: string;
  allowsPreflight?: boolean;
}

/** A loopback server that plays a host. */
export async function startStandIn(
  answer: (asked: Asked) => Answer,
  { cors = true, exposes, allowsPreflight = true }: StandInOptions = {},
): Promise<StandIn> {
  const server = createServer(async (request, response) => {
    const url = new URL(standIn.url + request.url);
    const asked = {
      method: request.method ?? 'GET',
      url,
      path: decodeURIComponent(url.pathname),
      headers: request.headers,
      body: Buffer.concat(await request.toArray().catch(() => [])),
    };
    const preflight = allowsPreflight
      ? { status: 204, headers: { 'access-control-allow-headers': 'authorization, range' } }
      : { status: 403 };
    const usual: Answer = asked.method === 'OPTIONS' ? preflight : answer(asked);
    const reply = (asked.method !== 'OPTIONS' && standIn.interfere?.(asked, usual)) || usual;
    const body = Buffer.from(reply.body ?? '');
    const sent = body.subarray(0, asked.method === 'HEAD' ? 0 : reply.breaksAt);
    standIn.log.push({ ...asked, sentBytes: sent.length });
    response.writeHead(reply.status ?? 200, {
      ...(cors && { 'access-control-allow-origin': '*' }),
      ...(exposes && { 'access-control-expose-headers': exposes }),
      'content-length': body.length,
      ...reply.headers,
    });
    if (reply.breaksAt === undefined || reply.breaksAt >= body.length) response.end(sent);
    else response.write(sent, () => reply.stalls || request.socket.end());
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const standIn: StandIn = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    log: [],
    async stop() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
  return standIn;
}

export function json(value: unknown, status = 200, headers: Record<string, string> = {}): Answer {
  return { status, headers: { 'content-type': 'application/json', ...headers }, body: JSON.stringify(value) };
}

/** A file, honouring `Range`. */
export function ranged({ headers }: Asked, bytes: Buffer | undefined): Answer {
  if (!bytes) return { status: 404 };
  const [, from, to] = /^bytes=(\d+)-(\d*)$/.exec(headers.range ?? '') ?? [];
  if (from === undefined) return { body: bytes };
  if (Number(from) >= bytes.length) return { status: 416, headers: { 'content-range': `bytes */${bytes.length}` } };
  const body = bytes.subarray(Number(from), to ? Number(to) + 1 : undefined);
  return {
    status: 206,
    body,
    headers: { 'content-range': `bytes ${from}-${Number(from) + body.length - 1}/${bytes.length}` },
  };
}

/** Two items a page, and the second page is empty although more follow. */
export function pageOf<T>(items: T[], marker: string | null): { items: T[]; next?: string } {
  const page = Number(marker?.replace('p+/=', '') ?? 0);
  const start = Math.max(0, page - 1) * 2;
  const taken = page === 1 ? [] : items.slice(start, start + 2);
  const isLast = page === 1 ? false : start + 2 >= items.length;
  return { items: taken, next: isLast ? undefined : `p+/=${page + 1}` };
}

/** For `interfere`: each address first gets a 429, then a body that breaks off, and only then its answer. */
export function flakiness(): StandIn['interfere'] {
  const visits = new Map<string, number>();
  return ({ url }, usual) => {
    const visit = visits.get(url.href) ?? 0;
    visits.set(url.href, visit + 1);
    if (visit === 0) return { status: 429, headers: { 'retry-after': '0' } };
    return visit === 1 ? { ...usual, breaksAt: Math.floor(Buffer.from(usual.body ?? '').length / 2) } : undefined;
  };
}
