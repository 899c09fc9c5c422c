import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import { copyOf, joinBytes } from '../format/bytes';
import type { Item, ScalarColumns, Values } from '../format/columns/batch';
import { failureOf, type OpenBytes } from '../sources/source';
import { checksumOf, type Damage, DamageError } from './encoding';
import { decodeItems } from './item-block';
import { decodeColumn } from './number-column';
import { type Block, PIECE_POINTS, type PieceReader, type Segment, type StoredPiece, unpackedBytesOf } from './pieces';

// Reads pieces back from their segments. The blocks that a query needs are sorted, and neighbours are fetched as one
// range, so one tag of all runs usually takes a request or two. Each block is checked against its checksum.

/** Up to this many unwanted bytes between two blocks are read too, since that costs less than another read. */
const MAX_GAP_BYTES = { url: 2 ** 15, other: 2 ** 13 };
const MAX_RANGE_BYTES = 2 ** 24;
const PARALLEL_RANGES = 6;
/** A block up to this long is given its buffer at once. A longer one grows with the bytes that arrive. */
const MAX_TRUSTED_BYTES = 8 * PIECE_POINTS;
const ENTRY_BYTES = 200;

/** Stands for wall times that were not asked for. */
const NO_WALL_TIMES = new Float64Array(0);

/** The segment is unusable, and its event files must be read again. Any other error of a read may be temporary. */
export class LostSegmentError extends Error {
  constructor(
    readonly segment: Segment,
    readonly damage: Damage,
  ) {
    super(`The segment ${segment.name} is ${damage}.`);
    this.name = 'LostSegmentError';
  }
}

type Decoded = Values | Item[];

interface Wanted {
  block: Block;
  heldBytes: number;
  decode(bytes: Uint8Array<ArrayBuffer>): Decoded;
}

/** Keeps the most recently used blocks, up to `maxBytes`. A result stays valid after its blocks are dropped here. */
export class SegmentReader implements PieceReader {
  private readonly decoded: LRUCache<Block, Decoded>;
  private readonly underWay = new Map<Block, Promise<Map<Block, Decoded>>>();
  private readonly limit = pLimit(PARALLEL_RANGES);
  private readonly closing = new AbortController();

  constructor(
    private readonly openBytes: OpenBytes,
    readonly maxBytes: number,
  ) {
    this.decoded = new LRUCache({ maxSize: Math.max(1, Math.floor(maxBytes)) });
  }

  async read(pieces: readonly StoredPiece[], withTimes: boolean): Promise<Map<StoredPiece, ScalarColumns | Item[]>> {
    // Values are read first. They are not packed, so their size proves the count that steps are then unpacked to.
    const values = await this.readBlocks(pieces.map(firstBlockOf));
    const columns = await this.readBlocks(pieces.flatMap((piece) => stepAndTimeBlocksOf(piece, withTimes)));
    return new Map(
      pieces.map((piece) => {
        const [value, step, wallTime = NO_WALL_TIMES] = piece.blocks.map(
          (block) => values.get(block) ?? columns.get(block),
        );
        return [piece, piece.kind === 'scalar' ? ({ step, wallTime, value } as ScalarColumns) : (value as Item[])];
      }),
    );
  }

  /** Lets go of what was read from segments that are no longer used. */
  forget(isUnused: (segment: Segment) => boolean): void {
    for (const block of [...this.decoded.keys()]) if (isUnused(block.segment)) this.decoded.delete(block);
  }

  close(): void {
    this.closing.abort();
    this.decoded.clear();
  }

  private async readBlocks(wanted: Wanted[]): Promise<Map<Block, Decoded>> {
    const found = new Map<Block, Decoded>();
    const missing = new Map<Block, Wanted>();
    const reads = new Set<Promise<Map<Block, Decoded>>>();
    for (const each of wanted) {
      const [known, read] = [this.decoded.get(each.block), this.underWay.get(each.block)];
      if (known) found.set(each.block, known);
      else if (read) reads.add(read);
      else missing.set(each.block, each);
    }
    for (const range of rangesOf([...missing.values()])) {
      const read = this.limit(() => this.readRange(range)).finally(() => {
        for (const { block } of range) this.underWay.delete(block);
      });
      for (const { block } of range) this.underWay.set(block, read);
      reads.add(read);
    }
    const ofRanges = new Map((await Promise.all(reads)).flatMap((read) => [...read]));
    for (const { block } of wanted) if (!found.has(block)) found.set(block, ofRanges.get(block) as Decoded);
    return found;
  }

  private async readRange(range: Wanted[]): Promise<Map<Block, Decoded>> {
    const { segment, offset: start } = range[0].block;
    const last = range[range.length - 1].block;
    const found = new Map<Block, Decoded>();
    try {
      const { chunks } = await this.openBytes(
        segment.location,
        { start, end: last.offset + last.length },
        this.closing.signal,
      );
      for await (const [{ block, decode, heldBytes }, bytes] of blocksIn(chunks, range)) {
        if (checksumOf(bytes) !== block.checksum) throw new DamageError();
        const decoded = decode(bytes);
        found.set(block, decoded);
        this.decoded.set(block, decoded, { size: ENTRY_BYTES + heldBytes });
      }
      if (found.size < range.length) throw new DamageError('cut short');
      return found;
    } catch (error) {
      this.closing.signal.throwIfAborted();
      if (error instanceof DamageError) throw new LostSegmentError(segment, error.damage);
      // If the host is merely down, the event files cannot be had either, so the segment is not given up.
      const isRefused = ['not-found', 'private', 'file-changed'].includes(failureOf(error).kind);
      throw isRefused || segment.location.kind !== 'url' ? new LostSegmentError(segment, 'missing') : error;
    }
  }
}

function firstBlockOf(piece: StoredPiece): Wanted {
  const { kind, tag, count } = piece;
  const [block] = piece.blocks;
  if (kind === 'scalar') {
    const type = block.length === 4 * count ? Float32Array : Float64Array;
    return { block, decode: ({ buffer }) => new type(buffer), heldBytes: block.length };
  }
  const decode = (bytes: Uint8Array): Item[] => {
    const items = decodeItems(bytes, kind, tag);
    const isInOrder = items.every(({ byteOffset }, at) => at === 0 || byteOffset >= items[at - 1].byteOffset);
    if (items.length !== count || items[0].byteOffset !== piece.byteOffset || !isInOrder) throw new DamageError();
    return items;
  };
  return { block, decode, heldBytes: unpackedBytesOf(piece) };
}

function stepAndTimeBlocksOf({ blocks, count }: StoredPiece, withTimes: boolean): Wanted[] {
  const decode = (bytes: Uint8Array): Float64Array => decodeColumn(bytes, count);
  return blocks.slice(1, withTimes ? 3 : 2).map((block) => ({ block, decode, heldBytes: 8 * count }));
}

/** Sorts blocks into groups that lie close enough together for one read each. */
function rangesOf(wanted: Wanted[]): Wanted[][] {
  const bySegment = new Map<Segment, Wanted[][]>();
  for (const each of wanted.sort((a, b) => a.block.offset - b.block.offset)) {
    const { segment, offset, length } = each.block;
    const ranges = bySegment.get(segment) ?? [];
    bySegment.set(segment, ranges);
    const range = ranges.at(-1) ?? [];
    const [first, last] = [range[0]?.block, range.at(-1)?.block];
    const maxGap = MAX_GAP_BYTES[segment.location.kind === 'url' ? 'url' : 'other'];
    if (last && offset - last.offset - last.length <= maxGap && offset + length - first.offset <= MAX_RANGE_BYTES)
      range.push(each);
    else ranges.push([each]);
  }
  return [...bySegment.values()].flat();
}

/** Cuts a range's bytes into its blocks, each with a buffer of its own. */
async function* blocksIn(
  chunks: AsyncIterable<Uint8Array>,
  range: Wanted[],
): AsyncGenerator<[Wanted, Uint8Array<ArrayBuffer>]> {
  let [index, chunkStart] = [0, range[0].block.offset];
  let buffer: Uint8Array<ArrayBuffer> | undefined;
  let parts: Uint8Array[] = [];
  for await (const chunk of chunks) {
    const chunkEnd = chunkStart + chunk.length;
    for (; index < range.length && range[index].block.offset < chunkEnd; index++) {
      const { offset, length } = range[index].block;
      const part = chunk.subarray(Math.max(0, offset - chunkStart), offset + length - chunkStart);
      if (length > MAX_TRUSTED_BYTES) parts.push(copyOf(part));
      else (buffer ??= new Uint8Array(length)).set(part, Math.max(0, chunkStart - offset));
      if (offset + length > chunkEnd) break;
      yield [range[index], buffer ?? joinBytes(parts)];
      [buffer, parts] = [undefined, []];
    }
    chunkStart = chunkEnd;
  }
}
