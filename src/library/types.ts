// Everything here is public. It is shipped as a declaration file, so it imports nothing.

/** A path (in Node) or a URL, of a directory, a file or an archive; or files that the user picked. */
export type LogdirInput = string | URL | Iterable<File>;

/** One event file: its path (in Node) or URL, or its bytes. */
export type FileInput = string | URL | Blob | Uint8Array | ReadableStream<Uint8Array> | AsyncIterable<Uint8Array>;

/** A regular expression, which may match anywhere in a name; or a list of exact names. */
export type NameFilter = string | RegExp | readonly string[];

export interface ImageFile {
  bytes: Uint8Array;
  mimeType: string;
  width: number;
  height: number;
}

export type HparamValue = number | string | boolean;

/** What `value` holds, for each type of summary. */
export interface SummaryValues {
  scalar: number;
  /** Bucket i runs from `edges[i]` to `edges[i + 1]`. */
  histogram: { edges: Float64Array; counts: Float64Array };
  /** A batch of images comes as one summary each. So does a batch of clips. */
  image: ImageFile;
  audio: { bytes: Uint8Array; mimeType: string; label: string };
  /** One string of Markdown, or the cells of a table in row-major order. */
  text: { shape: number[]; cells: string[] };
  /** Entry i of each list is at the threshold i / (n - 1). */
  pr_curve: Record<
    'truePositives' | 'falsePositives' | 'trueNegatives' | 'falseNegatives' | 'precision' | 'recall',
    number[]
  >;
  hparams: Record<string, HparamValue>;
}

export type SummaryType = keyof SummaryValues;

export type TaggedValue<Type extends SummaryType = SummaryType> = {
  [Each in Type]: { tag: string; type: Each; value: SummaryValues[Each] };
}[Type];

export type Summary<Type extends SummaryType = SummaryType> = TaggedValue<Type> & {
  run: string;
  /** Null for a run that is not a rank. */
  rank: number | null;
  step: number;
  /** Seconds since the Unix epoch. */
  wallTime: number;
};

/** One record of an event file. */
export interface RawEvent {
  /** Where the record begins in the file. */
  offset: number;
  wallTime: number;
  step: number;
  /** Set on the record that begins a file: `brain.Event:2`. */
  fileVersion?: string;
  /** Its summary values of the known types, under the tags as written. */
  values: TaggedValue[];
  /** The serialized `Event` message, for whatever else it holds. */
  bytes: Uint8Array;
}

/** Bytes that gave no event. */
export interface ReadingProblem {
  file: string;
  offset: number;
  /** How many bytes were skipped; 0 where that is not known. */
  length: number;
  /** `cut-short` and `empty-file` are what a job that is still writing leaves, and are never thrown. */
  cause:
    | 'cut-short'
    | 'empty-file'
    | 'bad-length-checksum'
    | 'bad-payload-checksum'
    | 'impossible-length'
    | 'not-an-event'
    | 'lfs-pointer'
    | 'html-page'
    | 'gzip-data'
    | 'constant-checksum'
    | 'unreadable';
  /** The file, the cause and what to do, in words. */
  message: string;
}

export interface ReadOptions {
  /** With this, damage is reported and skipped. Without it, damage throws an `EventReadingError`. */
  onProblem?: (problem: ReadingProblem) => void;
  signal?: AbortSignal;
}

export interface SummaryOptions<Type extends SummaryType = SummaryType> extends ReadOptions {
  tags?: NameFilter;
  /** Scalars alone, if absent. */
  types?: readonly Type[];
}

export interface LoadOptions {
  runs?: NameFilter;
  tags?: NameFilter;
  /** Loading fails past this much data. The default is 3 GiB. */
  maxMemoryBytes?: number;
  signal?: AbortSignal;
}

/** Point i is `step[i]`, `wallTime[i]` and `value[i]`. */
export interface ScalarColumns {
  step: Float64Array;
  wallTime: Float64Array;
  value: Float64Array;
}

export interface LoadedRun {
  name: string;
  rank: number | null;
  /** The name that the ranks of one job share, such as `gpu_*`. */
  group: string | null;
  /** Its scalar tags. */
  tags: string[];
  /** A copy of a tag's points; empty if the run has none. `latest` leaves out those that a restart wrote over. */
  scalars(tag: string, options?: { latest?: boolean }): ScalarColumns;
}

/** As `rankboard check --json` prints it. */
export interface Finding {
  kind: string;
  group: string;
  /** The ranks that it blames, ascending. */
  ranks: number[];
  /** The machines that it blames as a whole. */
  hosts: string[];
  tags: string[];
  step: number | null;
  message: string;
}

/** One training, over all its ranks and restarts, as `rankboard check --json` prints it. */
export interface Job {
  name: string;
  runs: string[];
  state: 'running' | 'silent' | 'finished' | 'stopped';
  lastStep: number | null;
  /** The share of its time that went on steps that were kept, from 0 to 1. */
  goodput: number;
  /** To restarts; and to restarts and stalls. */
  lostSteps: number;
  lostSeconds: number;
}

export interface LoadedLogdir {
  runs: LoadedRun[];
  /** Loading never stops at damage. */
  problems: ReadingProblem[];
  /** The likeliest root cause comes first. */
  findings(): Promise<Finding[]>;
  /** What is worth knowing but is no fault, such as a restart. */
  notes(): Promise<Finding[]>;
  jobs(): Promise<Job[]>;
}

export interface LoggerOptions {
  /** Writes into `gpu_N/`, in a file whose name ends in `rank_N`. Without it, writes into the logdir itself. */
  rank?: number;
  /** Writes nothing, and creates nothing. */
  disabled?: boolean;
  /** Turns `debugScalar` on. */
  debug?: boolean;
  /** Events are written once this many wait. The default is 1,000, and in a worker thread 1. */
  queueSize?: number;
  /** Events are written once they have waited this long. The default is 5. */
  flushSeconds?: number;
  /** Added to the file's name, before the rank. */
  suffix?: string;
  /** In a bucket, the size at which the next file begins. The default is 4 MiB. */
  rollBytes?: number;
}

/** What `flush` and `close` give: a promise where the logdir is a bucket's address, and nothing for a path. */
export type Flushed<Scheme extends string> = [Scheme] extends [never] ? void : Promise<void>;

/** Rows from the top, with 1 (grey), 2, 3 (RGB) or 4 (RGBA) numbers a pixel. A canvas's `ImageData` is one. */
export interface Pixels {
  width: number;
  height: number;
  /** From 0 to 1 in a `Float32Array` or `Float64Array`; otherwise from 0 to 255. */
  data: ArrayLike<number>;
}

/** Pixels, or the bytes of a PNG, JPEG or GIF file. */
export type ImageInput = Pixels | Uint8Array;
