import { randomBytes } from 'node:crypto';
import { joinBytes } from '../format/bytes';
import { versionRecord } from '../format/encode/events';
import { rolledMark } from '../model/file-names';
import type { BucketFolder } from '../sources/node/bucket-folder';
import { failureOf } from '../sources/source';
import { LONGEST_TIMER_MS, newFileName, type QueueLimits } from './record-file';

/** Google Cloud Storage takes one write a second to an object. */
const LEAST_PAUSE_MS = 1000;
/** While uploads fail, no more than this is held for them. */
const MAX_WAITING_BYTES = 2 ** 28;

interface Part {
  name: string;
  records: Uint8Array[];
  bytes: number;
  storedBytes: number;
}

const unclosed = new Set<RecordObjects>();

process.on('beforeExit', () => unclosed.forEach((each) => each.uploadBeforeExit()));
process.on('exit', () => unclosed.forEach((each) => each.reportLoss()));

/**
 * An event log in a bucket. An object cannot be appended to, so the last one is uploaded whole each time, and at
 * `rollBytes` the next begins. TensorBoard never returns to a file once it has seen one with a later name, so names
 * sort in order, and no part is uploaded before all those ahead of it are final.
 */
export class RecordObjects {
  /** Of the first part. */
  readonly path: string;
  // An upload silently replaces an object of the same name, and containers share host names and process ids. So the
  // name has a random part.
  private readonly stem = `${newFileName()}-${randomBytes(3).toString('hex')}`;
  /** The parts that are not wholly uploaded, and always the last one. */
  private parts: Part[] = [];
  private partsBegun = 0;
  private waitingBytes = 0;
  private eventsSinceUpload = 0;
  private lastUpload: Promise<void> = Promise.resolve();
  /** An upload that has not begun, and so will hold whatever is added until then. */
  private nextUpload: Promise<void> | undefined;
  private uploadedAtMs = -Infinity;
  private timer: { dueAtMs: number; handle: NodeJS.Timeout } | undefined;
  private failure: Error | undefined;
  private wasTriedAtExit = false;

  constructor(
    private readonly folder: BucketFolder,
    private readonly suffix: string,
    private readonly limits: QueueLimits & { rollBytes: number },
  ) {
    this.path = folder.show(this.beginPart().name);
    unclosed.add(this);
    // An upload at once tells a job with bad credentials so at its start.
    this.uploadUnasked();
  }

  add(record: Uint8Array): void {
    if (this.failure && this.waitingBytes > MAX_WAITING_BYTES) throw this.failure;
    const last = this.parts[this.parts.length - 1];
    const rolls = last.records.length > 1 && last.bytes + record.length > this.limits.rollBytes;
    this.append(rolls ? this.beginPart() : last, record);
    this.wasTriedAtExit = false;
    const isFull = ++this.eventsSinceUpload >= this.limits.queueSize || rolls;
    this.uploadWithin(isFull && !this.failure ? 0 : this.limits.flushMs);
  }

  /** Resolves once all that was added before it is stored. What a failed upload held waits for the next. */
  flush(): Promise<void> {
    const upload = (): Promise<void> => {
      this.nextUpload = undefined;
      return this.uploadWaiting();
    };
    return (this.nextUpload ??= this.lastUpload = this.lastUpload.then(upload, upload));
  }

  close(): Promise<void> {
    return this.flush().finally(() => {
      unclosed.delete(this);
      this.stopTimer();
    });
  }

  /** Only once, since each try gives the program another turn and another `beforeExit`. */
  uploadBeforeExit(): void {
    if (this.waitingBytes === 0 || this.wasTriedAtExit) return;
    this.wasTriedAtExit = true;
    this.uploadUnasked();
  }

  reportLoss(): void {
    if (this.waitingBytes === 0) return;
    console.error(`rankboard: The last events of ${this.path} were not uploaded. Await close() before the end.`);
    process.exitCode ||= 1;
  }

  private beginPart(): Part {
    const name = this.stem + rolledMark(this.partsBegun++) + this.suffix;
    const part: Part = { name, records: [], bytes: 0, storedBytes: 0 };
    this.parts.push(part);
    this.append(part, versionRecord(Date.now() / 1000));
    return part;
  }

  private append(part: Part, record: Uint8Array): void {
    part.records.push(record);
    part.bytes += record.length;
    this.waitingBytes += record.length;
  }

  private async uploadWaiting(): Promise<void> {
    this.stopTimer();
    this.eventsSinceUpload = 0;
    for (const part of this.parts.filter(({ bytes, storedBytes }) => bytes > storedBytes)) {
      const body = joinBytes(part.records);
      try {
        await this.folder.put(part.name, body);
      } catch (error) {
        const { kind, cause, cure } = failureOf(error);
        const message = `Could not write ${this.folder.show(part.name)}: ${cause} ${cure}`;
        this.failure = Object.assign(new Error(message), { code: kind });
        if (unclosed.has(this)) this.uploadWithin(this.limits.flushMs);
        throw this.failure;
      } finally {
        this.uploadedAtMs = performance.now();
      }
      this.waitingBytes -= body.length - part.storedBytes;
      part.storedBytes = body.length;
      this.parts = this.parts.filter((each) => each.bytes > each.storedBytes || each === this.parts.at(-1));
    }
    this.failure = undefined;
  }

  /**
   * An upload in the background has no caller to tell, so the first failure in a row is printed. `flush` and `close`
   * try again, and reject.
   */
  private uploadUnasked(): void {
    const wasFailing = this.failure !== undefined;
    this.flush().catch(({ message }: Error) => wasFailing || console.error(`rankboard: ${message}`));
  }

  private uploadWithin(ms: number): void {
    const now = performance.now();
    const dueAtMs = Math.max(now + ms, this.uploadedAtMs + LEAST_PAUSE_MS);
    if (this.nextUpload || (this.timer && this.timer.dueAtMs <= Math.max(now, dueAtMs))) return;
    this.stopTimer();
    const handle = setTimeout(() => this.uploadUnasked(), Math.min(dueAtMs - now, LONGEST_TIMER_MS)).unref();
    this.timer = { dueAtMs, handle };
  }

  private stopTimer(): void {
    clearTimeout(this.timer?.handle);
    this.timer = undefined;
  }
}
