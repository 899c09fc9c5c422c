import { copyOf, joinBytes } from '../format/bytes';
import type { MediaRef } from '../format/columns/batch';
import { SourceError } from '../sources/source';
import type { Engine } from './engine';

/** Names one encoded image or clip, for a later read. */
export interface MediaHandle extends MediaRef {
  fileId: number;
}

const READ_TIMEOUT_MS = 120_000;
const MAX_RENEWALS = 3;

export async function readMedia(engine: Engine, handle: MediaHandle): Promise<Uint8Array<ArrayBuffer>> {
  const { fileId, byteOffset, byteLength, blob } = handle;
  if (blob) return new Uint8Array(await blob.arrayBuffer());
  if (byteLength === 0) return new Uint8Array(0);
  for (const logdir of engine.logdirs) {
    const file = logdir.fileWithId(fileId);
    for (let renewals = 0; file; renewals++) {
      try {
        const range = { start: byteOffset, end: byteOffset + byteLength };
        const { chunks } = await engine.openBytes(file.entry.location, range, AbortSignal.timeout(READ_TIMEOUT_MS));
        const parts: Uint8Array[] = [];
        for await (const chunk of chunks) parts.push(copyOf(chunk));
        const bytes = joinBytes(parts);
        if (bytes.length < byteLength) throw new Error(`${file.path} is shorter than when it was read. Open it again.`);
        return bytes;
      } catch (error) {
        const isStale = error instanceof SourceError && error.failure.kind === 'file-changed';
        const renewed = isStale && renewals < MAX_RENEWALS ? await logdir.source.renew?.(file.path) : undefined;
        if (!renewed) throw error;
        file.entry = { ...file.entry, location: renewed.location };
      }
    }
  }
  throw new Error('Its file is no longer open.');
}
