import { isGzip, SNIFF_BYTES } from '../event-files';
import { type ByteRange, type ByteStream, type GzipLocation, type OpenBytes, SourceError } from '../source';
import { Budget } from './budget';
import { damagedArchive } from './contents';
import { Cursor } from './cursor';
import { gunzip } from './gzip';

/** Unpacks while it is read, and holds nothing. Any range costs all that comes before it. */
export function openGzip(open: OpenBytes, location: GzipLocation, range: ByteRange, signal: AbortSignal): ByteStream {
  return { chunks: within(range, unpacked(open, location, signal)), isSeekable: false };
}

async function* unpacked(open: OpenBytes, location: GzipLocation, signal: AbortSignal): AsyncGenerator<Uint8Array> {
  const { name, packed, packedSize } = location;
  const budget = new Budget(name);
  async function* packedChunks(): AsyncGenerator<Uint8Array> {
    let received = 0;
    for await (const chunk of (await open(packed, { start: 0 }, signal)).chunks) {
      received += chunk.length;
      budget.read(chunk.length);
      yield chunk;
    }
    // An older copy from a cache must not pass for the listed version.
    if (isPacked && received < (packedSize ?? 0)) {
      const cause = `${name} is shorter than its listing says.`;
      throw new SourceError({ kind: 'host-error', cause, cure: 'Try again.' });
    }
  }
  const cursor = new Cursor(packedChunks, false);
  let isPacked = false;
  try {
    // Hosts and browsers unpack files on the way, and leave them their names.
    isPacked = isGzip(await cursor.peek(SNIFF_BYTES));
    yield* isPacked ? gunzip(cursor.remainder(), budget) : cursor.remainder();
  } catch (error) {
    signal.throwIfAborted();
    throw error instanceof SourceError ? error : new SourceError(damagedArchive(name));
  } finally {
    await cursor.close();
  }
}

async function* within(
  { start, end = Infinity }: ByteRange,
  chunks: AsyncIterable<Uint8Array>,
): AsyncGenerator<Uint8Array> {
  let at = 0;
  for await (const chunk of chunks) {
    const part = chunk.subarray(Math.max(0, start - at), Math.min(chunk.length, end - at));
    at += chunk.length;
    if (part.length > 0) yield part;
    if (at >= end) return;
  }
}
