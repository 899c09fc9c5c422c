import type { Item, ScalarColumns } from '../format/columns/batch';
import type { SeriesKind } from '../format/decode/summary';
import type { Location } from '../sources/source';
import type { Damage } from './encoding';

// The parts of the cache and of an index, from large to small. docs/cache.md has their bytes.
//
//   segment   a file that is written once and never changed
//   piece     a stretch of one series from one event file, with figures that spare most uses from reading it
//   block     a range of a segment with a checksum: a piece's values, its steps or its wall times

/** A longer series is cut, so that work can go through it a part at a time. */
export const PIECE_POINTS = 2 ** 18;

/** How many first steps an `Extent` keeps: enough to see past a few stray points at the start of a file. */
export const OPENING_STEPS = 4;

export interface Segment {
  readonly name: string;
  readonly bytes: number;
  readonly location: Location;
  readonly owner: SegmentOwner;
}

/** The logdir that a segment was loaded for. */
export interface SegmentOwner {
  readonly reader: PieceReader;
  /** Gives the segment up. Resolves once the files that were in it have been read again. */
  passOver(segment: Segment, damage: Damage): Promise<void>;
}

export interface PieceReader {
  /** The most that it keeps in memory of what it has read. */
  readonly maxBytes: number;
  /** The columns or the items of each piece. Without `withTimes`, columns have no wall times. */
  read(pieces: readonly StoredPiece[], withTimes: boolean): Promise<Map<StoredPiece, ScalarColumns | Item[]>>;
}

export interface Block {
  segment: Segment;
  offset: number;
  length: number;
  checksum: number;
}

export interface Point {
  step: number;
  wallTime: number;
  value: number;
}

/** What is known of some points without reading them. `first` and `last` are in the order written. */
export interface Extent {
  count: number;
  first: Point;
  last: Point;
  /** The first few steps. */
  opening: number[];
}

/** `min`, `max` and `mean` are over the finite values, and NaN if there are none. */
export interface Figures extends Extent {
  min: number;
  max: number;
  mean: number;
  /** Whether no step is below the one before it. */
  isInOrder: boolean;
}

/**
 * Points or items in a segment. Of items, `first` is the earliest by step, and an image's value is its aspect ratio.
 */
export interface StoredPiece extends Figures {
  kind: SeriesKind;
  tag: string;
  /** Where it begins in the event file, which puts the pieces of a series in order. */
  byteOffset: number;
  /** Values or items; then, for scalars, steps and wall times. Pieces with equal steps share that block. */
  blocks: [values: Block, steps: Block, wallTimes: Block] | [items: Block];
}

export function isStored(entry: object): entry is StoredPiece {
  return 'blocks' in entry;
}

export function totalCountOf(entries: readonly { count: number }[]): number {
  return entries.reduce((sum, { count }) => sum + count, 0);
}

export function pointAt({ step, wallTime, value }: ScalarColumns, index: number): Point {
  return { step: step[index], wallTime: wallTime[index], value: value[index] };
}

export function extentOfColumns(columns: ScalarColumns): Extent {
  const count = columns.step.length;
  const opening = Array.from(columns.step.subarray(0, OPENING_STEPS));
  return { count, first: pointAt(columns, 0), last: pointAt(columns, count - 1), opening };
}

export function joinExtents({ count, first, opening }: Extent, more: Extent): Extent {
  const longer = opening.length < OPENING_STEPS ? [...opening, ...more.opening].slice(0, OPENING_STEPS) : opening;
  return { count: count + more.count, first, last: more.last, opening: longer };
}

export function figuresOfColumns(columns: ScalarColumns): Figures {
  const { step, value } = columns;
  let [min, max, sum, finite] = [Infinity, -Infinity, 0, 0];
  let isInOrder = !Number.isNaN(step[0]);
  for (let i = 0; i < value.length; i++) {
    if (i > 0 && !(step[i] >= step[i - 1])) isInOrder = false;
    const each = value[i];
    if (each - each !== 0) continue;
    finite++;
    sum += each;
    if (each < min) min = each;
    if (each > max) max = each;
  }
  return {
    ...extentOfColumns(columns),
    min: finite ? min : NaN,
    max: finite ? max : NaN,
    mean: sum / finite,
    isInOrder,
  };
}

/** The width over the height of an image that stands alone in its step, and otherwise NaN. */
function aspectOf(item: Item): number {
  const isKnown = item.kind === 'image' && item.files.length === 1 && item.width > 0 && item.height > 0;
  return isKnown ? item.width / item.height : NaN;
}

export function extentOfItems(items: readonly Item[]): Extent {
  const pointOf = (item: Item): Point => ({ step: item.step, wallTime: item.wallTime, value: aspectOf(item) });
  const earliest = items.reduce((best, next) => (next.step < best.step ? next : best));
  const opening = items.slice(0, OPENING_STEPS).map(({ step }) => step);
  return { count: items.length, first: pointOf(earliest), last: pointOf(items[items.length - 1]), opening };
}

/** What a piece takes in memory once read, roughly. */
export function unpackedBytesOf({ kind, count, blocks }: StoredPiece): number {
  return kind === 'scalar' ? blocks[0].length + 16 * count : 2 * blocks[0].length + 200 * count;
}

/** Cuts a list into stretches of at most `maxBytes`, or of one entry where that is larger. */
export function* batchesOf<Entry>(
  entries: Iterable<Entry>,
  bytesOf: (entry: Entry) => number,
  maxBytes: number,
): Generator<Entry[]> {
  let [batch, bytes]: [Entry[], number] = [[], 0];
  for (const entry of entries) {
    const own = bytesOf(entry);
    if (batch.length > 0 && bytes + own > maxBytes) {
      yield batch;
      [batch, bytes] = [[], 0];
    }
    batch.push(entry);
    bytes += own;
  }
  if (batch.length > 0) yield batch;
}
