import type { Batch } from '../../format/columns/batch';
import { directoryOf } from '../../model/file-names';
import { fileTest, type LoadFilter } from '../../model/load-filter';
import { groupBy } from '../../model/multimap';
import { compareNatural } from '../../model/natural-order';
import { type Failure, failureOf, type FileEntry, type Listing, type Source } from '../../sources/source';
import { FirstPlugins } from './first-plugins';
import { LogFile, type ReadContext } from './log-file';
import type { ParserPool } from './parser-pool';
import { SeriesCount } from './series-count';

/** `shape` is a change in which runs and tags there are, `data` in their points, and `progress` in neither. */
export type Change = 'shape' | 'data' | 'progress';

/** The only directories to read. `all` takes those that appear later too. */
export type ChosenDirs = string[] | 'all';

export interface LogdirOptions {
  /** Replaces the source's own name. */
  name?: string;
  filter?: LoadFilter;
  /** With more bytes than this, wait for a choice before reading any. */
  asksAboveBytes?: number;
  chosen?: ChosenDirs;
}

export interface LogdirOwner {
  pool: ParserPool;
  /** A name for the logdir that no other open one has. */
  claimName(wanted: string): string;
  hasOthers(): boolean;
  /** `heldBytes` is what the change added to the data in memory. */
  onChange(change: Change, heldBytes?: number): void;
}

/** Below this, splitting a file among parsers costs more than it saves. */
const MIN_RANGE_BYTES = 16 * 2 ** 20;

export const sizeOf = (entry: FileEntry): number => entry.size ?? entry.sizeHint ?? 0;

/** A browser's walk of a dropped folder cannot be interrupted, and Cancel must not wait for it. */
function listUntilAborted(source: Source, signal: AbortSignal): Promise<Listing> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    signal.addEventListener('abort', () => reject(signal.reason));
    source.list(signal).then(resolve, reject);
  });
}

/** One source and its files. `sync` brings them up to date, the first time as every later time. */
export class Logdir {
  /** Empty until the first listing, since a source may learn its name from that. */
  name = '';
  readonly files = new Map<string, LogFile>();
  readonly descriptions = new Map<string, string>();
  readonly series = new SeriesCount();
  listing: Omit<Listing, 'files'> = { companions: [], failures: [] };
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
  private readonly plugins = new FirstPlugins();
  private controller: AbortController | undefined;
  private current: Promise<void> = Promise.resolve();

  constructor(
    readonly id: number,
    public source: Source,
    readonly options: LogdirOptions,
    private readonly owner: LogdirOwner,
  ) {}

  /** Syncs never overlap. A load ends any sync under way, and takes its place. It never rejects. */
  sync(reason: 'load' | 'poll'): Promise<void> {
    if (reason === 'poll' && this.controller) return this.current;
    this.controller?.abort();
    const controller = (this.controller = new AbortController());
    if (reason === 'load') [this.isLoading, this.wasCancelled, this.failure] = [true, false, undefined];
    this.owner.onChange('progress');
    return (this.current = this.current.then(async () => {
      try {
        await this.readListed(await listUntilAborted(this.source, controller.signal), controller.signal);
      } catch (error) {
        if (!controller.signal.aborted) this.failure = failureOf(error);
      }
      this.name ||= this.owner.claimName(this.options.name ?? this.source.name);
      if (this.controller === controller) [this.controller, this.isLoading] = [undefined, false];
      // Whether ranks ran together is judged from their wall times, which are whole only now.
      this.owner.onChange(reason === 'load' ? 'shape' : 'progress');
    }));
  }

  fileWithId(id: number): LogFile | undefined {
    for (const file of this.files.values()) if (file.id === id) return file;
    return undefined;
  }

  /** Stops reading and keeps what was read. */
  stop(failure?: Failure): void {
    if (!this.controller) return;
    this.controller.abort();
    [this.wasCancelled, this.failure] = [true, failure ?? this.failure];
  }

  private async readListed({ files, ...listing }: Listing, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    this.name ||= this.owner.claimName(this.options.name ?? this.source.name);
    [this.listing, this.listedPaths, this.failure] = [listing, files.map(({ path }) => path), undefined];
    const wanted = this.chooseAmong(files);
    const totalBytes = wanted.reduce((bytes, entry) => bytes + sizeOf(entry), 0);
    const listed = new Set(wanted.map((entry) => entry.path));
    for (const file of this.files.values()) if (!listed.has(file.path)) file.state = 'gone';
    const context = this.readContext(signal);
    const reads = wanted.flatMap((entry) => {
      const known = this.files.get(entry.path);
      const isCurrent = known?.isCurrent(entry);
      const file = known ?? new LogFile(entry);
      this.files.set(entry.path, file);
      file.entry = entry;
      if (isCurrent) return [];
      if (file.state === 'cancelled') file.state = 'reading';
      return file.read(context, known ? 1 : this.rangesFor(entry, totalBytes));
    });
    this.owner.onChange('progress');
    await Promise.all(reads);
    if (!signal.aborted) this.syncedAtMs = Date.now();
  }

  private chooseAmong(entries: FileEntry[]): FileEntry[] {
    const { filter = {}, chosen, asksAboveBytes = Infinity } = this.options;
    const passes = fileTest(filter, this.name, this.owner.hasOthers());
    const chosenDirs = Array.isArray(chosen) ? new Set(chosen) : undefined;
    const wanted = entries
      .filter(({ path }) => passes(path) && (chosenDirs?.has(directoryOf(path)) ?? true))
      .sort((a, b) => compareNatural(a.path, b.path));
    const sum = (some: FileEntry[]): number => some.reduce((bytes, entry) => bytes + sizeOf(entry), 0);
    const mustAsk = !chosen && this.files.size === 0 && sum(wanted) > asksAboveBytes;
    this.choices = mustAsk
      ? [...groupBy(wanted, ({ path }) => directoryOf(path))].map(([dir, own]) => ({ dir, bytes: sum(own) }))
      : undefined;
    return mustAsk ? [] : wanted;
  }

  /** A file is split only if it alone would keep one parser busy while the others idle. */
  private rangesFor({ size = 0, location }: FileEntry, totalBytes: number): number {
    const parsers = this.owner.pool.size;
    if (parsers === 1 || location.kind === 'url' || size * parsers <= 1.2 * totalBytes) return 1;
    return Math.max(1, Math.min(2 * parsers, Math.floor(size / MIN_RANGE_BYTES)));
  }

  private readContext(signal: AbortSignal): ReadContext {
    return {
      pool: this.owner.pool,
      filter: this.options.filter ?? {},
      signal,
      renew: async (path) => this.source.renew?.(path),
      onBatch: (file, batch) => this.addBatch(file, batch),
      onChange: (change) => this.owner.onChange(change === 'emptied' ? 'shape' : 'progress'),
    };
  }

  private addBatch(file: LogFile, batch: Batch): void {
    const grew = file.contents.add(batch);
    this.series.add(file.path, batch);
    const classified = this.plugins.update(file, batch.metadata);
    for (const { tag, description } of batch.metadata) if (description) this.descriptions.set(tag, description);
    this.owner.onChange(grew || classified ? 'shape' : 'data', batch.heldBytes);
  }
}
