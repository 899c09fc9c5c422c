import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';

export interface Link {
  bitsPerSecond: number;
  roundTripMs: number;
}

export interface RelayedRequest {
  path: string;
  atMs: number;
  /** Of its reply as sent, with the headers. */
  bytes: number;
}

export interface Relay {
  /** The server's URL, through the relay. */
  url: string;
  /** The requests since the last call. */
  take(): RelayedRequest[];
}

export const NO_LIMIT: Link = { bitsPerSecond: Infinity, roundTripMs: 0 };
export const bytesOf = (requests: RelayedRequest[]): number => requests.reduce((sum, { bytes }) => sum + bytes, 0);

/** One direction of the link, which all connections share. What is put in comes out in order. */
function laneOf({ bitsPerSecond, roundTripMs }: Link): (bytes: number, deliver: () => void) => void {
  const queue: { dueMs: number; deliver(): void }[] = [];
  let freeAtMs = 0;
  const drain = () => {
    while (queue.length > 0 && queue[0].dueMs <= performance.now()) queue.shift().deliver();
    if (queue.length > 0) setTimeout(drain, queue[0].dueMs - performance.now());
  };
  return (bytes, deliver) => {
    freeAtMs = Math.max(freeAtMs, performance.now()) + (8000 * bytes) / bitsPerSecond;
    if (queue.push({ dueMs: freeAtMs + roundTripMs / 2, deliver }) === 1) drain();
  };
}

/** Stands between the browser and a server on loopback, as a tunnel does, and counts what passes. */
export async function withRelay<T>(serverUrl: string, link: Link, use: (relay: Relay) => Promise<T>): Promise<T> {
  const target = new URL(serverUrl);
  const [up, down] = [laneOf(link), laneOf(link)];
  const requests: RelayedRequest[] = [];
  const sockets = new Set<Socket>();

  function pass(from: Socket, to: Socket, lane: typeof up, onChunk: (chunk: Buffer) => void): void {
    sockets.add(from.setNoDelay());
    from.on('data', (chunk) => {
      onChunk(chunk);
      lane(chunk.length, () => to.writable && to.write(chunk));
    });
    from.on('error', () => {});
    from.on('close', () => lane(0, () => to.end()));
  }

  const relay = createServer((browser) => {
    const server = connect(Number(target.port), '127.0.0.1');
    // A browser sends the next request on a connection only once the last is answered.
    let current: RelayedRequest | undefined;
    pass(browser, server, up, (chunk) => {
      const path = /^[A-Z]+ (\/\S*) HTTP\/1\.1\r/.exec(chunk.toString('latin1'))?.[1];
      if (path) requests.push((current = { path, atMs: performance.now(), bytes: 0 }));
    });
    pass(server, browser, down, (chunk) => current && (current.bytes += chunk.length));
    // Opening a connection costs a round trip.
    if (link.roundTripMs > 0) setTimeout(browser.resume.bind(browser.pause()), link.roundTripMs);
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(relay.address() as AddressInfo).port}${target.pathname}${target.search}`;
  try {
    return await use({ url, take: () => requests.splice(0) });
  } finally {
    relay.close();
    for (const socket of sockets) socket.destroy();
  }
}
