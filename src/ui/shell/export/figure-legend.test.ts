import fc from 'fast-check';
import { expect, it } from 'vitest';
import { layOutLegend, LEGEND_ROW, rowsOf } from './figure-legend';

const entriesOf = (labels: string[]) => labels.map((label) => ({ label, color: 'red' }));
const labelsOf = (labels: string[], width: number, height: number) =>
  layOutLegend(entriesOf(labels), width, height).map(({ label }) => label);

it('leaves names whole where they fit, and else cuts their starts before it leaves any out', () => {
  const names = [0, 1, 2, 3, 4, 5].map((rank) => `experiments/resnet50-imagenet/gpu_${rank}`);
  expect(labelsOf(names, 616, 400)).toEqual(names);
  expect(labelsOf(names, 296, 240)).toEqual(names.map((name) => expect.stringMatching(`^….*${name.slice(-10)}$`)));
});

it('counts the names that do not fit even when cut', () => {
  const names = [0, 1, 2, 3, 4, 5, 6, 7].map((seed) => `seed_${seed}/resnet50-imagenet-bf16/train`);
  const cut = [0, 1, 2, 3, 4].map((seed) => expect.stringMatching(`^seed_${seed}/.*…$`));
  expect(labelsOf(names, 296, 240)).toEqual([...cut, '+3 more']);
});

it('stays within the width and a quarter of the height, and accounts for every entry', () => {
  const side = fc.integer({ min: 176, max: 1200 });
  const labels = fc.array(fc.string({ maxLength: 120, size: 'max' }), { maxLength: 60, size: 'max' });
  fc.assert(
    fc.property(labels, side, side, (labels, width, height) => {
      const placed = layOutLegend(entriesOf(labels), width, height);
      expect(rowsOf(placed) * LEGEND_ROW).toBeLessThanOrEqual(height / 4);
      expect(placed.filter((entry) => entry.x < -1e-9 || entry.x + entry.width > width + 1e-9)).toEqual([]);
      const counted = placed.map(({ label, color }) => (color === 'none' ? parseInt(label) : 1));
      expect(counted.reduce((sum, count) => sum + count, 0)).toBe(labels.length);
    }),
  );
});
