import type { Logdir } from './logdir';

const RECENT_MS = 3_600_000;
/** Polls that bring nothing before the wait starts to grow. */
const PATIENT_POLLS = 12;
const SLOWEST_SECONDS = 60;
/** A host without ranges sends each changed file whole. */
const WHOLE_FILE_BYTES_PER_SECOND = 2e6;

export interface FollowSettings {
  /** The user's choice; undefined leaves it to each logdir's age. */
  isOn: boolean | undefined;
  isPageHidden: boolean;
}

function pollDelaySeconds(baseSeconds: number, idlePolls: number, isPageHidden: boolean): number {
  const slowed = isPageHidden ? Infinity : baseSeconds * 1.5 ** Math.max(0, idlePolls - PATIENT_POLLS);
  return Math.max(baseSeconds, Math.min(SLOWEST_SECONDS, slowed));
}

/** Polls one logdir while its job may still be writing. */
export class Follower {
  private timer: ReturnType<typeof setTimeout> | undefined;
  private idlePolls = 0;
  private isRecent = false;
  private isStopped = false;

  constructor(
    private readonly logdir: Logdir,
    private readonly settings: FollowSettings,
  ) {}

  get canFollow(): boolean {
    const { source, choices, wasCancelled, syncedAtMs } = this.logdir;
    return source.pollSeconds !== undefined && !choices && !wasCancelled && syncedAtMs !== undefined;
  }

  get isFollowing(): boolean {
    return this.canFollow && (this.settings.isOn ?? (this.logdir.source.followsByDefault || this.isRecent));
  }

  /** Call after a load, and when the settings change. */
  restart(isEager = false): void {
    const files = [...this.logdir.files.values()];
    const logged = files.map(({ contents }) => 1000 * contents.lastWallTime).filter(Number.isFinite);
    // A copy has new file times, so they count only where nothing has been logged yet.
    const writtenMs = logged.length > 0 ? logged : files.map(({ entry }) => entry.modifiedMs ?? 0);
    this.isRecent = writtenMs.some((ms) => Date.now() - ms < RECENT_MS);
    this.idlePolls = 0;
    this.schedule(isEager);
  }

  stop(): void {
    this.isStopped = true;
    clearTimeout(this.timer);
  }

  private schedule(isEager: boolean): void {
    clearTimeout(this.timer);
    if (this.isStopped || !this.isFollowing) return;
    const { source, files, failure } = this.logdir;
    const wholeBytes = [...files.values()].reduce((bytes, file) => bytes + (file.isSeekable ? 0 : file.bytesRead), 0);
    const baseSeconds = Math.max(source.pollSeconds ?? Infinity, wholeBytes / WHOLE_FILE_BYTES_PER_SECOND);
    const waitMs = isEager ? 0 : 1000 * pollDelaySeconds(baseSeconds, this.idlePolls, this.settings.isPageHidden);
    this.timer = setTimeout(() => void this.poll(), Math.max(waitMs, (failure?.retryAtMs ?? 0) - Date.now()));
  }

  private async poll(): Promise<void> {
    const bytes = (): number => [...this.logdir.files.values()].reduce((sum, file) => sum + file.bytesRead, 0);
    const before = bytes();
    await this.logdir.sync('poll');
    if (this.logdir.failure) this.idlePolls = Math.max(this.idlePolls, PATIENT_POLLS) + 1;
    else this.idlePolls = bytes() === before ? this.idlePolls + 1 : 0;
    this.schedule(false);
  }
}
