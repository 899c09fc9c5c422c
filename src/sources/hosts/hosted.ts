import { bytesOf } from '../../format/bytes';
import { cleanAddress, hasScheme, type Login, parseUrl, type S3Keys, splitLogin, withScheme } from '../address';
import { MANIFEST_NAME } from '../event-files';
import { type Network, PLAIN_NETWORK } from '../http/network';
import { Lister, type ListerOptions } from '../listing';
import { openerOn } from '../open-bytes';
import { failureOf, type Source, SourceError } from '../source';
import { Crawl } from './crawl';
import { gcs } from './gcs';
import { github } from './github';
import {
  badAddress,
  ENDPOINTS,
  type Endpoints,
  type Host,
  type HostContext,
  type HostedLogdir,
  type Traits,
  type UrlLocation,
} from './host';
import { huggingFace } from './hugging-face';
import { s3 } from './s3';
import { presigned, web } from './web';

/** The first host to claim an address has it, so `web` comes last. */
const HOSTS: Host[] = [presigned, s3, gcs, huggingFace, github, web];

const LOCAL_PATH = /^(file:|[a-z]:[\\/]|~[\w.-]*(\/|$)|[^:?]*\\)/i;
const DROP_IT = 'Drop the folder here, or run "rankboard serve" on it.';
const KNOWN_FORMS = 'Use an http, https, s3, gs or hf address.';

export interface HostedOptions extends ListerOptions, Pick<HostContext, 's3Profile'> {
  /** What a relative address is relative to. */
  baseUrl?: string;
  /** Bearer tokens, each under the only origin that it may be sent to. */
  tokens?: Record<string, string>;
  /** Passwords and S3 keys, by origin in the same way. */
  logins?: Record<string, Login>;
  keys?: Record<string, S3Keys>;
  endpoints?: Partial<Endpoints>;
  network?: Network;
}

/** A logdir on any host. Throws a `SourceError` for an address that no host understands. */
export function hostedSource(address: string, options: HostedOptions = {}): Source {
  const { logdir } = claim(address, options);
  const { network = PLAIN_NETWORK } = options;
  const lister = new Lister(openerOn(network), options);
  const traits: Traits = { name: logdir.name, pollSeconds: logdir.pollSeconds, followsByDefault: false };
  let wasFound = false;
  return {
    get name() {
      return lister.name ?? traits.name;
    },
    get pollSeconds() {
      return traits.pollSeconds;
    },
    get followsByDefault() {
      return traits.followsByDefault;
    },
    async list(signal, watcher) {
      // A walk that fails must not leave its other requests running.
      const walk = new AbortController();
      const stop = (): void => walk.abort(signal.reason);
      signal.throwIfAborted();
      signal.addEventListener('abort', stop);
      try {
        const finding = network.anonymousFirst((way) => logdir.find(new Crawl(way, walk.signal)));
        const found = await finding.catch((error: unknown) => {
          throw wasFound ? error : orLocalPath(error, address);
        });
        wasFound = true;
        Object.assign(traits, found.traits);
        // Reading waits for the walk: both would share the same few connections, and a manifest may rename the logdir.
        return await lister.list(found, walk.signal, watcher);
      } finally {
        signal.removeEventListener('abort', stop);
        walk.abort();
      }
    },
  };
}

/**
 * A user may type a path on their computer, which a page takes for an address on its own host. If nothing is found
 * there, the error says so.
 */
function orLocalPath(error: unknown, address: string): unknown {
  const [text, failure] = [withScheme(splitLogin(address).address), failureOf(error)];
  if (hasScheme(text) || text.startsWith('//') || text.endsWith(MANIFEST_NAME)) return error;
  if (failure.kind === 'not-found') {
    const cause = `“${text}” is not a URL, and a page cannot open a path on your computer.`;
    return new SourceError({ ...failure, cause, cure: `${DROP_IT} For hosted logs, give the whole URL.` });
  }
  if (failure.kind !== 'no-listing' && failure.kind !== 'private') return error;
  const cure = `${failure.cure} If “${text}” is a path on your computer, a page cannot open it. ${DROP_IT}`;
  return new SourceError({ ...failure, cure });
}

function basicAuthorization({ user, password }: Login): string {
  return `Basic ${btoa(Array.from(bytesOf(`${user}:${password}`), (byte) => String.fromCharCode(byte)).join(''))}`;
}

/**
 * Finds the host that an address belongs to. `isOnService` is true for a bucket or a repository, and false for any
 * other web address.
 */
export function claim(given: string, options: HostedOptions): { logdir: HostedLogdir; isOnService: boolean } {
  const { baseUrl, tokens = {}, logins = {}, keys = {}, endpoints, s3Profile } = options;
  if (cleanAddress(given) === '') throw badAddress('The address is empty.', KNOWN_FORMS);
  // `fetch` refuses a URL that holds a password.
  const { address, login } = splitLogin(given);
  const text = withScheme(address);
  const parsed = parseUrl(text, baseUrl);
  if (LOCAL_PATH.test(text) || parsed?.protocol === 'file:')
    throw badAddress('A page cannot open a path on your computer.', DROP_IT);
  const url = parsed && /^https?:$/.test(parsed.protocol) ? parsed : undefined;

  const credentials = new Map([
    ...Object.entries(tokens).map(([origin, token]) => [origin, `Bearer ${token.trim()}`] as const),
    ...Object.entries(logins).map(([origin, each]) => [origin, basicAuthorization(each)] as const),
  ]);
  if (url && login) credentials.set(url.origin, basicAuthorization(login));
  if (url) url.username = url.password = url.hash = '';
  const context: HostContext = {
    endpoints: { ...ENDPOINTS, ...endpoints },
    s3Profile,
    target(to, advice, headers, realm) {
      const { origin } = new URL(to);
      const location: UrlLocation = { kind: 'url', url: to, advice, headers, realm };
      if (advice.takesKeys && keys[origin]) return { ...location, keys: keys[origin] };
      const Authorization = credentials.get(origin);
      if (Authorization === undefined || Authorization === 'Bearer ') return location;
      if (/[^ -~]/.test(Authorization)) throw badTokenError(origin, advice.tokenLabel);
      return { ...location, headers: { ...headers, Authorization } };
    },
  };
  for (const host of HOSTS) {
    const logdir = host({ text, url }, context);
    if (logdir) return { logdir, isOnService: host !== presigned && host !== web };
  }
  const scheme = /^([a-z][a-z\d+.-]{0,20}):\/\//i.exec(text)?.[1];
  const isUnknown = scheme !== undefined && !/^https?$/i.test(scheme);
  throw badAddress(
    isUnknown ? `Addresses that start with ${scheme}:// cannot be read.` : 'That is not a valid URL.',
    KNOWN_FORMS,
  );
}

function badTokenError(origin: string, label = 'Token'): SourceError {
  const cause = 'The token holds a line break or another character that no token has.';
  return new SourceError({ kind: 'private', cause, cure: 'Copy it again.', token: { origin, label } });
}
