import { describe, expect, it } from 'vitest';
import type { HparamValue } from '../format/decode/summary';
import { attemptLog, span } from '../format/testing/write-log';
import type { RunEntry } from './catalog';
import { groupRuns } from './grouping';
import { joinResumed } from './joined-runs';
import { modelOf } from './testing/model-of';

type Plans = Record<string, Record<string, HparamValue>>;

function catalogOf(plans: Plans): Parameters<typeof groupRuns>[0] {
  const runs = Object.entries(plans).map(([name, settings]): RunEntry => {
    const hparams = Object.entries(settings).map(([key, value]) => ({ name: key, value }));
    return { id: `0:${name}`, name, logdir: 'logs', host: '', metrics: [], hparams };
  });
  return { runs, groups: [] };
}

const bare = (...names: string[]): Plans => Object.fromEntries(names.map((name) => [name, {}]));
const sizesOf = (plans: Plans, grouping: Parameters<typeof groupRuns>[1] = { by: 'auto' }): object =>
  Object.fromEntries(groupRuns(catalogOf(plans), grouping).map(({ name, runs }) => [name, runs.length]));

describe('variants', () => {
  it.each<[string, Plans, object]>([
    ['seeds in names', bare('a_seed_0', 'a_seed_10', 'b/seed1/version_0', 'b/seed2/version_3'), { a: 2, b: 2 }],
    ['CleanRL', bare('Pong__ppo__1__1700000000', 'Pong__ppo__2__1700000044'), { Pong_ppo: 2 }],
    ['repeats that are counted', bare('a/run_1', 'a/run_2', 'b/run_1', 'b/run_2'), { a: 2, b: 2 }],
    [
      'settings alone',
      {
        version_0: { lr: 1, seed: 0, run_name: 'x' },
        version_1: { lr: 1, seed: 1, run_name: 'y' },
        version_2: { lr: 2, seed: 0 },
      },
      { 'lr=1': 2, 'lr=2': 1 },
    ],
    ['names that are made up', { 'brave-sun': { lr: 1, seed: 0 }, 'calm-sea': { lr: 1, seed: 1 } }, { 'All seeds': 2 }],
    [
      'a change that no setting shows',
      { 'old/s0': { lr: 1 }, 'old/s1': { lr: 1 }, 'new/s2': { lr: 1 }, 'new/s3': { lr: 1 } },
      { new: 2, old: 2 },
    ],
    ['a seed that has not logged its settings yet', { 'a/seed_0': { lr: 1 }, 'a/seed_1': {} }, { a: 2 }],
  ])('are found by %s', (_, plans, sizes) => expect(sizesOf(plans)).toEqual(sizes));

  it.each<[string, Plans]>([
    ['versions', bare('version_0', 'version_1')],
    ['numbered runs', bare('run_1', 'run_2', 'run_3')],
    ['reruns of one seed', { version_0: { lr: 1, seed: 7 }, version_1: { lr: 1, seed: 7 } }],
    ['seeds with other settings', { seed_0: { lr: 1 }, seed_1: { lr: 2 } }],
  ])('are not %s', (_, plans) => expect(sizesOf(plans)).toEqual({}));
});

it('groups by several settings', () => {
  const plans = { a: { lr: 1, bs: 8, x: 0 }, b: { lr: 1, bs: 8, x: 1 }, c: { lr: 1, bs: 16, x: 0 } };
  expect(sizesOf(plans, { by: 'hparam', name: 'lr', others: ['bs'] })).toEqual({ 'lr=1, bs=8': 2, 'lr=1, bs=16': 1 });
});

it('joins a resumed job rank by rank, and only if every rank goes on', () => {
  const joined = (laterRanks: number): string[] => {
    const logs = [2, laterRanks].flatMap((ranks, stage) =>
      span(0, ranks).map((rank) => [
        `version_${stage}/rank_${rank}/tfevents`,
        attemptLog({ at: 900 * stage, tags: { loss: span(500 * stage, 570 + 500 * stage, 10) } }),
      ]),
    );
    const { runs, catalog } = modelOf(Object.fromEntries(logs));
    return joinResumed(runs, catalog.groups, catalog.resumes).groups.map(({ name }) => name);
  };
  expect(joined(2)).toEqual(['version_0 → version_1/rank_*']);
  expect(joined(3)).toEqual(['version_0/rank_*', 'version_1/rank_*']);
});
