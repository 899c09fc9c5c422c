import { describe, expect, it } from 'vitest';
import { attemptLog, span } from '../format/testing/write-log';
import { jobsIn } from './jobs';
import { modelOf } from './testing/model-of';

type Plans = Record<string, [at: number, from: number, to: number, tag?: string]>;

function jobsOf(plans: Plans): Record<string, string[][]> {
  const logs = Object.entries(plans).map(([run, [at, from, to, tag = 'loss']]) => [
    `${run}/tfevents`,
    attemptLog({ at, tags: { [tag]: span(from, to, 10) } }),
  ]);
  const { catalog } = modelOf(Object.fromEntries(logs));
  return Object.fromEntries(
    jobsIn(catalog).map(({ name, stages }) => [name, stages.map((ids) => ids.map((id) => id.slice(2)))]),
  );
}

describe('runs that resume one another', () => {
  it.each([
    ['a/version_9', 'a/version_10', 'a/version_*'],
    ['runs/Jul18_11-49-05_node7', 'runs/Aug01_03-00-12_other', 'runs/*'],
    ['tb/20250819-0600', 'tb/20250819-0912', 'tb/20250819-*'],
    ['slurm-991/tb', 'slurm-1002/tb', 'slurm-*/tb'],
    ['gpt', 'gpt_resumed', 'gpt*'],
  ])('are one job: %s and %s', (first, second, name) => {
    expect(jobsOf({ [first]: [0, 0, 570], [second]: [900, 500, 1000] })).toEqual({ [name]: [[first], [second]] });
  });

  it('pass over another experiment, and take in an attempt that reached no checkpoint', () => {
    const plans: Plans = { v0: [0, 0, 570], v1: [100, 0, 90], v2: [200, 500, 560], v3: [300, 500, 900] };
    expect(jobsOf(plans)).toEqual({ '*': [['v0'], ['v2'], ['v3']], v1: [['v1']] });
  });

  it('do so rank by rank, and with the runs that Keras writes side by side', () => {
    const [early, late]: Plans[string][] = [
      [0, 0, 570],
      [900, 500, 1000],
    ];
    expect(jobsOf({ '1/rank_0': early, '1/rank_1': early, '2/rank_0': late, '2/rank_1': late })).toEqual({
      '*/rank_*': [
        ['1/rank_0', '1/rank_1'],
        ['2/rank_0', '2/rank_1'],
      ],
    });
    const keras = { 'fit/1/train': early, 'fit/1/validation': early, 'fit/2/train': late, 'fit/2/validation': late };
    expect(Object.keys(jobsOf(keras))).toEqual(['fit/*']);
  });

  it.each<[string, Plans]>([
    ['one that starts over', { version_0: [0, 0, 570], version_1: [900, 0, 1000] }],
    ['ones that both begin late', { version_0: [0, 5000, 9000], version_1: [900, 5020, 9000] }],
    ['ones that ran at one time', { version_0: [0, 0, 5700], version_1: [100, 5000, 9000] }],
    ['one that begins far beyond', { version_0: [0, 0, 570], version_1: [900, 2000, 3000] }],
    ['a branch from far back', { version_0: [0, 0, 5000], version_1: [900, 500, 1000] }],
    ['other seeds', { 'seed_0/version_0': [0, 0, 570], 'seed_1/version_1': [900, 500, 1000] }],
    ['another name', { pretrain: [0, 0, 570], finetune: [900, 500, 1000] }],
    ['other tags', { version_0: [0, 0, 570], version_1: [900, 500, 1000, 'reward'] }],
  ])('are not %s', (_, plans) => {
    expect(Object.keys(jobsOf(plans))).toHaveLength(2);
  });
});
