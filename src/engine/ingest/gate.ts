import type { OpenBytes } from '../../sources/source';

/** Whoever shuts a gate may never come back, so it opens by itself. */
export const LONGEST_HOLD_MS = 1000;

/** Holds reads back between two chunks. */
export class Gate {
  private shut: { opened: Promise<void>; open(): void } | undefined;

  setHeld(isHeld: boolean): void {
    if (!isHeld) return this.shut?.open();
    if (this.shut) return;
    let resolve: () => void;
    const opened = new Promise<void>((done) => (resolve = done));
    const open = (): void => {
      clearTimeout(timer);
      this.shut = undefined;
      resolve();
    };
    const timer = setTimeout(open, LONGEST_HOLD_MS);
    this.shut = { opened, open };
  }

  before(openBytes: OpenBytes): OpenBytes {
    return async (...request) => {
      const stream = await openBytes(...request);
      return { ...stream, chunks: this.pass(stream.chunks) };
    };
  }

  private async *pass(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
    for await (const chunk of chunks) {
      if (this.shut) await this.shut.opened;
      yield chunk;
    }
  }
}
