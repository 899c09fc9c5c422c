import type { Batch } from '../../format/columns/batch';
import { MEDIA_KINDS } from '../../format/decode/summary';
import { addProblem, type ReadProblem } from '../../format/records/problems';
import { HEADER_BYTES } from '../../format/records/records';
import { FileContents } from '../../model/file-contents';
import type { LoadFilter } from '../../model/load-filter';
import type { EventFile } from '../../model/run';
import type { FileSummary } from '../../segments/file-summary';
import { type Failure, failureOf, type FileEntry } from '../../sources/source';
import { storedFormOf } from '../storage/freshness';
import { bytesReceivedAt, type OnProgress, type ParseResult, positionAt, type ReadPosition } from './parse-job';
import type { ParserPool } from './parser-pool';

// One event file, across all its reads. Each listing hands `update` the file's entry, and it then does one of these:
// - nothing, if the entry shows no change;
// - reads on from where the last read ended, asking again for the last few bytes to check that it is the same file;
// - starts over, if the file has shrunk or was replaced.
// A large file's first read may be split into ranges, one for each parser. A file that the cache or an index knows is
// not parsed again: `resumeFrom` takes the place of the first read.

type FileState = 'reading' | 'read' | 'cancelled' | 'failed' | 'gone';

export interface ReadContext {
  pool: ParserPool;
  filter: LoadFilter;
  signal: AbortSignal;
  renew(path: string): Promise<FileEntry | undefined>;
  /** Gives a promise while memory is short, and the parser then waits for it. */
  onBatch(file: LogFile, batch: Batch): Promise<void> | undefined;
  /** The file's contents were dropped, since another file has taken its place. */
  onEmptied(file: LogFile, freedBytes: number): void;
  /** Anything else about the file changed. */
  onChange(change: 'shape' | 'progress', heldBytes?: number): void;
}

/** A growing dropped file goes stale between being handed over and being read, sometimes more than once. */
const MAX_RENEWALS = 5;
/**
 * A file with no record yet, up to this size, is read from its start each time, since only that shows what it is
 * instead.
 */
const REREAD_BYTES = 2 ** 20;

const MAX_SAVED_HELD_BYTES = 1024;

let nextId = 0;

export class LogFile implements EventFile {
  /** Names these contents: a file that is replaced gets another, so that nothing cached of it is shown again. */
  id = nextId++;
  contents: FileContents;
  state: FileState = 'reading';
  failure: Failure | undefined;
  bytesRead = 0;
  isSeekable = true;
  wasReplaced = false;
  /** How many of its bytes the cache or an index covers. */
  savedBytes = 0;
  /** Only while several parsers read it: for each range, the least offset that its first payload can have. */
  rangeStarts: number[] = [];
  /** Its entry as listed before the last read. */
  private entryAtRead: FileEntry;
  private problemsSoFar: ReadProblem[] = [];
  /** Problems at the file's end, such as half a record, which the next read may clear. */
  private trailing: ReadProblem[] = [];
  /** Undefined if it is not known where the contents end, so that the next read must start over. */
  private position: ReadPosition | undefined = positionAt(0);
  /** The last few bytes before `bytesRead`. */
  private lastBytes: Uint8Array = new Uint8Array(0);
  private keepsMedia = false;
  private seemedShorter = false;
  private isBeingRead = false;

  constructor(
    public entry: FileEntry,
    private readonly isOutline = false,
  ) {
    this.contents = new FileContents(isOutline);
    this.entryAtRead = entry;
  }

  get path(): string {
    return this.entry.path;
  }

  get problems(): ReadProblem[] {
    return [...this.problemsSoFar, ...this.trailing];
  }

  /**
   * Whether it counts when runs are built. One that is yet to be read does, so that the page does not rearrange itself
   * during a load.
   */
  get standsForRun(): boolean {
    return this.contents.records > 0 || this.state === 'reading';
  }

  get isUnread(): boolean {
    return this.state !== 'read' && this.contents.records === 0;
  }

  /** Whether it holds the bytes of media or graphs in memory, because the file cannot be read at an offset later. */
  get holdsMedia(): boolean {
    const { items, graphs } = this.contents;
    return this.keepsMedia && (graphs.size > 0 || MEDIA_KINDS.some((kind) => items.has(kind)));
  }

  /** Whether it may be saved to the cache or an index: a summary made now would give just what reading it gives. */
  get isReusable(): boolean {
    const isSettled = this.state === 'read' && !this.isBeingRead && !this.failure && this.position !== undefined;
    const isSized = this.entry.location.kind !== 'gzip' || storedFormOf(this.entryAtRead).size !== undefined;
    return isSettled && isSized && this.contents.records > 0 && this.contents.standsAlone && !this.holdsMedia;
  }

  /** What the cache or an index saves of it. Call only if `isReusable`. */
  summary(): Omit<FileSummary, 'pieces' | 'samples'> & { entry: FileEntry; lastBytes: Uint8Array } {
    const { path, bytesRead, entryAtRead: entry, lastBytes, position: { scan } = positionAt(0) } = this;
    const { modifiedMs, changedMs, version, identity, location } = entry;
    const { size } = storedFormOf(entry);
    return {
      path,
      entry,
      listed: { size, modifiedMs, changedMs, version, identity },
      storedBytes: location.kind === 'gzip' ? (size ?? 0) : bytesRead,
      bytesRead,
      lastBytes,
      resume: {
        byteOffset: scan.byteOffset,
        gap: scan.gap && { ...scan.gap },
        // A long record that is unfinished is read again from its header.
        held: scan.held.length <= MAX_SAVED_HELD_BYTES ? [...scan.held] : [],
        overlap: [...lastBytes],
      },
      problems: structuredClone(this.problemsSoFar),
      trailing: structuredClone(this.trailing),
      contents: this.contents.summary(),
    };
  }

  /** Takes up an unread file where its summary ends. The caller restores the contents. */
  resumeFrom(summary: FileSummary, entry: FileEntry, hasGrown: boolean): void {
    const { held, overlap, ...scan } = summary.resume;
    this.lastBytes = Uint8Array.from(overlap);
    const meetsEnd = scan.byteOffset + held.length === summary.bytesRead;
    this.position = {
      scan: { ...scan, held: Uint8Array.from(held) },
      overlap: meetsEnd ? this.lastBytes : new Uint8Array(0),
    };
    [this.entry, this.entryAtRead, this.state, this.failure] = [entry, entry, hasGrown ? 'reading' : 'read', undefined];
    [this.problemsSoFar, this.trailing] = structuredClone([summary.problems, summary.trailing]);
    this.bytesRead = this.savedBytes = summary.bytesRead;
  }

  /** Forgets all that was read, so that the next sync reads it again. No read may be under way. */
  reset(): void {
    [this.contents, this.state, this.failure, this.trailing] = [
      new FileContents(this.isOutline),
      'reading',
      undefined,
      [],
    ];
    this.rewind();
  }

  /** The file is no longer listed, but keeps its points. One that is being read is left to the next listing. */
  markGone(): void {
    if (!this.isBeingRead) [this.state, this.failure] = ['gone', undefined];
  }

  /** Reads whatever a listing shows to be new. `ranges` above 1 lets a first read use that many parsers. Never throws. */
  async update(entry: FileEntry, context: ReadContext, ranges = 1): Promise<void> {
    const isCurrent = this.isCurrent(entry);
    if (this.isReplacedBy(entry)) this.position = undefined;
    this.entry = entry;
    if (isCurrent) return;
    const [wasGone, stoodForRun] = [this.state === 'gone', this.standsForRun];
    if (wasGone || this.state === 'cancelled') this.state = 'reading';
    if (wasGone || stoodForRun !== this.standsForRun) context.onChange('shape');
    const wasAwaited = this.state === 'reading';
    [this.isBeingRead, this.entryAtRead] = [true, entry];
    await this.read(context, ranges).catch((error: unknown) => {
      [this.state, this.failure] = ['failed', failureOf(error)];
    });
    this.isBeingRead = false;
    const { contents } = this;
    const heldBefore = contents.heldBytes;
    contents.compact();
    context.onChange(wasAwaited && !this.standsForRun ? 'shape' : 'progress', contents.heldBytes - heldBefore);
  }

  /**
   * Whether a new listing proves that there is nothing more to read. The size is compared with the bytes read, since a
   * host may have sent an older copy than it listed.
   */
  private isCurrent({ size, version, modifiedMs }: FileEntry): boolean {
    if (this.state !== 'read' || this.seemedShorter) return false;
    if (version !== undefined) return version === this.entry.version && (size ?? this.bytesRead) === this.bytesRead;
    return size === this.bytesRead && modifiedMs === this.entry.modifiedMs;
  }

  /**
   * Whether the listing shows that another file has taken its place. Comparing the last bytes would miss one that has
   * the same bytes there.
   */
  private isReplacedBy({ identity, size, version, modifiedMs, location }: FileEntry): boolean {
    const last = this.entry;
    if (identity !== last.identity) return true;
    const hasChanged = version === undefined ? modifiedMs !== last.modifiedMs : version !== last.version;
    // Appending makes a file longer. A gzipped one is read from its start in any case.
    return hasChanged && (location.kind === 'gzip' || (size !== undefined && size === last.size));
  }

  private async read(context: ReadContext, ranges: number): Promise<void> {
    if (ranges > 1 && (await this.readInRanges(context, ranges))) return;
    for (let renewals = 0; ; renewals++) {
      await this.readNewBytes(context);
      const isStale = this.failure?.kind === 'file-changed' && renewals < MAX_RENEWALS;
      const renewed = isStale ? await context.renew(this.path) : undefined;
      if (!renewed) return;
      this.entry = renewed;
    }
  }

  private async readNewBytes(context: ReadContext): Promise<void> {
    if (!this.position || (this.contents.records === 0 && this.bytesRead < REREAD_BYTES)) this.startOver(context);
    const from = this.position ?? positionAt(0);
    const result = await this.runJob(context, from);
    this.position = from;
    // A cache can answer with an older, shorter copy, so a shrink on a host counts only when seen twice.
    const isDoubtful = result?.outcome === 'shorter' && this.entry.location.kind === 'url' && !this.seemedShorter;
    this.seemedShorter = isDoubtful;
    if (isDoubtful) return;
    if (result?.outcome === 'shorter' || result?.outcome === 'replaced') {
      this.startOver(context);
      return this.readNewBytes(context);
    }
    this.accept(result);
  }

  /**
   * Each parser starts at the first sound record in its range. False if that is not where the one before stopped, as
   * when a record holds a whole log. The file is then read again in one piece.
   */
  private async readInRanges(context: ReadContext, ranges: number): Promise<boolean> {
    const starts = Array.from({ length: ranges }, (_, index) => Math.floor(((this.entry.size ?? 0) * index) / ranges));
    this.rangeStarts = starts.map((start) => start + HEADER_BYTES);
    const jobs = starts.map((start, index) => this.runJob(context, positionAt(start), starts[index + 1]));
    await Promise.allSettled(jobs);
    const results = await Promise.all(jobs);
    if (context.signal.aborted) {
      this.state = 'cancelled';
      return true;
    }
    const last = results.findIndex((result) => result?.outcome !== 'stopped');
    const doMeet = results.every(
      (result, index) => index === 0 || result?.firstRecordAt === results[index - 1]?.stoppedAt,
    );
    if (!doMeet || results[last]?.outcome !== 'ended') return false;
    for (const result of results.slice(0, last + 1)) this.accept(result);
    this.rangeStarts = [];
    return true;
  }

  private runJob(context: ReadContext, from: ReadPosition, stopAt?: number): Promise<ParseResult | undefined> {
    const { path, location, isFleeting = false } = this.entry;
    this.position = undefined;
    const onProgress: OnProgress = (bytesRead, batch) => {
      this.bytesRead += bytesRead;
      if (batch?.keepsMedia) this.keepsMedia = true;
      return batch ? context.onBatch(this, batch) : void context.onChange('progress');
    };
    const job = { path, location, from, stopAt, keepsMedia: isFleeting, filter: context.filter };
    return context.pool.run(job, onProgress, context.signal);
  }

  private accept(result: ParseResult | undefined): void {
    const outcome = result?.outcome ?? 'cancelled';
    this.state = outcome === 'cancelled' || outcome === 'failed' ? outcome : 'read';
    this.failure = result?.failure;
    if (!result) return;
    const bytesRead = bytesReceivedAt(result.position);
    // An unchanged file keeps its diagnosis, which only a read from its start can make.
    const isUnchanged = this.position !== undefined && bytesRead > 0 && bytesRead === bytesReceivedAt(this.position);
    if (!isUnchanged || this.trailing.length === 0) this.trailing = result.trailing;
    for (const problem of result.problems) addProblem(this.problemsSoFar, problem);
    this.position = result.position;
    this.lastBytes = result.position.overlap;
    this.bytesRead = bytesRead;
    this.isSeekable = result.isSeekable;
  }

  private rewind(): void {
    [this.problemsSoFar, this.rangeStarts, this.position] = [[], [], positionAt(0)];
    this.bytesRead = this.savedBytes = 0;
  }

  private startOver(context: ReadContext): void {
    const { records, heldBytes } = this.contents;
    this.rewind();
    if (records === 0) return;
    [this.id, this.contents, this.wasReplaced] = [nextId++, new FileContents(this.isOutline), true];
    context.onEmptied(this, heldBytes);
  }
}
