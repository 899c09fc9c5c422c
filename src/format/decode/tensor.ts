import { viewOf } from '../bytes';
import { LIMITS } from '../limits';
import type { Tensor } from './proto';

// Reads the elements of a `TensorProto`. They are either packed in `tensor_content`, or listed in a field for their
// type.

export type TensorMessage = Tensor.$Properties;

export const DTYPE = { float: 1, double: 2, string: 7 } as const;

interface NumericType {
  bytes: number;
  read(view: DataView, at: number): number;
  list(tensor: TensorMessage): readonly number[] | null | undefined;
}

function halfToNumber(bits: number): number {
  const sign = bits & 0x8000 ? -1 : 1;
  const exponent = (bits >> 10) & 0x1f;
  const fraction = bits & 0x3ff;
  if (exponent === 0x1f) return fraction ? NaN : sign * Infinity;
  return exponent === 0 ? sign * fraction * 2 ** -24 : sign * (1024 + fraction) * 2 ** (exponent - 25);
}

function bfloat16ToNumber(bits: number): number {
  return new Float32Array(Uint32Array.of(bits << 16).buffer)[0];
}

const ints: NumericType['list'] = (tensor) => tensor.intVal;

/** By TensorFlow's `DataType` number. */
const NUMERIC_TYPES: Partial<Record<number, NumericType>> = {
  1: { bytes: 4, read: (view, at) => view.getFloat32(at, true), list: (tensor) => tensor.floatVal },
  2: { bytes: 8, read: (view, at) => view.getFloat64(at, true), list: (tensor) => tensor.doubleVal },
  3: { bytes: 4, read: (view, at) => view.getInt32(at, true), list: ints },
  4: { bytes: 1, read: (view, at) => view.getUint8(at), list: ints },
  5: { bytes: 2, read: (view, at) => view.getInt16(at, true), list: ints },
  6: { bytes: 1, read: (view, at) => view.getInt8(at), list: ints },
  9: { bytes: 8, read: (view, at) => Number(view.getBigInt64(at, true)), list: (tensor) => tensor.int64Val },
  10: { bytes: 1, read: (view, at) => (view.getUint8(at) ? 1 : 0), list: (tensor) => tensor.boolVal?.map(Number) },
  14: {
    bytes: 2,
    read: (view, at) => bfloat16ToNumber(view.getUint16(at, true)),
    list: (tensor) => tensor.halfVal?.map(bfloat16ToNumber),
  },
  17: { bytes: 2, read: (view, at) => view.getUint16(at, true), list: ints },
  19: {
    bytes: 2,
    read: (view, at) => halfToNumber(view.getUint16(at, true)),
    list: (tensor) => tensor.halfVal?.map(halfToNumber),
  },
  22: { bytes: 4, read: (view, at) => view.getUint32(at, true), list: (tensor) => tensor.uint32Val },
  23: { bytes: 8, read: (view, at) => Number(view.getBigUint64(at, true)), list: (tensor) => tensor.uint64Val },
};

/**
 * A list that is shorter than its shape repeats its last element. Without a bound, a few bytes could claim gigabytes.
 */
const MAX_FILLED_ELEMENTS = 1024;

export function shapeOf(tensor: TensorMessage): number[] {
  return tensor.tensorShape?.dim?.map((dim) => dim.size ?? 0) ?? [];
}

export function elementCount(tensor: TensorMessage): number {
  return shapeOf(tensor).reduce((count, size) => (size < 0 ? NaN : count * size), 1);
}

/** The elements in row-major order, or undefined if the tensor is not numeric, is huge, or does not match its shape. */
export function numbersOf(tensor: TensorMessage): number[] | undefined {
  const type = NUMERIC_TYPES[tensor.dtype ?? 0];
  if (!type) return undefined;
  const count = elementCount(tensor);
  if (count > LIMITS.recordFields) return undefined;
  const numbers: number[] = [];
  if (tensor.tensorContent?.length) {
    if (tensor.tensorContent.length !== count * type.bytes) return undefined;
    const view = viewOf(tensor.tensorContent);
    for (let i = 0; i < count; i++) numbers.push(type.read(view, i * type.bytes));
    return numbers;
  }
  const list = type.list(tensor) ?? [];
  if (!(list.length <= count && count <= Math.max(list.length, MAX_FILLED_ELEMENTS))) return undefined;
  for (let i = 0; i < count; i++) numbers.push(list[Math.min(i, list.length - 1)] ?? 0);
  return numbers;
}

/**
 * Fills `target` with the elements from the one at `first`. False if the tensor is not numeric, or does not match its
 * shape.
 */
export function copyNumbers(tensor: TensorMessage, first: number, target: Float32Array | Float64Array): boolean {
  const [type, content, count] = [NUMERIC_TYPES[tensor.dtype ?? 0], tensor.tensorContent, elementCount(tensor)];
  if (!type || !(first + target.length <= count)) return false;
  if (content?.length === count * type.bytes) {
    const view = viewOf(content);
    for (let i = 0; i < target.length; i++) target[i] = type.read(view, (first + i) * type.bytes);
    return true;
  }
  const written = type.list(tensor);
  const list = written?.length === count ? written : numbersOf(tensor);
  if (list) for (let i = 0; i < target.length; i++) target[i] = list[first + i];
  return list !== undefined;
}

export function stringsOf(tensor: TensorMessage): Uint8Array[] | undefined {
  return tensor.dtype === DTYPE.string ? (tensor.stringVal ?? []) : undefined;
}
