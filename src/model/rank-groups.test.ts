import { describe, expect, it } from 'vitest';
import { joinBytes } from '../format/bytes';
import { hparamsValues } from '../format/encode/kinds';
import { scalarLog, span, START_TIME, valueLog } from '../format/testing/write-log';
import { buildRuns } from './build-runs';
import { hostOfFile } from './file-names';
import { groupRuns } from './grouping';
import { modelOf } from './testing/model-of';

const E = 'events.out.tfevents.1700000000.node7';
const inside = (...dirs) => dirs.map((dir) => `${dir}/${E}`);
const forRanks = (count, pathOf) => span(0, count).map(pathOf);

/** `secondsApart` of 100 has the files written one after another. */
function catalogOf(paths, secondsApart = 0) {
  const logOf = (index) =>
    scalarLog(span(0, 10), { loss: () => index, lr: () => 1 }, START_TIME + index * secondsApart);
  return modelOf(Object.fromEntries(paths.map((path, index) => [path, logOf(index)]))).catalog;
}
const groupsOf = (...args) =>
  Object.fromEntries(catalogOf(...args).groups.map(({ name, members }) => [name, members.map(({ rank }) => rank)]));

it.each([
  ['Melissa with PyTorch', forRanks(3, (n) => `gpu_${n}/${E}.2178${n}.0rank_${n}`), { 'gpu_*': [0, 1, 2] }],
  ['Melissa with TensorFlow', forRanks(12, (n) => `gpu_${n}/${E}.23068.${n}.rank_${n}`), { 'gpu_*': span(0, 12) }],
  ['Melissa’s files in one folder', forRanks(3, (n) => `${E}.22988.2${n}rank_${n}`), { 'rank_*': [0, 1, 2] }],
  ['some of Melissa’s ranks', [3, 7].map((n) => `gpu_${n}/${E}.1.0rank_${n}`), { 'gpu_*': [3, 7] }],
  ['torchtitan', inside('20240101-1200/rank_0', '20240101-1200/rank_1'), { '20240101-1200/rank_*': [0, 1] }],
  [
    'torchtitan with replicas',
    inside('t/replica_0/rank_0', 't/replica_0/rank_1', 't/replica_1/rank_0', 't/replica_1/rank_1'),
    { 't/replica_0/rank_*': [0, 1], 't/replica_1/rank_*': [0, 1] },
  ],
  [
    'ColossalAI',
    forRanks(2, (n) => `ParallelMode.GLOBAL_rank_${n}/${E}.5.0_rank_${n}`),
    { 'ParallelMode.GLOBAL_rank_*': [0, 1] },
  ],
  ['Megatron-LM', [`${E}.77.0`], {}],
  ['DeepSpeed', inside('output/DeepSpeedJobName'), {}],
  ['Lightning', inside('lightning_logs/version_0'), {}],
  [
    'Horovod',
    inside('worker_0', 'worker_1', 'worker_0/eval', 'worker_1/eval'),
    { 'worker_*': [0, 1], 'worker_*/eval': [0, 1] },
  ],
  ['Ray Train', inside('trial_a1/rank_0', 'trial_a1/rank_1'), { 'trial_a1/rank_*': [0, 1] }],
  ['smdebug', forRanks(2, (n) => `000000000000/000000000000_worker_${n}.tfevents`), { '000000000000/rank_*': [0, 1] }],
  ['A3C', inside('train_0', 'train_1', 'train_2'), { 'train_*': [0, 1, 2] }],
  ['NVFlare', inside('app_site-1/train-auc', 'app_site-2/train-auc'), { 'app_site-*/train-auc': [1, 2] }],
  ['OpenAI Baselines', inside('tb', 'tb-rank001', 'tb-rank002'), { 'tb-rank*': [0, 1, 2] }],
  ['Composer', forRanks(2, (n) => `events.out.tfevents-my-run-${n}`), { 'rank_*': [0, 1] }],
  ['A3C with a worker missing', inside('train_0', 'train_1', 'train_2', 'train_4'), { 'train_*': [0, 1, 2, 4] }],
  ['A3C without its first worker', inside('train_1', 'train_2', 'train_3'), { 'train_*': [1, 2, 3] }],
  ['an archive for each rank', forRanks(3, (n) => `rank${n}/tb/gpu_${n}/${E}`), { 'rank*/tb/gpu_*': [0, 1, 2] }],
  [
    'numbered jobs',
    inside('worker_0/gpu_0', 'worker_0/gpu_1', 'worker_1/gpu_0', 'worker_1/gpu_1'),
    { 'worker_0/gpu_*': [0, 1], 'worker_1/gpu_*': [0, 1] },
  ],
  ['a job with a rank missing', inside('RANK0', 'RANK1', 'RANK3'), { 'RANK*': [0, 1, 3] }],
])('finds the ranks of %s', (_, paths, groups) => {
  expect(groupsOf(paths)).toEqual(groups);
});

it.each([
  [inside('version_0', 'version_1')],
  [inside('run_1', 'run_2', 'PPO_1', 'PPO_2')],
  [inside('seed_0', 'seed_1', 'fold_0', 'fold_1')],
  [inside('lora_rank_1', 'lora_rank_2', 'low-rank-0', 'top_rank_0')],
  [inside('rank=0', 'rank=1', 'rank=16')],
  [inside('rank_4', 'rank_8', 'rank_16')],
  [inside('gpu_1', 'gpu_2', 'gpu_4', 'gpu_8')],
  [inside('node1', 'node2', 'node4', 'train_0', 'train_100', 'train_200')],
  [inside('num_workers_0', 'num_workers_1', 'num_gpu_1', 'num_gpu_2')],
  [inside('tb/0', 'tb/1', '000000000000', '1580137040.107033')],
  [inside('2023-10-12_11:26:08', 'Oct12_11-26-08_gpu25', 'Oct12_11-27-00_gpu26')],
  [inside('frank_0', 'frank_1', 'gpu_0.5', 'gpu_1.5', 'gpu0x', 'gpu1x')],
])('takes none of %j for a rank', (paths) => {
  expect(groupsOf(paths)).toEqual({});
});

it('takes no number in a host’s name or a process id for a rank', () => {
  const ends = ['gpu25', 'gpu26', 'worker-0', 'worker-1', 'a.3145570.0', 'a.3145570.1'];
  const paths = ends.map((end) => `events.out.tfevents.1.${end}`);
  expect(groupsOf(paths, 100)).toEqual({});
});

it('takes a worker that died before the others began for one of them', () => {
  const logs = [span(0, 100), span(0, 2), span(0, 100)].map((steps, rank) => [
    `train_${rank}/${E}`,
    scalarLog(steps, undefined, START_TIME + (rank === 1 ? 0 : 5)),
  ]);
  expect(modelOf(Object.fromEntries(logs)).catalog.groups).toMatchObject([{ name: 'train_*', members: { length: 3 } }]);
});

describe('ranks in several logdirs', () => {
  function jobsIn(logdirs, secondsApart = 0) {
    const filesOf = (paths, place) => {
      const log = scalarLog(span(0, 10), undefined, START_TIME + place * secondsApart);
      const { runs } = modelOf(Object.fromEntries(paths.map((path) => [path, log])));
      return runs.flatMap(({ parts }) => parts.map(({ file }) => file));
    };
    const open = Object.entries(logdirs).map(([name, paths], place) => ({ name, place, files: filesOf(paths, place) }));
    const { runs } = buildRuns(open);
    return runs.map(({ name, group }) => `${name} in ${group?.name}`);
  }
  const rank = (n) => `gpu_${n}/${E}.1.0rank_${n}`;

  it('are one job, named as the folders would be', () => {
    expect(jobsIn({ gpu_0: [rank(0)], gpu_1: [rank(1)] })).toEqual(['gpu_0 in gpu_*', 'gpu_1 in gpu_*']);
    expect(jobsIn({ gpu_0: [E], gpu_1: [E] })).toEqual(['gpu_0 in gpu_*', 'gpu_1 in gpu_*']);
    expect(jobsIn({ a: [rank(0), rank(1)], b: [rank(2)] })).toEqual([
      'a/gpu_0 in gpu_*',
      'a/gpu_1 in gpu_*',
      'b/gpu_2 in gpu_*',
    ]);
  });

  it('are not one job if they ran at other times, or repeat a rank', () => {
    expect(jobsIn({ gpu_0: [rank(0)], gpu_1: [rank(1)] }, 100)).toEqual(['gpu_0 in undefined', 'gpu_1 in undefined']);
    expect(jobsIn({ a: [rank(0)], b: [rank(0)] })).toEqual(['a/gpu_0 in a/gpu_*', 'b/gpu_0 in b/gpu_*']);
  });
});

it('takes a weak word for a rank only if the runs wrote at the same time', () => {
  expect(groupsOf(inside('train_0', 'train_1'), 100)).toEqual({});
  expect(groupsOf(inside('gpu_0', 'gpu_1'), 100)).toEqual({ 'gpu_*': [0, 1] });
});

it('orders ranks by number', () => {
  const names = catalogOf(inside('gpu_10', 'gpu_2', 'gpu_0')).runs.map(({ name }) => name);
  expect(names).toEqual(['gpu_0', 'gpu_2', 'gpu_10']);
});

it('leaves one rank as one run, however often it restarted', () => {
  const { runs, groups } = catalogOf([`${E}.1.0rank_3`, `${E}.2.0rank_3`], 100);
  expect([runs.map(({ name, rank }) => [name, rank]), groups]).toEqual([[['logs', 3]], []]);
  expect(groupsOf(inside('gpu_0'))).toEqual({ 'gpu_*': [0] });
});

describe('ranks in tags', () => {
  const logOf = (...tags) => ({ [E]: scalarLog([0, 1], Object.fromEntries(tags.map((tag) => [tag, () => 1]))) });

  it('are offered as LBANN writes them, and split only when asked', () => {
    const logs = logOf('model0/rank0/time', 'model0/rank1/time', 'model0/loss');
    expect(modelOf(logs).catalog).toMatchObject({ groups: [], tagsHoldRanks: true });
    const { runs, tags, runSets } = modelOf(logs, { ranksFromTags: true }).catalog;
    expect(tags.map(({ name, runSet }) => [name, runSets[runSet].map((run) => runs[run].name)])).toEqual([
      ['model0/loss', ['logs']],
      ['model0/time', ['rank_0', 'rank_1']],
    ]);
  });

  it.each([[['loss_ce_0', 'loss_ce_1']], [['rank1', 'rank5']], [['rank0/a', 'rank2/a']]])(
    'are not seen in %j',
    (tags) => {
      expect(modelOf(logOf(...tags)).catalog.tagsHoldRanks).toBe(false);
    },
  );
});

it.each([
  [{ by: 'pattern', pattern: 'lr=[^/]+' }, ['lr=0.01 2', 'lr=0.1 2']],
  [{ by: 'pattern', pattern: 'seed_(\\d)' }, ['0 2', '1 2']],
  [{ by: 'pattern', pattern: '(' }, []],
  [{ by: 'hparam', name: 'lr' }, ['lr=0.01 2', 'lr=0.1 2']],
  [{ by: 'folder' }, ['logs 1', 'lr=0.01 2', 'lr=0.1 2']],
  [{ by: 'none' }, []],
])('groups plain runs by %j', (grouping, expected) => {
  const catalog = catalogOf(inside('lr=0.1/seed_0', 'lr=0.1/seed_1', 'lr=0.01/seed_0', 'lr=0.01/seed_1', 'other'));
  expect(groupRuns(catalog, grouping).map(({ name, runs }) => `${name} ${runs.length}`)).toEqual(expected);
});

it('groups a job’s other ranks by a hyperparameter that only rank 0 logs', () => {
  const logs = ['a', 'b', 'c'].flatMap((job, index) =>
    forRanks(2, (rank) => {
      const hparams = rank === 0 ? [valueLog(hparamsValues([['lr', index % 2]], [], 0))] : [];
      return [`${job}/rank_${rank}/${E}`, joinBytes([...hparams, scalarLog([0, 1])])];
    }),
  );
  expect(groupRuns(modelOf(Object.fromEntries(logs)).catalog, { by: 'hparam', name: 'lr' })).toMatchObject([
    { name: 'lr=0', runs: { length: 4 }, areRanks: false },
    { name: 'lr=1', runs: ['0:b/rank_0', '0:b/rank_1'], areRanks: true },
  ]);
});

it.each([
  ['events.out.tfevents.1700000000.node0.21787.0rank_3', 'node0'],
  ['events.out.tfevents.1700000000.gpu-1.example.org.23068.11.rank_11', 'gpu-1.example.org'],
  ['events.out.tfevents.1700000000.node0.23068.13.v2', 'node0'],
  ['events.out.tfevents.1700000000 (1).node0.gz', 'node0'],
  ['events.out.tfevents.1.639904028536489e9.laptop', 'laptop'],
  ['events.out.tfevents.1700000000.v2', ''],
  ['events.out.tfevents', ''],
])('finds the host in %s', (name, host) => {
  expect(hostOfFile(name)).toBe(host);
});
