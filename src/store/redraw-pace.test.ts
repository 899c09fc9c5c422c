import { expect, it } from 'vitest';
import { RedrawPace } from './redraw-pace';

/** The times of the redraws during a load, which is polled every 200 ms. `shareAt` gives its progress. */
function redrawsOfLoad(shareAt: (ms: number) => number, drawingMs = 0) {
  const pace = new RedrawPace();
  const times = [];
  for (let ms = 0; shareAt(ms) < 1; ms += 200) {
    const logdirs = [{ bytes: 1000, bytesRead: 1000 * shareAt(ms) }];
    if (!pace.isDue(logdirs, ms, ms <= times.at(-1) + drawingMs)) continue;
    pace.noteRedraw(logdirs, ms);
    times.push(ms);
  }
  return times;
}

it('redraws at the first data of a load, but not shortly before the end', () => {
  expect(redrawsOfLoad((ms) => ms / 2000)).toEqual([0]);
});

it('fills the charts in during a long load, ever less often', () => {
  expect(redrawsOfLoad((ms) => ms / 40_000)).toEqual([0, 1600, 4600, 10_600, 22_600, 34_600]);
});

it('does not wait for an end that seemed near and does not come', () => {
  expect(redrawsOfLoad((ms) => (ms < 30_000 ? Math.min(0.99, ms / 500) : 1))[1]).toBeLessThan(4000);
});

it('redraws less often where that is slow, but does not stop', () => {
  expect(redrawsOfLoad((ms) => ms / 20_000, 1000)).toEqual([0, 5000, 10_000, 16_000]);
  expect(redrawsOfLoad((ms) => ms / 30_000, Infinity)).toEqual([0, 12_000, 24_000]);
});

it('takes a load as long only well after its first charts', () => {
  const pace = new RedrawPace();
  expect(pace.isLong(5000)).toBe(false);
  pace.noteRedraw([], 5000);
  pace.noteRedraw([], 5400);
  expect([5450, 5600].map((nowMs) => pace.isLong(nowMs))).toEqual([false, true]);
});
