import { expect, it } from 'vitest';
import type { RunEntry } from '../../model/catalog';
import { findVariants, trialsOf } from '../../model/variants';
import { type Comparison, compareVariants } from './comparison';
import { latexTable, markdownTable } from './comparison-tables';
import { headlineOf, remarksOn } from './comparison-words';
import { unfinishedAmong } from './unfinished';

function compare(
  values: Record<string, number[]>,
  metric = 'loss',
  at: Comparison['at'] = 'last',
): Promise<Comparison> {
  const byRun = new Map(
    Object.entries(values).flatMap(([name, own]) => own.map((value, seed) => [`${name}/seed_${seed}`, value])),
  );
  const runs = [...byRun.keys()].map((id): RunEntry => ({
    id,
    name: id,
    logdir: '',
    host: '',
    metrics: [],
    hparams: [],
  }));
  const figures = { firstWallTime: 0, lastWallTime: 1, lastStep: 100, stepsPerSecond: 1 };
  return compareVariants(findVariants(trialsOf(runs)), { metric, at }, async () =>
    [...byRun].map(([run, value]) => ({ run, ...figures, values: [value] })),
  );
}

it('says who won only where the name tells what is better', async () => {
  const values = { base: [2, 2.1, 2.2], a: [1, 1.1, 1.2] };
  const headlines = await Promise.all(
    ['loss', 'acc', 'norm'].map((metric) => compare(values, metric).then(headlineOf)),
  );
  expect(headlines).toEqual([
    'a beats base by 1 in last loss (p < 0.001).',
    'No variant clearly beats base in last acc.',
    'a is lower than base by 1 in last norm (p < 0.001).',
  ]);
});

it.each([
  ['loss', 'max', 'low beats base by 1 in greatest loss'],
  ['acc', 'min', 'high beats base by 2 in least acc'],
  ['norm', 'min', 'low beats base by 1 in least norm'],
  ['norm', 'max', 'high beats base by 2 in greatest norm'],
] as const)(
  'judges %s at its %s by the name, and by the choice only where the name is mute',
  async (tag, at, words) => {
    const values = { base: [2, 2.1, 2.2], low: [1, 1.1, 1.2], high: [4, 4.1, 4.2] };
    expect(headlineOf(await compare(values, tag, at))).toContain(words);
  },
);

it('does not flatter a variant by passing over a NaN, nor test values without a spread', async () => {
  const comparison = await compare({ base: [0.1, 0.1, 0.1], a: [0, 0, NaN], b: [0.7, 0.7, 0.7] });
  expect(comparison.variants.slice(1)).toMatchObject([
    { n: 3, mean: null, p: null },
    { sd: 0, p: null },
  ]);
  expect(remarksOn(comparison)).toEqual(['NaN or infinite: a/seed_2.']);
});

it('calls a run unfinished only beside those that were to run as long', () => {
  const shortOf = (...runs: [number, Record<string, number>?][]): number[] =>
    [
      ...unfinishedAmong(runs.map(([lastStep, own = {}]) => ({ lastStep, settings: new Map(Object.entries(own)) }))),
    ].map(({ lastStep }) => lastStep);
  expect(shortOf([1000], [950], [400], [10])).toEqual([400, 10]);
  expect(shortOf([1000], [1000], [250, { batch_size: 4 }], [250, { batch_size: 4 }], [90, { batch_size: 4 }])).toEqual([
    90,
  ]);
  expect(shortOf([1000], [1000], [300, { max_steps: 300 }], [200, { max_steps: 500 }])).toEqual([200]);
});

it('escapes what Markdown and LaTeX would read as their own', async () => {
  const comparison = await compare({ base: [2, 2.2], 'a|b_c%': [1, 1.2] });
  expect(markdownTable(comparison)).toMatch(/^\| a\\\|b_c% +\| +2 \| 1\.10 ± 0\.14 \| +-1\.00 \|/m);
  expect(latexTable(comparison)).toContain('a\\textbar{}b\\_c\\% & 2 & 1.10 $\\pm$ 0.14 & $-$1.00 &');
});
