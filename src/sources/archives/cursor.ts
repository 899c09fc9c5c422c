import { copyOf, joinBytes } from '../../format/bytes';

/** Reading through a gap this short is quicker than opening the file again. */
const SHORT_GAP_BYTES = 2 ** 20;

/** Reads a stream of chunks by lengths and offsets. */
export class Cursor {
  position = 0;
  private chunks: AsyncIterator<Uint8Array> | undefined;
  private rest: Uint8Array = new Uint8Array();

  /** Without `canSeek`, `chunksFrom` is called once, with 0. */
  constructor(
    private readonly chunksFrom: (start: number) => AsyncIterable<Uint8Array>,
    private readonly canSeek: boolean,
  ) {}

  /** Hands the next `length` bytes to `take`. False if the stream ends first. */
  async pass(length: number, take?: (piece: Uint8Array) => void): Promise<boolean> {
    const end = this.position + length;
    while (this.position < end) {
      if (this.rest.length === 0) {
        this.chunks ??= this.chunksFrom(this.position)[Symbol.asyncIterator]();
        const next = await this.chunks.next();
        if (next.done) return false;
        this.rest = next.value;
      }
      const piece = this.rest.subarray(0, Math.min(this.rest.length, end - this.position));
      this.rest = this.rest.subarray(piece.length);
      this.position += piece.length;
      take?.(piece);
    }
    return true;
  }

  /** Shorter than asked if the stream ends first. */
  async read(length: number): Promise<Uint8Array<ArrayBuffer>> {
    const pieces: Uint8Array[] = [];
    await this.pass(length, (piece) => pieces.push(copyOf(piece)));
    return joinBytes(pieces);
  }

  async peek(length: number): Promise<Uint8Array> {
    const bytes = await this.read(length);
    this.rest = joinBytes([bytes, this.rest]);
    this.position -= bytes.length;
    return bytes;
  }

  /** All that is left, after which the cursor can only be closed. */
  async *remainder(): AsyncGenerator<Uint8Array> {
    if (this.rest.length > 0) yield this.rest;
    this.chunks ??= this.chunksFrom(this.position)[Symbol.asyncIterator]();
    for (let next = await this.chunks.next(); !next.done; next = await this.chunks.next()) yield next.value;
  }

  async moveTo(position: number): Promise<void> {
    const gap = position - this.position;
    if (!this.canSeek || (gap >= 0 && gap <= SHORT_GAP_BYTES)) return void (await this.pass(gap));
    await this.close();
    this.position = position;
  }

  async close(): Promise<void> {
    await this.chunks?.return?.();
    this.chunks = undefined;
    this.rest = new Uint8Array();
  }
}
