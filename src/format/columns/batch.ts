import type { SettingText } from '../decode/settings';
import type { SummaryData } from '../decode/summary';
import type { PackedHistograms } from './packed-histograms';

export type Values = Float32Array | Float64Array;

/** Point i is (step[i], wallTime[i], value[i]). Columns are shared between series, so never write to one. */
export interface ScalarColumns {
  /** An int64 in the file, exact here up to 2^53. */
  readonly step: Float64Array;
  /** Seconds since the Unix epoch. */
  readonly wallTime: Float64Array;
  /** 32-bit only where that loses nothing. NaN and the infinities are data. */
  readonly value: Values;
}

/** The columns of many tags in one buffer, so that they cross threads in one transfer. */
export interface PackedScalars {
  buffer: ArrayBuffer;
  tags: string[];
  /** A row of `COLUMN_FIELDS` numbers per tag. */
  table: Uint32Array;
}

/** A row of the table: the point count, three byte offsets into the buffer, and two flags. */
export const COLUMN = { count: 0, stepAt: 1, wallTimeAt: 2, valueAt: 3, isDouble: 4, isUnclassified: 5 } as const;
export const COLUMN_FIELDS = 6;

export function unpackColumns({ buffer, table }: PackedScalars, index: number): ScalarColumns {
  const row = index * COLUMN_FIELDS;
  const count = table[row + COLUMN.count];
  const ValueArray = table[row + COLUMN.isDouble] ? Float64Array : Float32Array;
  return {
    step: new Float64Array(buffer, table[row + COLUMN.stepAt], count),
    wallTime: new Float64Array(buffer, table[row + COLUMN.wallTimeAt], count),
    value: new ValueArray(buffer, table[row + COLUMN.valueAt], count),
  };
}

/** An encoded image, clip, graph or part of a mesh. `blob` holds the bytes only where the file cannot give them again. */
export interface MediaRef {
  byteOffset: number;
  byteLength: number;
  blob?: Blob;
}

export interface Stamp {
  tag: string;
  step: number;
  wallTime: number;
  /** Where the record's payload begins, which gives the order written. */
  byteOffset: number;
}

export type Item = Stamp & Exclude<SummaryData<MediaRef>, { kind: 'scalar' }>;

/** A tensor with no metadata, met before any value that gave its tag a kind. */
export interface UnclassifiedValue extends Stamp {
  payload: Uint8Array;
  valueIndex: number;
  /** The values of a record share its payload, and the first is charged with its bytes. */
  payloadShare: number;
}

export interface TagMetadata {
  tag: string;
  plugin: string;
  description: string;
}

/** A `SessionLog.START`, which `purge_step` writes: the job goes on from this step. */
export type RestartMarker = Omit<Stamp, 'tag'>;

/** What a parser found in one stretch of one file. */
export interface Batch {
  /** Of its first scalar, which orders the batches of a file. */
  byteOffset: number;
  records: number;
  /** How many of the scalar points the fast path read. */
  fastPoints: number;
  scalars: PackedScalars;
  histograms: PackedHistograms | undefined;
  /** Of every other kind. */
  items: Item[];
  unclassified: UnclassifiedValue[];
  markers: RestartMarker[];
  /** Also of the tags that a filter left out, since they describe the run. */
  settingTexts: SettingText[];
  /** For tags that this read met for the first time. */
  metadata: TagMetadata[];
  /** Over the summaries; Infinity and -Infinity if there are none. */
  firstWallTime: number;
  lastWallTime: number;
  /** Whether images and clips come with their bytes, since the file cannot give them again. */
  keepsMedia: boolean;
  /** Every buffer that the batch owns, for the transfer. */
  buffers: ArrayBuffer[];
}
