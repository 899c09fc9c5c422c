import { LIMITS } from '../format/limits';
import type { FileRow, LogdirStatus } from '../protocol/changes';
import { SegmentReader } from '../segments/segment-reader';
import type { OpenBytes, Source } from '../sources/source';
import { Collection } from './collection';
import type { Dataset } from './dataset';
import { Follower } from './ingest/follower';
import type { LogFile } from './ingest/log-file';
import { type Change, Logdir, type LogdirOptions } from './ingest/logdir';
import type { ParserPool } from './ingest/parser-pool';
import { memoryLimitFailure, seriesLimitFailure } from './limit-failures';
import type { Load } from './load';
import { Keeper } from './storage/keeper';
import { MemoryBudget } from './storage/memory-budget';

export interface EngineOptions {
  pool: ParserPool;
  openBytes: OpenBytes;
  maxMemoryBytes?: number;
  maxSeries?: number;
  /** Whether a logdir's index, and its `storage`, are used. Without it, every series is in memory. */
  usesSegments?: boolean;
  /**
   * The most files of a hosted index to check against the host. If those are unchanged, the rest are trusted. Absent
   * means all.
   */
  maxHostedChecks?: number;
  /** Called with each new message about a cache or an index that could not be used. */
  onNotice?(text: string): void;
  /** A segment turned out to be missing or damaged, so its event files are being read again, unasked by any client. */
  onReadAgain?(): void;
  /** Called for every batch, so it must be cheap. */
  onChange?(change: Change): void;
}

/** Owns all loads and their data, within the limits. The page, the server, the commands and the library each have one. */
export class Engine {
  private loads: Load[] = [];
  private whole: Collection | undefined;
  private changes = 0;
  private nextId = 0;
  private readonly maxBytes: number;
  private readonly reader: SegmentReader | undefined;
  private readonly budget: MemoryBudget;

  constructor(private readonly options: EngineOptions) {
    this.maxBytes = options.maxMemoryBytes ?? LIMITS.memoryBytes;
    this.budget = new MemoryBudget(
      this.maxBytes,
      () => this.heldBytes,
      () => this.keepers,
    );
    this.reader = options.usesSegments ? new SegmentReader(options.openBytes, this.budget.readerBytes) : undefined;
  }

  private get keepers(): Keeper[] {
    return this.loads.flatMap(({ keeper }) => keeper ?? []);
  }

  /** Why a cache or an index could not be written. */
  get writeFailure(): unknown {
    return this.keepers.find(({ failure }) => failure)?.failure;
  }

  get pool(): ParserPool {
    return this.options.pool;
  }

  get openBytes(): OpenBytes {
    return this.options.openBytes;
  }

  get logdirs(): Logdir[] {
    return this.loads.map(({ logdir }) => logdir);
  }

  get files(): LogFile[] {
    return this.logdirs.flatMap((logdir) => [...logdir.files.values()]);
  }

  get heldBytes(): number {
    return this.logdirs.reduce((bytes, logdir) => bytes + logdir.heldBytes, 0);
  }

  /** Everything that is open, for a caller that is the engine's only client. */
  get all(): Collection {
    return (this.whole ??= new Collection(
      this.loads.map((load, place) => ({ load, place, key: `${place}` })),
      false,
    ));
  }

  get dataset(): Dataset {
    return this.all.dataset;
  }

  status(): LogdirStatus[] {
    return this.all.status();
  }

  fileRows(): FileRow[] {
    return this.all.fileRows();
  }

  /** `loaded` never rejects: what went wrong is in the logdir's status. */
  open(source: Source, options: LogdirOptions = {}): { load: Load; loaded: Promise<void> } {
    const logdir: Logdir = new Logdir(this.nextId++, source, options, {
      pool: this.options.pool,
      openBytes: this.openBytes,
      reader: this.reader,
      maxHostedChecks: this.options.maxHostedChecks ?? Infinity,
      isOneOfSeveral: () => this.loads.length > 1,
      room: () => this.budget.room,
      onNotice: (text) => this.options.onNotice?.(text),
      onReadAgain: () => this.options.onReadAgain?.(),
      onChange: (change, heldBytes) => {
        if (heldBytes !== undefined && heldBytes >= 0) this.enforceLimits(logdir);
        if (change !== 'progress') load.revision = ++this.changes;
        if (change === 'shape') load.shapeRevision = load.revision;
        this.options.onChange?.(change);
      },
    });
    const revision = ++this.changes;
    const { shelf } = logdir;
    const keeper = shelf?.folder && new Keeper(logdir, shelf, shelf.folder, this.openBytes);
    const load: Load = { logdir, follower: new Follower(logdir), keeper, revision, shapeRevision: revision };
    this.loads.push(load);
    this.whole = undefined;
    return { load, loaded: load.follower.load() };
  }

  /** Stops every load under way, and keeps what was read. */
  cancel(): void {
    for (const logdir of this.logdirs) if (logdir.isLoading) logdir.stop();
  }

  /** Writes the cache, where that is worth it. It never rejects. After the `last` save, only `close` may follow. */
  async saveCache(occasion: 'routine' | 'last'): Promise<void> {
    for (const keeper of this.keepers) await keeper.saveCache(occasion);
  }

  remove(load: Load): void {
    load.logdir.close();
    this.loads = this.loads.filter((each) => each !== load);
    this.whole = undefined;
  }

  close(): void {
    for (const load of this.loads) this.remove(load);
    this.options.pool.close();
    this.reader?.close();
  }

  private enforceLimits(growing: Logdir): void {
    const { maxSeries = LIMITS.series } = this.options;
    if (!this.budget.holds()) growing.stop(memoryLimitFailure(growing.name, this.maxBytes));
    const series = this.logdirs.reduce((count, logdir) => count + logdir.seriesCount, 0);
    if (series > maxSeries) growing.stop(seriesLimitFailure(growing.name, maxSeries));
  }
}
