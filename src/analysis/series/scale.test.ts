import fc from 'fast-check';
import { expect, it } from 'vitest';
import { drawableRange, fractionOn, valueOn } from './scale';

it('is a true logarithm below 1', () => {
  const scale = { range: [1e-6, 1e-2], isLog: true };
  expect([1e-5, 1e-4].map(fractionOn(scale))).toEqual([expect.closeTo(0.25, 12), expect.closeTo(0.5, 12)]);
  expect(valueOn(scale, 0.75)).toBeCloseTo(1e-3, 15);
});

it('gives any finite values a finite range, and a place within it', () => {
  const anyValue = fc.double({ noNaN: true, noDefaultInfinity: true });
  const examples = [Number.MAX_VALUE, Number.MIN_VALUE].flatMap((value) => [
    [value, value, true],
    [value, value, false],
  ]);
  fc.assert(
    fc.property(anyValue, anyValue, fc.boolean(), (a, b, isLog) => {
      const values = [a, b].map((value) => (isLog ? Math.abs(value) || 1 : value));
      const range = drawableRange([Math.min(...values), Math.max(...values)], isLog);
      const places = values.map(fractionOn({ range, isLog }));
      return range.every(Number.isFinite) && range[0] < range[1] && places.every((place) => place >= 0 && place <= 1);
    }),
    { examples: [...examples, [1e15, 1e15 + 0.125, true], [0, Number.MIN_VALUE, false]] },
  );
});
