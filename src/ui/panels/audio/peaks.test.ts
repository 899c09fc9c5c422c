import { expect, it, vi } from 'vitest';
import { outlineOf, peaksOf } from './peaks';

it('keeps a one-sample click in either channel of a long clip, and pauses on the way', async () => {
  const [left, right] = [new Float32Array(3e6), new Float32Array(3e6)];
  [left[0], right[3e6 - 1]] = [0.5, -1];
  const pause = vi.fn(async () => {});
  const { low, high } = await peaksOf([left, right], 4, pause);
  expect([[...low], [...high]]).toEqual([
    [0, 0, 0, -1],
    [0.5, 0, 0, 0],
  ]);
  expect(pause).toHaveBeenCalled();
});

it('outlines a clip with fewer samples than stretches, within full scale', async () => {
  expect(outlineOf(await peaksOf([Float32Array.of(3)], 2, async () => {}))).toBe(
    'M0.5 -1.000L1.5 -1.000L1.5 0.000L0.5 0.000Z',
  );
});
