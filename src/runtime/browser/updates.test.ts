import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { memoryEngine, MemoryLogdir } from '../../engine/testing/memory-logdir';
import { scalarLog, span } from '../../format/testing/write-log';
import { Updates } from './updates';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const RANKS = 100;

/** Loads one small file after another at an even pace, and gives the points held at each redraw, and its time. */
async function redrawsOfLoad(msPerFile: (file: number) => number) {
  const files = span(0, RANKS).map((rank) => [`gpu_${rank}/tfevents`, scalarLog([0])]);
  const logdir = new MemoryLogdir(Object.fromEntries(files));
  let [last, started] = [Promise.resolve(), 0];
  logdir.beforeChunk = () => (last = last.then(() => new Promise((done) => setTimeout(done, msPerFile(started++)))));
  const redraws = [];
  const engine = memoryEngine({ onChange: (change) => updates.notice(change) });
  const start = Date.now();
  const updates = new Updates(engine, ({ revision, logdirs: [{ scalarPoints }] }) => {
    if (revision !== undefined && scalarPoints > 0) redraws.push({ points: scalarPoints, ms: Date.now() - start });
  });
  engine.open(logdir);
  // A read gives up its turn through a real message, which fake time does not move.
  while (redraws.at(-1)?.points !== RANKS && Date.now() - start < 60_000) await vi.advanceTimersByTimeAsync(10);
  expect(redraws.at(-1).points).toBe(RANKS);
  return redraws;
}

it('redraws at the first data and at the end of a load, but not shortly before the end', async () => {
  expect(await redrawsOfLoad(() => 20)).toHaveLength(2);
});

it('fills the charts in during a long load', async () => {
  expect((await redrawsOfLoad(() => 100)).length).toBeGreaterThanOrEqual(4);
});

it('does not wait for an end that seemed near and does not come', async () => {
  const redraws = await redrawsOfLoad((file) => (file === RANKS - 1 ? 30_000 : 5));
  expect(redraws.find(({ points }) => points === RANKS - 1).ms).toBeLessThan(4000);
});
