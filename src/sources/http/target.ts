import type { Failure, Location } from '../source';

/** One request: a URL, with its headers, its credentials, and what to say if it fails. */
export interface Target extends Omit<Extract<Location, { kind: 'url' }>, 'kind'> {
  /** Absent for a GET. It replaces a whole object, so it may be repeated. */
  upload?: { method: 'PUT' | 'POST'; body: Uint8Array<ArrayBuffer> };
}

export function hostName({ url, advice }: Target): string {
  return advice?.name ?? new URL(url).host;
}

export function hasCredentials({ headers, keys }: Target): boolean {
  return Boolean(headers?.Authorization ?? keys);
}

export function signedInTo(target: Target): string | undefined {
  return hasCredentials(target) ? new URL(target.url).origin : undefined;
}

/** What the page needs in order to ask for credentials, or to offer to remove those that were sent. */
export function signInFacts(target: Target): Partial<Failure> {
  const { tokenLabel: label, tokenOrigin: origin = new URL(target.url).origin, takesKeys } = target.advice ?? {};
  return {
    ...(label && { token: { origin, label, ...(takesKeys && { isKeys: true }) } }),
    signedInTo: signedInTo(target),
  };
}
