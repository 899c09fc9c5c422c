import { textOf, viewOf } from '../format/bytes';
import { maskedCrc } from '../format/records/crc32c';
import { HEADER_BYTES } from '../format/records/records';

// What a file is, by its name or by its first bytes. Every path has `/` between its segments.

const ARCHIVE_ENDING = /\.(zip|tar|tgz|tar\.gz)$/i;
/** PyTorch checkpoints are often named like tar files, and are not. */
const CHECKPOINT_ENDING = /\.(pth|pt|ckpt)\.tar$/i;

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

/** What macOS leaves beside real files. */
export function isFinderLitter(path: string): boolean {
  return /(^|\/)(__MACOSX(\/|$)|\._[^/]*$|\.DS_Store$)/.test(path);
}

export function isEventFile(path: string): boolean {
  return baseName(path).includes('tfevents') && !isFinderLitter(path);
}

export function isGzippedEventFile(path: string): boolean {
  return /\.gz$/i.test(path) && isEventFile(path) && !ARCHIVE_ENDING.test(path);
}

/** A zip or tar file, or a gzipped event file. */
export function isArchive(path: string): boolean {
  if (isFinderLitter(path) || CHECKPOINT_ENDING.test(path)) return false;
  return ARCHIVE_ENDING.test(path) || isGzippedEventFile(path);
}

export function withoutArchiveEnding(path: string): string {
  return path.replace(ARCHIVE_ENDING, '');
}

export function isProjectorConfig(path: string): boolean {
  return baseName(path) === 'projector_config.pbtxt' && !isFinderLitter(path);
}

/** As PyTorch's handler for TensorBoard names them. */
export function isNamedAsTrace(path: string): boolean {
  return /\.pt\.trace\.json(\.gz)?$/.test(path) && !isFinderLitter(path);
}

/** TensorFlow's and JAX's own profiles. */
export function isUndrawnProfile(path: string): boolean {
  return /\.xplane\.pb$|(^|\/)plugins\/profile\//.test(path) && !isNamedAsTrace(path) && !isFinderLitter(path);
}

/** `export_chrome_trace` takes any name, so only their content shows which of these are traces. */
export function mayBeTrace(path: string): boolean {
  return /\.json(\.gz)?$/i.test(path) && /trace|prof|kineto|rank[-_]?\d[^/]*$/i.test(path) && !isFinderLitter(path);
}

export function mayBeArtifact(path: string): boolean {
  return mayBeTrace(path) || isProjectorConfig(path) || isUndrawnProfile(path);
}

/** No name in an index has `tfevents`, so TensorBoard passes it by. */
export const INDEX_FOLDER = 'rankboard-index';
export const SUMMARIES_NAME = 'summaries';
/** The summaries of traces. */
export const PROFILES_NAME = 'profiles';

export function isSegmentName(name: string): boolean {
  return /^[0-9a-f]{32}\.segment$/.test(name);
}

export function isIndexFile(path: string): boolean {
  const name = baseName(path);
  return (
    (name === SUMMARIES_NAME || name === PROFILES_NAME || isSegmentName(name)) &&
    `/${path}`.endsWith(`/${INDEX_FOLDER}/${name}`)
  );
}

export const MANIFEST_NAME = 'rankboard.json';

/** Lightning writes one beside each event file. */
export function isSettingsFile(path: string): boolean {
  return baseName(path) === 'hparams.yaml' && !isFinderLitter(path);
}

export function isWorthListing(path: string): boolean {
  if (baseName(path) === MANIFEST_NAME || isSettingsFile(path)) return true;
  return isEventFile(path) || isArchive(path) || mayBeArtifact(path) || isIndexFile(path);
}

/** Enough of a file's start for each of the tests below. */
export const SNIFF_BYTES = 512;

export function startsWithRecord(head: Uint8Array): boolean {
  return head.length >= HEADER_BYTES && maskedCrc(viewOf(head), 0, 8) === viewOf(head).getInt32(8, true);
}

export function isGzip(head: Uint8Array): boolean {
  return head[0] === 0x1f && head[1] === 0x8b && head[2] === 8;
}

export function isZip(head: Uint8Array): boolean {
  return head[0] === 0x50 && head[1] === 0x4b && head[2] < 9;
}

export function looksPacked(head: Uint8Array): boolean {
  return isGzip(head) || isZip(head) || textOf(head.subarray(257, 262)) === 'ustar';
}
