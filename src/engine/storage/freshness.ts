import { checksumOf } from '../../segments/encoding';
import { type FileSummary, MAX_SAMPLE_BYTES } from '../../segments/file-summary';
import { readRange } from '../../sources/open-bytes';
import type { FileEntry, Location, OpenBytes } from '../../sources/source';

// Decides whether a saved summary is still true of its event file. The listing's size, times and inode come first. If
// they leave a doubt, samples decide: checksums of a few ranges of the file, saved with the summary. docs/cache.md has
// the rules as a table.

export type Home = 'cache' | 'index';
export type Verdict = 'same' | 'grown' | 'stale';

const HEAD_BYTES = 2 ** 12;
const TAIL_BYTES = 64;
const MIDDLE_BYTES = 2 ** 16;

/** A gzipped file is judged by its packed bytes. */
export function storedFormOf({ location, size, sizeHint }: FileEntry): { location: Location; size?: number } {
  if (location.kind !== 'gzip') return { location, size };
  return {
    location: location.packed,
    size: location.packedSize ?? (location.packed.kind === 'url' ? undefined : sizeHint),
  };
}

/** Undefined if it takes the samples to tell. */
export function verdictByListing(
  { listed, storedBytes }: FileSummary,
  entry: FileEntry,
  home: Home,
): Verdict | undefined {
  const { size, location } = storedFormOf(entry);
  if (size !== undefined && size < storedBytes) return 'stale';
  // An upload has times and versions of its own.
  if (home === 'index' && location.kind === 'url') return undefined;
  const isSameFile = entry.identity === listed.identity;
  const [modifiedMs, listedMs] = [entry.modifiedMs, listed.modifiedMs];
  const isUntouched =
    isSameFile && entry.version === listed.version && entry.changedMs === listed.changedMs && modifiedMs === listedMs;
  const hasStamp = entry.version !== undefined || modifiedMs !== undefined;
  if (isUntouched)
    return hasStamp && (size === storedBytes || (size === undefined && entry.version !== undefined))
      ? 'same'
      : undefined;
  if (home === 'cache' && !isSameFile) return 'stale';
  if (size !== listed.size) return undefined;
  // The size is the same, but the file was touched. It is trusted only as a copy that kept its modification time, and
  // then only if the samples agree. Some archives keep whole seconds.
  const keptMs = [listedMs ?? NaN, 1000 * Math.floor((listedMs ?? NaN) / 1000)];
  return !isSameFile && keptMs.some((ms) => Math.abs(ms - (modifiedMs ?? NaN)) < 1) ? undefined : 'stale';
}

/** A host is asked for the last bytes and the first, and the disk for all samples. */
export async function verdictBySamples(
  { samples, storedBytes }: Pick<FileSummary, 'samples' | 'storedBytes'>,
  entry: FileEntry,
  open: OpenBytes,
  signal: AbortSignal,
): Promise<Verdict> {
  const { location } = storedFormOf(entry);
  let hasGrown = false;
  for (const { start, length, checksum } of samples.slice(0, location.kind === 'url' ? 2 : undefined)) {
    const isLast = start + length === storedBytes;
    const bytes = await readRange(open, location, { start, end: start + length + Number(isLast) }, signal);
    if (bytes.length < length || checksumOf(bytes.subarray(0, length)) !== checksum) return 'stale';
    hasGrown ||= bytes.length > length;
  }
  if (samples.length === 0) return 'stale';
  return !hasGrown ? 'same' : entry.location.kind === 'gzip' ? 'stale' : 'grown';
}

/**
 * The samples to save, the file's end first. The cache can go by inodes, and needs only that one. An index is copied to
 * other machines, so it also takes the start, and the middle or all of a small file. `lastBytes` are the end as the
 * parser saw it.
 */
export async function samplesOf(
  entry: FileEntry,
  storedBytes: number,
  lastBytes: Uint8Array,
  home: Home,
  open: OpenBytes,
): Promise<FileSummary['samples']> {
  const sampleOf = (start: number, bytes: Uint8Array): FileSummary['samples'][number] => ({
    start,
    length: bytes.length,
    checksum: checksumOf(bytes),
  });
  const isPacked = entry.location.kind === 'gzip';
  const seen = isPacked ? [] : [sampleOf(storedBytes - lastBytes.length, lastBytes)];
  if (home === 'cache') return seen;
  const middle = Math.floor(storedBytes / 2);
  const ranges = [
    ...(isPacked ? [[Math.max(0, storedBytes - TAIL_BYTES), storedBytes]] : []),
    [0, Math.min(HEAD_BYTES, storedBytes)],
    storedBytes <= MAX_SAMPLE_BYTES ? [0, storedBytes] : [middle, middle + MIDDLE_BYTES],
  ];
  const { signal } = new AbortController();
  for (const [start, end] of ranges)
    seen.push(sampleOf(start, await readRange(open, storedFormOf(entry).location, { start, end }, signal)));
  return seen;
}
