import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { span } from '../../format/testing/write-log';
import { align } from './align';
import { bandOf } from './band';
import { quantileInPlace } from './select';

const curve = (steps, valueOf = (step) => step) => ({
  x: Float64Array.from(steps),
  y: Float64Array.from(steps, valueOf),
});

function aligned(...curves) {
  const { x, rows } = align(curves);
  return { x: [...x], rows: rows.map((row) => Array.from(x, (_, index) => row[index] ?? NaN)) };
}

describe('alignment', () => {
  it('carries no value past the end of a shorter run, or into a step that it missed', () => {
    expect(aligned(curve([0, 1, 2]), curve([0, 1])).rows[1]).toEqual([0, 1, NaN]);
    expect(aligned(curve(span(0, 6)), curve([0, 1, 2, 4, 5])).rows[1]).toEqual([0, 1, 2, NaN, 4, 5]);
  });

  it('leaves a long hole empty', () => {
    const { x, rows } = aligned(curve([0, 1, 2, 18, 19]), curve(span(0, 20)));
    expect(x).toEqual(span(0, 20));
    expect(rows[0].filter(Number.isFinite)).toEqual([0, 1, 2, 18, 19]);
  });

  it('compares runs that log at different rates on the steps of the slowest', () => {
    const steps = span(0, 101, 10);
    expect(aligned(curve(span(0, 101)), curve(steps))).toEqual({ x: steps, rows: [steps, steps] });
  });

  it('does not let one run with a handful of points take all detail from the rest', () => {
    const { x, rows } = aligned(curve([0, 999]), curve(span(0, 1000)), curve(span(0, 1000)));
    expect(x).toHaveLength(1000);
    expect(rows[0].filter(Number.isFinite)).toEqual([0, 999]);
  });

  it('gives only values that were logged nearby, and an envelope that holds every one', () => {
    const steps = fc
      .tuple(fc.nat(50), fc.array(fc.constantFrom(0, 1, 1, 2, 7, 300), { maxLength: 30, size: 'max' }))
      .map(([start, gaps]) => [start, ...gaps.map((gap) => (start += gap))]);
    fc.assert(
      fc.property(fc.array(steps, { minLength: 1, maxLength: 4 }), (written) => {
        const curves = written.map((own) => curve(own));
        const { x, rows } = aligned(...curves);
        expect(x.every((at, index) => index === 0 || at > x[index - 1])).toBe(true);
        const isNearest = (step, index) => x.every((at) => Math.abs(at - step) >= Math.abs(x[index] - step));
        const isLogged = (row, run) =>
          row.every((step, index) => Number.isNaN(step) || (written[run].includes(step) && isNearest(step, index)));
        expect(rows.every(isLogged)).toBe(true);
        const { low, high } = bandOf(align(curves), 'median', 'min-max');
        expect(written.flat().every((step) => x.some((_, index) => low[index] <= step && step <= high[index]))).toBe(
          true,
        );
      }),
    );
  });
});

describe('a band', () => {
  const bandAt = (values, ...options) => {
    const { low, center, high } = bandOf(align(values.map((value) => curve([0], () => value))), ...options);
    return [low[0], center[0], high[0]];
  };

  it.each([
    ['median', 'min-max', [2, 4.5, 9]],
    ['mean', 'std', [3, 5, 7]],
    ['median', 'p25-p75', [4, 4.5, 5.5]],
    ['mean', 'p5-p95', [2.7, 5, 8.3]],
  ])('has the %s and %s of the finite values', (center, spread, expected) => {
    expect(bandAt([9, 4, NaN, 2, 4, 5, Infinity, 7, 5, 4], center, spread)).toEqual(
      expected.map((value) => expect.closeTo(value, 12)),
    );
  });

  it('has exactly no width where the ranks agree, and a gap where none is finite', () => {
    expect(bandAt([0.1, 0.1, 0.1], 'mean', 'std')).toEqual([0.1, 0.1, 0.1]);
    expect(bandAt([NaN, Infinity], 'median', 'min-max')).toEqual([NaN, NaN, NaN]);
  });
});

it('finds the quantile that sorting finds', () => {
  fc.assert(
    fc.property(fc.array(fc.nat(20), { minLength: 1, maxLength: 50 }), fc.nat(20), (values, twentieths) => {
      const sorted = values.toSorted((a, b) => a - b);
      const at = (twentieths / 20) * (values.length - 1);
      const expected = sorted[Math.floor(at)] + (sorted[Math.ceil(at)] - sorted[Math.floor(at)]) * (at % 1);
      expect(quantileInPlace(Float64Array.from(values), values.length, twentieths / 20)).toBeCloseTo(expected, 9);
    }),
  );
});
