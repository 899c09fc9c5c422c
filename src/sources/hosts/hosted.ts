import { bytesOf } from '../../format/bytes';
import { cleanAddress, decodePath, parseUrl } from '../address';
import { Lister, type ListerOptions } from '../listing';
import { openBytes } from '../open-bytes';
import { type Source, SourceError } from '../source';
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
} from './host';
import { huggingFace } from './hugging-face';
import { s3 } from './s3';
import { presigned, web } from './web';

/** The first host to claim an address has it, so `web` comes last. */
const HOSTS: Host[] = [presigned, s3, gcs, huggingFace, github, web];

const WITHOUT_HTTPS =
  /^(www\.[^/]+|github\.com|huggingface\.co|hf\.co|[^/]+\.(github\.io|googleapis\.com|amazonaws\.com))(\/|$)/i;
const WITHOUT_HTTP = /^([\w.-]+:\d+|localhost|\d+(\.\d+){3})(\/|$)/i;
const KNOWN_FORMS = 'Use an http, https, s3, gs or hf address.';

export interface HostedOptions extends ListerOptions {
  /** What a relative address is relative to. */
  baseUrl?: string;
  /** Bearer tokens, each under the only origin that it may be sent to. */
  tokens?: Record<string, string>;
  endpoints?: Partial<Endpoints>;
}

/** A logdir on any host. Throws a `SourceError` for an address that no host understands. */
export function hostedSource(address: string, options: HostedOptions = {}): Source {
  const logdir = claim(address, options);
  const lister = new Lister(openBytes, options);
  const traits: Traits = { name: logdir.name, pollSeconds: logdir.pollSeconds, followsByDefault: false };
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
        const found = await logdir.find(new Crawl(walk.signal));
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

function claim(address: string, { baseUrl, tokens = {}, endpoints }: HostedOptions): HostedLogdir {
  let text = cleanAddress(address);
  if (text === '') throw badAddress('The address is empty.', KNOWN_FORMS);
  if (/^(file:|[a-z]:[\\/]|~\/)/i.test(text)) {
    throw badAddress(
      'A page cannot open a path on your computer.',
      'Drop the folder here, or run "rankboard serve" on it.',
    );
  }
  if (WITHOUT_HTTPS.test(text)) text = `https://${text}`;
  else if (WITHOUT_HTTP.test(text)) text = `http://${text}`;
  const parsed = parseUrl(text, baseUrl);
  const url = parsed && /^https?:$/.test(parsed.protocol) ? parsed : undefined;

  const credentials = new Map(Object.entries(tokens).map(([origin, token]) => [origin, `Bearer ${token.trim()}`]));
  if (url) {
    // `fetch` refuses a URL that holds a password.
    const login = bytesOf(decodePath(`${url.username}:${url.password}`));
    if (login.length > 1)
      credentials.set(url.origin, `Basic ${btoa(Array.from(login, (byte) => String.fromCharCode(byte)).join(''))}`);
    url.username = url.password = url.hash = '';
  }
  const context: HostContext = {
    endpoints: { ...ENDPOINTS, ...endpoints },
    target(to, advice, headers) {
      const { origin } = new URL(to);
      const Authorization = credentials.get(origin);
      if (Authorization === undefined || Authorization === 'Bearer ') return { kind: 'url', url: to, advice, headers };
      if (/[^ -~]/.test(Authorization)) throw badTokenError(origin, advice.tokenLabel);
      return { kind: 'url', url: to, advice, headers: { ...headers, Authorization } };
    },
  };
  for (const host of HOSTS) {
    const logdir = host({ text, url }, context);
    if (logdir) return logdir;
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
