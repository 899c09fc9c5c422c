import { equalBytes } from '../format/bytes';
import type { Item, ScalarColumns } from '../format/columns/batch';
import type { SeriesKind } from '../format/decode/summary';
import type { FileEntry, Location } from '../sources/source';
import { bytesIn, checksumOf, headerOf } from './encoding';
import { encodeItems } from './item-block';
import { encodeColumn } from './number-column';
import {
  type Block,
  extentOfItems,
  figuresOfColumns,
  type Segment,
  type SegmentOwner,
  type StoredPiece,
} from './pieces';

/** Where segments and summaries are written: a folder of the cache, or an index. */
export interface SegmentFolder {
  /** Each file's `path` is its name. Empty if the folder is not there. */
  list(): Promise<(FileEntry & { size: number })[]>;
  /** The file gets its name only once it is whole. */
  write(name: string, parts: readonly Uint8Array[]): Promise<Location>;
  /** Never rejects. */
  remove(names: readonly string[]): Promise<void>;
}

export const SEGMENT_HEADER = headerOf('RBSG');
/** From this size on, a segment ends before the next tag. */
const USUAL_BYTES = 2 ** 24;
/** At this size it ends even within a tag, since some hosts refuse files of 100 MB. */
const MAX_BYTES = 3 * 2 ** 24;
/** How many bytes of step blocks are remembered, so that a later piece with the same steps can share one. */
const MAX_SHARED_STEP_BYTES = 2 ** 23;

interface Unwritten {
  block: Block;
  bytes: Uint8Array;
}

/** Takes pieces in order of tag, and lays them out so that one tag's values, of all files, are one range. */
export class SegmentWriter {
  readonly written: Segment[] = [];
  /** Values and items, then steps, then wall times. */
  private sections: Unwritten[][] = [[], [], []];
  private bytes = 0;
  private lastTag: string | undefined;
  private readonly steps = new Map<string, Unwritten>();
  private stepBytes = 0;

  constructor(
    private readonly folder: SegmentFolder,
    private readonly owner: SegmentOwner,
  ) {}

  /** A piece can be read only after `finish`. */
  async addScalars(tag: string, byteOffset: number, columns: ScalarColumns): Promise<StoredPiece> {
    await this.makeRoom(tag);
    const blocks: StoredPiece['blocks'] = [
      this.add(0, bytesIn(columns.value)).block,
      this.addSteps(columns.step),
      this.add(2, encodeColumn(columns.wallTime)).block,
    ];
    return { kind: 'scalar', tag, byteOffset, blocks, ...figuresOfColumns(columns) };
  }

  async addItems(kind: SeriesKind, items: readonly Item[]): Promise<StoredPiece> {
    const [{ tag, byteOffset }] = items;
    await this.makeRoom(tag);
    const blocks: StoredPiece['blocks'] = [this.add(0, encodeItems(items)).block];
    return { kind, tag, byteOffset, blocks, ...extentOfItems(items), min: NaN, max: NaN, mean: NaN, isInOrder: false };
  }

  /** Writes what has gathered. */
  async finish(): Promise<void> {
    const unwritten = this.sections.flat();
    if (unwritten.length === 0) return;
    [this.sections, this.bytes] = [[[], [], []], 0];
    const name = `${crypto.randomUUID().replaceAll('-', '')}.segment`;
    const location = await this.folder.write(name, [SEGMENT_HEADER, ...unwritten.map(({ bytes }) => bytes)]);
    const bytes = unwritten.reduce(
      (offset, { block }) => (block.offset = offset) + block.length,
      SEGMENT_HEADER.length,
    );
    const segment: Segment = { name, bytes, location, owner: this.owner };
    for (const { block } of unwritten) block.segment = segment;
    this.written.push(segment);
  }

  private async makeRoom(tag: string): Promise<void> {
    if (this.bytes >= (tag === this.lastTag ? MAX_BYTES : USUAL_BYTES)) await this.finish();
    this.lastTag = tag;
  }

  private add(section: number, bytes: Uint8Array): Unwritten {
    const unwritten = { block: { offset: 0, length: bytes.length, checksum: checksumOf(bytes) } as Block, bytes };
    this.sections[section].push(unwritten);
    this.bytes += bytes.length;
    return unwritten;
  }

  private addSteps(step: Float64Array): Block {
    const bytes = encodeColumn(step);
    const key = `${step.length} ${checksumOf(bytes)}`;
    const known = this.steps.get(key);
    if (known && equalBytes(known.bytes, bytes)) return known.block;
    const added = this.add(1, bytes);
    if ((this.stepBytes += bytes.length) <= MAX_SHARED_STEP_BYTES) this.steps.set(key, added);
    return added.block;
  }
}
