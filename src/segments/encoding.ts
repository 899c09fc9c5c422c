import * as v from 'valibot';
import { bytesOf, joinBytes, parseJson, textOf, viewOf } from '../format/bytes';
import { maskedCrc } from '../format/records/crc32c';

// What the parts of the stored format share. An index may come from anyone, so nothing here trusts a length.

/** Of segments and summaries alike. It rises when their layout changes, or what a parser finds in a file. */
export const FORMAT_VERSION = 1;

export type Damage = 'damaged' | 'cut short' | 'missing' | 'of a newer version';

/** Stored bytes that cannot be used, so that the event files must be read in their place. */
export class DamageError extends Error {
  constructor(readonly damage: Damage = 'damaged') {
    super(`Stored data is ${damage}.`);
    this.name = 'DamageError';
  }
}

export function checksumOf(bytes: Uint8Array): number {
  return maskedCrc(viewOf(bytes), 0, bytes.length) >>> 0;
}

export function bytesIn(array: ArrayBufferView): Uint8Array {
  return new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
}

/** Four letters, then the version. */
export function headerOf(magic: string): Uint8Array {
  return joinBytes([bytesOf(magic), bytesIn(Uint32Array.of(FORMAT_VERSION))]);
}

/** Whether a file begins as summaries or a segment do, of any version. */
export function startsAsStored(head: Uint8Array): boolean {
  return /^RBS[MGP]/.test(textOf(head)) && head[7] === 0;
}

/** Puts each part behind its length. */
export function joinParts(parts: readonly Uint8Array[]): Uint8Array<ArrayBuffer> {
  return joinBytes(parts.flatMap((part) => [bytesIn(Uint32Array.of(part.length)), part]));
}

export function splitParts(bytes: Uint8Array, count: number): Uint8Array[] {
  const parts: Uint8Array[] = [];
  let at = 0;
  while (parts.length < count && at + 4 <= bytes.length) {
    const start = at + 4;
    at = start + viewOf(bytes).getUint32(at, true);
    parts.push(bytes.subarray(start, at));
  }
  if (parts.length < count || at !== bytes.length) throw new DamageError();
  return parts;
}

/** A copy, since a part may begin at any byte. */
export function arrayIn<Typed>(
  bytes: Uint8Array,
  type: { new (buffer: ArrayBuffer): Typed; BYTES_PER_ELEMENT: number },
): Typed {
  if (bytes.length % type.BYTES_PER_ELEMENT !== 0) throw new DamageError();
  return new type(new Uint8Array(bytes).buffer);
}

/** JSON has no NaN, infinities or negative zero, so these are written as in `{"number":"NaN"}`. */
export function encodeJson(value: unknown): Uint8Array {
  const withOddNumbers = (_: string, each: unknown): unknown => {
    if (Object.is(each, -0)) return { number: '-0' };
    return typeof each === 'number' && !Number.isFinite(each) ? { number: String(each) } : each;
  };
  return bytesOf(JSON.stringify(value, withOddNumbers));
}

export function decodeJson<Schema extends v.GenericSchema>(bytes: Uint8Array, schema: Schema): v.InferOutput<Schema> {
  const result = v.safeParse(schema, parseJson(textOf(bytes)), { abortEarly: true });
  if (!result.success) throw new DamageError();
  return result.output;
}

export const anyNumber = v.union([
  v.number(),
  v.pipe(
    v.object({ number: v.string() }),
    v.transform(({ number }) => Number(number)),
  ),
]);

export const wholeNumber = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
