import type { Failure } from '../source';
import type { Target } from './request';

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
