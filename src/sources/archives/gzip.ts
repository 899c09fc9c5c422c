import { Gunzip } from 'fflate';
import { copyOf } from '../../format/bytes';
import type { Budget } from './budget';

/** Deflate grows at most 1,032 times, so this bounds what one step can make before the budget sees it. */
const STEP_BYTES = 2 ** 15;

/** Copies, because an inflater holds on to its input while the chunk's buffer is reused. */
export async function* inSteps(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  for await (const chunk of chunks) {
    for (let at = 0; at < chunk.length; at += STEP_BYTES) yield copyOf(chunk.subarray(at, at + STEP_BYTES));
  }
}

/**
 * Gives all that can be unpacked, and only then throws on damage. `DecompressionStream` drops the bytes before the
 * damage, and in Chromium refuses gzip members joined end to end.
 */
export async function* gunzip(chunks: AsyncIterable<Uint8Array>, budget: Budget): AsyncGenerator<Uint8Array> {
  const made: Uint8Array[] = [];
  const inflater = new Gunzip((piece) => made.push(piece));
  function* push(step: Uint8Array, isLast: boolean): Generator<Uint8Array> {
    let damage: unknown;
    try {
      inflater.push(step, isLast);
    } catch (error) {
      damage = error;
    }
    for (const piece of made.splice(0)) {
      budget.made(piece.length);
      yield piece;
    }
    if (damage) throw damage;
  }
  for await (const step of inSteps(chunks)) yield* push(step, false);
  yield* push(new Uint8Array(), true);
}
