import type { Reply, Target } from './request';

/** How requests leave this place. Node's has proxies and the machine's credentials, which a browser's has not. */
export interface Network {
  fetch(url: string, init: RequestInit): Promise<Response>;
  /** Runs `attempt`, perhaps more than once, with whatever credentials the target turns out to need. */
  withCredentials(target: Target, attempt: (target: Target) => Promise<Reply>): Promise<Reply>;
  /** Runs `walk`, perhaps twice: credentials are looked for only once it has found no way in without them. */
  strangerFirst<T>(walk: (network: Network) => Promise<T>): Promise<T>;
}

export const PLAIN_NETWORK: Network = {
  fetch: (url, init) => fetch(url, init),
  withCredentials: (target, attempt) => attempt(target),
  strangerFirst: (walk) => walk(PLAIN_NETWORK),
};
