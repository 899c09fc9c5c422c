import { Reader } from './protobuf-runtime';

// Finds the byte ranges of a protobuf message's fields, which a decoded message no longer tells.

export interface Field {
  key: number;
  /** Where the contents begin and end, after any length. */
  start: number;
  end: number;
}

const WITH_LENGTH = 2;

export const key = (field: number, wireType: number): number => field * 8 + wireType;

/** Throws a `RangeError`, or protobufjs's own, at bytes that are no field. */
function* eachField(message: Uint8Array, start = 0, end = message.length): Generator<Field> {
  const reader = new Reader(message);
  for (reader.pos = start; reader.pos < end;) yield nextField(reader);
}

export function fieldsOf(message: Uint8Array, start: number, end: number): Field[] {
  const reader = new Reader(message);
  const fields: Field[] = [];
  for (reader.pos = start; reader.pos < end;) fields.push(nextField(reader));
  return fields;
}

export function nextField(reader: Reader): Field {
  const fieldKey = reader.uint32();
  const length = fieldKey % 8 === WITH_LENGTH ? reader.uint32() : undefined;
  const start = reader.pos;
  if (length === undefined) reader.skipType(fieldKey % 8);
  else reader.skip(length);
  return { key: fieldKey, start, end: reader.pos };
}

/** Views of the messages at a path of field numbers, in the order written. Throws as `eachField` does. */
export function* messagesAt(message: Uint8Array, [field, ...rest]: readonly number[]): Generator<Uint8Array> {
  if (field === undefined) return yield message;
  for (const each of eachField(message))
    if (each.key === key(field, WITH_LENGTH)) yield* messagesAt(message.subarray(each.start, each.end), rest);
}
