import { expect, it } from 'vitest';
import { fileTest, tagTest } from './load-filter';
import { compilePattern } from './pattern';

it.each([
  ['a(b', 1],
  ['ab)', 2],
  ['ab[c', 2],
  ['a(?!b)', 1],
  ['ab\\1', 2],
  ['a**', 1],
])('says where %s is wrong', (source, position) => {
  expect(compilePattern(source).problem).toEqual({ message: expect.stringMatching(/^[A-Z]/), position });
});

it('takes 1,000 characters, and names the limit past that', () => {
  for (const piece of ['a', 'a?', '(a)*', 'ab|c', '.*']) {
    expect(compilePattern(piece.repeat(1000 / piece.length)).problem).toBeUndefined();
  }
  expect(compilePattern('a'.repeat(1001)).problem.message).toContain('1,000 characters');
});

it('answers at once where a backtracking engine would never finish', () => {
  expect(compilePattern('(a+)+$').pattern.test(`${'a'.repeat(10_000)}!`)).toBe(false);
});

it('refuses a short pattern whose repeats make it huge', () => {
  expect(compilePattern('a{1000}').problem).toBeUndefined();
  expect(compilePattern(`a${'(.?){999}'.repeat(100)}`).problem).toEqual({
    message: 'The pattern repeats too much',
    position: 5,
  });
});

it('filters files by the runs that they will belong to', () => {
  const paths = ['gpu_1/tfevents', 'gpu_1/Loss_min/tfevents', 'gpu_10/tfevents', 'tfevents.rank_1', 'tfevents.rank_2'];
  expect(paths.filter(fileTest({ runs: '^(gpu|rank)_1$' }, 'logs', false))).toEqual([paths[0], paths[1], paths[3]]);
  expect(paths.filter(fileTest({ excludeRuns: 'gpu' }, 'logs', false))).toEqual(paths.slice(3));
});

it('filters a folded tag by the name that the page gives it', () => {
  expect(
    ['run/Loss_min/tfevents', 'run/Loss_max/tfevents'].map((path) => tagTest({ tags: 'Loss/min' }, path)('Loss')),
  ).toEqual([true, false]);
});
