import { LIMITS } from '../format/limits';
import type { OpenBytes, Source } from '../sources/source';
import { Dataset } from './dataset';
import { Follower, type FollowSettings } from './ingest/follower';
import type { LogFile } from './ingest/log-file';
import { type Change, type ChosenDirs, Logdir, type LogdirOptions } from './ingest/logdir';
import type { ParserPool } from './ingest/parser-pool';
import {
  type FileRow,
  fileRowsOf,
  type LogdirStatus,
  memoryLimitFailure,
  seriesLimitFailure,
  statusOf,
} from './status';

export interface EngineOptions {
  pool: ParserPool;
  openBytes: OpenBytes;
  /** Whether logdirs may be polled at all. A command that reads once leaves it off. */
  follows?: boolean;
  maxMemoryBytes?: number;
  maxSeries?: number;
  /** Called for every batch, so it must be cheap. */
  onChange?(change: Change): void;
}

/** Owns all open logdirs and their data. The page, the CLI and the library each load through one. */
export class Engine {
  /** Rises with every change in the data. */
  revision = 0;
  private readonly followers = new Map<Logdir, Follower>();
  private readonly follow: FollowSettings;
  private builtDataset: Dataset | undefined;
  private ranksFromTags = false;
  private nextId = 0;
  /** Never below the truth: dropped data is taken off only when the limit is in sight. */
  private heldBytesAtMost = 0;

  constructor(private readonly options: EngineOptions) {
    this.follow = { isOn: options.follows ? undefined : false, isPageHidden: false };
  }

  get openBytes(): OpenBytes {
    return this.options.openBytes;
  }

  get logdirs(): Logdir[] {
    return [...this.followers.keys()];
  }

  get files(): LogFile[] {
    return this.logdirs.flatMap((logdir) => [...logdir.files.values()]);
  }

  get dataset(): Dataset {
    return (this.builtDataset ??= new Dataset(this.logdirs, this.ranksFromTags));
  }

  get heldBytes(): number {
    return this.logdirs.reduce((bytes, logdir) => bytes + logdir.heldBytes, 0);
  }

  /** `loaded` never rejects: what went wrong is in the logdir's status. */
  open(source: Source, options: LogdirOptions = {}): { id: number; loaded: Promise<void> } {
    const logdir: Logdir = new Logdir(this.nextId++, source, options, {
      pool: this.options.pool,
      claimName: (wanted) => this.freeName(wanted),
      hasOthers: () => this.followers.size > 1,
      onChange: (change, heldBytes) => {
        if (heldBytes !== undefined) this.enforceLimits(logdir, heldBytes);
        this.changed(change);
      },
    });
    this.followers.set(logdir, new Follower(logdir, this.follow));
    return { id: logdir.id, loaded: this.reload(logdir.id) };
  }

  /** Reads what is new, failed or cancelled; through another source, or only some directories, if given. */
  async reload(id: number, { source, chosen }: { source?: Source; chosen?: ChosenDirs } = {}): Promise<void> {
    const logdir = this.logdirs.find((each) => each.id === id);
    if (!logdir) return;
    if (source) logdir.source = source;
    if (chosen) logdir.options.chosen = chosen;
    await logdir.sync('load');
    this.followers.get(logdir)?.restart();
  }

  cancel(): void {
    for (const logdir of this.logdirs) if (logdir.isLoading) logdir.stop();
  }

  remove(id: number): void {
    for (const [logdir, follower] of this.followers) {
      if (logdir.id !== id) continue;
      follower.stop();
      logdir.stop();
      this.followers.delete(logdir);
    }
    this.changed('shape');
  }

  close(): void {
    for (const { id } of this.logdirs) this.remove(id);
    this.options.pool.close();
  }

  setFollowing(settings: Partial<FollowSettings>): void {
    Object.assign(this.follow, settings);
    for (const follower of this.followers.values()) follower.restart(!this.follow.isPageHidden);
    this.changed('progress');
  }

  setRanksFromTags(isOn: boolean): void {
    if (isOn === this.ranksFromTags) return;
    this.ranksFromTags = isOn;
    this.changed('shape');
  }

  status(): LogdirStatus[] {
    return [...this.followers].map(([logdir, follower]) => statusOf(logdir, follower));
  }

  fileRows(): FileRow[] {
    return this.logdirs.flatMap(fileRowsOf);
  }

  private changed(change: Change): void {
    if (change === 'shape') this.builtDataset = undefined;
    if (change !== 'progress') this.revision++;
    this.options.onChange?.(change);
  }

  private freeName(wanted: string): string {
    const taken = new Set(this.logdirs.map((logdir) => logdir.name));
    const stem = wanted || 'logs';
    let name = stem;
    for (let copy = 2; taken.has(name); copy++) name = `${stem} (${copy})`;
    return name;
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
