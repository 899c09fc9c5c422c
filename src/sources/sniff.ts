import { textOf, viewOf } from '../format/bytes';
import { maskedCrc } from '../format/records/crc32c';
import { HEADER_BYTES } from '../format/records/records';

/** Rules that go by a file's first bytes. This many are enough for all of them. */
export const SNIFF_BYTES = 512;

export function startsWithRecord(head: Uint8Array): boolean {
  return head.length >= HEADER_BYTES && maskedCrc(viewOf(head), 0, 8) === viewOf(head).getInt32(8, true);
}

export function isGzip(head: Uint8Array): boolean {
  return head[0] === 0x1f && head[1] === 0x8b && head[2] === 8;
}

export function isZip(head: Uint8Array): boolean {
  return head[0] === 0x50 && head[1] === 0x4b && head[2] < 9;
}

export function looksPacked(head: Uint8Array): boolean {
  return isGzip(head) || isZip(head) || textOf(head.subarray(257, 262)) === 'ustar';
}
