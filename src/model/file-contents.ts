import {
  type Batch,
  COLUMN,
  COLUMN_FIELDS,
  type Item,
  type ScalarColumns,
  type TagMetadata,
  type UnclassifiedValue,
} from '../format/columns/batch';
import { unpackHistograms } from '../format/columns/packed-histograms';
import { decodeEvent, decodeValue, SCALARS_PLUGIN } from '../format/decode/decode-value';
import { FirstPlugins } from '../format/decode/first-plugins';
import { heldBytesOf, ITEM_BYTES, toItem } from '../format/decode/items';
import type { HparamsRecord, LayoutCategory, SeriesKind } from '../format/decode/summary';
import { listAt } from './multimap';
import { type Chunk, CHUNK_BYTES, columnsIn, joinSmallChunks, release } from './scalar-chunks';

export type ItemKind = Exclude<SeriesKind, 'scalar'>;
export type ItemOf<Kind extends Item['kind']> = Item & { kind: Kind };

/** What a tag's entries in the model's tables cost, roughly. */
const TAG_BYTES = 200;
const NO_POINTS: ScalarColumns = { step: new Float64Array(), wallTime: new Float64Array(), value: new Float32Array() };

/** Everything read from one event file, under its raw tags. Batches may arrive in any order. */
export class FileContents {
  readonly scalars = new Map<string, Chunk[]>();
  readonly items = new Map<ItemKind, Map<string, Item[]>>();
  readonly hparams: ItemOf<'hparams'>[] = [];
  /** Data that is there but is not drawn, by plugin name. */
  readonly present = new Set<string>();
  /** Of the tags that a filter left out too. */
  readonly plugins = new FirstPlugins();
  readonly descriptions = new Map<string, string>();
  records = 0;
  scalarPoints = 0;
  fastPoints = 0;
  /** What keeping all this costs in memory, roughly. What is dropped or joined is taken off again. */
  heldBytes = 0;
  firstWallTime = Infinity;
  lastWallTime = -Infinity;
  private lastLayout: ItemOf<'layout'> | undefined;
  private readonly bareScalars = new Map<string, Chunk[]>();
  private readonly bareValues = new Map<string, UnclassifiedValue[]>();
  private hasNewEntry = false;

  /** An outline has every tag and count that runs are named from, and no point. */
  constructor(private readonly isOutline = false) {}

  get layout(): LayoutCategory[] | undefined {
    return this.lastLayout?.categories;
  }

  get hparamsRecords(): HparamsRecord[] {
    return this.hparams.map((item) => item.record);
  }

  get hasSeveralTags(): boolean {
    return this.plugins.size > 1;
  }

  /** Whether `add_hparams` may have written the file: hyperparameters, and one point for each metric. */
  get isTrial(): boolean {
    return (
      this.items.size === 0 &&
      this.scalarPoints === this.scalars.size &&
      this.hparams.some(({ record }) => record.type === 'start')
    );
  }

  get hasUnclassified(): boolean {
    return this.bareScalars.size > 0 || this.bareValues.size > 0;
  }

  /** Returns whether runs, or the catalog, built from the file could now come out differently, wall times aside. */
  add(batch: Batch): boolean {
    return this.reshapes(() => {
      this.records += batch.records;
      this.fastPoints += batch.fastPoints;
      this.firstWallTime = Math.min(this.firstWallTime, batch.firstWallTime);
      this.lastWallTime = Math.max(this.lastWallTime, batch.lastWallTime);
      for (const metadata of batch.metadata) this.addMetadata(metadata);
      this.addScalars(batch);
      const { table, edges, counts } = batch.histograms ?? {};
      for (const array of [table, edges, counts]) this.heldBytes += this.isOutline ? 0 : (array?.byteLength ?? 0);
      for (const item of unpackHistograms(batch.histograms)) this.addItem(item);
      for (const item of batch.items) this.addItem(item);
      for (const value of batch.unclassified) this.addBareValue(value);
    });
  }

  /** Gives tensors without metadata their tag's first kind, where that is known by now. Returns as `add` does. */
  classify(pluginOf: (tag: string) => string | undefined): boolean {
    return this.reshapes(() => {
      for (const [tag, chunks] of this.bareScalars) {
        const plugin = pluginOf(tag);
        if (plugin === undefined) continue;
        this.bareScalars.delete(tag);
        if (plugin === SCALARS_PLUGIN) {
          for (const chunk of chunks) this.addChunk(tag, chunk);
        } else {
          this.present.add(`${plugin} in an unknown form`);
          if (!this.isOutline) this.heldBytes -= release(chunks);
        }
      }
      for (const [tag, values] of this.bareValues) {
        const plugin = pluginOf(tag);
        if (plugin === undefined) continue;
        this.bareValues.delete(tag);
        for (const value of values) this.classifyValue(value, plugin);
      }
    });
  }

  /** The tags that have data here, of a known kind or not. One may come more than once. */
  *heldTags(): Generator<string> {
    for (const series of [this.scalars, this.bareScalars, this.bareValues, ...this.items.values()])
      yield* series.keys();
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
    this.heldBytes += joinSmallChunks(this.scalars.values());
  }

  private reshapes(change: () => void): boolean {
    const traits = (): boolean[] => [this.records > 0, this.hasSeveralTags, this.isTrial];
    const before = traits();
    this.hasNewEntry = false;
    change();
    return this.hasNewEntry || traits().some((trait, index) => trait !== before[index]);
  }

  private addMetadata({ tag, plugin, description }: TagMetadata): void {
    if (this.plugins.note(tag, plugin)) this.heldBytes += TAG_BYTES + tag.length;
    if (!description || this.descriptions.has(tag)) return;
    this.descriptions.set(tag, description);
    this.heldBytes += description.length;
    this.hasNewEntry = true;
  }

  private addScalars({ scalars, byteOffset }: Batch): void {
    const { tags, table, buffer } = scalars;
    const memory = { bytes: buffer.byteLength, users: tags.length };
    const data = this.isOutline ? NO_POINTS : scalars;
    if (!this.isOutline) this.heldBytes += memory.bytes + tags.length * CHUNK_BYTES;
    tags.forEach((tag, index) => {
      const row = index * COLUMN_FIELDS;
      const chunk = { byteOffset, count: table[row + COLUMN.count], data, index, memory };
      if (!table[row + COLUMN.isUnclassified]) return this.addChunk(tag, chunk);
      // Only a tag that came with metadata has been charged for.
      if (!this.bareScalars.has(tag) && !this.plugins.of(tag) && !this.scalars.has(tag)) {
        this.heldBytes += TAG_BYTES + tag.length;
      }
      insertInOrder(listAt(this.bareScalars, tag), chunk);
    });
  }

  private addChunk(tag: string, chunk: Chunk): void {
    if (!this.scalars.has(tag)) this.hasNewEntry = true;
    const chunks = listAt(this.scalars, tag);
    if (!this.isOutline) insertInOrder(chunks, chunk);
    this.scalarPoints += chunk.count;
  }

  private addBareValue(value: UnclassifiedValue): void {
    const values = listAt(this.bareValues, value.tag);
    if (this.isOutline && values.length > 0) return;
    values.push(value);
    this.heldBytes += heldBytesOfBare(value);
  }

  private classifyValue(bare: UnclassifiedValue, plugin: string): void {
    const { payload, valueIndex, payloadShare: _, ...stamp } = bare;
    this.heldBytes -= heldBytesOfBare(bare);
    const value = decodeEvent(payload)?.summary?.value?.[valueIndex];
    const data = value && decodeValue(value, plugin);
    if (data && data.kind !== 'scalar') this.addItem(toItem(stamp, data, payload, true));
  }

  private addItem(item: Item): void {
    if (item.kind === 'other') {
      this.present.add(item.what);
    } else if (item.kind === 'layout') {
      if (item.byteOffset < (this.lastLayout?.byteOffset ?? 0)) return;
      this.heldBytes += heldBytesOf(item) - (this.lastLayout ? heldBytesOf(this.lastLayout) : 0);
      this.lastLayout = item;
      this.hasNewEntry = true;
    } else if (item.kind === 'hparams') {
      this.keep(this.hparams, item);
      this.hasNewEntry = true;
    } else {
      const byTag = this.items.get(item.kind) ?? new Map<string, Item[]>();
      this.items.set(item.kind, byTag);
      if (!byTag.has(item.tag)) this.hasNewEntry = true;
      const series = listAt(byTag, item.tag);
      if (!this.isOutline) this.keep(series, item);
    }
  }

  private keep<Kept extends Item>(list: Kept[], item: Kept): void {
    insertInOrder(list, item);
    this.heldBytes += heldBytesOf(item);
  }
}

function heldBytesOfBare({ payloadShare }: UnclassifiedValue): number {
  return ITEM_BYTES + payloadShare;
}

function insertInOrder<T extends { byteOffset: number }>(list: T[], entry: T): void {
  let at = list.length;
  while (at > 0 && list[at - 1].byteOffset > entry.byteOffset) at--;
  if (at === list.length) list.push(entry);
  else list.splice(at, 0, entry);
}
