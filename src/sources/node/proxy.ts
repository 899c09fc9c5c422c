import { BlockList, isIP } from 'node:net';
import type { Dispatcher } from 'undici';
import { parseUrl } from '../address';
import { badAddress } from '../hosts/host';

type Environment = Record<string, string | undefined>;

/** These never go through a proxy, to which they would mean its own machine. */
const THIS_MACHINE = ['localhost', '127.0.0.1', '[::1]'];

let dispatcher: Dispatcher | undefined;

/** `fetch`, through the proxy that the environment names. The program's own `fetch` is left as it is. */
export async function proxiedFetch(url: string, init: RequestInit): Promise<Response> {
  if (!variable(process.env, 'http_proxy') && !variable(process.env, 'https_proxy')) return fetch(url, init);
  const undici = await import('undici');
  // A bad variable is named here: thrown in the dispatcher, it would pass for a host that cannot be reached.
  proxyFor(new URL(url), process.env);
  // Each origin has its own way, since a redirect may lead from one that needs no proxy to one that does.
  dispatcher ??= new undici.Agent({
    factory(origin) {
      const uri = proxyFor(new URL(origin), process.env)?.href;
      // Proxies commonly refuse to tunnel plain http.
      return uri ? new undici.ProxyAgent({ uri, proxyTunnel: false }) : new undici.Pool(origin);
    },
  });
  return (undici.fetch as unknown as typeof fetch)(url, { ...init, dispatcher } as RequestInit);
}

/** As curl and Python choose it. undici's own choice knows neither bare domains nor networks in NO_PROXY. */
export function proxyFor(url: URL, environment: Environment): URL | undefined {
  const name = `${url.protocol.slice(0, -1)}_proxy`;
  const given = variable(environment, name);
  const exceptions = (variable(environment, 'no_proxy') ?? '').toLowerCase().split(/[\s,]+/);
  if (!given || THIS_MACHINE.includes(url.hostname) || exceptions.some((entry) => covers(entry, url))) return undefined;
  const proxy = parseUrl(given.includes('://') ? given : `http://${given}`);
  if (proxy && /^https?:$/.test(proxy.protocol)) return proxy;
  throw badAddress(`${name.toUpperCase()} is not an http or https URL.`, 'Correct or unset it.');
}

function variable(environment: Environment, name: string): string | undefined {
  return environment[name] || environment[name.toUpperCase()];
}

/** An entry is `*`, a network such as `10.0.0.0/8`, or a host with all below it and perhaps a port. */
function covers(entry: string, { hostname, port, protocol }: URL): boolean {
  const host = hostname.replace(/^\[|\]$/g, '');
  if (entry === '*' || entry === host) return true;
  const [, network, bits] = /^(.+)\/(\d+)$/.exec(entry) ?? [];
  if (network) return isInNetwork(host, network, Number(bits));
  const [, domain, onlyPort] = /^(?:\*?\.)?(.+?)(?::(\d+))?$/.exec(entry) ?? [];
  if (!domain || (onlyPort && onlyPort !== (port || (protocol === 'https:' ? '443' : '80')))) return false;
  return `.${hostname}`.endsWith(`.${domain}`);
}

function isInNetwork(host: string, network: string, bits: number): boolean {
  const version = isIP(network);
  if (version === 0 || version !== isIP(host) || bits > (version === 4 ? 32 : 128)) return false;
  const family = version === 4 ? 'ipv4' : 'ipv6';
  const list = new BlockList();
  list.addSubnet(network, bits, family);
  return list.check(host, family);
}
