import type { Target } from './target';

export interface Reply {
  response: Response;
  /** The body's next piece, or undefined at its end. Throws if the connection breaks or falls silent. */
  read(): Promise<Uint8Array | undefined>;
  close(): void;
}

/** How requests are sent. Node adds proxies and the machine's credentials, and a browser adds nothing. */
export interface Network {
  fetch(url: string, init: RequestInit): Promise<Response>;
  /** Runs `attempt`, perhaps more than once, with whatever credentials the target turns out to need. */
  withCredentials(target: Target, attempt: (target: Target) => Promise<Reply>): Promise<Reply>;
  /** Runs `walk` without credentials, and only if that is refused, again with them. */
  anonymousFirst<T>(walk: (network: Network) => Promise<T>): Promise<T>;
}

export const PLAIN_NETWORK: Network = {
  fetch: (url, init) => fetch(url, init),
  withCredentials: (target, attempt) => attempt(target),
  anonymousFirst: (walk) => walk(PLAIN_NETWORK),
};
