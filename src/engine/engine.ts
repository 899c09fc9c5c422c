import { LIMITS } from '../format/limits';
import type { FileRow, LogdirStatus } from '../protocol/changes';
import type { OpenBytes, Source } from '../sources/source';
import { Collection } from './collection';
import type { Dataset } from './dataset';
import { Follower } from './ingest/follower';
import type { LogFile } from './ingest/log-file';
import { type Change, Logdir, type LogdirOptions } from './ingest/logdir';
import type { ParserPool } from './ingest/parser-pool';
import { memoryLimitFailure, seriesLimitFailure } from './status';

export interface EngineOptions {
  pool: ParserPool;
  openBytes: OpenBytes;
  maxMemoryBytes?: number;
  maxSeries?: number;
  /** Called for every batch, so it must be cheap. */
  onChange?(change: Change): void;
}

/** One reading of one logdir, under one filter. */
export interface Load {
  readonly logdir: Logdir;
  readonly follower: Follower;
  /** The engine's count of changes when its points last changed, and when its runs or tags last did. */
  revision: number;
  shapeRevision: number;
}

/** Owns all loads and their data, within the limits. The page, the server, the commands and the library each have one. */
export class Engine {
  private loads: Load[] = [];
  private whole: Collection | undefined;
  private changes = 0;
  private nextId = 0;
  /** Never below the truth: dropped data is taken off only when the limit is in sight. */
  private heldBytesAtMost = 0;

  constructor(private readonly options: EngineOptions) {}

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
      onChange: (change, heldBytes) => {
        if (heldBytes !== undefined) this.enforceLimits(logdir, heldBytes);
        if (change !== 'progress') load.revision = ++this.changes;
        if (change === 'shape') load.shapeRevision = load.revision;
        this.options.onChange?.(change);
      },
    });
    const revision = ++this.changes;
    const load: Load = { logdir, follower: new Follower(logdir), revision, shapeRevision: revision };
    this.loads.push(load);
    this.whole = undefined;
    return { load, loaded: load.follower.load() };
  }

  /** Stops every load under way, and keeps what was read. */
  cancel(): void {
    for (const logdir of this.logdirs) if (logdir.isLoading) logdir.stop();
  }

  remove(load: Load): void {
    load.logdir.stop();
    this.loads = this.loads.filter((each) => each !== load);
    this.whole = undefined;
  }

  close(): void {
    for (const load of this.loads) this.remove(load);
    this.options.pool.close();
  }

  private enforceLimits(growing: Logdir, addedBytes: number): void {
    const { maxMemoryBytes = LIMITS.memoryBytes, maxSeries = LIMITS.series } = this.options;
    this.heldBytesAtMost += addedBytes;
    if (this.heldBytesAtMost > maxMemoryBytes) this.heldBytesAtMost = this.heldBytes;
    if (this.heldBytesAtMost > maxMemoryBytes) growing.stop(memoryLimitFailure(growing.name, maxMemoryBytes));
    const series = this.logdirs.reduce((count, logdir) => count + logdir.seriesCount, 0);
    if (series > maxSeries) growing.stop(seriesLimitFailure(growing.name, maxSeries));
  }
}
