import { describe, expect, it } from 'vitest';
import { completeAt, quoteTag } from './completion';
import { evaluateFormula } from './evaluate';
import { cachingParser, parseFormula } from './parse';

const curve = (x, y) => ({ x: Float64Array.from(x), y: Float32Array.from(y) });
const CURVES = new Map([
  ['a', curve([0, 1, 2], [1, 2, 4])],
  ['b', curve([0, 1, 2], [2, 2, 8])],
  ['Loss/train', curve([1, 2, 3], [10, 20, 30])],
  ['twice', curve([1, 1, 2], [1, 2, 3])],
  ['thrice', curve([1, 1, 1], [10, 20, 30])],
  ['holed', curve([0, 1, 2, 3], [1, NaN, Infinity, 2])],
  ['empty', curve([], [])],
]);

function run(text) {
  const { formula } = parseFormula(text, (tag) => CURVES.has(tag));
  const result = evaluateFormula(formula, ({ tag }) => CURVES.get(tag));
  return result && { x: [...result.x], y: [...result.y] };
}

describe('a formula', () => {
  it.each([
    ['a + b * 2', [5, 6, 20]],
    ['(a + b) * 2', [6, 8, 24]],
    ['b - a - 1', [0, -1, 3]],
    ['-a^2', [-1, -4, -16]],
    ['a^-1', [1, 0.5, 0.25]],
    ['2^a^2', [2, 16, 65536]],
    ['a * 2.5e-1 + .5', [0.75, 1, 1.5]],
    ['b/a^2', [2, 0.5, 0.5]],
    ['8/a/5e-1', [16, 8, 4]],
    ['b/abs(-a)', [2, 1, 2]],
    ['sqrt(a * a) + log(exp(0))', [1, 2, 4]],
    ['min(a, b, 3)', [1, 2, 3]],
    ['max(3, b)', [3, 3, 8]],
    ['cumsum(a) / cumsum(1)', [1, 1.5, 7 / 3]],
    ['a / 0', [Infinity, Infinity, Infinity]],
  ])('%s has the right values', (text, y) => expect(run(text)).toEqual({ x: [0, 1, 2], y }));

  it.each([
    ['Loss/train/a', [1, 2], [5, 5]],
    ['twice + thrice', [1, 1], [11, 22]],
    ['diff(Loss/train) + a', [2], [14]],
    ['cumsum(Loss/train) + cumsum(a)', [1, 2], [13, 37]],
    ['cumsum(holed)', [0, 1, 2, 3], [1, NaN, Infinity, 3]],
    ['diff(empty) * 2 + a', [], []],
  ])('%s lines up on the steps in common', (text, x, y) => expect(run(text)).toEqual({ x, y }));

  it('has no curve where a tag is absent', () => expect(run('a + absent')).toBeUndefined());

  it('lists its tags once each, in order', () => {
    const { formula } = parseFormula('a/b + 损失 / "x \\"y\\"" * top1.acc - 3d + a/b + log');
    expect(formula.tags).toEqual(['a/b', '损失', 'x "y"', 'top1.acc', '3d', 'log']);
  });

  it('prefers a tag to a division', () => expect(parseFormula('a/b', () => true).formula.tags).toEqual(['a/b']));

  it.each([
    ['', 0, /must name a tag/],
    ['1 + 2', 0, /must name a tag/],
    ['a +', 3, /at the end/],
    ['a b', 2, /Expected an operator.*double quotes/],
    ['a * (b + 1', 4, /never closed/],
    ['a)', 1, /never opened/],
    ['a + "b', 4, /quote is never closed/],
    ['2 * sin(a)', 4, /no function sin/],
    ['constructor(a)', 0, /no function/],
    ['min(a)', 0, /two or more/],
    ['log(a, 2)', 0, /one argument/],
    ['a ** 2', 2, /power with \^/],
    ['a'.repeat(1001), 1000, /at most 1,000 characters/],
    ['('.repeat(1000), 1000, /at the end/],
  ])('explains bad input %#', (text, position, message) => {
    expect(parseFormula(text).problem).toEqual({ position, message: expect.stringMatching(message) });
  });

  it('nests as deep as its length allows', () => expect(run(`${'-'.repeat(998)}a`).y).toEqual([1, 2, 4]));
});

describe('completion', () => {
  const TAGS = ['val_loss', 'Loss/train', 'get_time', 'data loading(%)'];

  function accept(textWithCaret) {
    const text = textWithCaret.replace('|', '');
    const { from, to, options } = completeAt(text, textWithCaret.indexOf('|'), TAGS);
    return options.map(({ insert }) => text.slice(0, from) + insert + text.slice(to));
  }

  it.each([
    ['2 * los|', ['2 * Loss/train', '2 * val_loss']],
    ['Loss/|', ['Loss/train']],
    ['get|_ti + 1', ['get_time + 1']],
    ['cu|', ['cumsum(']],
    ['"data l|', ['"data loading(%)"']],
    ['"data| x" + 1', ['"data loading(%)" + 1']],
    ['val_loss/get|', ['val_loss / get_time']],
    ['get_time |', []],
    ['get_time * 2|', []],
  ])('completes %s', (text, results) => expect(accept(text)).toEqual(results));

  it('quotes only what needs it', () => {
    expect(['Loss/train', 'a-b', '12', 'a/', ''].map(quoteTag)).toEqual(['Loss/train', '"a-b"', '"12"', '"a/"', '""']);
  });
});

it('parses a formula again only for a run in which a slash means something else', () => {
  const parse = cachingParser();
  const inRun = (...tags) => parse('a/b', (tag) => tags.includes(tag)).formula;
  const division = inRun('a', 'b');
  expect(division.tags).toEqual(['a', 'b']);
  expect(inRun('a', 'b', 'c')).toBe(division);
  expect(inRun('a', 'b', 'a/b').tags).toEqual(['a/b']);
  expect(inRun('a', 'b').tags).toEqual(['a', 'b']);
});
