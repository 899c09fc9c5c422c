import type { LogdirStatus } from '../protocol/changes';

const FIRST_WAIT_MS = 1500;
const LONGEST_WAIT_MS = 12_000;
/** A redraw this close to the end of a load would only delay the final one. */
const NEAR_END_MS = 1200;
const LONG_LOAD_MS = 500;

/** The most of a load's time that its redraws should take. */
const DRAWING_SHARE = 0.2;

type Extent = Pick<LogdirStatus, 'bytes' | 'bytesRead'>;

const sumOf = (logdirs: readonly Extent[], field: keyof Extent): number =>
  logdirs.reduce((sum, logdir) => sum + logdir[field], 0);

/** During one load, says when the charts are worth drawing again: at the first data, and then ever less often. */
export class RedrawPace {
  private drawn: { atMs: number; bytesRead: number; waitMs: number; tookMs: number } | undefined;
  private firstDrawnMs: number | undefined;

  /** Whether the load has gone on well past its first charts, so that the last ones are much work too. */
  isLong(nowMs: number): boolean {
    return this.firstDrawnMs !== undefined && nowMs - this.firstDrawnMs > LONG_LOAD_MS;
  }

  noteRedraw(logdirs: readonly Extent[], atMs: number): void {
    this.firstDrawnMs ??= atMs;
    const waitMs = this.drawn ? Math.min(LONGEST_WAIT_MS, 2 * this.drawn.waitMs) : FIRST_WAIT_MS;
    this.drawn = { atMs, waitMs, tookMs: 0, bytesRead: sumOf(logdirs, 'bytesRead') };
  }

  /** A redraw of thousands of runs takes seconds from the reading, so the wait grows with the time that the last took. */
  isDue(logdirs: readonly Extent[], nowMs: number, isDrawing = false): boolean {
    if (!this.drawn) return true;
    if (isDrawing) this.drawn.tookMs = nowMs - this.drawn.atMs;
    const { atMs, bytesRead, tookMs } = this.drawn;
    const waitMs = Math.min(LONGEST_WAIT_MS, Math.max(this.drawn.waitMs, tookMs / DRAWING_SHARE));
    // The time left is estimated from the speed since the last redraw. An unknown or exceeded size gives no estimate.
    const [read, all] = [sumOf(logdirs, 'bytesRead'), sumOf(logdirs, 'bytes')];
    const leftMs = ((nowMs - atMs) * (all - read)) / (read - bytesRead);
    const isNearEnd = leftMs > 0 && leftMs < NEAR_END_MS;
    return nowMs >= atMs + waitMs + (isNearEnd ? NEAR_END_MS : 0);
  }
}
