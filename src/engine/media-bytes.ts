import type { MediaRef } from '../format/columns/batch';
import type { FileContents, ItemOf } from '../model/file-contents';
import type { EventFile } from '../model/run';
import type { MediaHandle } from '../protocol/items';
import { refuse } from '../protocol/requests';
import { renewingBytes } from '../sources/local/renewing-bytes';
import { whyNotALog } from '../sources/log-content';
import { readRange } from '../sources/open-bytes';
import type { Location } from '../sources/source';
import type { Engine } from './engine';
import { itemsNear } from './storage/pin';

/** Where one encoded image or clip is. */
export interface MediaInFile extends MediaRef {
  fileId: number;
}

const READ_TIMEOUT_MS = 120_000;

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
    if (!file) continue;
    const open = renewingBytes(engine.openBytes, async () => {
      const renewed = await logdir.source.renew?.(file.path);
      // The file's next image starts from the fresh location.
      if (renewed) file.entry = { ...file.entry, location: renewed.location };
      return renewed?.location;
    });
    const timeout = AbortSignal.timeout(READ_TIMEOUT_MS);
    // A browser has few connections to a host, so a read that nobody waits for any more must end.
    const either = signal ? AbortSignal.any([signal, timeout]) : timeout;
    const range = { start: byteOffset, end: byteOffset + byteLength };
    const bytes = await readRange(open, file.entry.location, range, either).catch((error: unknown) => {
      throw timeout.aborted ? new Error(`Reading ${file.path} took over two minutes.`, { cause: error }) : error;
    });
    if (bytes.length < byteLength) throw new Error(`${file.path} is shorter than when it was read. Open it again.`);
    return bytes;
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

  /**
   * Media are sent to clients, so their file must still be a log: the path may now lead to another file, and a forged
   * index can name any.
   */
  private async checkIsLog(location: Location): Promise<void> {
    if ((location.kind === 'gzip' ? location.packed : location).kind !== 'disk') return;
    const refusal = await whyNotALog(this.engine.openBytes, location, AbortSignal.timeout(READ_TIMEOUT_MS));
    if (refusal) refuse('failed', 'Its file is no longer an event log.');
  }
}
