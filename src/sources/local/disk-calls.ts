import { type Dirent, readdirSync, type Stats, statSync } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { setImmediate } from 'node:timers/promises';

/** Calls stay blocking while they average less than this, give or take `SLACK_MS` in all. */
const QUICK_CALL_MS = 0.2;
const SLACK_MS = 20;
/**
 * No call counts for more than this: on a busy machine a quick one now and then loses the processor, which says nothing
 * about the disk.
 */
const MOST_CHARGED_MS = 2;
const LONGEST_TURN_MS = 5;

/**
 * The file system calls of one walk. On a local disk, handing a call to Node's thread pool costs several times the call
 * itself, so calls are blocking, with a pause every few milliseconds. Once they prove slow, as on a network's disk, the
 * rest are asynchronous, and so run side by side.
 */
export class DiskCalls {
  private creditMs = SLACK_MS;
  private turnStart = performance.now();
  private pause: Promise<void> | undefined;

  stat(path: string): Promise<Stats> {
    return this.call(
      () => statSync(path),
      () => stat(path),
    );
  }

  childrenOf(path: string): Promise<Dirent[]> {
    const options = { withFileTypes: true } as const;
    return this.call(
      () => readdirSync(path, options),
      () => readdir(path, options),
    );
  }

  private async call<T>(blocking: () => T, waiting: () => Promise<T>): Promise<T> {
    while (this.creditMs > 0 && performance.now() - this.turnStart > LONGEST_TURN_MS) await this.nextTurn();
    if (this.creditMs <= 0) return waiting();
    const start = performance.now();
    try {
      return blocking();
    } finally {
      this.creditMs += QUICK_CALL_MS - Math.min(MOST_CHARGED_MS, performance.now() - start);
    }
  }

  private nextTurn(): Promise<void> {
    return (this.pause ??= setImmediate().then(() => {
      [this.pause, this.turnStart] = [undefined, performance.now()];
    }));
  }
}
