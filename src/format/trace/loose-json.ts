import { copyOf, parseJson, textOf } from '../bytes';

// JSON as PyTorch's profiler really writes it: with bare words, keys without values, and strings in which nothing is
// escaped. A quote therefore ends a string only if what follows could follow a string. Valid JSON reads as it should.

/** Thrown where the bytes end too early, and where they make no sense. Made once, since a stack costs more than an event. */
export const NEEDS_MORE = new Error('The JSON goes on past these bytes');
export const MALFORMED = new Error('The JSON is malformed');

const codes = (text: string): number[] => Array.from(text, (char) => char.charCodeAt(0));
const [QUOTE, BACKSLASH, COMMA, COLON, DOT, MINUS, ZERO, NEWLINE, SPACE] = codes('"\\,:.-0\n ');
export const [OPEN_OBJECT, CLOSE_OBJECT, OPEN_LIST, CLOSE_LIST] = codes('{}[]');
const VALUE_STARTS = codes('"[{-0123456789tfnNI');
const PHASE_KEY = codes('"ph":');
const MAX_DEPTH = 64;
const MAX_PLAIN_KEY = 64;
const REMEMBERED = 2 ** 14;
const MAX_REMEMBERED_BYTES = 2 ** 12;

const isSpace = (byte: number): boolean => byte === SPACE || byte === NEWLINE || byte === 13 || byte === 9;
const isLetter = (byte: number): boolean => (byte | 32) >= 97 && (byte | 32) <= 122;

export class LooseJson {
  bytes: Uint8Array = new Uint8Array();
  at = 0;
  /** Of the last `number`. A time since 1970 has no room for nanoseconds in one double. */
  fraction = 0;
  private keyEnd = 0;
  /** By a hash of their bytes, since a trace says the same few things millions of times. */
  private readonly texts: ({ bytes: Uint8Array; text: string } | undefined)[] = Array.from({ length: REMEMBERED });

  /** The next byte that is no space. */
  peek(): number {
    this.at = this.pastSpace(this.at);
    return this.bytes[this.at];
  }

  /** The same, also past commas. */
  peekItem(): number {
    while (this.peek() === COMMA) this.at++;
    return this.bytes[this.at];
  }

  /** Within an object: moves to the next key's value. Undefined once it has moved past the object's end. */
  key(): string | undefined {
    const start = this.pastKey();
    return start < 0 ? undefined : this.textAt(start, this.keyEnd);
  }

  /** A string, or a bare value as it is written. */
  text(): string {
    const [first, start] = [this.peek(), this.at];
    this.skip();
    if (first === QUOTE) return this.textAt(start + 1, this.at - 1);
    return first === OPEN_OBJECT || first === OPEN_LIST ? '' : this.textAt(start, this.at).trimEnd();
  }

  /** The whole part, with the rest in `fraction`. NaN for any other value, a string too. */
  number(): number {
    const sign = this.peek() === MINUS ? -1 : 1;
    const { bytes, at: start } = this;
    this.skip();
    let [at, whole, decimals, scale] = [sign < 0 ? start + 1 : start, 0, 0, 1];
    const firstDigit = at;
    for (; (bytes[at] ^ ZERO) < 10; at++) whole = 10 * whole + (bytes[at] ^ ZERO);
    if (bytes[at] === DOT)
      for (at++; (bytes[at] ^ ZERO) < 10 && scale < 1e15; at++, scale *= 10)
        decimals = 10 * decimals + (bytes[at] ^ ZERO);
    this.fraction = (sign * decimals) / scale;
    if (at === firstDigit) return NaN;
    if (at === this.at) return sign * whole;
    const value = Number(textOf(bytes.subarray(start, this.at)));
    this.fraction = value % 1;
    return Math.trunc(value);
  }

  skip(isInList = false, depth = 0): void {
    const first = this.peek();
    if (depth > MAX_DEPTH) throw MALFORMED;
    if (first === QUOTE) {
      this.skipString(isInList);
    } else if (first === OPEN_OBJECT) {
      for (this.refuseEventAt(this.pastSpace(++this.at)); this.pastKey() >= 0;) this.skip(false, depth + 1);
    } else if (first === OPEN_LIST) {
      for (this.at++; this.peekItem() !== CLOSE_LIST; this.skip(true, depth + 1))
        if (this.bytes[this.at] === CLOSE_OBJECT) throw MALFORMED;
      this.at++;
    } else {
      this.skipBare();
    }
  }

  /** Gives where the key starts, or -1. */
  private pastKey(): number {
    const first = this.peekItem();
    if (first === CLOSE_OBJECT) return (this.at++, -1);
    if (first !== QUOTE) throw MALFORMED;
    const start = this.at + 1;
    this.keyEnd = this.endOfKey(start);
    this.at = this.keyEnd + 1;
    if (this.peek() !== COLON) throw MALFORMED;
    this.at++;
    return start;
  }

  private skipBare(): void {
    for (let { at } = this; ; at++) {
      const byte = this.byteAt(at);
      this.at = at;
      if (byte === COMMA || byte === CLOSE_OBJECT || byte === CLOSE_LIST || byte === NEWLINE) return;
      if (byte === 0 || byte === OPEN_OBJECT || byte === QUOTE) throw MALFORMED;
    }
  }

  private skipString(isInList: boolean): void {
    for (let at = this.at + 1; ; at++) {
      let byte = this.byteAt(at);
      while (byte > QUOTE && byte !== BACKSLASH) byte = this.byteAt(++at);
      // Zeros are what a crash leaves, and no name has them.
      if (byte === 0) this.failAt(at);
      const isEnd =
        byte === BACKSLASH
          ? this.byteAt(++at) === QUOTE && this.followsPath(at + 1)
          : byte === QUOTE && this.followsString(at + 1, isInList);
      if (isEnd) return void (this.at = at + 1);
      if (byte === QUOTE) this.refuseEventAt(at);
    }
  }

  /** Whether the bytes from here could come after a string's closing quote. */
  private followsString(from: number, isInList: boolean): boolean {
    const at = this.pastSpace(from);
    const byte = this.bytes[at];
    if (byte !== COMMA && byte !== (isInList ? CLOSE_LIST : CLOSE_OBJECT)) return false;
    const nextAt = this.pastSpace(at + 1);
    const next = this.bytes[nextAt];
    if (byte !== COMMA) return next === COMMA || next === CLOSE_OBJECT || next === CLOSE_LIST || nextAt > at + 1;
    if (isInList) return VALUE_STARTS.includes(next);
    return (
      next === CLOSE_OBJECT || (next === QUOTE && this.bytes[this.pastSpace(this.endOfKey(nextAt + 1) + 1)] === COLON)
    );
  }

  /** Whether `\"` was the end of a Windows path. What is looked for cannot follow an escaped quote in valid JSON. */
  private followsPath(from: number): boolean {
    if (this.byteAt(from) !== COMMA) return this.bytes[from] === NEWLINE || this.bytes[from] === 13;
    const start = this.pastSpace(from + 1) + 1;
    if (this.bytes[start - 1] !== QUOTE || !isLetter(this.byteAt(start))) return false;
    const end = this.endOfKey(start);
    return end - start < MAX_PLAIN_KEY && this.byteAt(end + 1) === COLON;
  }

  private endOfKey(from: number): number {
    let at = from;
    for (let byte; (byte = this.byteAt(at)) !== QUOTE; at += byte === BACKSLASH ? 2 : 1)
      if (byte === 0) this.failAt(at);
    return at;
  }

  /** A string or a list whose end is lost must not swallow the events after it. */
  private refuseEventAt(at: number): void {
    if (!PHASE_KEY.every((byte, index) => this.byteAt(at + index) === byte)) return;
    const value = this.pastSpace(at + PHASE_KEY.length);
    if (this.bytes[value] === QUOTE && isLetter(this.byteAt(value + 1)) && this.byteAt(value + 2) === QUOTE)
      this.failAt(at);
  }

  private failAt(at: number): never {
    this.at = at;
    throw MALFORMED;
  }

  private pastSpace(from: number): number {
    let at = from;
    while (isSpace(this.byteAt(at))) at++;
    return at;
  }

  private byteAt(at: number): number {
    if (at >= this.bytes.length) throw NEEDS_MORE;
    return this.bytes[at];
  }

  private textAt(start: number, end: number): string {
    const { bytes } = this;
    let hash = 0;
    for (let at = start; at < end; at++) hash = Math.imul(hash ^ bytes[at], 0x01000193);
    const slot = (hash ^ (hash >>> 15)) & (REMEMBERED - 1);
    const known = this.texts[slot];
    if (known?.bytes.length === end - start) {
      let at = start;
      while (at < end && bytes[at] === known.bytes[at - start]) at++;
      if (at === end) return known.text;
    }
    const raw = textOf(bytes.subarray(start, end));
    // Where the backslashes are no valid escapes, they are part of a path.
    const text = raw.includes('\\') ? String(parseJson(`"${raw}"`) ?? raw) : raw;
    if (end - start <= MAX_REMEMBERED_BYTES) this.texts[slot] = { bytes: copyOf(bytes.subarray(start, end)), text };
    return text;
  }
}
