import * as v from 'valibot';
import { equalBytes, joinBytes, viewOf } from '../format/bytes';
import { SERIES_KINDS } from '../format/decode/summary';
import { isSegmentName } from '../sources/event-files';
import {
  arrayIn,
  bytesIn,
  checksumOf,
  DamageError,
  decodeJson,
  encodeJson,
  FORMAT_VERSION,
  headerOf,
  joinParts,
  splitParts,
  wholeNumber,
} from './encoding';
import { type FileSummary, fileSummarySchema, MAX_SAMPLE_BYTES } from './file-summary';
import { decodeColumn, encodeColumn } from './number-column';
import { type Block, OPENING_STEPS, PIECE_POINTS, type Segment, type StoredPiece } from './pieces';

// Encodes the table of contents of a cache or an index, which is its only file that is ever replaced. It has the
// summary of every event file, and says where in which segment each piece lies. docs/cache.md has the layout.

export interface Summaries {
  files: FileSummary[];
  segments: Segment[];
  /** Results that the engine keeps beside the data, and checks for itself. */
  findings: unknown;
}

const HEADER = headerOf('RBSM');
const MAGIC_BYTES = 4;

const headSchema = v.object({
  segments: v.array(v.object({ name: v.pipe(v.string(), v.check(isSegmentName)), bytes: wholeNumber })),
  tags: v.array(v.string()),
  files: v.array(v.object({ ...fileSummarySchema.entries, pieces: wholeNumber })),
  findings: v.optional(v.unknown()),
});

const BLOCK_COLUMNS = 3;
const PIECE_COLUMNS = 17 + OPENING_STEPS;

export function encodeSummaries(files: readonly FileSummary[], findings: unknown): Uint8Array {
  const pieces = files.flatMap((file) => file.pieces);
  const all = pieces.flatMap((piece): Block[] => piece.blocks);
  const segments = numbered(all.map(({ segment }) => segment));
  const placeOf = ({ segment }: Block): number => segments.get(segment) as number;
  // Pieces that came from different summaries have objects of their own for a block that they share.
  const distinct: Block[] = [];
  const blocks = new Map<Block, number>();
  for (const block of all.sort((a, b) => placeOf(a) - placeOf(b) || a.offset - b.offset)) {
    const last = distinct.at(-1);
    if (last?.segment !== block.segment || last.offset !== block.offset) distinct.push(block);
    blocks.set(block, distinct.length - 1);
  }
  const tags = numbered(pieces.map(({ tag }) => tag));
  const head: v.InferInput<typeof headSchema> = {
    segments: [...segments.keys()].map(({ name, bytes }) => ({ name, bytes })),
    tags: [...tags.keys()],
    files: files.map((file) => ({ ...file, pieces: file.pieces.length })),
    findings,
  };
  const rowOf = ({
    kind,
    tag,
    byteOffset,
    count,
    first,
    last,
    min,
    max,
    mean,
    isInOrder,
    opening,
    blocks: own,
  }: StoredPiece): number[] => [
    SERIES_KINDS.indexOf(kind),
    tags.get(tag) as number,
    byteOffset,
    count,
    ...[0, 1, 2].map((at) => blocks.get(own[at]) ?? 0),
    ...[first, last].flatMap(({ step, wallTime, value }) => [step, wallTime, value]),
    min,
    max,
    mean,
    Number(isInOrder),
    ...Array.from({ length: OPENING_STEPS }, (_, at) => opening[at] ?? 0),
  ];
  const body = joinParts([
    encodeJson(head),
    bytesIn(Uint32Array.from(distinct, ({ checksum }) => checksum)),
    encodeTable(distinct, BLOCK_COLUMNS, (block) => [placeOf(block), block.offset, block.length]),
    encodeTable(pieces, PIECE_COLUMNS, rowOf),
  ]);
  return joinBytes([HEADER, bytesIn(Uint32Array.of(checksumOf(body))), body]);
}

/** Throws a `DamageError`. `segmentFor` makes the `Segment` for a name and its size as written. */
export function decodeSummaries(bytes: Uint8Array, segmentFor: (name: string, bytes: number) => Segment): Summaries {
  if (bytes.length < HEADER.length + 4) throw new DamageError('cut short');
  const isOurs = equalBytes(bytes.subarray(0, MAGIC_BYTES), HEADER.subarray(0, MAGIC_BYTES));
  const version = viewOf(bytes).getUint32(MAGIC_BYTES, true);
  if (isOurs && version > FORMAT_VERSION) throw new DamageError('of a newer version');
  const body = bytes.subarray(HEADER.length + 4);
  check(isOurs && version === FORMAT_VERSION && checksumOf(body) === viewOf(bytes).getUint32(HEADER.length, true));

  const [json, checksums, blockTable, pieceTable] = splitParts(body, 4);
  const head = decodeJson(json, headSchema);
  check(new Set(head.segments.map(({ name }) => name)).size === head.segments.length);
  const segments = head.segments.map(({ name, bytes: size }) => segmentFor(name, size));
  const blocks = decodeBlocks(blockTable, arrayIn(checksums, Uint32Array), segments);
  // Each piece has a block of its own, and each block four bytes of checksum, which bounds both counts.
  const pieceCount = head.files.reduce((count, file) => count + file.pieces, 0);
  check(pieceCount <= blocks.length);
  const pieces = decodePieces(pieceTable, pieceCount, blocks, head.tags);
  let taken = 0;
  const files = head.files.map((file) => ({ ...file, pieces: pieces.slice(taken, (taken += file.pieces)) }));
  check(files.every(isPossible));
  return { files, segments, findings: head.findings };
}

function decodeBlocks(table: Uint8Array, checksums: Uint32Array, segments: Segment[]): Block[] {
  let [lastPlace, end] = [0, 0];
  return decodeTable(table, BLOCK_COLUMNS, checksums.length, ([place, offset, length], row) => {
    const segment = segments[place];
    // Blocks that overlapped could make a few bytes stand for any amount of data.
    check(place > lastPlace || (place === lastPlace && offset >= end));
    [lastPlace, end] = [place, offset + length];
    check(Number.isInteger(offset) && Number.isInteger(length) && offset >= 0 && length > 0 && end <= segment?.bytes);
    return { segment, offset, length, checksum: checksums[row] };
  });
}

function decodePieces(table: Uint8Array, rows: number, blocks: Block[], tags: string[]): StoredPiece[] {
  /**
   * The blocks that pieces have claimed. Only steps may be shared: their entry is their count, and any other's is 0.
   */
  const uses = new Map<Block, number>();
  function use(index: number, sharedCount = 0): Block {
    const block = blocks[index];
    check(block !== undefined && (!uses.has(block) || (sharedCount > 0 && uses.get(block) === sharedCount)));
    uses.set(block, sharedCount);
    return block;
  }
  return decodeTable(table, PIECE_COLUMNS, rows, (row): StoredPiece => {
    const [kind, tag, byteOffset, count] = [SERIES_KINDS[row[0]], tags[row[1]], row[2], row[3]];
    check(kind !== undefined && tag !== undefined && Number.isInteger(count) && count > 0 && count <= PIECE_POINTS);
    const own = use(row[4]);
    check(kind === 'scalar' ? own.length === 4 * count || own.length === 8 * count : own.length >= count);
    const [first, last] = [7, 10].map((at) => ({ step: row[at], wallTime: row[at + 1], value: row[at + 2] }));
    const [min, max, mean, isInOrder] = [row[13], row[14], row[15], row[16] === 1];
    const blocks: StoredPiece['blocks'] = kind === 'scalar' ? [own, use(row[5], count), use(row[6])] : [own];
    const opening = row.slice(17, 17 + count);
    return { kind, tag, byteOffset, blocks, count, first, last, opening, min, max, mean, isInOrder };
  });
}

/** Checks a summary's sizes against each other. For one, a file cannot hold more points than it has bytes. */
function isPossible({ pieces, bytesRead, storedBytes, samples, resume }: FileSummary): boolean {
  return (
    pieces.reduce((count, piece) => count + piece.count, 0) <= bytesRead &&
    resume.overlap.length <= bytesRead &&
    resume.byteOffset + resume.held.length <= bytesRead &&
    samples.length <= 3 &&
    samples.every(({ start, length }) => start + length <= storedBytes && length <= MAX_SAMPLE_BYTES)
  );
}

function check(isSound: boolean): void {
  if (!isSound) throw new DamageError();
}

function numbered<Key>(keys: readonly Key[]): Map<Key, number> {
  return new Map([...new Set(keys)].map((key, index) => [key, index]));
}

function encodeTable<Row>(rows: readonly Row[], width: number, numbersOf: (row: Row) => number[]): Uint8Array {
  const columns = Array.from({ length: width }, () => new Float64Array(rows.length));
  rows.forEach((row, at) => numbersOf(row).forEach((number, column) => (columns[column][at] = number)));
  return joinParts(columns.map(encodeColumn));
}

function decodeTable<Row>(
  bytes: Uint8Array,
  width: number,
  count: number,
  rowOf: (numbers: number[], at: number) => Row,
): Row[] {
  const columns = splitParts(bytes, width).map((part) => decodeColumn(part, count));
  return Array.from({ length: count }, (_, at) =>
    rowOf(
      columns.map((column) => column[at]),
      at,
    ),
  );
}
