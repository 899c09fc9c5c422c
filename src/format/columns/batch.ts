import type { SettingText } from '../decode/settings';
import type { SummaryData } from '../decode/summary';
import type { PackedHistograms } from './packed-histograms';

// What a parser thread sends to the engine. A `Batch` holds all that was found in one stretch of an event file, laid
// out in a few buffers that move between threads without a copy.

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

/**
 * An encoded image, clip, graph or part of a mesh. `blob` holds the bytes only where the file cannot give them again.
 */
export interface MediaRef {
  byteOffset: number;
  byteLength: number;
  blob?: Blob;
}

/** When and where a value was written. */
export interface Stamp {
  tag: string;
  step: number;
  wallTime: number;
  /** Where the record's payload begins, which gives the order written. */
  byteOffset: number;
}

/** A value of any kind but a scalar, such as a histogram, an image or a text. */
export type Item = Stamp & Exclude<SummaryData<MediaRef>, { kind: 'scalar' }>;

/** A tensor with no metadata, met before any value that gave its tag a kind. */
export interface UnclassifiedValue extends Stamp {
  payload: Uint8Array;
  valueIndex: number;
  /** What it counts against the memory limit: the payload's length for a record's first value, and 0 for the rest. */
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
  /** Where its first scalar lies in the file. It puts the batches of a file in order. */
  byteOffset: number;
  records: number;
  /** How many of the scalar points the fast path read. */
  fastPoints: number;
  scalars: PackedScalars;
  histograms: PackedHistograms | undefined;
  /** The values that are neither scalars nor histograms. */
  items: Item[];
  unclassified: UnclassifiedValue[];
  markers: RestartMarker[];
  /** Texts that may hold the run's settings. A filter on tags does not remove them. */
  settingTexts: SettingText[];
  /** For tags that this read met for the first time. */
  metadata: TagMetadata[];
  /** Of all its values; Infinity and -Infinity if there are none. */
  firstWallTime: number;
  lastWallTime: number;
  /** Whether images and clips come with their bytes, since the file cannot give them again. */
  keepsMedia: boolean;
  /** Every buffer that the batch owns, for the transfer. */
  buffers: ArrayBuffer[];
}
