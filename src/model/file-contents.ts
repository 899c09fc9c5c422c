import {
  type Batch,
  COLUMN,
  COLUMN_FIELDS,
  type Item,
  type PackedScalars,
  type ScalarColumns,
  type UnclassifiedValue,
  unpackColumns,
} from '../format/columns/batch';
import { unpackHistograms } from '../format/columns/packed-histograms';
import { decodeEvent, decodeValue, SCALARS_PLUGIN } from '../format/decode/decode-value';
import { toItem } from '../format/decode/items';
import type { HparamsRecord, LayoutCategory, SeriesKind } from '../format/decode/summary';
import { joinColumns } from './columns';
import { listAt } from './multimap';

export type ItemKind = Exclude<SeriesKind, 'scalar'>;
export type ItemOf<Kind extends Item['kind']> = Item & { kind: Kind };

/** Most series are never drawn, so a chunk becomes typed arrays only on first use. */
interface Chunk {
  byteOffset: number;
  count: number;
  data: ScalarColumns | PackedScalars;
  index: number;
}

const SMALL_CHUNK_POINTS = 2048;
const MAX_SMALL_CHUNKS = 16;

/** Everything read from one event file, under its raw tags. Batches may arrive in any order. */
export class FileContents {
  readonly scalars = new Map<string, Chunk[]>();
  readonly items = new Map<ItemKind, Map<string, Item[]>>();
  readonly hparams: ItemOf<'hparams'>[] = [];
  /** Data that is there but is not drawn, by plugin name. */
  readonly present = new Set<string>();
  /** Counts the tags that a filter left out too. */
  hasSeveralTags = false;
  records = 0;
  scalarPoints = 0;
  fastPoints = 0;
  heldBytes = 0;
  firstWallTime = Infinity;
  lastWallTime = -Infinity;
  private firstTag: string | undefined;
  private lastLayout: ItemOf<'layout'> | undefined;
  private readonly bareScalars = new Map<string, Chunk[]>();
  private bareValues: UnclassifiedValue[] = [];
  private grewInShape = false;

  get layout(): LayoutCategory[] | undefined {
    return this.lastLayout?.categories;
  }

  get hparamsRecords(): HparamsRecord[] {
    return this.hparams.map((item) => item.record);
  }

  get hasUnclassified(): boolean {
    return this.bareScalars.size > 0 || this.bareValues.length > 0;
  }

  /** Returns whether it brought a new series, layout or set of hyperparameters. */
  add(batch: Batch): boolean {
    const { scalars, byteOffset } = batch;
    this.grewInShape = false;
    this.records += batch.records;
    this.fastPoints += batch.fastPoints;
    this.heldBytes += batch.heldBytes;
    this.firstWallTime = Math.min(this.firstWallTime, batch.firstWallTime);
    this.lastWallTime = Math.max(this.lastWallTime, batch.lastWallTime);
    this.hasSeveralTags ||= batch.metadata.some(({ tag }) => tag !== (this.firstTag ??= tag));
    scalars.tags.forEach((tag, index) => {
      const row = index * COLUMN_FIELDS;
      const chunk = { byteOffset, count: scalars.table[row + COLUMN.count], data: scalars, index };
      if (scalars.table[row + COLUMN.isUnclassified]) insertInOrder(listAt(this.bareScalars, tag), chunk);
      else this.addChunk(tag, chunk);
    });
    for (const item of unpackHistograms(batch.histograms)) this.addItem(item);
    for (const item of batch.items) this.addItem(item);
    for (const value of batch.unclassified) this.bareValues.push(value);
    return this.grewInShape;
  }

  /** Gives tensors without metadata their tag's first kind, where that is known by now. Returns as `add` does. */
  classify(pluginOf: (tag: string) => string | undefined): boolean {
    this.grewInShape = false;
    for (const [tag, chunks] of this.bareScalars) {
      const plugin = pluginOf(tag);
      if (plugin === SCALARS_PLUGIN) for (const chunk of chunks) this.addChunk(tag, chunk);
      else if (plugin !== undefined) this.present.add(`${plugin} in an unknown form`);
      if (plugin !== undefined) this.bareScalars.delete(tag);
    }
    this.bareValues = this.bareValues.filter(({ payload, valueIndex, ...stamp }) => {
      const plugin = pluginOf(stamp.tag);
      if (plugin === undefined) return true;
      const value = decodeEvent(payload)?.summary?.value?.[valueIndex];
      const data = value && decodeValue(value, plugin);
      if (data && data.kind !== 'scalar') this.addItem(toItem(stamp, data, payload, true));
      return false;
    });
    return this.grewInShape;
  }

  /** A tag's points in the order written. */
  columnsOf(tag: string): ScalarColumns[] {
    return this.scalars.get(tag)?.map(columnsIn) ?? [];
  }

  pointsOf(tag: string): number {
    return this.scalars.get(tag)?.reduce((count, chunk) => count + chunk.count, 0) ?? 0;
  }

  /** Joins the crumbs that following a job leaves. Call it only while no read of the file is under way. */
  compact(): void {
    for (const chunks of this.scalars.values()) {
      const firstSmall = chunks.findLastIndex((chunk) => chunk.count >= SMALL_CHUNK_POINTS) + 1;
      if (chunks.length - firstSmall < MAX_SMALL_CHUNKS) continue;
      const small = chunks.splice(firstSmall);
      const data = joinColumns(small.map(columnsIn));
      chunks.push({ byteOffset: small[0].byteOffset, count: data.step.length, data, index: 0 });
    }
  }

  private addChunk(tag: string, chunk: Chunk): void {
    const chunks = listAt(this.scalars, tag);
    if (chunks.length === 0) this.grewInShape = true;
    insertInOrder(chunks, chunk);
    this.scalarPoints += chunk.count;
  }

  private addItem(item: Item): void {
    if (item.kind === 'other') {
      this.present.add(item.what);
    } else if (item.kind === 'layout') {
      if (item.byteOffset >= (this.lastLayout?.byteOffset ?? 0)) this.lastLayout = item;
      this.grewInShape = true;
    } else if (item.kind === 'hparams') {
      insertInOrder(this.hparams, item);
      this.grewInShape = true;
    } else {
      const byTag = this.items.get(item.kind) ?? new Map<string, Item[]>();
      this.items.set(item.kind, byTag);
      if (!byTag.has(item.tag)) this.grewInShape = true;
      insertInOrder(listAt(byTag, item.tag), item);
    }
  }
}

function columnsIn(chunk: Chunk): ScalarColumns {
  if ('table' in chunk.data) chunk.data = unpackColumns(chunk.data, chunk.index);
  return chunk.data;
}

function insertInOrder<T extends { byteOffset: number }>(list: T[], entry: T): void {
  let at = list.length;
  while (at > 0 && list[at - 1].byteOffset > entry.byteOffset) at--;
  if (at === list.length) list.push(entry);
  else list.splice(at, 0, entry);
}
