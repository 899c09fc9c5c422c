import { buildRuns, type LogdirFiles } from '../../model/build-runs';
import { runFolderOf } from '../../model/embeddings';
import { directoryOf } from '../../model/file-names';
import { type ChosenDirs, fileTest, type LoadFilter, tagTest } from '../../model/load-filter';
import { groupBy } from '../../model/multimap';
import { compareNatural } from '../../model/natural-order';
import { haveSeveralWriters } from '../../model/shared-folder';
import { refuse } from '../../protocol/requests';
import type { Segment, StoredPiece } from '../../segments/pieces';
import type { SegmentReader } from '../../segments/segment-reader';
import { artifactsWhere } from '../../sources/artifacts/artifact';
import { withoutArchiveEnding } from '../../sources/event-files';
import { isRankOnlyByTime, spellsRank } from '../../sources/rank-names';
import {
  type Artifact,
  type Failure,
  failureOf,
  type FileEntry,
  type Listing,
  type ListingWatcher,
  type OpenBytes,
  sizeOf,
  type Source,
  stampOf,
} from '../../sources/source';
import { unlessAborted } from '../slices';
import { type Match, Shelf, type Storage } from '../storage/shelf';
import { FileTable } from './file-table';
import { LogFile, type ReadContext } from './log-file';
import type { ParserPool } from './parser-pool';

// Keeps the event files of one logdir in step with its source. All work happens in a sync, which
// - lists the source, and starts on each file as soon as it is found;
// - restores a file from the cache or an index if the shelf has a valid summary of it, and otherwise parses what is
//   new;
// - marks the files that are no longer listed as gone.
// A sync is either a load, which the user waits for, or a poll, which follows a running job unseen.

/**
 * `shape` is any change after which runs, rank groups or tags could come out differently, or a file is gone or back.
 * `data` is a change in points alone, and `progress` in neither.
 */
export type Change = 'shape' | 'data' | 'progress';

export interface LogdirOptions {
  /** Replaces the source's own name. */
  name?: string;
  filter?: LoadFilter;
  /** Whether runs are shown under the logdir's name, which a run filter may then match too. */
  isOneOfSeveral?: boolean;
  /** With more bytes than this, wait for a choice before reading any. */
  asksAboveBytes?: number;
  chosen?: ChosenDirs;
  /** Keep what runs and tags are named from, and no point. */
  isOutline?: boolean;
  storage?: Storage;
}

/** What a logdir needs of the engine. */
interface LogdirOwner {
  pool: ParserPool;
  openBytes: OpenBytes;
  /** Absent where only event files are to be read. */
  reader?: SegmentReader;
  maxHostedChecks: number;
  /** Gives a promise while parsers should wait for memory to be freed. */
  room(): Promise<void> | undefined;
  onNotice(text: string): void;
  /** Whether other logdirs are open. */
  isOneOfSeveral(): boolean;
  /** A segment turned out to be missing or damaged, so its event files are being read again. */
  onReadAgain(): void;

  /** `heldBytes` is what the change added to the data in memory, and is negative for what it gave back. */
  onChange(change: Change, heldBytes?: number): void;
}

/** The state of one sync. */
interface Sync {
  context: ReadContext;
  /** The reads that it has started, by path. */
  reads: Map<string, { entry: FileEntry; done: Promise<void> }>;
  foundBytes: number;
  /** Files that it met for the first time, or found replaced. */
  fresh: Set<LogFile>;
  hasNewData: boolean;
  /** Set where files may be taken from a cache or an index. */
  shelf?: Shelf;
  /** Made on first use, since it depends on the logdir's name. */
  isWanted?: (path: string) => boolean;
}

/** Below this, splitting a file among parsers costs more than it saves. */
const MIN_RANGE_BYTES = 16 * 2 ** 20;

const totalSizeOf = (entries: FileEntry[]): number => entries.reduce((bytes, entry) => bytes + sizeOf(entry), 0);

export class Logdir {
  /** Empty until the first file is found, since a source may learn its name from its listing. */
  name = '';
  /** The files' contents, and what was unpacked from archives. */
  heldBytes = 0;
  listing: Omit<Listing, 'files'> = { failures: [] };
  /** Event files that the listing had, before any filter. */
  listedPaths: string[] = [];
  /** Why the last sync could not list, or had to stop. */
  failure: Failure | undefined;
  /** Set while the user is to choose among a large logdir's directories. */
  choices: { dir: string; bytes: number }[] | undefined;
  /** True during a sync that the user waits for, and not during a poll. */
  isLoading = false;
  wasCancelled = false;
  syncedAtMs: number | undefined;
  readonly shelf: Shelf | undefined;
  /** Files that had points in a segment that is now missing or damaged. The next sync reads them from their start. */
  private readonly lost = new Set<LogFile>();
  private isClosed = false;
  private readonly table = new FileTable();
  private unpackedBytes = 0;
  private timedGroups = '[]';
  private controller: AbortController | undefined;
  private current: Promise<void> = Promise.resolve();

  constructor(
    readonly id: number,
    public source: Source,
    readonly options: LogdirOptions,
    private readonly owner: LogdirOwner,
  ) {
    const { reader, openBytes, onNotice, maxHostedChecks } = owner;
    const context = {
      openBytes,
      onNotice,
      readAgain: (segment: Segment) => this.readAgain(segment),
      whenSynced: () => this.whenSynced(),
    };
    this.shelf = reader && new Shelf(options.storage, options.filter ?? {}, { ...context, reader, maxHostedChecks });
  }

  get files(): ReadonlyMap<string, LogFile> {
    return this.table.byPath;
  }

  /** What its runs are built from. */
  get runFiles(): LogdirFiles {
    const files = this.table.all.filter((file) => file.standsForRun);
    return {
      name: this.name,
      files,
      listedPaths: this.listedPaths,
      settings: this.listing.settings,
      projectors: this.projectors,
      areLoose: this.source.isLoose,
    };
  }

  /** Runs times tags. */
  get seriesCount(): number {
    return this.table.seriesCount;
  }

  get descriptions(): Map<string, string> {
    return new Map(this.table.all.flatMap(({ contents }) => [...contents.descriptions]));
  }

  /** Syncs never overlap. A load ends any sync under way, and takes its place. It never rejects. */
  sync(reason: 'load' | 'poll'): Promise<void> {
    if (reason === 'poll' && this.controller) return this.current;
    this.controller?.abort();
    const controller = (this.controller = new AbortController());
    if (reason === 'load') [this.isLoading, this.wasCancelled, this.failure] = [true, false, undefined];
    this.owner.onChange('progress');
    return (this.current = this.current.then(async () => {
      this.emptyLost();
      const sync = this.beginSync(controller.signal);
      const hasUnread = this.files.size === 0 || this.table.all.some((file) => file.isUnread);
      sync.shelf = reason === 'load' && hasUnread ? this.shelf : undefined;
      // A hosted index is trusted without checks only at first. Any later sync asks about every file.
      if (this.shelf) this.shelf.indexed.unchecked = 0;
      await sync.shelf?.begin();
      await this.listAndRead(sync, controller);
      sync.shelf?.end();
      this.settleName();
      if (this.controller === controller) [this.controller, this.isLoading] = [undefined, false];
      const isRegrouped = sync.hasNewData && this.isRegroupedByTime();
      this.owner.onChange(reason === 'load' || isRegrouped ? 'shape' : 'progress');
    }));
  }

  /** Resolves once no sync is under way, however many follow one another. */
  async whenSynced(): Promise<void> {
    for (let waited; waited !== this.current;) await (waited = this.current);
  }

  /** Corrects `heldBytes` once points have moved from memory to a segment. */
  noteHeld(addedBytes: number): void {
    this.changed('progress', addedBytes);
  }

  close(): void {
    this.isClosed = true;
    this.stop();
    this.shelf?.reader.forget(({ owner }) => owner === this.shelf);
  }

  fileWithId(id: number): LogFile | undefined {
    for (const file of this.files.values()) if (file.id === id) return file;
    return undefined;
  }

  /** What a tensor without metadata is, in the file at `path`. */
  pluginOf(path: string, tag: string): string | undefined {
    return this.table.directories.get(directoryOf(path))?.plugins.of(tag);
  }

  /** Stops reading and keeps what was read. */
  stop(failure?: Failure): void {
    if (!this.controller) return;
    this.controller.abort();
    [this.wasCancelled, this.failure] = [true, failure ?? this.failure];
  }

  /** Drops the files that are gone, with their points. */
  forgetGone(): void {
    this.drop(this.table.gone);
  }

  private readAgain(segment: Segment): Promise<void> | undefined {
    if (this.isClosed) refuse('outdated', 'These logs are no longer open.');
    const isInSegment = ({ blocks }: StoredPiece): boolean => blocks.some((block) => block.segment === segment);
    const files = this.table.all.filter((file) => !this.lost.has(file) && file.contents.pieces.some(isInSegment));
    if (files.length === 0) return undefined;
    for (const file of files) this.lost.add(file);
    void this.sync('load');
    this.owner.onReadAgain();
    return this.whenSynced();
  }

  private emptyLost(): void {
    const files = [...this.lost].filter((file) => this.files.get(file.path) === file);
    this.lost.clear();
    if (files.length === 0) return;
    const gone = files.filter(({ state }) => state === 'gone');
    const freedBytes = files.reduce((bytes, file) => bytes + file.contents.heldBytes, 0);
    for (const file of files) file.reset();
    for (const dir of new Set(files.map(({ path }) => directoryOf(path)))) this.table.recount(dir);
    this.table.remove(gone);
    this.changed('shape', -freedBytes);
  }

  private beginSync(signal: AbortSignal): Sync {
    const context: ReadContext = {
      pool: this.owner.pool,
      filter: this.options.filter ?? {},
      signal,
      renew: async (path) => this.source.renew?.(path),
      onBatch: (file, batch) => {
        sync.hasNewData = true;
        const { addedBytes, isReshaped } = this.table.fill(file, (directory) => directory.add(file, batch));
        this.changed(isReshaped ? 'shape' : 'data', addedBytes);
        return this.owner.room();
      },
      onEmptied: (file, freedBytes) => {
        sync.fresh.add(file);
        this.table.recount(directoryOf(file.path));
        this.changed('shape', -freedBytes);
      },
      onChange: (change, heldBytes) => this.changed(change, heldBytes),
    };
    const sync: Sync = { context, reads: new Map(), foundBytes: 0, fresh: new Set(), hasNewData: false };
    return sync;
  }

  private async listAndRead(sync: Sync, controller: AbortController): Promise<void> {
    const { signal } = controller;
    const allReads = (): Promise<unknown> => Promise.all([...sync.reads.values()].map(({ done }) => done));
    const isFirst = this.files.size === 0;
    try {
      signal.throwIfAborted();
      // A browser's walk of a dropped folder cannot be interrupted, and Cancel must not wait for it.
      this.takeListing(await unlessAborted(this.source.list(signal, this.watcherFor(sync, isFirst)), signal), sync);
      await allReads();
      this.drop(this.table.supersededBy(sync.fresh));
      if (!signal.aborted) this.syncedAtMs = Date.now();
    } catch (error) {
      const failure = signal.aborted ? undefined : failureOf(error);
      controller.abort();
      await allReads();
      if (!failure) return;
      this.failure = failure;
      // A logdir that is refused shows nothing, however much of it was found first.
      if (isFirst) this.drop(this.table.all);
      if (failure.kind === 'not-found') this.takeAbsence();
    }
  }

  /** Starts reads before the listing is whole. A new file among old ones waits, since it may begin another job. */
  private watcherFor(sync: Sync, isFirst: boolean): ListingWatcher {
    let mayNeedChoice = false;
    const { shelf } = sync;
    return {
      onIndex: shelf && ((files) => shelf.takeIndex(files, sync.context.signal)),
      onFiles: (entries) => {
        if (sync.context.signal.aborted || mayNeedChoice) return;
        this.settleName();
        const wanted = this.wantedAmong(entries, sync);
        mayNeedChoice = this.mustAsk(wanted);
        if (!mayNeedChoice) this.read(isFirst ? wanted : wanted.filter(({ path }) => this.files.has(path)), sync);
      },
      onUnpacked: (bytes) => {
        const addedBytes = bytes - this.unpackedBytes;
        this.unpackedBytes = bytes;
        if (addedBytes !== 0) this.changed('progress', addedBytes);
      },
    };
  }

  private takeListing({ files, ...listing }: Listing, sync: Sync): void {
    sync.context.signal.throwIfAborted();
    this.settleName();
    listing.artifacts &&= artifactsWhere(listing.artifacts, this.filterTest());
    const haveSideFilesChanged = stampOfSideFiles(listing) !== stampOfSideFiles(this.listing);
    [this.listing, this.listedPaths, this.failure] = [listing, files.map(({ path }) => path), undefined];
    if (haveSideFilesChanged) this.changed('shape');
    const listed = new Set(this.listedPaths);
    // A file is not gone if the part of the logdir that it lies in could not be listed. A server that can list nothing
    // reports one failure, under the logdir's own name.
    const hasFailedWhole = files.length === 0 && listing.failures.length > 0;
    const unlisted = listing.failures.map(({ path }) => path);
    this.markGone(({ path }) => !listed.has(path) && !hasFailedWhole && !unlisted.some((part) => isIn(part, path)));

    const wanted = this.wantedAmong(files, sync);
    const byDirectory = this.mustAsk(wanted) ? groupBy(wanted, ({ path }) => directoryOf(path)) : undefined;
    this.choices = byDirectory && [...byDirectory].map(([dir, own]) => ({ dir, bytes: totalSizeOf(own) }));
    if (!this.choices) this.read(wanted, sync);
    this.drop(this.table.supersededBy(sync.fresh));
  }

  /** The logdir does not exist, yet or any more. Unlike other failures, that need not stop following. */
  private takeAbsence(): void {
    [this.listing, this.listedPaths] = [{ failures: [] }, []];
    this.markGone(() => true);
    if (this.source.mayAppear) this.syncedAtMs = Date.now();
  }

  private settleName(): void {
    this.name ||= (this.options.name ?? this.source.name) || 'logs';
  }

  private wantedAmong(entries: FileEntry[], sync: Sync): FileEntry[] {
    const isWanted = (sync.isWanted ??= this.pathTest());
    return entries.filter(({ path }) => isWanted(path)).sort((a, b) => compareNatural(a.path, b.path));
  }

  /** The projector configs, except those beside logs that were not loaded. */
  private get projectors(): Artifact[] {
    const configs = this.listing.artifacts?.filter(({ embeddings }) => embeddings?.length) ?? [];
    const withLogs = new Set(configs.length > 0 ? this.listedPaths.map(directoryOf) : []);
    return configs.filter(
      (config) => this.table.directories.has(runFolderOf(config)) || !withLogs.has(runFolderOf(config)),
    );
  }

  private filterTest(): (path: string) => boolean {
    return fileTest(this.options.filter ?? {}, this.name, this.options.isOneOfSeveral ?? false);
  }

  private pathTest(): (path: string) => boolean {
    const { chosen } = this.options;
    const passes = this.filterTest();
    const chosenDirs = Array.isArray(chosen) ? new Set(chosen) : undefined;
    return (path) => passes(path) && (chosenDirs?.has(directoryOf(path)) ?? true);
  }

  private mustAsk(wanted: FileEntry[]): boolean {
    const { chosen, asksAboveBytes = Infinity } = this.options;
    return (
      !chosen &&
      this.files.size === 0 &&
      wanted.reduce((bytes, entry) => bytes + this.bytesToDownloadOf(entry), 0) > asksAboveBytes
    );
  }

  private bytesToDownloadOf(entry: FileEntry): number {
    return Math.max(0, sizeOf(entry) - (this.shelf?.coveredBytesOf(entry.path) ?? 0));
  }

  /**
   * A listing may tell of a path twice. It is read again only if it is now longer, as a copy inside an archive may be.
   */
  private read(entries: FileEntry[], sync: Sync): void {
    const filesBefore = this.files.size;
    const due = entries.filter((entry) => {
      const taken = sync.reads.get(entry.path)?.entry;
      return !taken || (entry.size ?? 0) > (taken.size ?? Infinity);
    });
    sync.foundBytes += totalSizeOf(due);
    const unread = sync.shelf
      ? due.filter(({ path }) => !sync.reads.has(path) && (this.files.get(path)?.isUnread ?? true))
      : [];
    const matches = sync.shelf?.match(unread, sync.context.signal);
    for (const entry of due) {
      const known = this.files.get(entry.path);
      const file = known ?? this.addFile(entry, sync);
      const ranges = known ? 1 : this.rangesFor(entry, sync.foundBytes);
      const update = (match?: Match | void): Promise<void> =>
        match ? this.restore(file, entry, match, sync) : file.update(entry, sync.context, ranges);
      const before = matches?.get(entry) ?? sync.reads.get(entry.path)?.done;
      sync.reads.set(entry.path, { entry, done: before?.then(update) ?? update() });
    }
    this.changed(this.files.size > filesBefore ? 'shape' : 'progress');
  }

  private async restore(file: LogFile, entry: FileEntry, { summary, hasGrown }: Match, sync: Sync): Promise<void> {
    if (sync.context.signal.aborted) return file.update(entry, sync.context);
    const wantsTag = tagTest(this.options.filter ?? {}, file.path);
    const pieces = wantsTag ? summary.pieces.filter(({ tag }) => wantsTag(tag)) : summary.pieces;
    file.resumeFrom(summary, entry, hasGrown);
    sync.hasNewData = true;
    this.changed(
      'shape',
      this.table.fill(file, (directory) => directory.restore(file, summary.contents, pieces)).addedBytes,
    );
    if (hasGrown) await file.update(entry, sync.context);
  }

  /** A file is split only if, among those found so far, it alone would keep one parser busy while the others idle. */
  private rangesFor({ size = 0, location }: FileEntry, foundBytes: number): number {
    const parsers = this.owner.pool.size;
    if (parsers === 1 || location.kind === 'url' || size * parsers <= 1.2 * foundBytes) return 1;
    return Math.max(1, Math.min(2 * parsers, Math.floor(size / MIN_RANGE_BYTES)));
  }

  private addFile(entry: FileEntry, sync: Sync): LogFile {
    const file = new LogFile(entry, this.options.isOutline);
    this.table.add(file);
    sync.fresh.add(file);
    return file;
  }

  private markGone(isGone: (file: LogFile) => boolean): void {
    const going = this.table.all.filter((file) => file.state !== 'gone' && isGone(file));
    for (const file of going) file.markGone();
    if (going.length > 0) this.changed('shape');
  }

  private drop(files: LogFile[]): void {
    if (files.length === 0) return;
    this.table.remove(files);
    this.changed('shape', -files.reduce((bytes, file) => bytes + file.contents.heldBytes, 0));
  }

  /**
   * Whether new points may have changed which runs are ranks of one job. Folders such as `node0`, and several writers
   * in one folder, count as ranks only if they ran at the same time.
   */
  private isRegroupedByTime(): boolean {
    const before = this.timedGroups;
    const goesByTime = ([dir, { files }]: [string, { files: Set<LogFile> }]): boolean =>
      isRankOnlyByTime(dir) || haveSeveralWriters([...files].map(({ path }) => path));
    const isTimed = this.source.isLoose || [...this.table.directories].some(goesByTime);
    const { runs } = buildRuns(isTimed ? [this.runFiles] : []);
    this.timedGroups = JSON.stringify(
      runs.map(({ id, group, parts }) => [id, group?.id, parts.map(({ file }) => file.id)]),
    );
    // The logdir may hold only some ranks of a job that spans the open logdirs.
    const mayBePart =
      spellsRank(this.name) || (this.owner.isOneOfSeveral() && [...this.table.directories.keys()].some(spellsRank));
    return this.timedGroups !== before || mayBePart;
  }

  private changed(change: Change, addedBytes?: number): void {
    this.heldBytes += addedBytes ?? 0;
    this.owner.onChange(change, addedBytes);
  }
}

/** Changes when the settings or the artifacts beside the event files do. */
function stampOfSideFiles({ settings, artifacts }: Omit<Listing, 'files'>): string {
  return JSON.stringify([settings, artifacts?.map((each) => [each.path, each.role, stampOf(each), each.embeddings])]);
}

/** `part` is a file, a folder, or an archive that stands for a folder. */
function isIn(part: string, path: string): boolean {
  return path === part || path.startsWith(`${withoutArchiveEnding(part)}/`);
}
