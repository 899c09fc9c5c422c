import { closeSync, mkdirSync, openSync, writeSync } from 'node:fs';
import { hostname } from 'node:os';
import path from 'node:path';
import { joinBytes } from '../format/bytes';
import { versionRecord } from '../format/encode/events';

/** Images can make a short queue large. */
const MAX_QUEUED_BYTES = 8 * 2 ** 20;
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface QueueLimits {
  queueSize: number;
  flushMs: number;
}

let filesOpened = 0;
/** The files to flush at exit. One listener serves them all, since Node warns of a leak at the eleventh. */
const unclosed = new Set<RecordFile>();
let isExiting = false;

// It comes before the program's own listeners, which may log, make a logger, or end the process at once.
process.prependListener('exit', flushAtExit);

function flushAtExit(): void {
  isExiting = true;
  for (const file of unclosed) {
    try {
      file.flush();
    } catch (error) {
      console.error(`rankboard: ${(error as Error).message}`);
      process.exitCode ||= 1;
    }
  }
}

/** A new event file and its queue. Writes are synchronous: a training loop may never give the event loop a turn. */
export class RecordFile {
  readonly path: string;
  private readonly descriptor: number;
  private queue: Uint8Array[] = [];
  private queuedBytes = 0;
  private dueAtMs = Infinity;
  private timer: NodeJS.Timeout | undefined;
  private hasFailed = false;

  constructor(
    directory: string,
    suffix: string,
    private readonly limits: QueueLimits,
  ) {
    mkdirSync(directory, { recursive: true });
    [this.path, this.descriptor] = createFile(directory, suffix);
    this.queue.push(versionRecord(Date.now() / 1000));
    try {
      this.flush();
    } catch (error) {
      closeSync(this.descriptor);
      throw error;
    }
    unclosed.add(this);
  }

  /** After a failed write it takes nothing until the queue is written, so a full disk cannot fill the memory too. */
  add(record: Uint8Array): void {
    if (this.hasFailed) this.flush();
    if (this.queue.length === 0) this.startTimer();
    this.queue.push(record);
    this.queuedBytes += record.length;
    const isFull = this.queue.length >= this.limits.queueSize || this.queuedBytes >= MAX_QUEUED_BYTES;
    if (isFull || isExiting || performance.now() >= this.dueAtMs) this.flush();
  }

  /** What a failed write leaves stays in the queue, so that the next try completes the record. */
  flush(): void {
    clearTimeout(this.timer);
    let rest = joinBytes(this.queue);
    try {
      while (rest.length > 0) rest = rest.subarray(writeSync(this.descriptor, rest));
    } catch (error) {
      const { message, code } = error as NodeJS.ErrnoException;
      throw Object.assign(new Error(`Could not write ${this.path}: ${message}`, { cause: error }), { code });
    } finally {
      this.hasFailed = rest.length > 0;
      this.queue = this.hasFailed ? [rest] : [];
      this.queuedBytes = rest.length;
    }
  }

  close(): void {
    unclosed.delete(this);
    try {
      this.flush();
    } finally {
      closeSync(this.descriptor);
    }
  }

  private startTimer(): void {
    this.dueAtMs = performance.now() + this.limits.flushMs;
    const flushQuietly = (): void => {
      try {
        this.flush();
      } catch {
        // There is no caller here. The next call tries again, and throws.
      }
    };
    this.timer = setTimeout(flushQuietly, Math.min(this.limits.flushMs, LONGEST_TIMER_MS)).unref();
  }
}

export function newFileName(): string {
  return ['events.out.tfevents', Math.floor(Date.now() / 1000), hostname(), process.pid, filesOpened++].join('.');
}

/** Threads share a process id, and so can containers, so a name may be taken. */
function createFile(directory: string, suffix: string): [path: string, descriptor: number] {
  for (;;) {
    const file = path.join(directory, newFileName() + suffix);
    try {
      return [file, openSync(file, 'ax')];
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    }
  }
}
