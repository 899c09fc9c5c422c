import fc from 'fast-check';
import { expect, it } from 'vitest';
import { formatAmong, formatCount, formatDuration, formatExact, formatNumber } from './format-number';

it('writes numbers for reading', () => {
  expect([0, 0.12345, 3e-5, 1234567, 1.5e10, -Infinity, NaN].map((value) => formatNumber(value))).toEqual([
    '0',
    '0.1235',
    '3e-5',
    '1234567',
    '1.5e10',
    '-∞',
    'NaN',
  ]);
});

it('writes a stored value in digits that give it back', () => {
  expect([Math.fround(0.1), 1_000_000.1, 1_000_000.4].map(formatExact)).toEqual(['0.1', '1000000.1', '1000000.4']);
  const finite = { noNaN: true, noDefaultInfinity: true };
  fc.assert(
    fc.property(fc.oneof(fc.float(finite), fc.double(finite)), (value) => {
      const read = Number(formatExact(value));
      return read === value || Math.fround(read) === value;
    }),
  );
});

it('writes a duration in its two largest units', () => {
  expect([0.5, 59.99, 61, 3600, 90_000].map(formatDuration)).toEqual(['0.5 s', '1 min', '1 min 1 s', '1 h', '1 d 1 h']);
});

it('gives values side by side the digits that tell them apart, and no more', () => {
  const among = (...values) => values.map(formatAmong(values));
  expect(among(0.912345678, 0.5, NaN)).toEqual(['0.9123', '0.5', 'NaN']);
  expect(among(0.912341, 0.912349, 0.912349)).toEqual(['0.91234', '0.91235', '0.91235']);
  expect(among(Math.fround(0.1), 1 + 1e-10, 1)).toEqual(['0.1', '1.0000000001', '1']);
});

it('groups a count as Intl does', () => {
  const counts = fc.oneof(fc.integer({ min: -2000, max: 2000 }), fc.maxSafeInteger());
  fc.assert(fc.property(counts, (count) => void expect(formatCount(count)).toBe(count.toLocaleString('en-US'))));
  expect([999.5, Infinity].map(formatCount)).toEqual(['1,000', '∞']);
});
