import { type ByteRange, type ByteStream, SourceError } from '../source';
import { returnBuffer, takeBuffer } from './buffer-pool';

type Reader = ReadableStreamBYOBReader | ReadableStreamDefaultReader<Uint8Array<ArrayBuffer>>;

/** Chromium can collect a reader that only its own pending read holds, and the read then never ends. */
const openReaders = new Set<Reader>();

export function openBlob(blob: Blob, range: ByteRange, signal: AbortSignal): ByteStream {
  return { chunks: readBlob(blob, range, signal), isSeekable: true, size: blob.size };
}

async function* readBlob(blob: Blob, { start, end }: ByteRange, signal: AbortSignal): AsyncGenerator<Uint8Array> {
  const stop = Math.min(end ?? Infinity, blob.size);
  if (start >= stop) return;
  const stream = (start === 0 && stop === blob.size ? blob : blob.slice(start, stop)).stream();
  const reader = readerOf(stream);
  let buffer = takeBuffer();
  let unread = stop - start;
  openReaders.add(reader);
  try {
    while (unread > 0) {
      signal.throwIfAborted();
      const { done, value } = await reader.read(new Uint8Array(buffer)).catch(() => {
        throw changedError();
      });
      if (done) throw changedError();
      if (buffer.byteLength === 0) buffer = value.buffer;
      unread -= value.length;
      yield value;
    }
  } finally {
    returnBuffer(buffer);
    reader
      .cancel()
      .catch(() => undefined)
      .finally(() => openReaders.delete(reader));
  }
}

/**
 * A BYOB reader detaches the buffer that it is offered, and hands it back filled. Safari 17 has none for blobs, and its
 * default reader ignores the buffer.
 */
function readerOf(stream: ReadableStream<Uint8Array<ArrayBuffer>>): Reader {
  try {
    return stream.getReader({ mode: 'byob' });
  } catch {
    return stream.getReader();
  }
}

/** Browsers report this as a `TypeError`, a `NotReadableError` or an early end, and give no other reason. */
function changedError(): SourceError {
  return new SourceError({
    kind: 'file-changed',
    cause: 'The file has changed or moved since it was opened.',
    cure: 'Open it again. To follow a running job, drop its folder on the page.',
  });
}
