import { copyOf, equalBytes, joinBytes } from '../../format/bytes';
import type { Batch } from '../../format/columns/batch';
import { BatchBuilder, type BuilderOptions } from '../../format/columns/batch-builder';
import { ScalarRows } from '../../format/columns/scalar-rows';
import { nextTask } from '../../format/next-task';
import { diagnoseHead, HEAD_BYTES } from '../../format/records/diagnose-head';
import type { ReadProblem } from '../../format/records/problems';
import { RecordScanner, scanFrom, type ScanState } from '../../format/records/records';
import type { LoadFilter } from '../../model/load-filter';
import { type Failure, failureOf, type Location, type OpenBytes } from '../../sources/source';

// What a parser does, on whichever thread: reads part of one file, checks and decodes its records, and reports them in
// batches. The first batch comes quickly, so that charts appear, and later ones are larger.

/** The bytes that a later read asks for again, to notice that the file was replaced. */
const OVERLAP_BYTES = 64;
const FIRST_BATCH_MS = 40;
const SLOWEST_BATCH_MS = 2000;
/** How long a read whose bytes are all at hand may keep its thread from hearing that it is to stop. */
const LONGEST_TURN_MS = 20;

export interface ReadPosition {
  scan: ScanState;
  /** The last bytes received. */
  overlap: Uint8Array;
}

export interface ParseJob {
  path: string;
  location: Location;
  from: ReadPosition;
  /** Set where another job reads the rest of the file: the first sound record from here on is that job's. */
  stopAt?: number;
  keepsMedia: boolean;
  filter: LoadFilter;
}

export interface ParseResult {
  /** `shorter` and `replaced` mean that the overlap is missing or differs, and that nothing was read. */
  outcome: 'ended' | 'stopped' | 'shorter' | 'replaced' | 'cancelled' | 'failed';
  failure?: Failure;
  position: ReadPosition;
  problems: ReadProblem[];
  /** What is unread at the file's end, which a later read may yet complete. */
  trailing: ReadProblem[];
  firstRecordAt?: number;
  stoppedAt?: number;
  isSeekable: boolean;
}

/** `batch` is absent when the bytes brought no record. After the last, the job's result follows. A promise makes the job wait. */
export type OnProgress = (bytesRead: number, batch?: Batch, isLast?: boolean) => Promise<void> | void;

export function positionAt(byteOffset: number): ReadPosition {
  return { scan: scanFrom(byteOffset), overlap: new Uint8Array(0) };
}

export function bytesReceivedAt({ scan }: ReadPosition): number {
  return scan.byteOffset + scan.held.length;
}

/** Reused between jobs, so that a small file does not allocate them anew. */
const spareRows: ScalarRows[] = [];

/** Reads one stretch of one file into batches. It never throws: what was read before a failure is delivered. */
export async function runParseJob(
  job: ParseJob,
  openBytes: OpenBytes,
  onProgress: OnProgress,
  signal: AbortSignal,
): Promise<ParseResult> {
  const rows = spareRows.pop() ?? new ScalarRows();
  const have = bytesReceivedAt(job.from);
  const read = new JobRead(job, rows, onProgress);
  let outcome: ParseResult['outcome'];
  let failure: Failure | undefined;
  try {
    // The pattern engine is large, and few loads need it.
    if (job.filter.tags || job.filter.excludeTags) {
      read.options.wantsTag = (await import('../../model/load-filter')).tagTest(job.filter, job.path);
    }
    const stream = await openBytes(job.location, { start: have - job.from.overlap.length }, signal);
    read.isSeekable = stream.isSeekable;
    read.options.keepsMedia ||= !stream.isSeekable;
    outcome = await read.consume(stream.chunks, signal);
  } catch (error) {
    if (!signal.aborted) failure = failureOf(error);
    // Damage to a gzipped file is where its bytes end, and reading it again would give no more.
    outcome = !failure ? 'cancelled' : failure.kind === 'bad-archive' ? read.endOutcome : 'failed';
  }
  const result = { ...read.finish(outcome, have === 0), failure };
  spareRows.push(rows);
  await read.room;
  return result;
}

class JobRead {
  isSeekable = true;
  /** Set while the engine is short of memory. The read waits for it before it goes on. */
  room: Promise<void> | void = undefined;
  readonly options: BuilderOptions;
  private readonly builder: BatchBuilder;
  private readonly scanner: RecordScanner;
  private head = new Uint8Array(0);
  private overlap: Uint8Array;
  /** The part of the last read's overlap that this one has yet to meet again. */
  private expected: Uint8Array;
  private unreportedBytes = 0;

  constructor(
    job: ParseJob,
    rows: ScalarRows,
    private readonly onProgress: OnProgress,
  ) {
    this.options = { rows, keepsMedia: job.keepsMedia };
    this.builder = new BatchBuilder(this.options);
    this.scanner = new RecordScanner(this.builder, job.from.scan, job.stopAt);
    this.overlap = this.expected = job.from.overlap;
  }

  get endOutcome(): ParseResult['outcome'] {
    return this.expected.length > 0 ? 'shorter' : 'ended';
  }

  async consume(chunks: AsyncIterable<Uint8Array>, signal: AbortSignal): Promise<ParseResult['outcome']> {
    let waitMs = FIRST_BATCH_MS;
    let reportedAt = performance.now();
    let pausedAt = reportedAt;
    for await (const received of chunks) {
      signal.throwIfAborted();
      const repeated = Math.min(this.expected.length, received.length);
      if (!equalBytes(received.subarray(0, repeated), this.expected.subarray(0, repeated))) return 'replaced';
      this.expected = this.expected.subarray(repeated);
      this.push(received.subarray(repeated));
      if (this.scanner.stoppedAt !== undefined) return 'stopped';
      const now = performance.now();
      if (this.builder.isFull || now - reportedAt > waitMs) {
        this.report();
        if (this.room) await this.room;
        reportedAt = now;
        waitMs = Math.min(SLOWEST_BATCH_MS, 8 * waitMs);
      }
      if (now - pausedAt > LONGEST_TURN_MS) {
        await nextTask();
        pausedAt = performance.now();
      }
    }
    signal.throwIfAborted();
    return this.endOutcome;
  }

  finish(outcome: ParseResult['outcome'], isFromStart: boolean): ParseResult {
    const { scanner, builder, overlap, isSeekable } = this;
    let trailing = outcome === 'ended' ? scanner.finish() : [];
    this.report(true);
    const { firstRecordAt, stoppedAt } = scanner;
    const position = { scan: scanner.state, overlap };
    const kind =
      outcome === 'ended' && isFromStart && firstRecordAt === undefined ? diagnoseHead(this.head) : undefined;
    if (kind) trailing = [{ kind, byteOffset: 0, unreadBytes: bytesReceivedAt(position) }];
    // A damaged header can claim the rest of the file. The next job's first record is then found only by `finish`.
    if (stoppedAt !== undefined) outcome = 'stopped';
    return { outcome, position, problems: builder.problems, trailing, firstRecordAt, stoppedAt, isSeekable };
  }

  private push(chunk: Uint8Array): void {
    if (this.head.length < HEAD_BYTES)
      this.head = joinBytes([this.head, chunk.subarray(0, HEAD_BYTES - this.head.length)]);
    const last = chunk.length < OVERLAP_BYTES ? joinBytes([this.overlap, chunk]) : chunk;
    this.overlap = copyOf(last.subarray(-OVERLAP_BYTES));
    this.scanner.push(chunk);
    this.unreportedBytes += chunk.length;
  }

  private report(isLast = false): void {
    if (this.unreportedBytes > 0 || !this.builder.isEmpty) {
      this.room = this.onProgress(this.unreportedBytes, this.builder.isEmpty ? undefined : this.builder.take(), isLast);
    }
    this.unreportedBytes = 0;
  }
}
