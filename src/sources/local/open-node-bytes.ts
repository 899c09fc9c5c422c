import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { open, realpath, stat } from 'node:fs/promises';
import { NODE_NETWORK } from '../node/node-network';
import { openerOn, openGzipped } from '../open-bytes';
import { type OpenBytes, SourceError } from '../source';
import { returnBuffer, takeBuffer } from './buffer-pool';

interface OpenFile {
  /** Returns the count of bytes read. */
  read(into: Uint8Array, position: number): Promise<number>;
  close(): Promise<void>;
}

interface Disk {
  sizeOf(path: string): Promise<number>;
  open(path: string): Promise<OpenFile>;
}

const WAITING: Disk = {
  sizeOf: async (path) => (await stat(path)).size,
  async open(path) {
    const file = await open(path);
    return {
      read: async (into, position) => (await file.read(into, 0, into.length, position)).bytesRead,
      close: () => file.close(),
    };
  },
};

/** Handing four calls to Node's own threads costs more than parsing a small file. */
const BLOCKING: Disk = {
  sizeOf: async (path) => statSync(path).size,
  async open(path) {
    const file = openSync(path, 'r');
    return {
      read: async (into, position) => readSync(file, into, 0, into.length, position),
      close: async () => closeSync(file),
    };
  },
};

export const openNodeBytes: OpenBytes = opener(WAITING);
/** For a parser's own thread, which has nothing else to do while the disk answers. */
export const openNodeBytesBlocking: OpenBytes = opener(BLOCKING);

function opener(disk: Disk): OpenBytes {
  const openOther = openerOn(NODE_NETWORK);
  const openAny: OpenBytes = async (location, range, signal) => {
    if (location.kind === 'gzip') return openGzipped(openAny, location, range, signal);
    if (location.kind !== 'disk') return openOther(location, range, signal);
    const { path, isReal } = location;
    if (isReal && (await realpath(path).catch(failing(path))) !== path) throw diskError(path, { code: 'ENOENT' });
    const size = await disk.sizeOf(path).catch(failing(path));
    // Stopping at the size reported keeps the two in step while a job appends.
    const end = Math.min(size, range.end ?? size);
    return { chunks: readFile(disk, path, range.start, end, signal), isSeekable: true, size };
  };
  return openAny;
}

async function* readFile(
  disk: Disk,
  path: string,
  start: number,
  end: number,
  signal: AbortSignal,
): AsyncGenerator<Uint8Array> {
  const file = await disk.open(path).catch(failing(path));
  const buffer = new Uint8Array(takeBuffer());
  try {
    for (let at = start; at < end;) {
      signal.throwIfAborted();
      const bytesRead = await file.read(buffer.subarray(0, Math.min(buffer.length, end - at)), at).catch(failing(path));
      if (bytesRead === 0) return;
      at += bytesRead;
      yield buffer.subarray(0, bytesRead);
    }
  } finally {
    returnBuffer(buffer.buffer);
    await file.close();
  }
}

function failing(path: string): (error: unknown) => never {
  return (error) => {
    throw diskError(path, error);
  };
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
