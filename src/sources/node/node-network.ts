import { isDeepStrictEqual } from 'node:util';
import type { Network, Reply } from '../http/network';
import { RefusalError } from '../http/request';
import { hasCredentials, type Target } from '../http/target';
import { type Location, type Provider, SourceError } from '../source';
import type { Account } from './account';
import { proxiedFetch, proxyFor } from './proxy';

// Signs requests in with this machine's accounts. A bucket is first asked anonymously, and credentials are looked for
// only if it refuses. So a public one loads no vendor's library, waits for no metadata service, and still works when a
// login has expired.

type Attempt = (target: Target) => Promise<Reply>;

const ACCOUNTS: Record<Provider, () => Promise<{ openAccount(): Account }>> = {
  aws: () => import('./aws-account'),
  google: () => import('./google-account'),
  'hugging-face': () => import('./hugging-face-account'),
};

/** Finding that a machine has no credentials can take seconds, so it is believed for this long. */
const LACK_MS = 10_000;

const accounts = new Map<Provider, Promise<Account>>();
const lackedAtMs = new WeakMap<Account, number>();
/** By the URL of each bucket or repository, whether its last successful request needed credentials. */
const realms = new Map<string, 'open' | 'private'>();

/**
 * What an anonymous request gets where signing in would help. Hugging Face gives it a lower rate limit, and some stores
 * answer 400 or 404.
 */
const NEEDS_SIGN_IN = [401, 403, 429];
const MAY_NEED_SIGN_IN = [400, 404];

export const NODE_NETWORK: Network = {
  fetch: proxiedFetch,
  withCredentials: (target, attempt) => signInIfNeeded(target, attempt).catch(namingProxy(target)),
  // The whole walk is tried anonymously, since a bucket that refuses its listing may still have a public manifest.
  anonymousFirst: (walk) =>
    walk(ANONYMOUS).catch((error: unknown) => {
      const isRefused = error instanceof RefusalError && error.wasAnonymous;
      if (!isRefused || ![...NEEDS_SIGN_IN, ...MAY_NEED_SIGN_IN].includes(error.response.status)) throw error;
      return walk(NODE_NETWORK);
    }),
};

/** Signs in only where that is already known to be needed. */
const ANONYMOUS: Network = {
  ...NODE_NETWORK,
  async withCredentials(target, attempt) {
    const url = target.realm?.url;
    if (!url || realms.get(url) === 'private') return NODE_NETWORK.withCredentials(target, attempt);
    const reply = await attempt(target).catch(namingProxy(target));
    realms.set(url, 'open');
    return reply;
  },
};

/** For a parser thread, which would otherwise look for credentials all over again. */
export async function withKnownCredentials(location: Location): Promise<Location> {
  if (location.kind === 'gzip') return { ...location, packed: await withKnownCredentials(location.packed) };
  if (location.kind !== 'url' || !location.realm?.provider || hasCredentials(location)) return location;
  if (realms.get(location.realm.url) !== 'private') return location;
  // The thread meets the same failure, and reports it as its file's.
  const signed = await signedIn(location, location.realm.provider).catch(() => undefined);
  return { ...location, ...signed };
}

/** For tests, which change the environment. */
export function forgetCredentials(): void {
  accounts.clear();
  realms.clear();
}

async function signInIfNeeded(target: Target, attempt: Attempt): Promise<Reply> {
  if (!target.realm?.provider || hasCredentials(target)) return attempt(target);
  const { provider, url } = target.realm;
  const tryAs = async (way: 'open' | 'private', tried: Target): Promise<Reply | RefusalError> => {
    try {
      const reply = await attempt(tried);
      realms.set(url, way);
      return reply;
    } catch (error) {
      if (error instanceof RefusalError) return error;
      throw error;
    }
  };
  // A host may hang up on an upload that it refuses, before it has said why.
  const asksFirst = realms.get(url) !== 'private' && !target.upload;
  const unsigned = asksFirst ? await tryAs('open', target) : undefined;
  if (unsigned && !mayWantCredentials(unsigned, url)) return orThrow(unsigned);

  const signed = await signedIn(target, provider);
  if (!signed) {
    const outcome = unsigned ?? (await tryAs('open', target));
    if (!isDenial(outcome)) return orThrow(outcome);
    throw outcome.reworded({ cure: (await accountWith(provider)).lack });
  }
  const outcome = await tryAs('private', signed);
  if (!isDenial(outcome)) return orThrow(outcome);
  // Tools renew keys and tokens by writing their files again, which only a fresh look sees.
  accounts.delete(provider);
  const renewed = await signedIn(target, provider);
  return orThrow(renewed && !isDeepStrictEqual(renewed, signed) ? await tryAs('private', renewed) : outcome);
}

function orThrow(outcome: Reply | RefusalError): Reply {
  if (outcome instanceof RefusalError) throw outcome;
  return outcome;
}

function isDenial(outcome: Reply | RefusalError): outcome is RefusalError {
  return outcome instanceof RefusalError && outcome.failure.kind === 'private';
}

function mayWantCredentials(outcome: Reply | RefusalError, realmUrl: string): boolean {
  if (!(outcome instanceof RefusalError)) return false;
  const { response, otherRegion } = outcome;
  if (NEEDS_SIGN_IN.includes(response.status)) return true;
  return MAY_NEED_SIGN_IN.includes(response.status) && !realms.has(realmUrl) && !otherRegion;
}

function accountWith(provider: Provider): Promise<Account> {
  const account = accounts.get(provider) ?? ACCOUNTS[provider]().then(({ openAccount }) => openAccount());
  accounts.set(provider, account);
  return account;
}

/** Undefined if this machine has no credentials. */
async function signedIn(target: Target, provider: Provider): Promise<Target | undefined> {
  const account = await accountWith(provider);
  if (performance.now() - (lackedAtMs.get(account) ?? -Infinity) < LACK_MS) return undefined;
  const credentials = await account.credentials().catch((error: unknown) => {
    // The user may sign in again while a server runs.
    accounts.delete(provider);
    throw error;
  });
  if (!credentials) return void lackedAtMs.set(account, performance.now());
  const advice = { ...target.advice, renewal: account.renewal };
  return { ...target, ...credentials, headers: { ...target.headers, ...credentials.headers }, advice };
}

/** For `catch`: if a host could not be reached through a proxy, the error names the proxy. */
function namingProxy({ url }: Target): (error: unknown) => never {
  return (error) => {
    if (!(error instanceof SourceError) || error.failure.kind !== 'unreachable') throw error;
    const proxy = proxyFor(new URL(url), process.env);
    if (!proxy) throw error;
    const variable = `${url.split(':')[0].toUpperCase()}_PROXY`;
    const cure = `The request went through the proxy ${proxy.host}: check ${variable} and any password in it, or name the host in NO_PROXY. ${error.failure.cure}`;
    throw new SourceError({ ...error.failure, cure });
  };
}
