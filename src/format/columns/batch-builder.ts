import { copyOf, textOf } from '../bytes';
import {
  decodeEvent,
  decodeValue,
  encodedValuesIn,
  ownPluginOf,
  SCALARS_PLUGIN,
  tagOf,
  type ValueMessage,
} from '../decode/decode-value';
import { FirstPlugins } from '../decode/first-plugins';
import { HistogramFastPath } from '../decode/histogram-fast-path';
import { stamped, toItem } from '../decode/items';
import { graphIn } from '../decode/kinds/graph';
import { decodeScalarTensor } from '../decode/kinds/plain-tensors';
import { findNumberSlots } from '../decode/number-slots';
import type { Event } from '../decode/proto';
import { ScalarFastPath } from '../decode/scalar-fast-path';
import { settingsInText, type SettingText } from '../decode/settings';
import type { Histogram, SummaryData } from '../decode/summary';
import { addProblem, type ReadProblem } from '../records/problems';
import type { RecordSink } from '../records/records';
import type { Batch, Item, RestartMarker, Stamp, TagMetadata, UnclassifiedValue } from './batch';
import { HistogramPool } from './histogram-pool';
import { HISTOGRAM, HISTOGRAM_FIELDS } from './packed-histograms';
import { type ColumnInfo, packRows, ScalarRows } from './scalar-rows';

// Turns the records of one read into batches: scalars as columns, histograms in a pool, and all else as items.
//
// Each record is offered to the two fast paths first. What they refuse is decoded by protobufjs, and then shown to
// them, so that they accept the next record of that shape. A typical log needs protobufjs about once for each tag.

const MIN_BATCH_POINTS = 120_000;
const MAX_BATCH_POINTS = 500_000;
/** Each column of a batch has a fixed cost, so a log with thousands of tags gets larger batches. */
const POINTS_PER_COLUMN = 100;
const MAX_BATCH_ITEMS = 1000;
/** Copied media count against the memory limit only once their batch is delivered. */
const MAX_BATCH_MEDIA_BYTES = 16 * 2 ** 20;

const SESSION_START = 1;
const KINDS_WITHOUT_SERIES: SummaryData['kind'][] = ['layout', 'hparams', 'graph', 'other'];

export interface BuilderOptions {
  /** Set where the file cannot be read again, so that images and clips must be copied out of it. */
  keepsMedia?: boolean;
  wantsTag?: (tag: string) => boolean;
  /** Scratch memory from an earlier builder. Only one builder may use it at a time. */
  rows?: ScalarRows;
  /** False sends every record to protobufjs, which is what the fast path is checked against. */
  fastPath?: boolean;
}

export class BatchBuilder implements RecordSink {
  readonly problems: ReadProblem[] = [];
  private readonly rows: ScalarRows;
  private readonly scalarFastPath: ScalarFastPath;
  private readonly columns: (ColumnInfo & { isWanted: boolean })[] = [];
  private readonly columnOf = new Map<string, number>();
  private readonly plugins = new FirstPlugins();
  private readonly histograms = new HistogramPool();
  private readonly histogramFastPath = new HistogramFastPath(this.histograms);
  private items: Item[] = [];
  private unclassified: UnclassifiedValue[] = [];
  private markers: RestartMarker[] = [];
  private settingTexts: SettingText[] = [];
  private readonly textTags = new Set<string>();
  private metadata: TagMetadata[] = [];
  private byteOffset = 0;
  private records = 0;
  private slowPoints = 0;
  private copiedBytes = 0;
  /** The first and the last wall time of what the filter left out, which still tell when the job ran. */
  private unwantedTimes = [Infinity, -Infinity];

  constructor(private readonly options: BuilderOptions = {}) {
    this.rows = options.rows ?? new ScalarRows();
    this.rows.count = 0;
    this.scalarFastPath = new ScalarFastPath(this.rows);
  }

  get isEmpty(): boolean {
    return this.records === 0;
  }

  get isFull(): boolean {
    const points = Math.min(MAX_BATCH_POINTS, Math.max(MIN_BATCH_POINTS, POINTS_PER_COLUMN * this.columns.length));
    const items = this.items.length + this.histograms.length + this.unclassified.length;
    return this.rows.count >= points || items >= MAX_BATCH_ITEMS || this.copiedBytes >= MAX_BATCH_MEDIA_BYTES;
  }

  record(bytes: Uint8Array, view: DataView, start: number, end: number, payloadOffset: number): boolean {
    if (this.rows.count === 0) this.byteOffset = payloadOffset;
    const isEvent =
      this.scalarFastPath.read(bytes, view, start, end) ||
      this.histogramFastPath.read(bytes, view, start, end, payloadOffset) ||
      this.decode(bytes, view, start, end, payloadOffset);
    if (isEvent) this.records++;
    return isEvent;
  }

  problem(problem: ReadProblem): void {
    addProblem(this.problems, problem);
  }

  /** Hands over all that was read since the last call. */
  take(): Batch {
    const { byteOffset, records, items, unclassified, markers, settingTexts, metadata } = this;
    const fastPoints = this.rows.count - this.slowPoints;
    if (this.options.wantsTag) this.dropUnwantedRows();
    const { scalars, ...times } = packRows(this.rows, this.columns);
    const noteTime = (wallTime: number): void => {
      if (wallTime < times.firstWallTime) times.firstWallTime = wallTime;
      if (wallTime > times.lastWallTime) times.lastWallTime = wallTime;
    };
    for (const { wallTime } of [...items, ...unclassified]) noteTime(wallTime);
    if (this.unwantedTimes[0] <= this.unwantedTimes[1]) this.unwantedTimes.forEach(noteTime);
    this.unwantedTimes = [Infinity, -Infinity];
    const histograms = this.histograms.take();
    const buffers = [scalars.buffer];
    if (histograms) {
      const { table, edges, counts } = histograms;
      for (let at = HISTOGRAM.wallTime as number; at < table.length; at += HISTOGRAM_FIELDS) noteTime(table[at]);
      buffers.push(table.buffer, edges.buffer, counts.buffer);
    }
    this.items = [];
    this.unclassified = [];
    this.markers = [];
    this.settingTexts = [];
    this.metadata = [];
    this.records = this.slowPoints = this.copiedBytes = 0;
    const { keepsMedia = false } = this.options;
    return {
      byteOffset,
      records,
      fastPoints,
      scalars,
      histograms,
      items,
      unclassified,
      markers,
      settingTexts,
      metadata,
      ...times,
      keepsMedia,
      buffers,
    };
  }

  /** The general path, by protobufjs. False if the payload is not an event. */
  private decode(bytes: Uint8Array, view: DataView, start: number, end: number, byteOffset: number): boolean {
    const payload = bytes.subarray(start, end);
    const event = decodeEvent(payload);
    if (!event) return false;
    const { step, wallTime } = event;
    const keepsMedia = this.options.keepsMedia ?? false;
    const untagged = untaggedIn(event);
    if (untagged) this.items.push(toItem({ tag: '', step, wallTime, byteOffset }, untagged, payload, keepsMedia));
    if (event.sessionLog?.status === SESSION_START) this.markers.push({ step, wallTime, byteOffset });
    let copy: Uint8Array | undefined;
    const values = event.summary?.value ?? [];
    const encodedAt = encodedValuesIn(payload, values.length);
    // For each value, the column that it went to; undefined where it is no scalar.
    const columns = values.map((value, valueIndex) => {
      const stamp = { tag: tagOf(value), step, wallTime, byteOffset };
      const ownPlugin = this.notePlugin(stamp.tag, value);
      const bareNumber = !ownPlugin && value.tensor ? decodeScalarTensor(value.tensor) : undefined;
      const plugin = ownPlugin || this.plugins.of(stamp.tag);
      const data = bareNumber ?? (plugin ? decodeValue(value, plugin, () => encodedAt(valueIndex)) : undefined);
      if (data?.kind === 'scalar') return this.addScalar(stamp, data.value, ownPlugin === SCALARS_PLUGIN);
      if (data?.kind === 'text') this.noteText(stamp, data);
      if (data?.kind === 'mesh' && ownPlugin) this.noteDescription(data.name, value);
      const isOfSeries = !data || !KINDS_WITHOUT_SERIES.includes(data.kind);
      if (isOfSeries && this.options.wantsTag?.(data?.kind === 'mesh' ? data.name : stamp.tag) === false)
        return void ((data || value.tensor) && this.noteUnwanted(wallTime));
      if (data?.kind === 'histogram') this.addHistogram(stamp, data.histogram, value);
      else if (data) this.items.push(toItem(stamp, data, payload, keepsMedia));
      else if (value.tensor) {
        const payloadShare = copy ? 0 : payload.length;
        this.unclassified.push(stamped(stamp, { valueIndex, payloadShare, payload: (copy ??= copyOf(payload)) }));
      }
      return undefined;
    });
    if (copy || (keepsMedia && (untagged || columns.includes(undefined)))) this.copiedBytes += payload.length;
    if (this.options.fastPath !== false && columns.every((column) => column !== undefined)) {
      this.learnTemplates(bytes, view, start, payload, columns);
    }
    return true;
  }

  /** Returns the value's own plugin, and remembers it if it is the tag's first. */
  private notePlugin(tag: string, value: ValueMessage): string {
    const plugin = ownPluginOf(value);
    if (this.plugins.note(tag, plugin)) {
      this.metadata.push({ tag, plugin, description: textOf(value.metadata?.summaryDescription) });
    }
    return plugin;
  }

  private noteDescription(tag: string, { metadata }: ValueMessage): void {
    const description = textOf(metadata?.summaryDescription);
    if (description) this.metadata.push({ tag, plugin: '', description });
  }

  /** Only the first text of a tag is read for the run's settings. */
  private noteText({ tag, step, byteOffset }: Stamp, text: { shape: number[]; cells: string[] }): void {
    if (this.textTags.has(tag)) return;
    this.textTags.add(tag);
    this.settingTexts.push({ tag, step, byteOffset, isLine: false, values: [], ...settingsInText(tag, text) });
  }

  /** Returns the tag's column. `isDeclared` is false for a tensor with no metadata, which may be of another kind. */
  private addScalar({ tag, step, wallTime }: Stamp, value: number, isDeclared: boolean): number {
    let column = this.columnOf.get(tag);
    if (column === undefined) {
      const isWanted = this.options.wantsTag?.(tag) ?? true;
      column = this.columns.push({ tag, isDouble: false, isUnclassified: true, isWanted }) - 1;
      this.columnOf.set(tag, column);
    }
    const info = this.columns[column];
    if (isDeclared) info.isUnclassified = false;
    if (!Object.is(Math.fround(value), value)) info.isDouble = true;
    this.rows.add(column, step, wallTime, value);
    this.slowPoints++;
    return column;
  }

  private addHistogram(stamp: Stamp, histogram: Histogram, { histo, tag }: ValueMessage): void {
    this.histograms.add(stamp, histogram);
    if (histo && tag?.length && this.options.fastPath !== false) this.histogramFastPath.learn(stamp.tag, copyOf(tag));
  }

  private learnTemplates(
    bytes: Uint8Array,
    view: DataView,
    start: number,
    payload: Uint8Array,
    columns: number[],
  ): void {
    const slots = columns.length > 0 ? findNumberSlots(payload) : [];
    if (slots.length !== columns.length) return;
    slots.forEach((slot, index) => {
      if (!slot) return;
      if (slot.numberBytes === 8) this.columns[columns[index]].isDouble = true;
      this.scalarFastPath.templates.add(bytes, view, start, slot, columns[index]);
    });
  }

  private dropUnwantedRows(): void {
    const { rows } = this;
    const count = rows.count;
    rows.count = 0;
    for (let row = 0; row < count; row++) {
      const column = rows.column[row];
      if (this.columns[column].isWanted) rows.add(column, rows.step[row], rows.wallTime[row], rows.value[row]);
      else this.noteUnwanted(rows.wallTime[row]);
    }
  }

  private noteUnwanted(wallTime: number): void {
    if (wallTime < this.unwantedTimes[0]) this.unwantedTimes[0] = wallTime;
    if (wallTime > this.unwantedTimes[1]) this.unwantedTimes[1] = wallTime;
  }
}

/** What an event holds outside its summary, and so under no tag. */
function untaggedIn({
  graphDef,
  metaGraphDef,
  taggedRunMetadata,
}: Event): Exclude<SummaryData, { kind: 'scalar' }> | undefined {
  if (graphDef) return graphIn('graph_def', graphDef);
  if (metaGraphDef) return graphIn('meta_graph_def', metaGraphDef);
  return taggedRunMetadata ? { kind: 'other', what: 'graph_run_metadata', bytes: taggedRunMetadata.length } : undefined;
}
