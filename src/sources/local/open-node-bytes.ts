import { open, stat } from 'node:fs/promises';
import { openBytes, openGzipped } from '../open-bytes';
import { type OpenBytes, SourceError } from '../source';
import { returnBuffer, takeBuffer } from './buffer-pool';

export const openNodeBytes: OpenBytes = async (location, range, signal) => {
  if (location.kind === 'gzip') return openGzipped(openNodeBytes, location, range, signal);
  if (location.kind !== 'disk') return openBytes(location, range, signal);
  const { path } = location;
  const { size } = await stat(path).catch((error: unknown) => {
    throw diskError(path, error);
  });
  // Stopping at the size reported keeps the two in step while a job appends.
  return { chunks: readDisk(path, range.start, Math.min(size, range.end ?? size), signal), isSeekable: true, size };
};

async function* readDisk(path: string, start: number, end: number, signal: AbortSignal): AsyncGenerator<Uint8Array> {
  const fail = (error: unknown): never => {
    throw diskError(path, error);
  };
  const file = await open(path).catch(fail);
  const buffer = new Uint8Array(takeBuffer());
  try {
    for (let at = start; at < end;) {
      signal.throwIfAborted();
      const { bytesRead } = await file.read(buffer, 0, Math.min(buffer.length, end - at), at).catch(fail);
      if (bytesRead === 0) return;
      at += bytesRead;
      yield buffer.subarray(0, bytesRead);
    }
  } finally {
    returnBuffer(buffer.buffer);
    await file.close();
  }
}

export function diskError(path: string, error: unknown): SourceError {
  const code = (error as NodeJS.ErrnoException).code;
  if (code === 'ENOENT' || code === 'ENOTDIR') {
    return new SourceError({ kind: 'not-found', cause: `${path} does not exist.`, cure: 'Check the path.' });
  }
  if (code === 'EACCES' || code === 'EPERM') {
    return new SourceError({ kind: 'unreadable', cause: `You may not read ${path}.`, cure: 'Check its permissions.' });
  }
  const cause = `${path} could not be read (${code ?? String(error)}).`;
  return new SourceError({ kind: 'unreadable', cause, cure: 'Check the path and the disk, then try again.' });
}
