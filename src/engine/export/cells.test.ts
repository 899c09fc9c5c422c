import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { textOf } from '../../format/bytes';
import { csvNumber, csvText } from '../../format/encode/csv-cell';
import { distinctNamer, safeFileName } from '../../format/encode/safe-name';
import { writeNumber } from './number-bytes';

describe('a CSV cell', () => {
  it.each([
    ['Loss/train', 'Loss/train'],
    ['a-b=c', 'a-b=c'],
    ['a,b "c"\nd', '"a,b ""c""\nd"'],
    ['=1+1', "'=1+1"],
    ['-x', "'-x"],
    ['+x', "'+x"],
    ['@sum', "'@sum"],
    [' =1', "' =1"],
    ['\tx', `"'\tx"`],
    ['a;=1', '"a;=1"'],
  ])('keeps %j as text', (text, cell) => expect(csvText(text)).toBe(cell));

  it('writes numbers in full, and negative ones as numbers', () => {
    const numbers = [-1.5, Math.fround(0.1), 1e-7, 2 ** 52 + 1, -0, NaN, Infinity, -Infinity];
    expect(numbers.map(csvNumber).join(' ')).toBe('-1.5 0.10000000149011612 1e-7 4503599627370497 -0 NaN inf -inf');
  });

  it('has the same number text on the fast path', () => {
    const seconds = fc.integer({ min: 2 ** 30 - 1, max: 2 ** 31 + 1 });
    const times = [2 ** 22, 256, 1e3, 1e6].map((parts) =>
      fc.tuple(seconds, fc.nat(parts)).map(([whole, part]) => whole + part / parts),
    );
    const bytes = new Uint8Array(26);
    const written = (value) => textOf(bytes.subarray(1, writeNumber(bytes, 1, value)));
    const numbers = fc.array(fc.oneof(fc.double(), fc.integer(), ...times), { minLength: 50 });
    fc.assert(fc.property(numbers, (values) => void expect(values.map(written)).toEqual(values.map(csvNumber))));
  });
});

describe('a file name', () => {
  it.each([
    ['Loss/train', 'Loss_train'],
    ['../../etc/passwd', 'etc_passwd'],
    ['..', 'unnamed'],
    ['-rf', 'rf'],
    ['NUL.txt', '_NUL.txt'],
    ['损失: a\\b', '损失_a_b'],
  ])('is made safe from %j', (text, name) => expect(safeFileName(text)).toBe(name));

  it('is one short segment, and unlike any other, whatever the texts', () => {
    const texts = fc.oneof(fc.string({ unit: 'binary', size: 'large' }), fc.stringMatching(/^[aA/_~2]{0,3}$/));
    fc.assert(
      fc.property(fc.array(texts), (all) => {
        const names = all.map(distinctNamer());
        expect(new Set(names.map((name) => name.toLowerCase())).size).toBe(all.length);
        for (const name of names) {
          expect(name).toMatch(/^[^.\p{Cc}/\\:*?"<>|-][^\p{Cc}/\\:*?"<>|]*$/u);
          expect(Buffer.byteLength(name)).toBeLessThan(200);
        }
      }),
    );
  });
});
