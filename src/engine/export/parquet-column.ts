/**
 * One column of one row group. The library's own writer takes a JavaScript value per cell, and spends ten times as long
 * on them as a load does. This makes the pages from typed arrays, and leaves headers, runs and compression to it.
 */
import { ByteWriter, type ParquetWriter } from 'hyparquet-writer';
import { writePageHeader } from 'hyparquet-writer/src/datapage.js';
import { deltaBinaryPack } from 'hyparquet-writer/src/delta.js';
import { writeRleBitPackedHybrid } from 'hyparquet-writer/src/encoding.js';
import { snappyCompress } from 'hyparquet-writer/src/snappy.js';
import { bytesOf } from '../../format/bytes';
import type { Values } from '../../format/columns/batch';
import { joinArrays } from '../../model/columns';
import { int64sOf, wordBytesOf } from './number-columns';
import { areNumbers, type Cells, type ExportColumn } from './rows';

export const PHYSICAL_TYPES = { text: 'BYTE_ARRAY', integer: 'INT64', double: 'DOUBLE' } as const;

const SAMPLE_BYTES = 2 ** 14;

/** A block's share of a column. */
export interface Stretch {
  rows: number;
  cells: Cells;
}

type Chunk = ParquetWriter['row_groups'][number]['columns'][number];
type PageHeader = Parameters<typeof writePageHeader>[1];
type Bounds = NonNullable<NonNullable<Chunk['meta_data']>['statistics']>;

/** A column's cells that are not empty, encoded. With a dictionary, `data` holds their places in it. */
interface Encoded {
  encoding: 'PLAIN' | 'RLE_DICTIONARY' | 'DELTA_BINARY_PACKED';
  dictionary?: { size: number; bytes: Uint8Array };
  data: Uint8Array;
  bounds: Bounds;
}

export function writeColumnChunk(file: ByteWriter, column: ExportColumn, stretches: readonly Stretch[]): Chunk {
  const rows = stretches.reduce((sum, stretch) => sum + stretch.rows, 0);
  const { levels, nulls } = column.isOptional ? presenceOf(stretches, rows) : { levels: new Uint8Array(), nulls: 0 };
  const filled = stretches.filter(({ cells }) => cells !== null);
  const isRepetitive = filled.length > 0 && !filled.some(({ cells }) => areNumbers(cells));
  const { encoding, dictionary, data, bounds } = isRepetitive
    ? withDictionary(column, filled)
    : withoutDictionary(column, filled);
  const isPacked = isWorthPacking(data);

  const start = file.offset;
  let savedBytes = 0;
  function writePage(header: Omit<PageHeader, `${string}_size`>, plain: Uint8Array, lead = new Uint8Array()): void {
    const packed = isPacked ? snappyCompress(plain) : plain;
    savedBytes += plain.length - packed.length;
    writePageHeader(file, {
      ...header,
      uncompressed_page_size: lead.length + plain.length,
      compressed_page_size: lead.length + packed.length,
    });
    file.appendBytes(lead);
    file.appendBytes(packed);
  }
  if (dictionary) {
    const header = { num_values: dictionary.size, encoding: 'PLAIN' } as const;
    writePage({ type: 'DICTIONARY_PAGE', dictionary_page_header: header }, dictionary.bytes);
  }
  const dataStart = file.offset;
  const counts = { num_values: rows, num_rows: rows, num_nulls: nulls };
  const lengths = { definition_levels_byte_length: levels.length, repetition_levels_byte_length: 0 };
  writePage(
    { type: 'DATA_PAGE_V2', data_page_header_v2: { ...counts, ...lengths, encoding, is_compressed: isPacked } },
    data,
    levels,
  );
  return {
    file_offset: BigInt(start),
    meta_data: {
      type: PHYSICAL_TYPES[column.type],
      encodings: dictionary ? ['PLAIN', encoding] : [encoding],
      path_in_schema: [column.name],
      codec: isPacked ? 'SNAPPY' : 'UNCOMPRESSED',
      num_values: BigInt(rows),
      total_compressed_size: BigInt(file.offset - start),
      total_uncompressed_size: BigInt(file.offset - start + savedBytes),
      data_page_offset: BigInt(dataStart),
      dictionary_page_offset: dictionary && BigInt(start),
      statistics: { ...bounds, null_count: BigInt(nulls) },
    },
  };
}

/** Where Snappy finds little it is slow too: on noisy doubles it takes twice as long as the load, to save a third. */
function isWorthPacking(data: Uint8Array): boolean {
  if (data.length <= 4 * SAMPLE_BYTES) return true;
  const start = (data.length - SAMPLE_BYTES) >> 1;
  return snappyCompress(data.subarray(start, start + SAMPLE_BYTES)).length < SAMPLE_BYTES / 2;
}

function presenceOf(stretches: readonly Stretch[], rows: number): { levels: Uint8Array<ArrayBuffer>; nulls: number } {
  const present = new Uint8Array(rows);
  let at = 0;
  for (const { rows, cells } of stretches) {
    if (areNumbers(cells) && cells.present) present.set(cells.present.subarray(0, rows), at);
    else if (cells !== null) present.fill(1, at, at + rows);
    at += rows;
  }
  let nulls = rows;
  for (let row = 0; row < rows; row++) nulls -= present[row];
  const levels = new ByteWriter();
  writeRleBitPackedHybrid(levels, present, 1);
  return { levels: levels.getBytes().slice(), nulls };
}

function withDictionary(column: ExportColumn, stretches: readonly Stretch[]): Encoded {
  const distinct = [...new Set(stretches.map(({ cells }) => cells))];
  const places = new Map(distinct.map((cell, place) => [cell, place]));
  const bits = Math.max(1, Math.ceil(Math.log2(distinct.length)));
  const data = new ByteWriter();
  data.appendUint8(bits);
  for (const { rows, cells } of stretches) {
    // A run: its length, then its value in whole bytes.
    data.appendVarInt(2 * rows);
    for (let shift = 0; shift < bits; shift += 8) data.appendUint8((Number(places.get(cells)) >> shift) & 0xff);
  }
  const isText = column.type === 'text';
  const numbers = Float64Array.from(isText ? [] : distinct, Number);
  const { bytes, bounds } = isText
    ? textsOf(distinct.map(String))
    : { bytes: wordBytesOf(numbers, column.type === 'integer'), bounds: boundsOf(column, numbers) };
  return { encoding: 'RLE_DICTIONARY', dictionary: { size: distinct.length, bytes }, data: data.getBytes(), bounds };
}

function withoutDictionary(column: ExportColumn, stretches: readonly Stretch[]): Encoded {
  const valuesOf = ({ rows, cells }: Stretch): Values => {
    if (!areNumbers(cells)) return new Float64Array(rows).fill(Number(cells));
    const [values, { present }] = [cells.values.subarray(0, rows), cells];
    return present?.subarray(0, rows).includes(0) ? values.filter((_, row) => present[row] === 1) : values;
  };
  const values = joinArrays(stretches.map(valuesOf));
  const bounds = boundsOf(column, values);
  // Steps mostly rise evenly, which leaves next to nothing of their differences.
  if (column.type === 'integer' && Number(bounds.min_value) >= 0 && Number(bounds.max_value) < 2 ** 30) {
    const data = new ByteWriter();
    deltaBinaryPack(data, new Int32Array(values), 'INT64');
    return { encoding: 'DELTA_BINARY_PACKED', data: data.getBytes(), bounds };
  }
  return { encoding: 'PLAIN', data: wordBytesOf(values, column.type === 'integer'), bounds };
}

function boundsOf({ type }: ExportColumn, values: Values): Bounds {
  let [least, greatest, nans] = [Infinity, -Infinity, 0];
  for (let i = 0; i < values.length; i++) {
    if (values[i] < least) least = values[i];
    if (values[i] > greatest) greatest = values[i];
    if (Number.isNaN(values[i])) nans++;
  }
  // The format wants a bound of zero to take in both signs.
  const ends = Float64Array.of(least || -0, greatest || 0);
  const [min_value, max_value] = least > greatest ? [] : type === 'integer' ? int64sOf(ends) : ends;
  return { min_value, max_value, ...(type === 'double' && { nan_count: BigInt(nans) }) };
}

function textsOf(texts: string[]): { bytes: Uint8Array; bounds: Bounds } {
  const all = texts.map(bytesOf);
  const data = new ByteWriter();
  for (const bytes of all) {
    data.appendUint32(bytes.length);
    data.appendBytes(bytes);
  }
  // Readers compare bytes, whose order is not that of UTF-16.
  all.sort((a, b) => {
    const at = a.findIndex((byte, index) => byte !== b[index]);
    return at < 0 || at === b.length ? a.length - b.length : a[at] - b[at];
  });
  return { bytes: data.getBytes(), bounds: { min_value: all[0], max_value: all.at(-1) } };
}
