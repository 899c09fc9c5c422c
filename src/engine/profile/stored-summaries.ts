import { deflateSync, inflateSync } from 'fflate';
import * as v from 'valibot';
import { SUMMARY_VERSION, summarySchema } from '../../analysis/profile/summary';
import { bytesOf, equalBytes, joinBytes, viewOf } from '../../format/bytes';
import { LIMITS } from '../../format/limits';
import {
  arrayIn,
  bytesIn,
  checksumOf,
  DamageError,
  decodeJson,
  encodeJson,
  wholeNumber,
} from '../../segments/encoding';
import { MAX_SAMPLE_BYTES } from '../../segments/file-summary';

// The summaries of a logdir's traces, in a cache or an index. docs/cache.md has the layout.

const HEADER = joinBytes([bytesOf('RBSP'), bytesIn(Uint32Array.of(SUMMARY_VERSION))]);
const BODY_START = HEADER.length + 8;

const sample = v.object({
  start: wholeNumber,
  length: v.pipe(wholeNumber, v.maxValue(MAX_SAMPLE_BYTES)),
  checksum: wholeNumber,
});

/** The cache knows a file by its `stamp`. An index travels, and knows it by its size and its `samples`. */
const stored = v.object({
  path: v.string(),
  stamp: v.optional(v.string()),
  storedBytes: wholeNumber,
  samples: v.pipe(v.array(sample), v.maxLength(4)),
  summary: summarySchema,
});

export type StoredSummary = v.InferOutput<typeof stored>;

export function encodeStored(all: readonly StoredSummary[]): Uint8Array[] {
  const json = encodeJson(all);
  const body = deflateSync(json);
  return [HEADER, bytesIn(Uint32Array.of(json.length, checksumOf(body))), body];
}

/** Throws a `DamageError`. */
export function decodeStored(bytes: Uint8Array): StoredSummary[] {
  if (bytes.length < BODY_START) throw new DamageError('cut short');
  if (!equalBytes(bytes.subarray(0, HEADER.length), HEADER))
    throw new DamageError(viewOf(bytes).getUint32(4, true) === SUMMARY_VERSION ? 'damaged' : 'of a newer version');
  const [[length, checksum], body] = [
    arrayIn(bytes.subarray(HEADER.length, BODY_START), Uint32Array),
    bytes.subarray(BODY_START),
  ];
  if (length > LIMITS.summariesBytes || checksum !== checksumOf(body)) throw new DamageError();
  try {
    const json = inflateSync(body, { out: new Uint8Array(length) });
    if (json.length !== length) throw new DamageError();
    return decodeJson(json, v.array(stored));
  } catch {
    throw new DamageError();
  }
}
