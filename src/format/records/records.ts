import { copyOf, viewOf } from '../bytes';
import { LIMITS } from '../limits';
import { maskedCrc } from './crc32c';
import type { ProblemKind, ReadProblem } from './problems';

// An event file is a row of records:
//
//   length (8 bytes) | checksum of the length (4) | payload | checksum of the payload (4)
//
// Nothing else marks where a record begins. So after damage, or from a start in mid-file, the scanner tries every byte
// until both checksums hold. The bytes that it passes over on the way are a gap, and are reported as a problem.

/** The bytes before the payload, and all bytes around it. */
export const HEADER_BYTES = 12;
export const FRAME_BYTES = 16;

/** The checksum of each short length, since a log repeats a few lengths millions of times. */
const LENGTH_CRCS = Int32Array.from({ length: 1024 }, (_, length) => {
  const view = new DataView(new ArrayBuffer(8));
  view.setUint32(0, length, true);
  return maskedCrc(view, 0, 8);
});

/**
 * A false header can claim a long payload, whose checksum is then computed in vain. A read may waste this many bytes
 * so, and a few more for each byte of the file. Otherwise a file full of such headers would hang it.
 */
const FREE_WASTE_BYTES = 2 * LIMITS.recordBytes;
const WASTE_PER_BYTE = 4;
/** A record this short is checked whatever has been wasted, so that false headers never cost a sound scalar. */
const CHEAP_RECORD_BYTES = 1024;

export interface RecordSink {
  /** Takes the payload `bytes[start, end)`, which is valid only during the call. False if it is not an event. */
  record(bytes: Uint8Array, view: DataView, start: number, end: number, payloadOffset: number): boolean;
  problem(problem: ReadProblem): void;
}

/** All that a scanner needs to go on where another stopped. */
export interface ScanState {
  /** Where `held` begins in the file. */
  byteOffset: number;
  /** Bytes received that do not make a whole record yet. */
  held: Uint8Array;
  /**
   * The gap that the scanner is in, until it finds a sound record. `seek` is a start in mid-file, which is no damage.
   */
  gap?: { kind: ProblemKind | 'seek'; byteOffset: number };
}

export function scanFrom(byteOffset: number): ScanState {
  return { byteOffset, held: new Uint8Array(0), gap: byteOffset > 0 ? { kind: 'seek', byteOffset } : undefined };
}

/** Finds the sound records in a stream that arrives in pieces of any size. */
export class RecordScanner {
  /** Where the first sound record begins. */
  firstRecordAt: number | undefined;
  /** Set on meeting a sound record at or past `stopAt`, which is left unread. */
  stoppedAt: number | undefined;
  private byteOffset: number;
  private gap: ScanState['gap'];
  private held: Uint8Array;
  private heldLength: number;
  /** How many held bytes the next decision needs. */
  private needed = HEADER_BYTES;
  private wastedBytes = 0;

  constructor(
    private readonly sink: RecordSink,
    state: ScanState = scanFrom(0),
    private readonly stopAt: number = Infinity,
  ) {
    this.byteOffset = state.byteOffset;
    this.gap = state.gap;
    this.held = copyOf(state.held);
    this.heldLength = state.held.length;
  }

  /** Keeps no reference to `chunk`, so the caller may reuse it. */
  push(chunk: Uint8Array): void {
    let from = 0;
    // A record that began in an earlier chunk is completed in `held`. The rest of the chunk is scanned where it lies.
    while (this.heldLength > 0 && from < chunk.length && this.stoppedAt === undefined) {
      const to = Math.min(chunk.length, from + Math.max(this.needed - this.heldLength, HEADER_BYTES));
      this.hold(chunk.subarray(from, to));
      from = to;
      if (this.heldLength < this.needed) return;
      this.scanHeld(false);
      if (this.heldLength <= from) {
        from -= this.heldLength;
        this.heldLength = 0;
      }
    }
    if (this.heldLength > 0 || this.stoppedAt !== undefined) return;
    const rest = chunk.subarray(from);
    const used = this.scan(rest, false);
    if (this.stoppedAt === undefined) this.hold(rest.subarray(used));
  }

  /** The state from which another scanner goes on, once the file is longer or a failed read is tried again. */
  get state(): ScanState {
    return { byteOffset: this.byteOffset, gap: this.gap, held: this.held.slice(0, this.heldLength) };
  }

  /** Call at the end of the file. Returns what is unread there for now. */
  finish(): ReadProblem[] {
    if (this.stoppedAt === undefined) this.scanHeld(true);
    const { byteOffset, gap, heldLength } = this;
    const trailing: ReadProblem[] = [];
    if (this.stoppedAt === undefined) {
      const isRecordStart = !gap || heldLength >= HEADER_BYTES;
      if (gap && gap.kind !== 'seek') {
        const unreadBytes = byteOffset - gap.byteOffset + (isRecordStart ? 0 : heldLength);
        trailing.push({ kind: gap.kind, byteOffset: gap.byteOffset, unreadBytes });
      }
      if (isRecordStart && heldLength > 0) trailing.push({ kind: 'cut-short', byteOffset, unreadBytes: heldLength });
    }
    return trailing;
  }

  /** Grows with the bytes received, never with a length that a header claims. */
  private hold(bytes: Uint8Array): void {
    const length = this.heldLength + bytes.length;
    if (length > this.held.length) {
      const grown = new Uint8Array(Math.max(length, Math.min(2 * length, this.needed + HEADER_BYTES), 256));
      grown.set(this.held.subarray(0, this.heldLength));
      this.held = grown;
    }
    this.held.set(bytes, this.heldLength);
    this.heldLength = length;
  }

  private scanHeld(atEnd: boolean): void {
    const used = this.scan(this.held.subarray(0, this.heldLength), atEnd);
    if (used > 0) this.held.copyWithin(0, used, this.heldLength);
    this.heldLength -= used;
  }

  /**
   * Returns how many of the bytes are done with. Before the end of the file, it stops at a record that is not whole
   * yet. With `atEnd` it searches on: if sound records follow, that record's length was damaged.
   */
  private scan(bytes: Uint8Array, atEnd: boolean): number {
    const view = viewOf(bytes);
    const base = this.byteOffset;
    const size = bytes.length;
    let unfinished: { at: number; gap: ScanState['gap'] } | undefined;
    let at = 0;
    this.needed = HEADER_BYTES;
    while (at + HEADER_BYTES <= size) {
      const length = view.getInt32(at, true);
      const highLength = view.getInt32(at + 4, true);
      if (highLength !== 0 || length < 0 || length > LIMITS.recordBytes) {
        if (this.gap === undefined) {
          const holds = maskedCrc(view, at, at + 8) === view.getInt32(at + 8, true);
          this.openGap(holds ? 'impossible-length' : 'bad-length-checksum', base + at);
        }
        at++;
        continue;
      }
      const lengthCrc = length < LENGTH_CRCS.length ? LENGTH_CRCS[length] : maskedCrc(view, at, at + 8);
      if (
        lengthCrc !== view.getInt32(at + 8, true) ||
        (length > CHEAP_RECORD_BYTES && this.isTooCostly(length, base + at))
      ) {
        this.openGap('bad-length-checksum', base + at);
        at = Math.max(at + 1, skipZeros(view, at, size) - HEADER_BYTES);
        continue;
      }
      const end = at + HEADER_BYTES + length;
      if (end + 4 > size) {
        this.needed = length + FRAME_BYTES;
        if (!atEnd) break;
        unfinished ??= { at, gap: this.gap };
        this.openGap('impossible-length', base + at++);
        continue;
      }
      if (maskedCrc(view, at + HEADER_BYTES, end) !== view.getInt32(end, true)) {
        if (length > CHEAP_RECORD_BYTES) this.wastedBytes += length;
        this.openGap('bad-payload-checksum', base + at++);
        continue;
      }
      if (this.gap !== undefined) {
        this.closeGap(this.gap, base + at);
        unfinished = undefined;
      }
      this.firstRecordAt ??= base + at;
      if (base + at >= this.stopAt) {
        this.stoppedAt = base + at;
        break;
      }
      if (!this.sink.record(bytes, view, at + HEADER_BYTES, end, base + at + HEADER_BYTES)) {
        this.sink.problem({ kind: 'not-an-event', byteOffset: base + at, unreadBytes: length + FRAME_BYTES });
      }
      at = end + 4;
    }
    if (unfinished) ({ at, gap: this.gap } = unfinished);
    this.byteOffset = base + at;
    return at;
  }

  private isTooCostly(length: number, byteOffset: number): boolean {
    return this.wastedBytes + length > FREE_WASTE_BYTES + WASTE_PER_BYTE * byteOffset;
  }

  private openGap(kind: ProblemKind, byteOffset: number): void {
    this.gap ??= { kind, byteOffset };
  }

  private closeGap({ kind, byteOffset }: NonNullable<ScanState['gap']>, endOffset: number): void {
    if (kind !== 'seek') this.sink.problem({ kind, byteOffset, unreadBytes: endOffset - byteOffset });
    this.gap = undefined;
  }
}

/** A crash can leave gigabytes of zeros, in which no header fits. Returns where they end, to within 8 bytes. */
function skipZeros(view: DataView, at: number, size: number): number {
  while (at + 8 <= size && (view.getInt32(at, true) | view.getInt32(at + 4, true)) === 0) at += 8;
  return at;
}

export function frameRecord(payload: Uint8Array): Uint8Array<ArrayBuffer> {
  const record = new Uint8Array(payload.length + FRAME_BYTES);
  const [view, end] = [viewOf(record), HEADER_BYTES + payload.length];
  view.setUint32(0, payload.length, true);
  view.setInt32(8, maskedCrc(view, 0, 8), true);
  record.set(payload, HEADER_BYTES);
  view.setInt32(end, maskedCrc(view, HEADER_BYTES, end), true);
  return record;
}
