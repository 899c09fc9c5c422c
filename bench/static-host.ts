import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import sirv from 'sirv';

/** A plain static host with ranges and no compression, for the length of `use`. */
export async function withStaticHost<T>(dir: string, use: (url: string) => Promise<T>): Promise<T> {
  const server = createServer(sirv(dir, { etag: true }));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return use(`http://127.0.0.1:${(server.address() as AddressInfo).port}/`).finally(() =>
    server.close().closeAllConnections(),
  );
}
