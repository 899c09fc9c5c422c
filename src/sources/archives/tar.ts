import { textOf } from '../../format/bytes';
import { SourceError } from '../source';
import { memberPath, type Contents } from './contents';
import type { Cursor } from './cursor';

export const BLOCK_BYTES = 512;
const MOST_NOTE_BYTES = 2 ** 20;
const REGULAR = ['0', '\0', '7'];
/** Entries that describe the next one: pax records, and GNU's long name and long link. */
const NOTES = ['x', 'L', 'K'];
const HARD_LINK = '1';

type Overrides = Partial<Record<'path' | 'linkpath' | 'size', string>>;

export function isTarHeader(block: Uint8Array): boolean {
  if (block.length < BLOCK_BYTES) return false;
  let sum = 0;
  for (let at = 0; at < BLOCK_BYTES; at++) sum += at >= 148 && at < 156 ? 0x20 : block[at];
  return sum === numberAt(block, 148, 8);
}

/**
 * Tar libraries stream every member's bytes and hide their offsets. Walking the headers lets a checkpoint be skipped
 * unread, and an event file be a slice of `whole` where the archive is a Blob.
 */
export async function readTar(cursor: Cursor, contents: Contents, whole?: Blob): Promise<void> {
  let overrides: Overrides = {};
  let hasEnded = false;
  for (;;) {
    // What follows the closing blocks is padding, so a fault in it costs nothing.
    const block = await cursor.read(BLOCK_BYTES).catch((error: unknown) => {
      if (hasEnded && !(error instanceof SourceError)) return new Uint8Array();
      throw error;
    });
    if (block.length < BLOCK_BYTES) return hasEnded ? undefined : contents.noteDamage();
    hasEnded = block.every((byte) => byte === 0);
    if (hasEnded) continue;
    const size = Number(overrides.size ?? numberAt(block, 124, 12));
    if (!isTarHeader(block) || !Number.isSafeInteger(size) || size < 0) {
      // The members after a bad header are sound, and each starts on a block.
      contents.noteDamage();
      overrides = {};
      continue;
    }
    const type = String.fromCharCode(block[156]);
    const start = cursor.position;
    if (NOTES.includes(type) && size <= MOST_NOTE_BYTES) {
      Object.assign(overrides, overridesOf(type, await cursor.read(size)));
    } else {
      const name = overrides.path ?? nameOf(block);
      const isFile = (REGULAR.includes(type) || type === HARD_LINK) && !name.endsWith('/');
      const path = isFile ? contents.meet(name, size) : undefined;
      if (path !== undefined && type === HARD_LINK) {
        const linked = contents.members.get(memberPath(overrides.linkpath ?? textAt(block, 157, 100)));
        if (linked) contents.add(path, linked);
      } else if (path !== undefined && whole) {
        contents.add(path, whole.slice(start, Math.min(whole.size, start + size)));
      } else if (path !== undefined) {
        await contents.fill(path, (write) => cursor.pass(size, write));
      }
      overrides = {};
    }
    await cursor.moveTo(start + Math.ceil(size / BLOCK_BYTES) * BLOCK_BYTES);
  }
}

function nameOf(block: Uint8Array): string {
  // GNU's own format keeps times where POSIX keeps the prefix.
  const prefix = textAt(block, 257, 6) === 'ustar' ? textAt(block, 345, 155) : '';
  return `${prefix}/${textAt(block, 0, 100)}`;
}

function overridesOf(type: string, body: Uint8Array): Overrides {
  if (type !== 'x') return { [type === 'L' ? 'path' : 'linkpath']: textAt(body, 0, body.length) };
  const overrides: Overrides = {};
  // Each record is "LENGTH key=value\n", where LENGTH counts its own digits.
  for (let at = 0; at < body.length;) {
    const length = parseInt(textOf(body.subarray(at, at + 10)), 10);
    if (!(length > 0)) break;
    const record = /^\d+ (path|linkpath|size)=(.*)\n$/s.exec(textOf(body.subarray(at, at + length)));
    if (record) overrides[record[1] as keyof Overrides] = record[2];
    at += length;
  }
  return overrides;
}

function textAt(block: Uint8Array, at: number, length: number): string {
  const field = block.subarray(at, at + length);
  return textOf(field.includes(0) ? field.subarray(0, field.indexOf(0)) : field);
}

/** Octal text, or base 256 where the first bit is set. */
function numberAt(block: Uint8Array, at: number, length: number): number {
  if (block[at] & 0x80) return block.subarray(at + 1, at + length).reduce((sum, byte) => sum * 256 + byte, 0);
  return parseInt(textAt(block, at, length).trim() || '0', 8);
}
