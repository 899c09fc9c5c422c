import type { S3Keys } from '../address';
import { SourceError } from '../source';
import { signInFacts, type Target } from './target';

/** What requests are signed for where no region is known. */
const USUAL_REGION = 'us-east-1';

/** The headers of Signature V4. They hold the time, so each try needs its own. */
export async function signatureOf(target: Target, keys: S3Keys): Promise<Record<string, string>> {
  const { url, realm, upload } = target;
  const refuse = (cause: string, cure: string): never => {
    throw new SourceError({ kind: 'private', cause, cure, ...signInFacts(target) });
  };
  if (Object.values(keys).some((text) => /[^ -~]/.test(text ?? '')))
    refuse('The keys hold a line break or another character that no key has.', 'Copy them again.');
  if (!globalThis.crypto.subtle)
    refuse('A browser signs requests only for a page on https or localhost.', 'Open this page at such an address.');
  const { AwsV4Signer } = await import('aws4fetch');
  const region = realm?.region ?? USUAL_REGION;
  const { headers } = await new AwsV4Signer({ ...keys, url, method: upload?.method, service: 's3', region }).sign();
  return Object.fromEntries(headers);
}
