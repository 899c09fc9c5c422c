import { deflateSync, inflateSync } from 'fflate';
import { bytesOf, joinBytes, textOf, viewOf } from '../../format/bytes';
import { LIMITS } from '../../format/limits';
import { maskedCrc } from '../../format/records/crc32c';
import { DEFAULT_VIEW, type View } from '../view/view';
import { type Restored, restoreView, storeView, VIEW_VERSION } from '../view/view-format';

/** A link of the greatest length unpacks to less than this, unless it was made to blow up. */
const MAX_JSON_BYTES = 2 ** 21;
const CHECK_BYTES = 4;

/** `view=VERSION.DATA`, where DATA is base64url of a checksum and the deflated JSON. Undefined past the limit. */
export function encodeFragment(view: View): string | undefined {
  const json = JSON.stringify(storeView(view));
  if (json === '{}') return '';
  const plain = bytesOf(json);
  const packed = joinBytes([new Uint8Array(CHECK_BYTES), deflateSync(plain)]);
  viewOf(packed).setInt32(0, maskedCrc(viewOf(packed), CHECK_BYTES, packed.length));
  const base64 = btoa(Array.from(packed, (byte) => String.fromCharCode(byte)).join(''));
  const fragment = `view=${VIEW_VERSION}.${base64.replaceAll('+', '-').replaceAll('/', '_').replace(/=+$/, '')}`;
  return fragment.length <= LIMITS.linkStateBytes && plain.length <= MAX_JSON_BYTES ? fragment : undefined;
}

export function decodeFragment(hash: string): Restored {
  const fragment = hash.replace(/^#/, '');
  if (fragment === '') return { view: DEFAULT_VIEW };
  if (fragment.length > LIMITS.linkStateBytes) return { problem: 'too-long' };
  // Chat programs often take a sentence's last punctuation into the link.
  const [, version, data = ''] = /^view=(\d+)\.(.*?)[.,;:!?)]?$/s.exec(fragment) ?? [];
  if (Number(version) > VIEW_VERSION) return { problem: 'newer' };
  try {
    // A script may write the JSON as it is.
    if (/^(\{|%7B)/i.test(data)) return restoreView(Number(version), JSON.parse(decodeURIComponent(data)));
    const packed = Uint8Array.from(atob(data.replaceAll('-', '+').replaceAll('_', '/')), (char) => char.charCodeAt(0));
    const view = viewOf(packed);
    if (view.getInt32(0) !== maskedCrc(view, CHECK_BYTES, packed.length)) return { problem: 'garbled' };
    const json = inflateSync(packed.subarray(CHECK_BYTES), { out: new Uint8Array(MAX_JSON_BYTES) });
    return restoreView(Number(version), JSON.parse(textOf(json)));
  } catch {
    return { problem: 'garbled' };
  }
}
