import { inspect } from 'node:util';
import { type ImageSize, imageSizeOf } from '../format/decode/media-headers';
import { encodePng } from '../format/encode/png';
import type { HparamValue, ImageInput } from './types';

/** A mistake is refused where it is made, since it would otherwise show only when the job is over. */
export function need(holds: boolean, what: string, expected: string, given: unknown): asserts holds {
  if (holds) return;
  const shown = inspect(given, { depth: 0, maxArrayLength: 4, maxStringLength: 40, breakLength: Infinity });
  throw new TypeError(`${what} must be ${expected}, not ${shown}.`);
}

export function checkTag(tag: string): string {
  need(typeof tag === 'string' && tag !== '', 'A tag', 'a string that is not empty', tag);
  return tag;
}

export function entriesOf<Value>(what: string, record: Readonly<Record<string, Value>>): [string, Value][] {
  const isRecord = typeof record === 'object' && record !== null && !(Symbol.iterator in record);
  need(isRecord, what, 'a plain object', record);
  return Object.entries(record);
}

/** TensorBoard shows numbers, strings and booleans. Anything else is kept as text. */
export function hparamOf(value: unknown): HparamValue {
  if (typeof value === 'number' || typeof value === 'string' || typeof value === 'boolean') return value;
  return typeof value === 'object' ? JSON.stringify(value) : String(value);
}

export function encodedImage(tag: string, image: ImageInput): { size: ImageSize; file: Uint8Array } {
  const what = `An image for “${tag}”`;
  if (image instanceof Uint8Array) {
    const size = imageSizeOf(image);
    need(size !== undefined, what, 'a PNG, JPEG or GIF file, or { width, height, data }', image);
    return { size, file: image };
  }
  const { width, height, data } = image ?? {};
  const hasSize = [width, height].every((side) => Number.isInteger(side) && side > 0);
  const channels = hasSize ? data?.length / (width * height) : NaN;
  need([1, 2, 3, 4].includes(channels), what, '{ width, height, data } with 1 to 4 numbers a pixel', image);
  const isUnit = data instanceof Float32Array || data instanceof Float64Array;
  const clamped = new Uint8ClampedArray(isUnit ? data.map((share) => 255 * share) : data);
  return { size: { width, height }, file: encodePng(width, height, new Uint8Array(clamped.buffer)) };
}
