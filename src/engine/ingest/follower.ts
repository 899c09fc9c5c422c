import type { Logdir } from './logdir';

const RECENT_MS = 3_600_000;
/** After this many looks that find nothing new, the wait between looks starts to grow. */
const PATIENT_POLLS = 12;
const SLOWEST_SECONDS = 60;
/** A host without ranges sends each changed file whole. */
const WHOLE_FILE_BYTES_PER_SECOND = 2e6;

/** Says when one logdir is worth looking at again. It has no timer: only a client's poll makes it look. */
export class Follower {
  /** On the clock of `performance.now()`: everything written before this has been read, or has failed. */
  readUpToMs = -Infinity;
  private lookedAtMs = -Infinity;
  private idlePolls = 0;
  private isRecent = false;
  private underWay: Promise<void> | undefined;

  constructor(private readonly logdir: Logdir) {}

  get canFollow(): boolean {
    return this.logdir.source.pollSeconds !== undefined && this.canLook;
  }

  /** False where the user or a limit stopped the load, or it has not begun. */
  get canLook(): boolean {
    const { choices, wasCancelled, syncedAtMs } = this.logdir;
    return !choices && !wasCancelled && syncedAtMs !== undefined;
  }

  get sinceLookMs(): number {
    return performance.now() - this.lookedAtMs;
  }

  /** `isLive` is the user's choice; undefined leaves it to the logdir's age. */
  isFollowed(isLive: boolean | undefined): boolean {
    return this.canFollow && (isLive ?? (this.logdir.source.followsByDefault || this.isRecent));
  }

  /** Reads what is new, failed or cancelled, as a load that the user waits for. */
  async load(): Promise<void> {
    void this.logdir.sync('load');
    await this.logdir.whenSynced();
    const files = [...this.logdir.files.values()];
    const logged = files.map(({ contents }) => 1000 * contents.lastWallTime).filter(Number.isFinite);
    // Copying a logdir gives its files new times, so those count only where no record has a wall time yet.
    const entries = [...files.map(({ entry }) => entry), ...(this.logdir.listing.artifacts ?? [])];
    const writtenMs = logged.length > 0 ? logged : entries.map(({ modifiedMs = 0 }) => modifiedMs);
    this.isRecent = writtenMs.some((ms) => Date.now() - ms < RECENT_MS);
    this.idlePolls = 0;
    this.readUpToMs = this.lookedAtMs = performance.now();
  }

  /** Zero or less if a look is due. */
  waitMs(isPageHidden: boolean): number {
    const { source, files, failure } = this.logdir;
    const wholeBytes = [...files.values()].reduce((bytes, file) => bytes + (file.isSeekable ? 0 : file.bytesRead), 0);
    const base = Math.max(source.pollSeconds ?? Infinity, wholeBytes / WHOLE_FILE_BYTES_PER_SECOND);
    const slowed = isPageHidden ? Infinity : base * 1.5 ** Math.max(0, this.idlePolls - PATIENT_POLLS);
    const seconds = Math.max(base, Math.min(SLOWEST_SECONDS, slowed));
    const retryAtMs = [...files.values()].reduce(
      (latest, file) => Math.max(latest, file.failure?.retryAtMs ?? 0),
      failure?.retryAtMs ?? 0,
    );
    return Math.max(this.lookedAtMs + 1000 * seconds - performance.now(), retryAtMs - Date.now());
  }

  /**
   * Lists the logdir and reads what is new. Clients that ask together share one look. `isOutOfTurn` means that the user
   * asked for it, which also undoes any slowing down.
   */
  look(isOutOfTurn: boolean): Promise<void> {
    if (isOutOfTurn) this.idlePolls = 0;
    return (this.underWay ??= this.lookAfresh().finally(() => (this.underWay = undefined)));
  }

  private async lookAfresh(): Promise<void> {
    const bytes = (): number => [...this.logdir.files.values()].reduce((sum, file) => sum + file.bytesRead, 0);
    const [before, startMs] = [bytes(), performance.now()];
    await this.logdir.sync('poll');
    if (this.logdir.failure) this.idlePolls = Math.max(this.idlePolls, PATIENT_POLLS) + 1;
    else this.idlePolls = bytes() === before ? this.idlePolls + 1 : 0;
    this.readUpToMs = Math.max(this.readUpToMs, startMs);
    this.lookedAtMs = performance.now();
  }
}
