import { diagnoseHead } from '../../format/records/diagnose-head';
import { baseName, isEventFile, isGzip, isZip, startsWithRecord, withoutArchiveEnding } from '../event-files';
import { readAll } from '../open-bytes';
import { type FileEntry, type Location, type OpenBytes, SourceError } from '../source';
import { BlobBuilder } from './blob-builder';
import { Budget } from './budget';
import { Contents } from './contents';
import { Cursor } from './cursor';
import { gunzip } from './gzip';
import { BLOCK_BYTES, isTarHeader, readTar } from './tar';
import type { ZipFile } from './zip';

export interface Unpacked {
  /** A `folder` has members of its own, a `gzip` has one under the file's path, and `plain` is not packed after all. */
  form: 'folder' | 'gzip' | 'plain';
  contents: Contents;
}

export interface UnpackOptions {
  open: OpenBytes;
  signal: AbortSignal;
  /** Called with the bytes that each step adds to what is held in memory. */
  onKept(bytes: number): void;
  /** The members to keep, in place of the usual ones. */
  only?: ReadonlySet<string>;
}

/** What files that are not archives most often turn out to be. */
const IMPOSTORS: Record<string, [predicate: string, cure: string]> = {
  'empty-file': ['is empty.', 'Copy or download it again.'],
  'lfs-pointer': ['is a Git LFS pointer, not the archive itself.', 'Run "git lfs pull".'],
  'html-page': ['is a web page, not an archive: perhaps a sign-in or an error page.', 'Download it again.'],
};

/**
 * Reads an archive's members. Its content decides the format, not its name, since hosts and browsers unpack and rename
 * files on the way. An archive inside another counts against the budget `outer`.
 */
export async function unpack(file: FileEntry, options: UnpackOptions, outer?: Budget): Promise<Unpacked> {
  const { open, signal, onKept } = options;
  const name = baseName(file.path);
  const budget = outer ?? new Budget(name, file.size, onKept);
  const contents = new Contents(name, budget, options.only);
  const isNamedAsFolder = withoutArchiveEnding(name) !== name;
  let location = file.location;
  let form: Unpacked['form'] = 'folder';

  async function* chunksOf(from: Location, start: number): AsyncGenerator<Uint8Array> {
    for await (const chunk of (await open(from, { start }, signal)).chunks) {
      if (!outer) budget.read(chunk.length);
      yield chunk;
    }
  }
  const chunksFrom = (start: number): AsyncGenerator<Uint8Array> => chunksOf(location, start);
  const whole = (): Blob | undefined => (location.kind === 'blob' ? location.blob : undefined);

  async function using(cursor: Cursor, read: (cursor: Cursor) => Promise<void>): Promise<void> {
    await read(cursor).finally(() => cursor.close());
  }

  async function readGzip(): Promise<void> {
    const unpacked = gunzip(chunksFrom(0), budget);
    await using(new Cursor(() => unpacked, false), async (cursor) => {
      const head = isEventFile(name) && !isNamedAsFolder ? undefined : await cursor.peek(BLOCK_BYTES);
      if (!head || startsWithRecord(head)) {
        form = 'gzip';
        await contents.fill(file.path, (write) => cursor.pass(Infinity, write));
      } else if (isTarHeader(head) || head.every((byte) => byte === 0)) {
        await readTar(cursor, contents);
      } else if (isNamedAsFolder) {
        contents.refuse('is gzipped, but holds no tar archive.', 'Check how it was made.');
      }
    });
  }

  /** A zip is read from its end, so a host that cannot say where that is must send all of it first. */
  async function zipFile(size: number | undefined, isSeekable: boolean): Promise<ZipFile> {
    if (size !== undefined && isSeekable) return { size, chunksFrom, whole: whole() };
    const builder = new BlobBuilder();
    for await (const chunk of chunksFrom(0)) {
      budget.kept(chunk.length);
      builder.add(chunk);
    }
    const blob = builder.build();
    location = { kind: 'blob', blob };
    return { size: blob.size, chunksFrom, whole: blob };
  }

  try {
    const first = await open(location, { start: 0, end: BLOCK_BYTES }, signal);
    const head = await readAll(first);
    if (isGzip(head)) {
      await readGzip();
    } else if (isTarHeader(head)) {
      await using(new Cursor(chunksFrom, first.isSeekable), (cursor) => readTar(cursor, contents, whole()));
    } else if (isZip(head)) {
      const { readZip } = await import('./zip');
      await readZip(await zipFile(first.size ?? file.size, first.isSeekable), contents, signal);
    } else if (isNamedAsFolder && !startsWithRecord(head)) {
      contents.refuse(
        ...(IMPOSTORS[diagnoseHead(head) ?? ''] ?? ['is not a zip or tar archive.', 'Check how it was made.']),
      );
    } else {
      form = 'plain';
    }
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof SourceError) contents.failure = error.failure;
    else contents.noteDamage();
  }
  return { form, contents };
}
