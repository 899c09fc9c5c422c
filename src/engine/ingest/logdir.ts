import { buildRuns, type LogdirFiles } from '../../model/build-runs';
import { directoryOf } from '../../model/file-names';
import { type ChosenDirs, fileTest, type LoadFilter, tagTest } from '../../model/load-filter';
import { groupBy } from '../../model/multimap';
import { compareNatural } from '../../model/natural-order';
import { haveSeveralWriters } from '../../model/shared-folder';
import { refuse } from '../../protocol/requests';
import type { Segment, StoredPiece } from '../../segments/pieces';
import type { SegmentReader } from '../../segments/segment-reader';
import { type Artifact, artifactsWhere } from '../../sources/artifacts/artifact';
import { withoutArchiveEnding } from '../../sources/event-files';
import { isRankOnlyByTime, spellsRank } from '../../sources/rank-names';
import {
  type Failure,
  failureOf,
  type FileEntry,
  type Listing,
  type ListingWatcher,
  type OpenBytes,
  type Source,
  stampOf,
} from '../../sources/source';
import { unlessAborted } from '../slices';
import { type Match, Shelf, type Storage } from '../storage/shelf';
import { FileTable } from './file-table';
import { LogFile, type ReadContext } from './log-file';
import type { ParserPool } from './parser-pool';
import { runFolderOf } from '../../model/embeddings';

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

export interface LogdirOwner {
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
  /** A segment was lost, and a load has begun in its place. */
  onReadAgain(): void;

  /** `heldBytes` is what the change added to the data in memory, and is negative for what it gave back. */
  onChange(change: Change, heldBytes?: number): void;
}

/** The state of one sync. */
interface Pass {
  context: ReadContext;
  /** The read of each path that it has taken up. */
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

export const sizeOf = (entry: FileEntry): number => entry.size ?? entry.sizeHint ?? 0;
const totalSizeOf = (entries: FileEntry[]): number => entries.reduce((bytes, entry) => bytes + sizeOf(entry), 0);

/** One source and its files. `sync` brings them up to date, the first time as every later time. */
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
  /** Files that have lost a segment, until the next sync empties them. */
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
      const pass = this.beginPass(controller.signal);
      const hasUnread = this.files.size === 0 || this.table.all.some((file) => file.isUnread);
      pass.shelf = reason === 'load' && hasUnread ? this.shelf : undefined;
      // Any later sync asks the host about every file.
      if (this.shelf) this.shelf.indexed.unchecked = 0;
      await pass.shelf?.begin();
      await this.listAndRead(pass, controller);
      pass.shelf?.end();
      this.settleName();
      if (this.controller === controller) [this.controller, this.isLoading] = [undefined, false];
      const isRegrouped = pass.hasNewData && this.isRegroupedByTime();
      this.owner.onChange(reason === 'load' || isRegrouped ? 'shape' : 'progress');
    }));
  }

  /** Resolves once no sync is under way, however many follow one another. */
  async whenSynced(): Promise<void> {
    for (let waited; waited !== this.current;) await (waited = this.current);
  }

  /** For data that has gone to a segment. */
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

  private beginPass(signal: AbortSignal): Pass {
    const context: ReadContext = {
      pool: this.owner.pool,
      filter: this.options.filter ?? {},
      signal,
      renew: async (path) => this.source.renew?.(path),
      onBatch: (file, batch) => {
        pass.hasNewData = true;
        const { addedBytes, isReshaped } = this.table.fill(file, (directory) => directory.add(file, batch));
        this.changed(isReshaped ? 'shape' : 'data', addedBytes);
        return this.owner.room();
      },
      onEmptied: (file, freedBytes) => {
        pass.fresh.add(file);
        this.table.recount(directoryOf(file.path));
        this.changed('shape', -freedBytes);
      },
      onChange: (change, heldBytes) => this.changed(change, heldBytes),
    };
    const pass: Pass = { context, reads: new Map(), foundBytes: 0, fresh: new Set(), hasNewData: false };
    return pass;
  }

  private async listAndRead(pass: Pass, controller: AbortController): Promise<void> {
    const { signal } = controller;
    const allReads = (): Promise<unknown> => Promise.all([...pass.reads.values()].map(({ done }) => done));
    const isFirst = this.files.size === 0;
    try {
      signal.throwIfAborted();
      // A browser's walk of a dropped folder cannot be interrupted, and Cancel must not wait for it.
      this.takeListing(await unlessAborted(this.source.list(signal, this.watcherFor(pass, isFirst)), signal), pass);
      await allReads();
      this.drop(this.table.supersededBy(pass.fresh));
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
  private watcherFor(pass: Pass, isFirst: boolean): ListingWatcher {
    let mayNeedChoice = false;
    const { shelf } = pass;
    return {
      onIndex: shelf && ((files) => shelf.takeIndex(files, pass.context.signal)),
      onFiles: (entries) => {
        if (pass.context.signal.aborted || mayNeedChoice) return;
        this.settleName();
        const wanted = this.wantedAmong(entries, pass);
        mayNeedChoice = this.mustAsk(wanted);
        if (!mayNeedChoice) this.read(isFirst ? wanted : wanted.filter(({ path }) => this.files.has(path)), pass);
      },
      onUnpacked: (bytes) => {
        const addedBytes = bytes - this.unpackedBytes;
        this.unpackedBytes = bytes;
        if (addedBytes !== 0) this.changed('progress', addedBytes);
      },
    };
  }

  private takeListing({ files, ...listing }: Listing, pass: Pass): void {
    pass.context.signal.throwIfAborted();
    this.settleName();
    listing.artifacts &&= artifactsWhere(listing.artifacts, this.filterTest());
    const hasChangedBeside = stampBeside(listing) !== stampBeside(this.listing);
    [this.listing, this.listedPaths, this.failure] = [listing, files.map(({ path }) => path), undefined];
    if (hasChangedBeside) this.changed('shape');
    const listed = new Set(this.listedPaths);
    // A server names its logdir as the part that failed, when it can list nothing of it.
    const hasFailedWhole = files.length === 0 && listing.failures.length > 0;
    const unlisted = listing.failures.map(({ path }) => path);
    this.markGone(({ path }) => !listed.has(path) && !hasFailedWhole && !unlisted.some((part) => isIn(part, path)));

    const wanted = this.wantedAmong(files, pass);
    const byDirectory = this.mustAsk(wanted) ? groupBy(wanted, ({ path }) => directoryOf(path)) : undefined;
    this.choices = byDirectory && [...byDirectory].map(([dir, own]) => ({ dir, bytes: totalSizeOf(own) }));
    if (!this.choices) this.read(wanted, pass);
    this.drop(this.table.supersededBy(pass.fresh));
  }

  /** The logdir does not exist, yet or any more. That is an answer, so following goes on. */
  private takeAbsence(): void {
    [this.listing, this.listedPaths] = [{ failures: [] }, []];
    this.markGone(() => true);
    if (this.source.mayAppear) this.syncedAtMs = Date.now();
  }

  private settleName(): void {
    this.name ||= (this.options.name ?? this.source.name) || 'logs';
  }

  private wantedAmong(entries: FileEntry[], pass: Pass): FileEntry[] {
    const isWanted = (pass.isWanted ??= this.pathTest());
    return entries.filter(({ path }) => isWanted(path)).sort((a, b) => compareNatural(a.path, b.path));
  }

  /** Not those beside logs that the user did not choose. */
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

  /** A path that comes up twice in a pass is read again only from a longer twin, as an archive may hold. */
  private read(entries: FileEntry[], pass: Pass): void {
    const filesBefore = this.files.size;
    const due = entries.filter((entry) => {
      const taken = pass.reads.get(entry.path)?.entry;
      return !taken || (entry.size ?? 0) > (taken.size ?? Infinity);
    });
    pass.foundBytes += totalSizeOf(due);
    const unread = pass.shelf
      ? due.filter(({ path }) => !pass.reads.has(path) && (this.files.get(path)?.isUnread ?? true))
      : [];
    const matches = pass.shelf?.match(unread, pass.context.signal);
    for (const entry of due) {
      const known = this.files.get(entry.path);
      const file = known ?? this.addFile(entry, pass);
      const ranges = known ? 1 : this.rangesFor(entry, pass.foundBytes);
      const update = (match?: Match | void): Promise<void> =>
        match ? this.restore(file, entry, match, pass) : file.update(entry, pass.context, ranges);
      const before = matches?.get(entry) ?? pass.reads.get(entry.path)?.done;
      pass.reads.set(entry.path, { entry, done: before?.then(update) ?? update() });
    }
    this.changed(this.files.size > filesBefore ? 'shape' : 'progress');
  }

  private async restore(file: LogFile, entry: FileEntry, { summary, hasGrown }: Match, pass: Pass): Promise<void> {
    if (pass.context.signal.aborted) return file.update(entry, pass.context);
    const wantsTag = tagTest(this.options.filter ?? {}, file.path);
    const pieces = wantsTag ? summary.pieces.filter(({ tag }) => wantsTag(tag)) : summary.pieces;
    file.resumeFrom(summary, entry, hasGrown);
    pass.hasNewData = true;
    this.changed(
      'shape',
      this.table.fill(file, (directory) => directory.restore(file, summary.contents, pieces)).addedBytes,
    );
    if (hasGrown) await file.update(entry, pass.context);
  }

  /** A file is split only if, among those found so far, it alone would keep one parser busy while the others idle. */
  private rangesFor({ size = 0, location }: FileEntry, foundBytes: number): number {
    const parsers = this.owner.pool.size;
    if (parsers === 1 || location.kind === 'url' || size * parsers <= 1.2 * foundBytes) return 1;
    return Math.max(1, Math.min(2 * parsers, Math.floor(size / MIN_RANGE_BYTES)));
  }

  private addFile(entry: FileEntry, pass: Pass): LogFile {
    const file = new LogFile(entry, this.options.isOutline);
    this.table.add(file);
    pass.fresh.add(file);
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

  /** Names such as `node0`, and the writers of one folder, are ranks only if they ran together, as any new point can tell. */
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

/** Changes with what lies beside the event files. */
function stampBeside({ settings, artifacts }: Omit<Listing, 'files'>): string {
  return JSON.stringify([settings, artifacts?.map((each) => [each.path, each.role, stampOf(each), each.embeddings])]);
}

/** `part` is a file, a folder, or an archive that stands for a folder. */
function isIn(part: string, path: string): boolean {
  return path === part || path.startsWith(`${withoutArchiveEnding(part)}/`);
}
