import type { NumberSlot } from './number-slots';

// A tag's scalar values are the same bytes at every step, except for the number. A template is those bytes with the
// number blanked out:
//
//   0a 04 'l' 'o' 's' 's' 15 ?? ?? ?? ??      the tag "loss", and a simple_value
//
// A value that matches has the same tag, kind and metadata as the one that protobufjs decoded, whichever writer made
// it, so only its number needs reading. All templates lie in one `Int32Array`, and each is known by its offset there.

/**
 * The fields of a template. `follower` is the template that came after it last time, and `sameHash` the next one with
 * its hash. From `words` on come its bytes, four at a time, each four followed by a mask that blanks the number.
 */
export const TEMPLATE = { length: 0, column: 1, numberAt: 2, isDouble: 3, follower: 4, sameHash: 5, words: 6 } as const;
/** Stands for "none". It is a real row that matches nothing, so the fast path needs no special case for it. */
export const NO_TEMPLATE = 0;

const TAG_KEY = 0x0a;
const MAX_VALUE_BYTES = 1024;
/** A tag whose values keep changing shape stays on the general path. */
const MAX_SAME_HASH = 4;

export class ValueTemplates {
  pool = new Int32Array(512);
  private used: number = TEMPLATE.words;
  private readonly byHash = new Map<number, number>();

  /** Reads up to 3 bytes past the value, which the record's own checksum always provides. */
  matches(template: number, view: DataView, start: number, length: number): boolean {
    const pool = this.pool;
    if (pool[template + TEMPLATE.length] !== length) return false;
    for (let at = start, word = template + TEMPLATE.words; at < start + length; at += 4, word += 2) {
      if ((view.getInt32(at, true) & pool[word + 1]) !== pool[word]) return false;
    }
    return true;
  }

  find(bytes: Uint8Array, view: DataView, start: number, length: number): number {
    let template = this.byHash.get(hashOf(bytes, start, length)) ?? NO_TEMPLATE;
    while (template !== NO_TEMPLATE && !this.matches(template, view, start, length)) {
      template = this.pool[template + TEMPLATE.sameHash];
    }
    return template;
  }

  /** `slot` counts from `base` in `bytes`. */
  add(bytes: Uint8Array, view: DataView, base: number, slot: NumberSlot, column: number): void {
    const start = base + slot.start;
    const length = slot.end - slot.start;
    if (length > MAX_VALUE_BYTES || this.find(bytes, view, start, length) !== NO_TEMPLATE) return;
    const hash = hashOf(bytes, start, length);
    const sameHash = this.byHash.get(hash) ?? NO_TEMPLATE;
    if (this.chainLength(sameHash) >= MAX_SAME_HASH) return;
    const template = this.reserve(TEMPLATE.words + 2 * Math.ceil(length / 4));
    const numberAt = slot.numberAt - slot.start;
    this.pool.set([length, column, numberAt, Number(slot.numberBytes === 8), NO_TEMPLATE, sameHash], template);
    for (let i = 0; i < length; i++) {
      if (i >= numberAt && i < numberAt + slot.numberBytes) continue;
      const word = template + TEMPLATE.words + 2 * (i >> 2);
      this.pool[word] |= bytes[start + i] << (8 * (i & 3));
      this.pool[word + 1] |= 0xff << (8 * (i & 3));
    }
    this.byHash.set(hash, template);
  }

  private chainLength(template: number): number {
    return template === NO_TEMPLATE ? 0 : 1 + this.chainLength(this.pool[template + TEMPLATE.sameHash]);
  }

  private reserve(words: number): number {
    const template = this.used;
    this.used += words;
    if (this.used > this.pool.length) {
      const grown = new Int32Array(2 * this.used);
      grown.set(this.pool);
      this.pool = grown;
    }
    return template;
  }
}

/**
 * Hashes the value's length and its tag, where that comes first. Hashing the number would make a template per point.
 */
function hashOf(bytes: Uint8Array, start: number, length: number): number {
  if (bytes[start] !== TAG_KEY) return length;
  const size = bytes[start + 1];
  const tagBytes = size < 0x80 ? size + 2 : (size & 0x7f) + 128 * bytes[start + 2] + 3;
  const end = start + Math.min(length, tagBytes);
  let hash = length;
  for (let at = start; at < end; at++) hash = Math.imul(hash ^ bytes[at], 0x01000193);
  return hash >> 2;
}
