import type { HistogramPool } from '../columns/histogram-pool';
import { legacyHistogramOf } from './kinds/histogram';

// Reads histograms straight from a record's bytes, without the arrays of numbers that protobufjs builds. It knows one
// layout only, and leaves any other record to protobufjs. Property tests check that both give the same result.

/** A field's key is its number, times 8, plus its wire type. */
const EVENT = { wallTime: 0x09, step: 0x10, summary: 0x2a } as const;
const SUMMARY = { value: 0x0a } as const;
const VALUE = { tag: 0x0a, histogram: 0x2a } as const;
const HISTOGRAM = { min: 0x09, max: 0x11, num: 0x19, sum: 0x21, squares: 0x29, limits: 0x32, buckets: 0x3a } as const;

/** Seven bytes hold 49 bits, which a double keeps exactly. */
const MAX_VARINT_SCALE = 128 ** 6;
/** TensorFlow's own list has 1,549 edges. Longer ones are rare, and go to protobufjs. */
const MAX_BUCKETS = 4096;

const LIMITS = new Float64Array(MAX_BUCKETS);
const BUCKETS = new Float64Array(MAX_BUCKETS);
const [LIMIT_BYTES, BUCKET_BYTES] = [new Uint8Array(LIMITS.buffer), new Uint8Array(BUCKETS.buffer)];

/** Reads an event that holds one histogram under a known tag, with its fields in the order that all writers use. */
export class HistogramFastPath {
  private readonly tagsByHash = new Map<number, { tag: string; bytes: Uint8Array }>();
  /** The position of the next byte to read. */
  private at = 0;

  constructor(private readonly pool: HistogramPool) {}

  /** Accepts this tag from now on. `bytes` are the tag as written, and must not change afterwards. */
  learn(tag: string, bytes: Uint8Array): void {
    this.tagsByHash.set(hashOf(bytes, 0, bytes.length), { tag, bytes });
  }

  /** Adds the histogram to the pool; or adds nothing and returns false, leaving the event to protobufjs. */
  read(bytes: Uint8Array, view: DataView, start: number, end: number, byteOffset: number): boolean {
    if (this.tagsByHash.size === 0) return false;
    this.at = start;
    const wallTime = this.double(bytes, view, EVENT.wallTime, end);
    const step = bytes[this.at] === EVENT.step ? this.varintAfterKey(bytes, end) : 0;
    if (step < 0 || this.endOf(bytes, EVENT.summary, end) !== end) return false;
    if (this.endOf(bytes, SUMMARY.value, end) !== end) return false;
    const tag = this.knownTag(bytes, this.endOf(bytes, VALUE.tag, end));
    if (tag === undefined || this.endOf(bytes, VALUE.histogram, end) !== end) return false;
    const min = this.double(bytes, view, HISTOGRAM.min, end);
    const max = this.double(bytes, view, HISTOGRAM.max, end);
    this.double(bytes, view, HISTOGRAM.num, end);
    this.double(bytes, view, HISTOGRAM.sum, end);
    this.double(bytes, view, HISTOGRAM.squares, end);
    const limits = this.copyDoubles(bytes, HISTOGRAM.limits, end, LIMIT_BYTES);
    const buckets = limits < 0 ? -1 : this.copyDoubles(bytes, HISTOGRAM.buckets, end, BUCKET_BYTES);
    if (buckets < 0 || this.at !== end) return false;
    const histogram = legacyHistogramOf(min, max, LIMITS.subarray(0, limits), BUCKETS.subarray(0, buckets));
    this.pool.add({ tag, step, wallTime, byteOffset }, histogram);
    return true;
  }

  /** Reads the double with this key if it comes next. Protobuf leaves out a field that is 0. */
  private double(bytes: Uint8Array, view: DataView, key: number, end: number): number {
    if (this.at + 9 > end || bytes[this.at] !== key) return 0;
    this.at += 9;
    return view.getFloat64(this.at - 8, true);
  }

  /** Skips a field's key and reads the varint after it. -1 if that is cut short or too large. */
  private varintAfterKey(bytes: Uint8Array, end: number): number {
    let value = 0;
    for (let scale = 1; ++this.at < end && scale <= MAX_VARINT_SCALE; scale *= 128) {
      value += (bytes[this.at] & 0x7f) * scale;
      if (bytes[this.at] >= 0x80) continue;
      this.at++;
      return value;
    }
    return -1;
  }

  /** Enters the field with this key, and returns where it ends. -1 if another field comes next, or it passes `end`. */
  private endOf(bytes: Uint8Array, key: number, end: number): number {
    const length = this.at < end && bytes[this.at] === key ? this.varintAfterKey(bytes, end) : -1;
    return length >= 0 && this.at + length <= end ? this.at + length : -1;
  }

  private knownTag(bytes: Uint8Array, end: number): string | undefined {
    const start = this.at;
    const known = this.tagsByHash.get(hashOf(bytes, start, end));
    if (known?.bytes.length !== end - start) return undefined;
    for (let at = start; at < end; at++) if (bytes[at] !== known.bytes[at - start]) return undefined;
    this.at = end;
    return known.tag;
  }

  /** Gives how many there are, or -1. They are copied because they are not aligned where they lie. */
  private copyDoubles(bytes: Uint8Array, key: number, end: number, target: Uint8Array): number {
    const stop = this.endOf(bytes, key, end);
    const length = stop - this.at;
    if (stop < 0 || length % 8 !== 0 || length > target.length) return -1;
    target.set(bytes.subarray(this.at, stop));
    this.at = stop;
    return length / 8;
  }
}

/** FNV-1a, cut to the 30 bits that a `Map` holds without boxing. */
function hashOf(bytes: Uint8Array, start: number, end: number): number {
  let hash = 0x811c9dc5 | 0;
  for (let at = start; at < end; at++) hash = Math.imul(hash ^ bytes[at], 0x01000193);
  return hash >>> 2;
}
