import fc from 'fast-check';
import { expect, it } from 'vitest';
import { bytesIn, DamageError } from './encoding';
import { decodeColumn, encodeColumn } from './number-column';

const start = fc.constantFrom(0, -5, 1e-300, 0.1, 1_700_000_000.123, 2 ** 31 - 1.5, 2 ** 53 - 4000, -(2 ** 53) + 1);
const pitch = fc.constantFrom(0, 1, 0.1, 1000, -7, 2 ** 33);
const jitter = fc.constantFrom(0, 1e-5, 1, 300, 70_000, 2 ** 25, 2 ** 33);
const oddOnes = fc.array(fc.tuple(fc.nat(), fc.oneof(fc.double(), fc.constantFrom(-0, NaN, 2 ** 53 - 1))), {
  maxLength: 2,
});
const anyColumn = fc
  .tuple(fc.constantFrom(1, 2, 3, 1023, 1024, 1025, 2100), start, pitch, jitter, oddOnes)
  .map(([length, from, by, noise, odd]) => {
    const column = Float64Array.from({ length }, (_, at) => from + at * by + noise * (((at * at) % 7) / 4));
    for (const [at, number] of odd) column[at % length] = number;
    return column;
  });

it('gives back every bit of any column', () => {
  fc.assert(
    fc.property(anyColumn, (column) => {
      expect(Buffer.from(bytesIn(decodeColumn(encodeColumn(column), column.length))).equals(bytesIn(column))).toBe(
        true,
      );
    }),
  );
});

it('makes even steps nearly vanish, and wall times a quarter of their size', () => {
  const columnOf = (at: (index: number) => number) =>
    encodeColumn(Float64Array.from({ length: 100_000 }, (_, index) => at(index)));
  expect(columnOf((index) => 50 * index).length).toBeLessThan(2000);
  expect(columnOf((index) => 1.7e9 + index / 3 + 0.004 * Math.sin(index)).length).toBeLessThan(202_000);
});

it('refuses bytes that do not hold the count exactly', () => {
  fc.assert(
    fc.property(anyColumn, fc.nat(), (column, cut) => {
      const bytes = encodeColumn(column);
      expect(() => decodeColumn(bytes.subarray(0, cut % bytes.length), column.length)).toThrow(DamageError);
      expect(() => decodeColumn(bytes, column.length + 1024)).toThrow(DamageError);
    }),
  );
});
