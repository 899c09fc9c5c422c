import type { Failure } from '../source';
import { hostName, signInFacts, type Target } from './target';

/** What is wrong with the keys, by the code of the store's error. */
const KEY_FAULTS = new Map([
  ['InvalidAccessKeyId', 'it does not know the access key ID, which is wrong, has expired, or lacks its session token'],
  ['SignatureDoesNotMatch', 'the secret access key is wrong'],
  ['ExpiredToken', 'they have expired'],
  ['TokenRefreshRequired', 'they have expired'],
  ['InvalidToken', 'the session token is wrong or has expired'],
  ['InvalidTokenId', 'the session token is wrong or has expired'],
]);

/** Where the store says that the bucket is, if that is not where the request took it to be. */
export function otherRegionIn({ realm }: Target, { headers }: Response, body: string): string | undefined {
  const named = headers.get('x-amz-bucket-region') ?? /<Region>([^<]*)</.exec(body)?.[1] ?? '';
  return /^[\w-]{1,30}$/.test(named) && named !== realm?.region ? named : undefined;
}

/** Undefined where the refusal is not one of those that only S3 has. `code` is its error's. */
export function explainS3Refusal(target: Target, response: Response, body: string, code = ''): Failure | undefined {
  const { keys, realm, advice, upload } = target;
  const region = [301, 307, 400].includes(response.status) ? otherRegionIn(target, response, body) : undefined;
  const fault = KEY_FAULTS.get(code);
  if (region && !fault) {
    return {
      kind: 'bad-address',
      cause: `The bucket is in the region ${region}${realm?.region ? `, not ${realm.region}` : ''}.`,
      cure: `Use s3://BUCKET/PATH?region=${region} (or in a shell, AWS_REGION=${region}).`,
    };
  }
  if (!keys) return undefined;
  const host = hostName(target);
  if (code === 'RequestTimeTooSkewed') {
    const cause = `${host} refused the signature (${code}): this computer's clock is ${skewIn(response, body)}.`;
    return { kind: 'private', cause, cure: 'Set the clock right, then try again.' };
  }
  if (fault) {
    const cause = `${host} refused the credentials (${code}): ${fault}.`;
    return { kind: 'private', cause, cure: advice?.renewal ?? 'Give new keys.', ...signInFacts(target) };
  }
  if (code !== 'AccessDenied') return undefined;
  const [verb, rights] = upload ? ['write', 's3:PutObject'] : ['read', 's3:ListBucket and s3:GetObject'];
  return {
    kind: 'private',
    cause: `${host} knows the credentials, but they may not ${verb} there (${code}).`,
    cure: `Check the bucket and the path, or use credentials that are allowed ${rights}.`,
    ...signInFacts(target),
  };
}

function skewIn({ headers }: Response, body: string): string {
  const hostMs = Date.parse(/<ServerTime>([^<]*)</.exec(body)?.[1] ?? headers.get('date') ?? '');
  const minutes = Math.round((Date.now() - hostMs) / 60_000);
  if (!minutes) return "too far from the host's";
  return `${Math.abs(minutes).toLocaleString('en-US')} minutes ${minutes > 0 ? 'ahead of' : 'behind'} the host's`;
}
