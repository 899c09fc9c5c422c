import {
  type Batch,
  COLUMN,
  COLUMN_FIELDS,
  type Item,
  type RestartMarker,
  type ScalarColumns,
  type TagMetadata,
  type UnclassifiedValue,
  unpackColumns,
} from '../format/columns/batch';
import { unpackHistograms } from '../format/columns/unpack-histograms';
import {
  decodeEvent,
  decodeValue,
  encodedValuesIn,
  inUnknownForm,
  SCALARS_PLUGIN,
} from '../format/decode/decode-value';
import { FirstPlugins } from '../format/decode/first-plugins';
import { heldBytesOf, ITEM_BYTES, toItem } from '../format/decode/items';
import type { SettingText } from '../format/decode/settings';
import type { HparamsRecord, LayoutCategory, SeriesKind } from '../format/decode/summary';
import type { ContentsSummary } from '../segments/file-summary';
import {
  type Extent,
  extentOfColumns,
  extentOfItems,
  isStored,
  joinExtents,
  type StoredPiece,
} from '../segments/pieces';
import { listAt } from './multimap';
import { type Chunk, CHUNK_BYTES, columnsIn, joinSmallChunks, release, soleValueIn } from './scalar-chunks';

// Holds what was read from one event file. Three things make it more than a map of series:
//
//   - An entry of a series is in memory or in a segment, and `replace` swaps the one for the other.
//   - A "bare" tensor has no metadata. It waits apart until `classify` learns its tag's kind, perhaps from another file.
//   - An "outline" keeps tags and counts but no points, for a reader that needs only the names of the runs.

export type ItemKind = Exclude<SeriesKind, 'scalar'>;
export type ItemOf<Kind extends Item['kind']> = Item & { kind: Kind };
/** A series is a list of these, in the order written. What is in a segment must be pinned before it is used. */
export type SeriesEntry = Chunk | Item | StoredPiece;

/** What a tag's entries in the model's tables cost, roughly. */
const TAG_BYTES = 200;
const PIECE_BYTES = 600;
const NO_POINTS: ScalarColumns = { step: new Float64Array(), wallTime: new Float64Array(), value: new Float32Array() };

/** Everything read from one event file, under its raw tags. Batches may arrive in any order. */
export class FileContents {
  readonly scalars = new Map<string, (Chunk | StoredPiece)[]>();
  readonly items = new Map<ItemKind, Map<string, (Item | StoredPiece)[]>>();
  readonly hparams: ItemOf<'hparams'>[] = [];
  /** Each tag's first text. It is kept even if it held no settings, so that no later text is taken for the first. */
  readonly settingTexts = new Map<string, SettingText>();
  /** In the order written. */
  readonly markers: RestartMarker[] = [];
  /** The last graph written for each `slotOf`. */
  readonly graphs = new Map<string, ItemOf<'graph'>>();
  /** The bytes of the data that is there but is not drawn, by plugin name. */
  readonly present = new Map<string, number>();
  /** Includes the tags that a filter left out. */
  readonly plugins = new FirstPlugins();
  readonly descriptions = new Map<string, string>();
  records = 0;
  scalarPoints = 0;
  fastPoints = 0;
  /** What keeping all this costs in memory, roughly. What is dropped or joined is taken off again. */
  heldBytes = 0;
  firstWallTime = Infinity;
  lastWallTime = -Infinity;
  /** The part of `heldBytes` that histograms share. */
  histogramBytes = 0;
  /**
   * Identifies this reading of the file. The summary keeps it, so it is the same in a process that loads from the
   * cache.
   */
  token = Math.random().toString(36).slice(2);
  /** Set while chunks are being written to a segment, which must find them as they were. */
  isBeingStored = false;
  /** The plugins by which tensors without metadata were classified. */
  private readonly assumedPlugins = new Map<string, string>();
  private lastLayout: ItemOf<'layout'> | undefined;
  private readonly bareScalars = new Map<string, Chunk[]>();
  private readonly bareValues = new Map<string, UnclassifiedValue[]>();
  /** All that an outline keeps of each tag's points. */
  private readonly outlines = new Map<string, Extent>();
  /** Remembers `soleValueOf` for each tag, until a new chunk brings another value. */
  private readonly soleValues = new Map<string, number | undefined>();
  private hasNewEntry = false;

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

  /** Returns whether the runs or the catalog must be built again. New wall times alone do not count. */
  add(batch: Batch): boolean {
    return this.changesCatalog(() => {
      this.records += batch.records;
      this.fastPoints += batch.fastPoints;
      this.firstWallTime = Math.min(this.firstWallTime, batch.firstWallTime);
      this.lastWallTime = Math.max(this.lastWallTime, batch.lastWallTime);
      for (const metadata of batch.metadata) this.addMetadata(metadata);
      this.addScalars(batch);
      const { table, edges, counts } = batch.histograms ?? {};
      for (const array of [table, edges, counts]) if (array && !this.isOutline) this.holdHistograms(array.byteLength);
      for (const item of unpackHistograms(batch.histograms)) this.addItem(item);
      for (const item of batch.items) this.addItem(item);
      for (const value of batch.unclassified) this.addBareValue(value);
      for (const marker of batch.markers) this.addMarker(marker);
      for (const text of batch.settingTexts) this.addSettingText(text);
    });
  }

  /** Gives tensors without metadata their tag's first kind, where that is known by now. Returns as `add` does. */
  classify(pluginOf: (tag: string) => string | undefined): boolean {
    return this.changesCatalog(() => {
      for (const [tag, chunks] of this.bareScalars) {
        const plugin = pluginOf(tag);
        if (plugin === undefined) continue;
        this.bareScalars.delete(tag);
        this.assumedPlugins.set(tag, plugin);
        if (plugin === SCALARS_PLUGIN) {
          for (const chunk of chunks) this.addChunk(tag, chunk);
        } else {
          this.addPresent(inUnknownForm(plugin), 0);
          if (!this.isOutline) this.heldBytes -= release(chunks);
        }
      }
      for (const [tag, values] of this.bareValues) {
        const plugin = pluginOf(tag);
        if (plugin === undefined) continue;
        this.bareValues.delete(tag);
        this.assumedPlugins.set(tag, plugin);
        for (const value of values) this.classifyValue(value, plugin);
      }
    });
  }

  /** The tags that have data here, of a known kind or not. One may come more than once. */
  *heldTags(): Generator<string> {
    for (const series of [this.scalars, this.bareScalars, this.bareValues, ...this.items.values()])
      yield* series.keys();
  }

  /** Each series, of whatever kind. */
  *series(): Generator<[kind: SeriesKind, tag: string, entries: SeriesEntry[]]> {
    for (const [tag, entries] of this.scalars) yield ['scalar', tag, entries];
    for (const [kind, byTag] of this.items) for (const [tag, entries] of byTag) yield [kind, tag, entries];
  }

  entriesOf(kind: SeriesKind, tag: string): readonly SeriesEntry[] {
    return (kind === 'scalar' ? this.scalars : this.items.get(kind))?.get(tag) ?? [];
  }

  get pieces(): StoredPiece[] {
    return [...this.series()].flatMap(([, , entries]) => entries.filter(isStored));
  }

  /** A tag's points in the order written. Throws if any are in a segment. */
  columnsOf(tag: string): ScalarColumns[] {
    return this.scalars.get(tag)?.map((entry) => columnsIn(inMemory(entry))) ?? [];
  }

  /** A tag's items in the order written. Throws if any are in a segment. */
  itemsOf(kind: ItemKind, tag: string): Item[] {
    return this.items.get(kind)?.get(tag)?.map(inMemory) ?? [];
  }

  /** Reads no segment. As in a stored piece, the `first` of items is their earliest by step. */
  extentOf(kind: SeriesKind, tag: string): Extent | undefined {
    if (this.isOutline) return kind === 'scalar' && this.scalars.has(tag) ? this.outlines.get(tag) : undefined;
    const extents = this.entriesOf(kind, tag).map((entry) =>
      isStored(entry) ? entry : 'memory' in entry ? extentOfColumns(columnsIn(entry)) : extentOfItems([entry]),
    );
    if (extents.length < 2) return extents[0];
    return extents.reduce((whole, next) => {
      const joined = joinExtents(whole, next);
      return kind !== 'scalar' && next.first.step < whole.first.step ? { ...joined, first: next.first } : joined;
    });
  }

  /**
   * A scalar's only finite value: NaN if it has none, and undefined if several. Reads no segment, and stops at a
   * second.
   */
  soleValueOf(tag: string): number | undefined {
    const entries = this.scalars.get(tag);
    if (!entries) return NaN;
    if (!this.soleValues.has(tag)) this.soleValues.set(tag, soleValueIn(entries));
    return this.soleValues.get(tag);
  }

  /** Joins the many small chunks that following a job leaves. Call it only while no read of the file is under way. */
  compact(): void {
    if (!this.isBeingStored) this.heldBytes += joinSmallChunks(this.scalars.values());
  }

  /** Puts pieces in the place of the neighbouring entries that they were written from. */
  replace(series: SeriesEntry[], entries: readonly SeriesEntry[], pieces: readonly StoredPiece[]): void {
    series.splice(series.indexOf(entries[0]), entries.length, ...pieces);
    for (const entry of entries)
      this.heldBytes -= isStored(entry) ? PIECE_BYTES : 'memory' in entry ? release([entry]) : heldBytesOf(entry);
    this.heldBytes += pieces.length * PIECE_BYTES;
  }

  holdHistograms(addedBytes: number): void {
    this.histogramBytes += addedBytes;
    this.heldBytes += addedBytes;
  }

  /** False if the kind of some tensors here depends on metadata in another file of the folder. */
  get standsAlone(): boolean {
    return !this.hasUnclassified && [...this.assumedPlugins].every(([tag, plugin]) => this.plugins.of(tag) === plugin);
  }

  summary(): ContentsSummary {
    const { token, records, fastPoints, firstWallTime, lastWallTime } = this;
    return {
      token,
      records,
      fastPoints,
      firstWallTime,
      lastWallTime,
      plugins: [...this.plugins],
      descriptions: [...this.descriptions],
      present: [...this.present.keys()],
      presentBytes: [...this.present.values()],
      graphs: [...this.graphs.values()],
      markers: [...this.markers],
      settingTexts: [...this.settingTexts.values()].sort((a, b) => a.byteOffset - b.byteOffset),
      items: [...this.hparams, ...(this.lastLayout ? [this.lastLayout] : [])],
    };
  }

  /** The reverse of `summary`. Call it only on new, empty contents. */
  restore(
    { plugins, descriptions, present, presentBytes, graphs, markers, settingTexts, items, ...counts }: ContentsSummary,
    pieces: readonly StoredPiece[],
  ): void {
    Object.assign(this, counts);
    for (const [tag, plugin] of plugins) this.addMetadata({ tag, plugin, description: '' });
    for (const [tag, description] of descriptions) this.addMetadata({ tag, plugin: '', description });
    present.forEach((what, at) => this.addPresent(what, presentBytes?.[at] ?? 0));
    for (const marker of markers) this.addMarker(marker);
    for (const text of settingTexts) this.addSettingText(text);
    for (const item of [...items, ...graphs]) this.addItem(item);
    for (const piece of pieces) {
      if (piece.kind === 'scalar') this.scalarPoints += piece.count;
      listAt<string, SeriesEntry>(piece.kind === 'scalar' ? this.scalars : this.itemsByTag(piece.kind), piece.tag).push(
        piece,
      );
    }
    this.heldBytes += pieces.length * PIECE_BYTES;
  }

  private itemsByTag(kind: ItemKind): Map<string, (Item | StoredPiece)[]> {
    const byTag = this.items.get(kind) ?? new Map();
    this.items.set(kind, byTag);
    return byTag;
  }

  /** Runs `change`, and returns whether it altered anything that the runs or the catalog are built from. */
  private changesCatalog(change: () => void): boolean {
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
      if (this.isOutline) this.outline(tag, extentOfColumns(unpackColumns(scalars, index)));
      if (!table[row + COLUMN.isUnclassified]) return this.addChunk(tag, chunk);
      // `addMetadata` counts a tag's memory, but is never called for a tag that has none.
      if (!this.bareScalars.has(tag) && !this.plugins.of(tag) && !this.scalars.has(tag)) {
        this.heldBytes += TAG_BYTES + tag.length;
      }
      insertInOrder(listAt(this.bareScalars, tag), chunk);
    });
  }

  /** An outline is read by one parser, so its batches come in order. */
  private outline(tag: string, more: Extent): void {
    const known = this.outlines.get(tag);
    this.outlines.set(tag, known ? joinExtents(known, more) : more);
  }

  private addChunk(tag: string, chunk: Chunk): void {
    if (!this.scalars.has(tag)) this.hasNewEntry = true;
    const chunks = listAt(this.scalars, tag);
    if (!this.isOutline) insertInOrder(chunks, chunk);
    // `ownAxesOf` judges a tag by its first two points, so those can change the catalog.
    if (chunks[0] === chunk || (chunks[1] === chunk && chunks[0].count === 1)) this.hasNewEntry = true;
    const sole = this.soleValues.get(tag);
    if (sole !== undefined && !this.isOutline && !Object.is(sole, soleValueIn([chunk], sole))) {
      this.soleValues.delete(tag);
      this.hasNewEntry = true;
    }
    this.scalarPoints += chunk.count;
  }

  private addMarker(marker: RestartMarker): void {
    insertInOrder(this.markers, marker);
    this.heldBytes += ITEM_BYTES;
  }

  private addSettingText(text: SettingText): void {
    const known = this.settingTexts.get(text.tag);
    if (known && known.byteOffset <= text.byteOffset) return;
    this.settingTexts.set(text.tag, text);
    this.heldBytes += JSON.stringify(text).length - (known ? JSON.stringify(known).length : 0);
    this.hasNewEntry = true;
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
    const values = decodeEvent(payload)?.summary?.value ?? [];
    const encoded = (): Uint8Array => encodedValuesIn(payload, values.length)(valueIndex);
    const data = values[valueIndex] && decodeValue(values[valueIndex], plugin, encoded);
    if (data && data.kind !== 'scalar') this.addItem(toItem(stamp, data, payload, true));
  }

  private addItem(item: Item): void {
    if (item.kind === 'other') {
      this.addPresent(item.what, item.bytes);
    } else if (item.kind === 'graph') {
      const known = this.graphs.get(slotOf(item));
      if (item.byteOffset < (known?.byteOffset ?? 0)) return;
      this.heldBytes += heldBytesOf(item) - (known ? heldBytesOf(known) : 0);
      this.graphs.set(slotOf(item), item);
      if (!known) this.hasNewEntry = true;
    } else if (item.kind === 'layout') {
      if (item.byteOffset < (this.lastLayout?.byteOffset ?? 0)) return;
      this.heldBytes += heldBytesOf(item) - (this.lastLayout ? heldBytesOf(this.lastLayout) : 0);
      this.lastLayout = item;
      this.hasNewEntry = true;
    } else if (item.kind === 'hparams') {
      this.keep(this.hparams, item);
      this.hasNewEntry = true;
    } else {
      const byTag = this.itemsByTag(item.kind);
      if (!byTag.has(item.tag)) this.hasNewEntry = true;
      const series = listAt(byTag, item.tag);
      if (!this.isOutline) this.keep(series, item);
    }
  }

  private addPresent(what: string, bytes: number): void {
    this.present.set(what, (this.present.get(what) ?? 0) + bytes);
  }

  private keep<Kept extends Item>(list: (Kept | StoredPiece)[], item: Kept): void {
    insertInOrder(list, item);
    this.heldBytes += heldBytesOf(item);
  }
}

function inMemory<Entry extends object>(entry: Entry | StoredPiece): Entry {
  if (isStored(entry)) throw new Error(`${entry.tag} is in a segment, and was not pinned.`);
  return entry;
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

/** A later graph with the same slot takes the place of an earlier one. */
export const slotOf = ({ source, tag }: Pick<ItemOf<'graph'>, 'source' | 'tag'>): string => `${source}:${tag}`;
