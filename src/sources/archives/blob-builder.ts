import { copyOf } from '../../format/bytes';

const FOLD_BYTES = 2 ** 23;

/** Gathers chunks into a Blob as they come, since a browser can move a Blob's bytes to disk. */
export class BlobBuilder {
  private readonly folded: Blob[] = [];
  private pending: Uint8Array<ArrayBuffer>[] = [];
  private pendingBytes = 0;

  add(chunk: Uint8Array): void {
    this.pending.push(copyOf(chunk));
    this.pendingBytes += chunk.length;
    if (this.pendingBytes < FOLD_BYTES) return;
    this.folded.push(new Blob(this.pending));
    this.pending = [];
    this.pendingBytes = 0;
  }

  build(): Blob {
    return new Blob([...this.folded, ...this.pending]);
  }
}
