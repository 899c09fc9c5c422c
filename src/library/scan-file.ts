import { joinBytes } from '../format/bytes';
import { decodeEvent } from '../format/decode/decode-value';
import type { Event } from '../format/decode/proto';
import { diagnoseHead, HEAD_BYTES } from '../format/records/diagnose-head';
import { HEADER_BYTES, RecordScanner } from '../format/records/records';
import { failureOf } from '../sources/source';
import { report, unreadableFile, unreadStretch } from './problems';
import type { ReadingProblem, ReadOptions } from './types';

/** A chunk is decoded this much at a time, so that few items are held however large the chunks are. */
const STEP_BYTES = 2 ** 16;

/** Adds an event's items to `items`. The event and its payload are valid only during the call. */
export type Collect<Item> = (items: Item[], event: Event, payload: Uint8Array, offset: number) => void;

/** The items of one file, a few at a time. A problem is reported after the items that come before it. */
export async function* scanFile<Item>(
  file: string,
  chunks: AsyncIterable<Uint8Array>,
  collect: Collect<Item>,
  options: ReadOptions,
): AsyncGenerator<Item[]> {
  let items: Item[] = [];
  const ready: (Item[] | ReadingProblem)[] = [];
  const addProblem = (problem: ReadingProblem): void => {
    ready.push(items, problem);
    items = [];
  };
  function* deliver(): Generator<Item[]> {
    const due = [...ready.splice(0), items.splice(0)];
    for (const next of due) {
      options.signal?.throwIfAborted();
      if (Array.isArray(next)) yield next;
      else report(next, options);
    }
  }
  const scanner = new RecordScanner({
    record(bytes, _view, start, end, payloadOffset) {
      const payload = bytes.subarray(start, end);
      const event = decodeEvent(payload);
      if (event) collect(items, event, payload, payloadOffset - HEADER_BYTES);
      return event !== undefined;
    },
    problem: (problem) => addProblem(unreadStretch(file, problem)),
  });

  let head = new Uint8Array(0);
  let received = 0;
  for await (const chunk of untilFailure(chunks)) {
    if (!(chunk instanceof Uint8Array)) {
      addProblem(unreadableFile(file, scanner.state.byteOffset, failureOf(chunk.error)));
      return yield* deliver();
    }
    if (head.length < HEAD_BYTES) head = joinBytes([head, chunk.subarray(0, HEAD_BYTES)]);
    received += chunk.length;
    for (let at = 0; at < chunk.length; at += STEP_BYTES) {
      scanner.push(chunk.subarray(at, at + STEP_BYTES));
      yield* deliver();
    }
  }
  const trailing = scanner.finish();
  const kind = scanner.firstRecordAt === undefined ? diagnoseHead(head) : undefined;
  for (const problem of kind ? [{ kind, byteOffset: 0, unreadBytes: received }] : trailing) {
    addProblem(unreadStretch(file, problem));
  }
  yield* deliver();
}

/** Keeps the stream's own failure apart from what the caller's code throws. */
async function* untilFailure(chunks: AsyncIterable<unknown>): AsyncGenerator<Uint8Array | { error: unknown }> {
  try {
    for await (const chunk of chunks) {
      if (!ArrayBuffer.isView(chunk)) throw new TypeError('The stream gives text, not bytes. Open it with no encoding');
      yield new Uint8Array(chunk.buffer, chunk.byteOffset, chunk.byteLength);
    }
  } catch (error) {
    yield { error };
  }
}
