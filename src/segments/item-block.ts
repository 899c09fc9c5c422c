import * as v from 'valibot';
import type { Item } from '../format/columns/batch';
import { HistogramPool } from '../format/columns/histogram-pool';
import { HISTOGRAM, HISTOGRAM_FIELDS } from '../format/columns/packed-histograms';
import { unpackHistograms } from '../format/columns/unpack-histograms';
import { stamped } from '../format/decode/items';
import { MESH_ROLES, type SeriesKind } from '../format/decode/summary';
import {
  anyNumber,
  arrayIn,
  bytesIn,
  DamageError,
  decodeJson,
  encodeJson,
  joinParts,
  splitParts,
  wholeNumber,
} from './encoding';

// Encodes the block that holds a series of any kind but scalars. Histograms become three arrays, and the other kinds
// JSON. Images, clips and meshes stay in their event file, and only their places are kept.

export const STAMP_FIELDS = { step: anyNumber, wallTime: anyNumber, byteOffset: wholeNumber };

export const PLACE = v.object({ byteOffset: wholeNumber, byteLength: wholeNumber });

const numbers = v.array(anyNumber);
const files = v.array(PLACE);
const meshPart = v.object({ role: v.picklist(MESH_ROLES), samples: wholeNumber, rows: wholeNumber });

const SCHEMAS = {
  image: v.object({ ...STAMP_FIELDS, width: anyNumber, height: anyNumber, files }),
  audio: v.object({ ...STAMP_FIELDS, files, labels: v.array(v.string()) }),
  text: v.pipe(
    v.object({ ...STAMP_FIELDS, shape: v.array(v.number()), cells: v.array(v.string()) }),
    v.check(({ shape, cells }) => shape.reduce((product, length) => product * length, 1) === cells.length),
  ),
  mesh: v.object({
    ...STAMP_FIELDS,
    name: v.string(),
    config: v.string(),
    parts: v.pipe(v.array(meshPart), v.length(1)),
    files: v.pipe(files, v.length(1)),
  }),
  pr_curve: v.object({
    ...STAMP_FIELDS,
    curve: v.object({
      truePositives: numbers,
      falsePositives: numbers,
      trueNegatives: numbers,
      falseNegatives: numbers,
      precision: numbers,
      recall: numbers,
    }),
  }),
};

export function encodeItems(items: readonly Item[]): Uint8Array {
  const pool = new HistogramPool();
  for (const item of items) if (item.kind === 'histogram') pool.add(item, item.histogram);
  const { table, edges, counts } = pool.take() ?? {};
  if (table && edges && counts)
    return joinParts([Uint8Array.of(counts.BYTES_PER_ELEMENT), bytesIn(table), bytesIn(edges), bytesIn(counts)]);
  return encodeJson(
    items.map((item) => ({
      ...item,
      tag: undefined,
      kind: undefined,
      files: 'files' in item ? item.files.map(({ byteOffset, byteLength }) => ({ byteOffset, byteLength })) : undefined,
    })),
  );
}

export function decodeItems(bytes: Uint8Array, kind: Exclude<SeriesKind, 'scalar'>, tag: string): Item[] {
  if (kind === 'histogram') return decodeHistograms(bytes, tag);
  return decodeJson(bytes, v.array(SCHEMAS[kind])).map((data) => stamped({ ...data, tag }, { kind, ...data }) as Item);
}

function decodeHistograms(bytes: Uint8Array, tag: string): Item[] {
  const [[width], tableBytes, edgeBytes, countBytes] = splitParts(bytes, 4);
  const [table, edges] = [arrayIn(tableBytes, Float64Array), arrayIn(edgeBytes, Float64Array)];
  const counts =
    width === 2
      ? arrayIn(countBytes, Uint16Array)
      : width === 4
        ? arrayIn(countBytes, Float32Array)
        : arrayIn(countBytes, Float64Array);
  if (table.length % HISTOGRAM_FIELDS !== 0) throw new DamageError();
  // Histograms that shared their counts could make a few bytes stand for any amount of work, so none may.
  for (let row = 0, countsAt = 0; row < table.length; row += HISTOGRAM_FIELDS) {
    const [buckets, edgesAt] = [table[row + HISTOGRAM.buckets], table[row + HISTOGRAM.edgesAt]];
    const isSound =
      table[row + HISTOGRAM.tag] === 0 &&
      table[row + HISTOGRAM.countsAt] === countsAt &&
      [buckets, edgesAt].every((number) => Number.isInteger(number) && number >= 0) &&
      (countsAt += buckets) <= counts.length &&
      edgesAt + buckets - 1 <= edges.length;
    if (!isSound) throw new DamageError();
  }
  return unpackHistograms({ tags: [tag], table, edges, counts });
}
