import { copyOf, joinBytes, textOf } from '../format/bytes';
import { diagnoseHead, HEAD_BYTES } from '../format/records/diagnose-head';
import { describeProblem } from '../format/records/problems';
import { HEADER_BYTES, RecordScanner, type RecordSink } from '../format/records/records';
import { whyNotATrace } from './artifacts/trace-content';
import { isGzip, isNamedAsTrace, looksPacked, startsWithRecord } from './event-files';
import { openGzipped } from './open-bytes';
import {
  type ArtifactRole,
  type ByteRange,
  type Failure,
  type Listing,
  type Location,
  type OpenBytes,
  SourceError,
} from './source';

// Any file can have `tfevents` in its name, a link to a private one too. So a file is judged by its content before its
// bytes go to anyone else. A log counts however damaged it is, as long as something in it shows that it is one.

/** What an event begins with: its time, its step, the format's version, a graph, a summary or a session's status. */
const EVENT_FIELDS = [0x09, 0x10, 0x1a, 0x22, 0x2a, 0x3a];
/** The first event's version field, which outlives damage to the header before it. */
const VERSION_FIELD = '\x1a\x0dbrain.Event:';
const VERSION_WITHIN_BYTES = 48;

/** Why the file may not be passed on, or undefined for an event log. Throws if it cannot be read. */
export async function whyNotALog(open: OpenBytes, given: Location, signal: AbortSignal): Promise<Failure | undefined> {
  const stored = given.kind === 'gzip' ? given.packed : given;
  let chunksIn = (range: ByteRange): Chunks => chunksOf(open(stored, range, signal));
  let head = await headOf(chunksIn);
  if (isGzip(head)) {
    const packed = { kind: 'gzip', packed: stored, name: 'The file' } as const;
    chunksIn = (range) => chunksOf(openGzipped(open, packed, range, signal));
    head = await headOf(chunksIn);
  }
  if (startsAsLog(head)) return undefined;
  // An archive may hold a log, and anything else beside it.
  if (!looksPacked(head) && (await isLogByRest(chunksIn({ start: 0 })))) return undefined;

  const kind = diagnoseHead(head);
  const cure =
    kind === 'lfs-pointer' || kind === 'html-page'
      ? describeProblem({ kind, byteOffset: 0, unreadBytes: 0 })
      : 'If it should be one, copy it again from where it was written.';
  return { kind: 'not-a-log', cause: 'Its content is not that of an event log, so it is not passed on.', cure };
}

/**
 * Why an event file or an artifact may not be passed on, or undefined if it may. A projector's config was checked when
 * it was read, and the files that it names are trusted with it.
 */
export async function whyWithheld(
  open: OpenBytes,
  file: { path: string; location: Location; role?: ArtifactRole },
  signal: AbortSignal,
): Promise<Failure | undefined> {
  if (file.role === 'trace') return whyNotATrace(open, file, signal);
  return file.role ? undefined : whyNotALog(open, file.location, signal);
}

/**
 * The withheld files that the user should hear of: those named as writers name logs, and not such as
 * `read_tfevents.py`.
 */
export function worthReporting(withheld: Listing['failures']): Listing['failures'] {
  return withheld.filter(({ path }) => /tfevents\.\d[^/]*$/.test(path) || isNamedAsTrace(path));
}

/** Ends with null where a gzipped file breaks off. */
type Chunks = AsyncGenerator<Uint8Array | null>;

async function* chunksOf(stream: ReturnType<OpenBytes>): Chunks {
  try {
    yield* (await stream).chunks;
  } catch (error) {
    if (!(error instanceof SourceError) || error.failure.kind !== 'bad-archive') throw error;
    yield null;
  }
}

async function headOf(chunksIn: (range: ByteRange) => Chunks): Promise<Uint8Array> {
  const parts: Uint8Array[] = [];
  for await (const chunk of chunksIn({ start: 0, end: HEAD_BYTES })) if (chunk) parts.push(copyOf(chunk));
  return joinBytes(parts);
}

function startsAsLog(head: Uint8Array): boolean {
  // Of a header that is cut, only the length can be judged: the first record is short.
  if (head.length < HEADER_BYTES) return head.length > 0 && head.subarray(1, 8).every((byte) => byte === 0);
  const isFramed = startsWithRecord(head) || diagnoseHead(head) === 'constant-checksum';
  if (isFramed && (head.length === HEADER_BYTES || EVENT_FIELDS.includes(head[HEADER_BYTES]))) return true;
  return textOf(head.subarray(0, VERSION_WITHIN_BYTES)).includes(VERSION_FIELD);
}

/** Whether there is a sound event anywhere, or nothing at all: no bytes, or the zeros that a crash leaves. */
async function isLogByRest(chunks: Chunks): Promise<boolean> {
  let [hasEvent, isBlank] = [false, true];
  const sink: RecordSink = {
    record(bytes, _, start, end) {
      hasEvent ||= end > start && EVENT_FIELDS.includes(bytes[start]);
      return true;
    },
    problem() {},
  };
  const scanner = new RecordScanner(sink);
  for await (const chunk of chunks) {
    isBlank &&= chunk?.every((byte) => byte === 0) ?? false;
    if (chunk) scanner.push(chunk);
    if (hasEvent) return true;
  }
  scanner.finish();
  return hasEvent || isBlank;
}
