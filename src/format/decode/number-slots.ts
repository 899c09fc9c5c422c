import { DTYPE } from './tensor';
import { type Field, fieldsOf, key } from './wire-fields';

// Finds where a scalar's number lies among the bytes of its summary value, so that `ValueTemplates` can blank it out.

/** One summary value inside a payload, and the 4 or 8 bytes in it that hold its number. */
export interface NumberSlot {
  start: number;
  end: number;
  numberAt: number;
  numberBytes: number;
}

const SUMMARY = key(5, 2);
const VALUE = key(1, 2);
const SIMPLE_VALUE = key(2, 5);
const TENSOR = key(8, 2);
const TENSOR_DTYPE = key(1, 0);
/** Tag, node name and metadata: whatever else a value has is its payload. */
const VALUE_LABELS = [key(1, 2), key(7, 2), key(9, 2)];
/** Type, shape and version: whatever else a tensor has is its data. */
const TENSOR_LABELS = [TENSOR_DTYPE, key(2, 2), key(3, 0)];
const FLOAT_FIELDS = [key(4, 2), key(5, 2), key(5, 5)];
const DOUBLE_FIELDS = [key(4, 2), key(6, 2), key(6, 1)];

/** For each value of an event that protobufjs accepted: its slot, or undefined if its number is not plainly stored. */
export function findNumberSlots(payload: Uint8Array): (NumberSlot | undefined)[] {
  const summary = only(fieldsOf(payload, 0, payload.length).filter((field) => field.key === SUMMARY));
  if (!summary) return [];
  const values = fieldsOf(payload, summary.start, summary.end).filter((field) => field.key === VALUE);
  return values.map(({ start, end }) => {
    const number = numberIn(payload, start, end);
    return number && { start, end, numberAt: number.start, numberBytes: number.end - number.start };
  });
}

function numberIn(payload: Uint8Array, start: number, end: number): Field | undefined {
  const content = only(fieldsOf(payload, start, end).filter((field) => !VALUE_LABELS.includes(field.key)));
  if (content?.key !== TENSOR) return content?.key === SIMPLE_VALUE ? content : undefined;
  const fields = fieldsOf(payload, content.start, content.end);
  const dtypeField = only(fields.filter((field) => field.key === TENSOR_DTYPE));
  const data = only(fields.filter((field) => !TENSOR_LABELS.includes(field.key)));
  if (!dtypeField || !data) return undefined;
  const dtype = payload[dtypeField.start];
  const isFloat = dtype === DTYPE.float && data.end - data.start === 4 && FLOAT_FIELDS.includes(data.key);
  const isDouble = dtype === DTYPE.double && data.end - data.start === 8 && DOUBLE_FIELDS.includes(data.key);
  return isFloat || isDouble ? data : undefined;
}

function only(fields: Field[]): Field | undefined {
  return fields.length === 1 ? fields[0] : undefined;
}
