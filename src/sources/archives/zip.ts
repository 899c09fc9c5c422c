import { configure, Reader, ZipReader, type FileEntry } from '@zip.js/zip.js/lib/zip-core-native.js';
import { Unzip, UnzipInflate } from 'fflate';
import pLimit from 'p-limit';
import { viewOf } from '../../format/bytes';
import { SourceError } from '../source';
import type { Contents, MemberWriter } from './contents';
import { Cursor } from './cursor';
import { inSteps } from './gzip';

// zip.js reads a sound zip through its directory, so that unwanted members are never fetched. fflate reads one that was
// cut short, from the front.

const LOCAL_HEADER_BYTES = 30;
const LOCAL_SIGNATURE = 0x04034b50;
const STORED = 0;
/** Stored, deflate, and the deflate64 that Windows uses for large files. */
const METHODS = [STORED, 8, 9];

export interface ZipFile {
  size: number;
  chunksFrom(start: number): AsyncIterable<Uint8Array>;
  /** Where the archive is a Blob, stored members are slices of it. */
  whole?: Blob;
}

/** Keeps one stream open while reads follow each other, so that a hosted member costs one request. */
class CursorReader extends Reader<undefined> {
  readonly cursor: Cursor;
  private readonly limit = pLimit(1);

  constructor(file: ZipFile) {
    super(undefined);
    this.size = file.size;
    this.cursor = new Cursor(file.chunksFrom, true);
  }

  override readUint8Array(start: number, length: number): Promise<Uint8Array<ArrayBuffer>> {
    return this.limit(async () => {
      if (start < 0 || start >= this.size) return new Uint8Array();
      await this.cursor.moveTo(start);
      return this.cursor.read(Math.min(length, this.size - start));
    });
  }

  close(): Promise<void> {
    return this.limit(() => this.cursor.close());
  }
}

export async function readZip(file: ZipFile, contents: Contents, signal: AbortSignal): Promise<void> {
  // This already runs in a worker. Small chunks bound what one step can make before the budget sees it.
  configure({ useWebWorkers: false, chunkSize: 2 ** 16 });
  const reader = new CursorReader(file);
  const passOnUnlessDamage = (error: unknown): undefined => {
    signal.throwIfAborted();
    if (error instanceof SourceError) throw error;
    contents.noteDamage();
  };
  try {
    const options = { strictness: 'tolerant', filenameValidation: 'tolerant', decodeText: utf8 } as const;
    const entries = await new ZipReader(reader, options).getEntries().catch(passOnUnlessDamage);
    entries?.sort((a, b) => a.offset - b.offset);
    // In a cut zip, the last directory to be found may be that of a zip inside it, such as a PyTorch checkpoint.
    if (!entries || entries[0]?.offset > LOCAL_HEADER_BYTES) return await salvage(file, contents);
    for (const entry of entries) {
      const name = withSlashes(entry.filename);
      if (entry.directory || entry.symlink || name.endsWith('/')) continue;
      const path = contents.meet(name, entry.uncompressedSize);
      if (path === undefined) continue;
      if (entry.encrypted) contents.refuse('is protected by a password.', 'Unpack it and open the folder.');
      else await readMember(entry, path).catch(passOnUnlessDamage);
    }
  } finally {
    await reader.close();
  }

  async function readMember(entry: FileEntry, path: string): Promise<void> {
    if (!METHODS.includes(entry.compressionMethod)) {
      return contents.refuse('is packed by a method other than deflate.', 'Unpack it and open the folder.');
    }
    if (file.whole && entry.compressionMethod === STORED) {
      const header = viewOf(await reader.readUint8Array(entry.offset, LOCAL_HEADER_BYTES));
      if (header.getUint32(0, true) !== LOCAL_SIGNATURE) return contents.noteDamage();
      const start = entry.offset + LOCAL_HEADER_BYTES + header.getUint16(26, true) + header.getUint16(28, true);
      const slice = file.whole.slice(Math.min(start, file.size), Math.min(start + entry.compressedSize, file.size));
      contents.budget.read(slice.size);
      contents.budget.made(slice.size);
      return contents.add(path, slice);
    }
    await contents.fill(path, (keep) => {
      const write = (chunk: Uint8Array): void => {
        contents.budget.made(chunk.length);
        keep(chunk);
      };
      return entry.getData(new WritableStream({ write }), { signal });
    });
  }
}

/** A zip that was cut short has lost its directory, but each member still follows a header of its own. */
async function salvage(file: ZipFile, contents: Contents): Promise<void> {
  contents.noteDamage();
  let member: MemberWriter | undefined;
  let limit: unknown;
  const unzip = new Unzip((entry) => {
    member?.close();
    const name = withSlashes(utf8OfLatin1(entry.name));
    const path = name.endsWith('/') ? undefined : contents.meet(name, entry.originalSize);
    const own = (member = path === undefined ? undefined : contents.create(path));
    // fflate hands whatever this callback throws back to it.
    entry.ondata = (error, chunk) => {
      if (error instanceof SourceError) limit ??= error;
      if (error) return;
      contents.budget.made(chunk.length);
      own?.write(chunk);
    };
    entry.start();
  });
  unzip.register(UnzipInflate);
  try {
    for await (const step of inSteps(file.chunksFrom(0))) {
      unzip.push(step);
      if (limit) throw limit;
    }
  } catch (error) {
    if (!(error instanceof SourceError)) member?.close();
    throw error;
  }
  member?.close();
}

function withSlashes(name: string): string {
  return name.replaceAll('\\', '/');
}

/** macOS writes UTF-8 names without the flag that says so. */
function utf8(bytes: Uint8Array): string | undefined {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    return undefined;
  }
}

function utf8OfLatin1(name: string): string {
  const codes = Array.from(name, (character) => character.charCodeAt(0));
  return (codes.every((code) => code < 256) ? utf8(Uint8Array.from(codes)) : undefined) ?? name;
}
