import { PATIENCE } from '../http/patience';
import type { Target } from '../http/target';
import { SourceError } from '../source';
import { proxiedFetch } from './proxy';

/** What a request gains by signing in. */
export type Credentials = Pick<Target, 'keys' | 'headers'>;

/** This machine's account with one provider, wherever the provider's own tools would find it. */
export interface Account {
  /** Renewed as they run out. Undefined if the machine has none, and a `SourceError` if those that it has are no good. */
  credentials(): Promise<Credentials | undefined>;
  /** What to tell a user who has no credentials. */
  lack: string;
  /** What to do if the host refuses them. */
  renewal: string;
}

/** A library's own message is never passed on: it may quote a file of keys, or a command line that holds one. */
export function accountError(cause: string, cure: string): SourceError {
  return new SourceError({ kind: 'private', cause, cure });
}

export const SET_THE_CLOCK = "Set this computer's clock right, then try again.";

/** For the libraries' requests to the services that give out credentials. */
export async function fetchForLibrary(input: string | URL | Request, init?: RequestInit): Promise<Response> {
  const request = new Request(input, init);
  const { url, method, headers } = request;
  const body = request.body && (await request.arrayBuffer());
  return proxiedFetch(url, { method, headers: [...headers], body, signal: AbortSignal.timeout(PATIENCE.silenceMs) });
}
