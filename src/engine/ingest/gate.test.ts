import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { scalarLog, span } from '../../format/testing/write-log';
import { memoryEngine, MemoryLogdir, openMemory, stepsOf } from '../testing/memory-logdir';
import { LONGEST_HOLD_MS } from './gate';
import { ParserPool } from './parser-pool';
import { serveParseJobs, ThreadParser } from './thread-parser';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

async function heldLoad() {
  const parser = new ThreadParser((onMessage) => ({ post: serveParseJobs(openMemory, onMessage), terminate() {} }));
  parser.start();
  parser.setHeld(true);
  const engine = memoryEngine({ pool: new ParserPool([parser]) });
  const { loaded } = engine.open(new MemoryLogdir({ tfevents: scalarLog(span(0, 5)) }));
  await vi.advanceTimersByTimeAsync(LONGEST_HOLD_MS - 1);
  expect(engine.status()).toMatchObject([{ isLoading: true, bytesRead: 0 }]);
  return { parser, engine, loaded };
}

it('holds a parser back until it is let go', async () => {
  const { parser, engine, loaded } = await heldLoad();
  parser.setHeld(false);
  await loaded;
  expect(stepsOf(engine)).toEqual({ logs: span(0, 5) });
});

it('does not keep a cancelled load waiting', async () => {
  const { engine, loaded } = await heldLoad();
  engine.cancel();
  await loaded;
  expect(engine.status()).toMatchObject([{ isLoading: false, wasCancelled: true }]);
});

it('lets go by itself, however often it is asked to hold', async () => {
  const { parser, engine, loaded } = await heldLoad();
  parser.setHeld(true);
  await vi.advanceTimersByTimeAsync(1);
  await loaded;
  expect(stepsOf(engine)).toEqual({ logs: span(0, 5) });
});
