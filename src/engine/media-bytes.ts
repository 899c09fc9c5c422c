import { copyOf, joinBytes } from '../format/bytes';
import type { MediaRef } from '../format/columns/batch';
import type { FileContents } from '../model/file-contents';
import type { ItemOf } from '../model/file-contents';
import type { EventFile } from '../model/run';
import type { MediaHandle } from '../protocol/items';
import { refuse } from '../protocol/requests';
import { whyNotALog } from '../sources/log-content';
import { type Location, SourceError } from '../sources/source';
import type { Engine } from './engine';
import { itemsNear } from './storage/pin';

/** Where one encoded image or clip is. */
export interface MediaInFile extends MediaRef {
  fileId: number;
}

const READ_TIMEOUT_MS = 120_000;
const MAX_RENEWALS = 3;

export async function readMedia(
  engine: Engine,
  handle: MediaInFile,
  signal?: AbortSignal,
): Promise<Uint8Array<ArrayBuffer>> {
  const { fileId, byteOffset, byteLength, blob } = handle;
  if (blob) return new Uint8Array(await blob.arrayBuffer());
  if (byteLength === 0) return new Uint8Array(0);
  for (const logdir of engine.logdirs) {
    const file = logdir.fileWithId(fileId);
    for (let renewals = 0; file; renewals++) {
      const timeout = AbortSignal.timeout(READ_TIMEOUT_MS);
      try {
        const range = { start: byteOffset, end: byteOffset + byteLength };
        // A browser has few connections to a host, so a read that nobody waits for must give its own back.
        const either = signal ? AbortSignal.any([signal, timeout]) : timeout;
        const { chunks } = await engine.openBytes(file.entry.location, range, either);
        const parts: Uint8Array[] = [];
        for await (const chunk of chunks) parts.push(copyOf(chunk));
        const bytes = joinBytes(parts);
        if (bytes.length < byteLength) throw new Error(`${file.path} is shorter than when it was read. Open it again.`);
        return bytes;
      } catch (error) {
        if (timeout.aborted) throw new Error(`Reading ${file.path} took over two minutes.`, { cause: error });
        const isStale = error instanceof SourceError && error.failure.kind === 'file-changed';
        const renewed = isStale && renewals < MAX_RENEWALS ? await logdir.source.renew?.(file.path) : undefined;
        if (!renewed) throw error;
        file.entry = { ...file.entry, location: renewed.location };
      }
    }
  }
  throw new Error('Its file is no longer open.');
}

/** Gives images and clips the handles by which a client asks for their bytes. */
export class MediaIndex {
  private readonly names = new WeakMap<FileContents, string>();
  private named = 0;

  constructor(
    private readonly engine: Engine,
    private readonly epoch: string,
  ) {}

  handlesOf({ contents }: EventFile, { kind, tag, byteOffset, files }: ItemOf<'image' | 'audio'>): MediaHandle[] {
    // A file that is read again from its start has new contents, and so its old handles lead nowhere.
    const file = this.names.get(contents) ?? `${this.epoch}.${this.named++}`;
    this.names.set(contents, file);
    return files.map((_, index) => ({ file, kind, tag, byteOffset, index }));
  }

  async read(
    { file: name, kind, tag, byteOffset, index }: MediaHandle,
    signal?: AbortSignal,
  ): Promise<Uint8Array<ArrayBuffer>> {
    const file = this.engine.files.find(({ contents }) => this.names.get(contents) === name);
    const item = file && (await itemsNear(file, kind, tag, byteOffset)).find((each) => each.byteOffset === byteOffset);
    const media = item && 'files' in item ? item.files[index] : undefined;
    if (!file || !media) return refuse('outdated', 'Its file is no longer open.');
    return this.bytesOf(file, media, signal);
  }

  async bytesOf({ id }: EventFile, media: MediaRef, signal?: AbortSignal): Promise<Uint8Array<ArrayBuffer>> {
    const file = this.engine.files.find((each) => each.id === id) ?? refuse('outdated', 'Its file is no longer open.');
    if (!media.blob) await this.checkIsLog(file.entry.location);
    return readMedia(this.engine, { ...media, fileId: file.id }, signal);
  }

  /** A path may have come to lead to another file since it was read, and an index can claim media in any. */
  private async checkIsLog(location: Location): Promise<void> {
    if ((location.kind === 'gzip' ? location.packed : location).kind !== 'disk') return;
    const refusal = await whyNotALog(this.engine.openBytes, location, AbortSignal.timeout(READ_TIMEOUT_MS));
    if (refusal) refuse('failed', 'Its file is no longer an event log.');
  }
}
