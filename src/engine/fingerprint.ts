import { bytesOf } from '../format/bytes';
import { checksumOf } from '../segments/encoding';

/** A number that stands for plain data: equal data gives the same one, also in another process. Never 0. */
export function fingerprintOf(value: unknown): number {
  const bytes = bytesOf(JSON.stringify(value));
  return bytes.length * 2 ** 24 + checksumOf(bytes);
}
