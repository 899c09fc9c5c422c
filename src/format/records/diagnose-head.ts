import { textOf, viewOf } from '../bytes';
import type { ProblemKind } from './problems';
import { FRAME_BYTES, HEADER_BYTES } from './records';

/** SageMaker Debugger's stand-in for a checksum, and a writer that leaves it blank. */
const KNOWN_CONSTANTS = [0x062dc0b3, 0];
export const HEAD_BYTES = 4096;

/** Says what a file with no sound record really is, from its first bytes. */
export function diagnoseHead(head: Uint8Array): ProblemKind | undefined {
  if (head.length === 0) return 'empty-file';
  if (head[0] === 0x1f && head[1] === 0x8b) return 'gzip-data';
  const text = textOf(head.subarray(0, 512));
  if (text.startsWith('version https://git-lfs.')) return 'lfs-pointer';
  if (/^\s*<(!doctype|html|head|body|\?xml|!--)/i.test(text)) return 'html-page';
  return hasConstantChecksum(head) ? 'constant-checksum' : undefined;
}

function hasConstantChecksum(head: Uint8Array): boolean {
  const view = viewOf(head);
  const stored: number[] = [];
  for (let at = 0; at + FRAME_BYTES <= head.length && view.getUint32(at + 4, true) === 0;) {
    const length = view.getUint32(at, true);
    if (length === 0 || at + FRAME_BYTES + length > head.length) break;
    stored.push(view.getUint32(at + HEADER_BYTES + length, true));
    at += FRAME_BYTES + length;
  }
  return stored.length > 1 ? stored.every((crc) => crc === stored[0]) : KNOWN_CONSTANTS.includes(stored[0]);
}
