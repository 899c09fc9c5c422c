import { isPresigned, shownUrl } from '../address';
import type { Failure, FailureKind } from '../source';
import { isRateLimit, retryAtMs } from './rate-limit';
import { explainS3Refusal } from './s3-refusal';
import { hasCredentials, hostName, signInFacts, type Target } from './target';

const A_MINUTE_MS = 60_000;

export function explainRefusal(target: Target, response: Response, body: string): Failure {
  const { url, advice } = target;
  const { status } = response;
  const host = hostName(target);
  // Only the code is quoted: the rest of an error's body may echo a token or a signature.
  const code = (response.headers.get('x-error-code') ?? /<Code>(\w+)</.exec(body)?.[1])?.match(/^[A-Za-z]{1,40}$/)?.[0];
  const said = code ? `${status} ${code}` : `HTTP ${status}`;
  const isSignedIn = hasCredentials(target);
  const asksForLogin = /^Basic\b/i.test(response.headers.get('www-authenticate') ?? '');
  const token: Partial<Failure> = {
    ...signInFacts(target),
    ...(advice?.takesLogin && { login: asksForLogin ? 'asked' : 'possible' }),
  };
  const failure = (kind: FailureKind, cause: string, cure: string): Failure => ({
    kind,
    cause,
    cure: advice?.cures?.[kind] ?? cure,
  });

  if (isRateLimit(target, response, body)) {
    const endsAtMs = retryAtMs(target, response, body) ?? Date.now() + A_MINUTE_MS;
    const minutes = Math.max(1, Math.ceil((endsAtMs - Date.now()) / A_MINUTE_MS));
    const cause = `${host} is limiting requests for about ${minutes === 1 ? 'a minute' : `${minutes} minutes`} more.`;
    const limited: Failure = { kind: 'rate-limited', cause, cure: 'Try again then.', retryAtMs: endsAtMs };
    // The host's own advice is to give a token, which is no help to one who already has.
    const ownCure = isSignedIn ? undefined : advice?.cures?.['rate-limited'];
    return ownCure ? { ...limited, cure: ownCure, ...token } : limited;
  }
  const ofS3 = explainS3Refusal(target, response, body, code);
  if (ofS3) return ofS3;
  if ((status === 400 || status === 401 || status === 403) && isPresigned(url)) {
    const cause = `${host} refused the signed URL (${said}): it has expired, or was cut or changed.`;
    return { kind: 'private', cause, cure: 'Ask for a new one, and paste it whole.' };
  }
  if (status === 401 || status === 403) {
    const cause = isSignedIn
      ? `${host} refused the credentials (${said}): they are wrong, have expired, or do not cover this data.`
      : `${host} refused access (${said}): the data is private, or does not exist.`;
    const refused = failure('private', cause, 'Check the address, or give a token that may read it.');
    return { ...refused, cure: advice?.renewal ?? refused.cure, ...token };
  }
  if (status === 404 || status === 410) {
    const cause = `Nothing was found at ${shownUrl(url)} (${said}).`;
    return { ...failure('not-found', cause, 'Check the address.'), ...(advice?.tokenOrigin ? token : {}) };
  }
  const cure = status >= 500 ? 'The fault is at the host: try again later.' : 'Check the address.';
  return failure('host-error', `${host} answered ${said} for ${shownUrl(url)}.`, cure);
}
