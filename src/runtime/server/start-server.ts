import { randomBytes } from 'node:crypto';
import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { hostname } from 'node:os';
import path from 'node:path';
import { EngineService } from '../../engine/service/service';
import type { LoadFilter } from '../../model/load-filter';
import { LOGS_FOLDER } from '../../protocol/requests';
import type { DiskCache } from '../../segments/disk-cache';
import { encodeSegment, splitLogin, withoutSecrets } from '../../sources/address';
import { claim } from '../../sources/hosts/hosted';
import { openNodeBytes } from '../../sources/local/open-node-bytes';
import { localPath, nodeHostOptions } from '../../sources/node-source';
import { storageIn } from '../node/cache-storage';
import { nodePool } from '../node/node-pool';
import { UserError, warn } from '../node/terminal';
import { hostNameOf, isLoopback } from './access';
import { createRoutes } from './routes';
import { ServedLogdir } from './served-logdir';

export interface NamedLogdir {
  name?: string;
  logdir: string;
}

interface ServerPlan {
  pageDirectory: string;
  logdirs: NamedLogdir[];
  filter: LoadFilter;
  /** Undefined is every address. */
  host: string | undefined;
  port: number | undefined;
  pathPrefix: string;
  windowTitle?: string;
  pollSeconds: number;
  hostNames: string[];
  corsOrigins: string[];
  /** Off loopback there is always a token. */
  wantsToken: boolean;
  threads: number;
  maxMemoryBytes: number | undefined;
  cache?: DiskCache;
}

const EVERY_ADDRESS = ['0.0.0.0', '::'];

const SAVE_CHECK_MS = 500;

/** Gives the URL to open. `close` stops listening, and then writes what the cache still lacks. */
export async function startServer(plan: ServerPlan): Promise<{ url: string; port: number; close(): Promise<void> }> {
  const { pageDirectory, pathPrefix, corsOrigins, host } = plan;
  const logdirs = new Map<string, ServedLogdir>();
  const addresses = plan.logdirs.map((named) => mount(named, logdirs, plan));
  const query = queryOf(addresses, plan.filter);

  // A name is resolved first, so that the token depends on the address that is really bound.
  const address = host === undefined ? undefined : await addressOf(host);
  const isLocal = address !== undefined && isLoopback(address);
  const token = isLocal && !plan.wantsToken ? undefined : randomBytes(24).toString('base64url');
  const shownHost = host === undefined || EVERY_ADDRESS.includes(host) ? hostname() : host;
  const hostNames = [...plan.hostNames, shownHost, ...(token ? [hostname()] : [])].flatMap(
    (name) => hostNameOf(name) ?? [],
  );

  const service = new EngineService({
    pool: nodePool(plan.threads),
    openBytes: openNodeBytes,
    maxMemoryBytes: plan.maxMemoryBytes,
    hasOneClient: false,
    onNotice: warn,
    snapshotTemplate: () => readFile(path.join(pageDirectory, 'snapshot.html'), 'utf8'),
  });
  const scope = {
    logdirs: [...logdirs.keys()].map((key, place) => ({ key, place })),
    filter: plan.filter,
    ranksFromTags: false,
    joinsResumed: true,
  };
  const server = createServer(
    createRoutes({
      ...{ pageDirectory, pathPrefix, logdirs, service, query, hostNames, corsOrigins, token },
      location: locationOf(plan.logdirs),
      windowTitle: plan.windowTitle ?? '',
      members: () => service.mounts.membersOf(scope, 'poll'),
    }),
  );
  const { port } = await listen(server, address, plan.port);
  const saving = setInterval(() => void service.saveCacheIfQuiet(), SAVE_CHECK_MS).unref();
  async function close(): Promise<void> {
    clearInterval(saving);
    server.close().closeAllConnections();
    await service.engine.saveCache('last');
    service.engine.close();
  }
  for (const [key, { mount }] of logdirs) service.mounts.add(key, mount);
  // Reading starts before the page asks, unless a web address among these means that the page will read for itself.
  if (logdirs.size === addresses.length) service.mounts.membersOf(scope, 'pin');
  const search = [query, token && `token=${token}`].filter(Boolean).join('&');
  const authority = `${shownHost.includes(':') ? `[${shownHost}]` : shownHost}:${port}`;
  return { close, port, url: `http://${authority}${pathPrefix}/${search && '?'}${search}` };
}

/** The logdirs as `--logdir_spec` has them. */
export function locationOf(logdirs: readonly NamedLogdir[]): string {
  return logdirs.map(({ name, logdir }) => (name ? `${name}:` : '') + withoutSecrets(logdir)).join(',');
}

async function addressOf(host: string): Promise<string> {
  // `ssh -L` and browsers both try 127.0.0.1 for this name, which may resolve to ::1 first.
  if (host === 'localhost') return '127.0.0.1';
  try {
    return (await lookup(host)).address;
  } catch {
    throw new UserError(`The host ${host} is not known. Give --host a name or an address of this machine.`);
  }
}

/** The address by which the page opens the logdir: relative for one that the server reads, and as given for one on the web. */
function mount(
  { name, logdir }: NamedLogdir,
  mounted: Map<string, ServedLogdir>,
  { pollSeconds, cache }: ServerPlan,
): string {
  const onDisk = localPath(logdir);
  const hosted = onDisk === undefined ? claim(logdir, nodeHostOptions(logdir)) : undefined;
  if (hosted && !hosted.isOnService) {
    const { address, login } = splitLogin(logdir);
    if (login) warn('The password is left out of the URL below. The page will ask for it.');
    return address;
  }
  if (onDisk !== undefined && !existsSync(onDisk)) warn(`${onDisk} does not exist yet. Waiting for it.`);
  // The key must need no encoding, and must not pass for the name of a file.
  const stem =
    (name ?? hosted?.logdir.name ?? path.basename(path.resolve(onDisk ?? logdir)))
      .replace(/[^\w-]+/g, '-')
      .replaceAll('tfevents', 'events') || 'root';
  let key = stem;
  for (let copy = 2; mounted.has(key); copy++) key = `${stem}-${copy}`;
  mounted.set(key, new ServedLogdir(logdir, name, pollSeconds, storageIn(cache, logdir)));
  return `${LOGS_FOLDER}/${key}`;
}

function queryOf(addresses: string[], { runs, excludeRuns, tags, excludeTags }: LoadFilter): string {
  const filters = Object.entries({ runs, 'exclude-runs': excludeRuns, tags, 'exclude-tags': excludeTags });
  return [...addresses.map((address) => ['logdir', address]), ...filters]
    .flatMap(([name, value]) => (value ? `${name}=${encodeSegment(value).replaceAll('%2F', '/')}` : []))
    .join('&');
}

export const USUAL_PORT = 6006;
const PORTS_TO_TRY = 100;

/** With no `port`, takes the first free one from the usual. With no `host`, listens on every address. */
export async function listen(server: Server, host: string | undefined, port: number | undefined): Promise<AddressInfo> {
  for (let tried = port ?? USUAL_PORT; ; tried++) {
    try {
      await once(server.listen({ host, port: tried }), 'listening');
      return server.address() as AddressInfo;
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === 'EADDRINUSE' && port === undefined && tried < USUAL_PORT + PORTS_TO_TRY) continue;
      if (code === 'EADDRINUSE')
        throw new UserError(`Port ${tried} is in use. Give another, or --port 0 for any free one.`);
      if (code === 'EACCES') throw new UserError(`You may not listen on port ${tried}. Give one above 1023.`);
      throw new UserError(
        `Could not listen on ${host ?? 'every address'} (${code}). Give --host an address of this machine.`,
      );
    }
  }
}
