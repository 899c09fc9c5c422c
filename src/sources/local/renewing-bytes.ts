import { equalBytes, joinBytes } from '../../format/bytes';
import { type ByteRange, failureOf, type Location, type OpenBytes } from '../source';

/** Renewals in a row that bring no new byte. */
const MAX_RENEWALS = 5;
/** A resumed read asks again for this many bytes, to notice a file that was replaced meanwhile. */
const OVERLAP_BYTES = 64;

/** For one dropped file, which can no longer be read once a job appends to it: reads on through a fresh one. */
export function renewingBytes(open: OpenBytes, renew: () => Promise<Location | undefined>): OpenBytes {
  let renewed: Location | undefined;

  async function* chunksOf(
    first: Location,
    { start, end }: ByteRange,
    signal: AbortSignal,
  ): AsyncGenerator<Uint8Array> {
    let [next, tail] = [start, new Uint8Array(0)];
    for (let renewals = 0; ; renewals++) {
      try {
        for await (const chunk of (await open(renewed ?? first, { start: next, end }, signal)).chunks) {
          [next, renewals] = [next + chunk.length, 0];
          tail = joinBytes([tail, chunk.subarray(-OVERLAP_BYTES)]).slice(-OVERLAP_BYTES);
          yield chunk;
        }
        return;
      } catch (error) {
        if (failureOf(error).kind !== 'file-changed' || renewals >= MAX_RENEWALS) throw error;
        renewed = await renew();
        if (!renewed || (await differs(renewed, tail, next))) throw error;
      }
    }
  }

  return async (location, range, signal) =>
    location.kind === 'blob'
      ? { chunks: chunksOf(location, range, signal), isSeekable: true }
      : open(location, range, signal);
}

/** A file that cannot be read has grown again, which the next try finds out. */
async function differs(location: Location, tail: Uint8Array, end: number): Promise<boolean> {
  if (location.kind !== 'blob') return true;
  const bytes = await location.blob
    .slice(end - tail.length, end)
    .arrayBuffer()
    .catch(() => undefined);
  return bytes !== undefined && !equalBytes(new Uint8Array(bytes), tail);
}
