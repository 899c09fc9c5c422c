import { expect, it } from 'vitest';
import { isFlattened } from './flattened';

function flattens(valueAt: (step: number) => number): boolean {
  const x = Float64Array.from({ length: 1000 }, (_, step) => step);
  const y = x.map(valueAt);
  return isFlattened([[{ x, y }]], [0, 999], [Math.min(...y), Math.max(...y)]);
}

it('finds a curve that one spike or its first steps flatten', () => {
  expect(flattens((step) => (step === 615 ? 70 : 2 - step / 1000))).toBe(true);
  expect(flattens((step) => 0.1 + 50 / (1 + step))).toBe(true);
});

it('leaves alone a curve that fills its axis, or that a log axis would cut', () => {
  expect(flattens((step) => 3 + 8 / (1 + step / 50))).toBe(false);
  expect(flattens((step) => 1 + step)).toBe(false);
  expect(flattens((step) => (step === 615 ? 70 : step % 2))).toBe(false);
});
