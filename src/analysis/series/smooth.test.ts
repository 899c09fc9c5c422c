import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { smooth, windowOf } from './smooth';

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

/** Each takes the finite values so far. The first is TensorBoard's formula as it is written. */
const PLAIN = {
  exponential: (values, weight) =>
    values.reduce((m, y) => weight * m + (1 - weight) * y, 0) / (1 - weight ** values.length),
  average: (values, weight) => mean(values.slice(-windowOf(weight))),
  median(values, weight) {
    const sorted = values.slice(-windowOf(weight)).sort((a, b) => a - b);
    return mean([sorted[(sorted.length - 1) >> 1], sorted[sorted.length >> 1]]);
  },
};

it('gives TensorBoard’s figures', () => {
  const smoothed = smooth(Float64Array.of(1, 2, NaN, 4), { kind: 'exponential', weight: 0.6 });
  expect([...smoothed].map((value) => value.toFixed(6))).toEqual(['1.000000', '1.625000', 'NaN', '2.836735']);
});

describe.each(Object.keys(PLAIN))('%s smoothing', (kind) => {
  it('equals its plain definition, and passes non-finite values through', () => {
    const anyValue = fc.oneof(
      { arbitrary: fc.integer({ min: -9, max: 9 }), weight: 9 },
      fc.constantFrom(NaN, Infinity),
    );
    const anyWeight = fc.constantFrom(0.01, 0.35, 0.6, 0.9, 0.999);
    fc.assert(
      fc.property(fc.array(anyValue, { maxLength: 60, size: 'max' }), anyWeight, (values, weight) =>
        smooth(Float32Array.from(values), { kind, weight }).every((smoothed, index) => {
          if (!Number.isFinite(values[index])) return Object.is(smoothed, values[index]);
          return Math.abs(smoothed - PLAIN[kind](values.slice(0, index + 1).filter(Number.isFinite), weight)) < 1e-9;
        }),
      ),
    );
  });

  it.each([0.3, 0.6, 0.999])('keeps a constant 1e-4 exactly flat at %d', (weight) => {
    expect(new Set(smooth(new Float64Array(5000).fill(1e-4), { kind, weight }))).toEqual(new Set([1e-4]));
  });
});

it('leaves no rounding behind once a spike has left the moving average', () => {
  const smoothed = smooth(Float64Array.of(1, 1e30, 1, 2, 3, 4), { kind: 'average', weight: 0.5 });
  expect([...smoothed.subarray(4)]).toEqual([2, 3]);
});
