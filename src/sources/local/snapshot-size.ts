import { readAll, readRange } from '../open-bytes';
import type { Location, OpenBytes } from '../source';

const SAMPLES = 64;
const SAMPLE_BYTES = 2 ** 17;
/** Base64 takes four characters for three bytes, and gzip can add a little. */
const MOST_GROWTH = 1.34;
/** A short sample packs a little worse than its file. */
const SAMPLE_BIAS = 0.95;

export interface SizedFile {
  location: Location;
  /** 0 if it is not known. */
  bytes: number;
  open: OpenBytes;
}

export async function gzipped(blob: Blob): Promise<Uint8Array> {
  return new Uint8Array(await new Response(blob.stream().pipeThrough(new CompressionStream('gzip'))).arrayBuffer());
}

/**
 * About what the files would take in a snapshot, if that is clearly more than `roomBytes`. Logs pack to anything from a
 * tenth to the whole, so it packs samples from all over them. A near case is left to the packing itself.
 */
export async function sizeIfTooLarge(
  files: readonly SizedFile[],
  roomBytes: number,
  signal: AbortSignal,
): Promise<number | undefined> {
  const total = files.reduce((sum, { bytes }) => sum + bytes, 0);
  if (total * MOST_GROWTH <= roomBytes) return undefined;
  const ratios: number[] = [];
  let [before, taken] = [0, 0];
  const nextPlace = (): number => ((taken + 0.5) * total) / SAMPLES;
  for (const file of files) {
    for (; nextPlace() < before + file.bytes; taken++)
      ratios.push(await ratioNear(file, nextPlace() - before, signal).catch(() => (signal.throwIfAborted(), 0)));
    before += file.bytes;
  }
  const mean = ratios.reduce((sum, ratio) => sum + ratio, 0) / SAMPLES;
  const standardError = Math.hypot(...ratios.map((ratio) => ratio - mean)) / SAMPLES;
  const sizeAt = (ratio: number): number => (4 / 3) * ratio * total;
  return sizeAt(SAMPLE_BIAS * (mean - 2 * standardError)) > roomBytes ? sizeAt(mean) : undefined;
}

async function ratioNear({ location, bytes, open }: SizedFile, offset: number, signal: AbortSignal): Promise<number> {
  const first = await open(location, { start: 0, end: SAMPLE_BYTES }, signal);
  let sample = await readAll(first);
  // Without ranges, any other sample would cost all that comes before it.
  const start = first.isSeekable ? Math.floor(Math.min(offset, bytes - SAMPLE_BYTES)) : 0;
  if (start > 0) sample = await readRange(open, location, { start, end: start + SAMPLE_BYTES }, signal);
  return sample.length > 0 ? (await gzipped(new Blob([sample]))).length / sample.length : 0;
}
