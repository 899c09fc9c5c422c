import { viewOf } from '../format/bytes';
import { DamageError } from './encoding';

// Packs a column of steps or wall times without loss. They rise almost evenly, so each group of 1,024 keeps its first
// number, its least difference, and how far each difference lies above that, in as few bytes as will do:
//
//   100 110 120 131 141   is   first 100, least 10, then 0 0 1 0 in a byte each (in no bytes if all are 0)
//
// Times are first scaled by a power of two, which makes them whole numbers. docs/cache.md has the layout.

const GROUP = 1024;
/** The width in bytes, the power of two, the first number and the least difference. */
const GROUP_HEADER_BYTES = 18;
/** The width of a group that is kept as doubles. */
const RAW = 8;
const MANTISSA_BITS = 52;

export function encodeColumn(numbers: Float64Array): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(Math.ceil(numbers.length / GROUP) * GROUP_HEADER_BYTES + RAW * numbers.length);
  const view = viewOf(bytes);
  let at = 0;
  for (let start = 0; start < numbers.length; start += GROUP) {
    const group = numbers.subarray(start, start + GROUP);
    const power = Math.max(0, MANTISSA_BITS - Math.floor(Math.log2(Math.abs(group[0]))));
    const packing = packingOf(group, 0) ?? (power < 256 ? packingOf(group, power) : undefined);
    at = packing ? writePacked(view, at, group, packing) : writeRaw(view, at, group);
  }
  return bytes.slice(0, at);
}

interface Packing {
  power: number;
  least: number;
  width: number;
}

function packingOf(group: Float64Array, power: number): Packing | undefined {
  const scale = 2 ** power;
  let least = Infinity;
  let greatest = -Infinity;
  for (let i = 0; i < group.length; i++) {
    const whole = group[i] * scale;
    if (!Number.isSafeInteger(whole) || (whole === 0 && 1 / whole < 0)) return undefined;
    if (i === 0) continue;
    const difference = whole - group[i - 1] * scale;
    if (difference < least) least = difference;
    if (difference > greatest) greatest = difference;
  }
  if (group.length === 1) return { power, least: 0, width: 0 };
  const width = [1, 2 ** 8, 2 ** 16, 2 ** 24, 2 ** 32].findIndex((limit) => greatest - least < limit);
  const isExact = Number.isSafeInteger(least) && Number.isSafeInteger(greatest);
  return width >= 0 && isExact ? { power, least, width } : undefined;
}

function writePacked(view: DataView, at: number, group: Float64Array, { power, least, width }: Packing): number {
  const scale = 2 ** power;
  view.setUint8(at, width);
  view.setUint8(at + 1, power);
  view.setFloat64(at + 2, group[0] * scale, true);
  view.setFloat64(at + 10, least, true);
  at += GROUP_HEADER_BYTES;
  // Each number overwrites the zeros that the one before left beyond its width.
  for (let i = 1; width > 0 && i < group.length; i++, at += width)
    view.setUint32(at, group[i] * scale - group[i - 1] * scale - least, true);
  return at;
}

function writeRaw(view: DataView, at: number, group: Float64Array): number {
  view.setUint8(at++, RAW);
  for (let i = 0; i < group.length; i++, at += RAW) view.setFloat64(at, group[i], true);
  return at;
}

/** `count` must be checked by the caller: it decides how much is allocated, and may be hundreds of times the bytes. */
export function decodeColumn(bytes: Uint8Array, count: number): Float64Array {
  const view = viewOf(bytes);
  const numbers = new Float64Array(count);
  let at = 0;
  for (let start = 0; start < count; start += GROUP) {
    const group = numbers.subarray(start, start + GROUP);
    const width = bytes[at];
    const end = at + (width === RAW ? 1 + RAW * group.length : GROUP_HEADER_BYTES + width * (group.length - 1));
    if (!(end <= bytes.length) || (width > 4 && width !== RAW)) throw new DamageError();
    if (width === RAW) for (let i = 0; i < group.length; i++) group[i] = view.getFloat64(at + 1 + RAW * i, true);
    else readPacked(bytes, view, at, group);
    at = end;
  }
  if (at !== bytes.length) throw new DamageError();
  return numbers;
}

function readPacked(bytes: Uint8Array, view: DataView, at: number, group: Float64Array): void {
  const width = bytes[at];
  const unit = 2 ** -bytes[at + 1];
  const least = view.getFloat64(at + 10, true);
  let whole = view.getFloat64(at + 2, true);
  group[0] = whole * unit;
  at += GROUP_HEADER_BYTES;
  for (let i = 1; i < group.length; i++) {
    let excess = 0;
    for (let byte = 0; byte < width; byte++) excess |= bytes[at++] << (8 * byte);
    whole += least + (excess >>> 0);
    group[i] = whole * unit;
  }
}
