import { copyOf } from '../bytes';
import type { Item, MediaRef, Stamp } from '../columns/batch';
import type { SummaryData } from './summary';

/** What an item costs in memory beside its data, roughly. */
export const ITEM_BYTES = 300;

/**
 * Makes an item that holds no view into `payload`, which is about to be reused. Its media become places in the file,
 * and are copied as well if `keepsMedia` is set.
 */
export function toItem(
  stamp: Stamp,
  data: Exclude<SummaryData, { kind: 'scalar' }>,
  payload: Uint8Array,
  keepsMedia: boolean,
): Item {
  if (!('files' in data)) return stamped(stamp, data);
  const files = data.files.map((file): MediaRef => {
    if (file.length === 0) return { byteOffset: stamp.byteOffset, byteLength: 0 };
    const place = { byteOffset: stamp.byteOffset + file.byteOffset - payload.byteOffset, byteLength: file.length };
    return keepsMedia ? Object.assign(place, { blob: new Blob([copyOf(file)]) }) : place;
  });
  return stamped(data.kind === 'mesh' ? { ...stamp, tag: data.name } : stamp, { ...data, files });
}

/** Like `{ ...stamp, ...data }`, which in V8 would give each result a hidden class of its own, and double its size. */
export function stamped<Data extends object>({ tag, step, wallTime, byteOffset }: Stamp, data: Data): Stamp & Data {
  return Object.assign({ tag, step, wallTime, byteOffset }, data);
}

export function heldBytesOf(item: Item): number {
  switch (item.kind) {
    case 'image':
    case 'audio':
    case 'mesh':
    case 'graph':
      return item.files.reduce((bytes, file) => bytes + ITEM_BYTES + (file.blob ? file.byteLength : 0), ITEM_BYTES);
    case 'text':
      return item.cells.reduce((bytes, cell) => bytes + 24 + cell.length, ITEM_BYTES);
    case 'pr_curve':
      return ITEM_BYTES + 48 * item.curve.recall.length;
    case 'layout':
    case 'hparams':
      return ITEM_BYTES + JSON.stringify(item).length;
    default:
      return ITEM_BYTES;
  }
}
