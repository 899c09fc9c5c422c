import { textOf } from '../bytes';
import { Tensor } from '../decode/proto';
import { readerOf } from '../decode/protobuf-runtime';
import { elementCount, numbersOf, shapeOf, stringsOf } from '../decode/tensor';
import type { AttrList, AttrValue, NodeDef, Shape } from '../generated/graph-messages.js';
import { type Attribute, cutTo, shapeText } from './graph';

export const SHAPES_ATTRIBUTE = '_output_shapes';

const MAX_ATTRIBUTES = 100;
const MAX_LISTED = 16;
const MAX_TEXT_BYTES = 1200;

/** By TensorFlow's numbers, which begin at 1. A reference to a type is 100 more. */
const TYPE_NAMES = [
  ...['float32', 'float64', 'int32', 'uint8', 'int16', 'int8', 'string', 'complex64', 'int64', 'bool', 'qint8'],
  ...['quint8', 'qint32', 'bfloat16', 'qint16', 'quint16', 'uint16', 'complex128', 'float16', 'resource', 'variant'],
  ...['uint32', 'uint64'],
];

export const typeText = (type: number): string => TYPE_NAMES[(type % 100) - 1] ?? `type ${type}`;

/** Empty where not even the rank is known. */
export const textOfShape = ({ dim, unknownRank }: Shape.$Properties): string =>
  unknownRank ? '' : shapeText((dim ?? []).map(({ size }) => size));

const startOf = (bytes: Uint8Array | null | undefined): string => textOf(bytes?.subarray(0, MAX_TEXT_BYTES));

const floatText = (value: number): string => `${Number.isInteger(value) ? value : Number(value.toPrecision(7))}`;

function tensorText(encoded: Uint8Array): string {
  try {
    const tensor = Tensor.decode(readerOf(encoded));
    const form = `${typeText(tensor.dtype)}, ${shapeText(shapeOf(tensor))}`;
    if (elementCount(tensor) > MAX_LISTED) return form;
    const values = stringsOf(tensor)?.slice(0, MAX_LISTED).map(startOf) ?? numbersOf(tensor)?.map(floatText);
    return values?.length ? `${values.join(', ')} (${form})` : form;
  } catch {
    return 'a damaged tensor';
  }
}

function listText({ s, i, f, b, type, shape, tensor, func }: AttrList.$Properties): string {
  const texts = <Item>(items: Item[] | null | undefined, write: (item: Item) => string): string[] =>
    (items ?? []).slice(0, MAX_LISTED + 1).map((item, at) => (at < MAX_LISTED ? write(item) : '…'));
  const all = [
    ...texts(s, startOf),
    ...texts(i, String),
    ...texts(f, floatText),
    ...texts(b, String),
    ...texts(type, typeText),
    ...texts(shape, (each) => textOfShape(each) || '?'),
    ...texts(tensor, tensorText),
    ...texts(func, ({ name }) => startOf(name)),
  ];
  return `[${all.join(', ')}]`;
}

function valueText({ list, s, i, f, b, type, shape, tensor, placeholder, func }: AttrValue.$Properties): string {
  if (list) return listText(list);
  if (shape) return textOfShape(shape) || 'unknown';
  if (tensor) return tensorText(tensor);
  if (type != null) return typeText(type);
  if (f != null) return floatText(f);
  return `${i ?? b ?? startOf(s ?? placeholder ?? func?.name)}`;
}

/** PyTorch prints all of a node's attributes into one, as in `{ value : 1}`. */
function printedAttributes(printed: string): Attribute[] {
  const [, name, value] = /^\{ (\w+) : (.*)\}$/s.exec(printed) ?? [];
  return name ? [[name, value.trim()]] : printed === '{}' || printed === '' ? [] : [['attr', printed]];
}

export function attributesOf({ attr, device }: NodeDef): Attribute[] {
  const written = attr.slice(0, MAX_ATTRIBUTES).flatMap(({ key, value }): Attribute[] => {
    const name = cutTo(startOf(key));
    if (name === SHAPES_ATTRIBUTE) return [];
    const text = cutTo(valueText(value ?? {}));
    return name === 'attr' ? printedAttributes(text) : [[name, text]];
  });
  written.sort(([a], [b]) => a.localeCompare(b, 'en'));
  return device.length > 0 ? [['device', cutTo(startOf(device))], ...written] : written;
}
