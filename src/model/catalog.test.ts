import { describe, expect, it } from 'vitest';
import { joinBytes } from '../format/bytes';
import { scalarValue, summaryRecord } from '../format/encode/events';
import { histogramValue, hparamsValues, imageValue, layoutValue } from '../format/encode/kinds';
import { scalarLog, span, START_TIME, valueLog } from '../format/testing/write-log';
import { countPoints } from './columns';
import { hparamsInPath } from './hparams';
import { matchLayoutTags, matchMargin } from './layouts';
import { compareNatural } from './natural-order';
import { scalarPartsOf } from './run';
import { modelOf } from './testing/model-of';
import { itemsOf } from './run-items';

const E = 'events.out.tfevents.1.node0';
const logOf = (...tags) => scalarLog([0, 1, 2], Object.fromEntries(tags.map((tag) => [tag, (step) => step])));
const pointsOf = (run, tag) => scalarPartsOf(run, tag).map(({ pieces }) => countPoints(pieces));

function tagsByRun(logs) {
  const { runs, tags, runSets } = modelOf(logs).catalog;
  const tagsOf = (run) => tags.filter(({ runSet }) => runSets[runSet].includes(run)).map(({ name }) => name);
  return Object.fromEntries(runs.map(({ name }, index) => [name, tagsOf(index)]));
}

describe('the folders of add_scalars', () => {
  it.each([
    ['PyTorch', 'run/Acc_top1_train', 'Acc/top1', 'Acc/top1/train'],
    ['PyTorch, with a slash in the key', 'run/Acc_val/hard', 'Acc', 'Acc/val/hard'],
    ['tensorboardX', 'run/Acc/top1/train', 'Acc/top1', 'Acc/top1/train'],
    ['tensorboardX, which cleans the tag', 'run/top 1/train', 'top_1', 'top_1/train'],
  ])('fold into their run, for %s', (_, dir, mainTag, name) => {
    const { runs, catalog } = modelOf({ [`run/${E}`]: logOf('z'), [`${dir}/${E}`]: logOf(mainTag) });
    expect(catalog.runs.map((run) => run.name)).toEqual(['run']);
    expect(catalog.tags).toMatchObject([{ name, mainTag }, { name: 'z' }]);
    expect(pointsOf(runs[0], name)).toEqual([3]);
  });

  it('go to the right rank where ranks share a folder', () => {
    const logs = [0, 1].flatMap((rank) => [
      [`${E}.rank_${rank}`, logOf('z')],
      [`Loss_min/${E}.rank_${rank}`, logOf('Loss')],
    ]);
    expect(tagsByRun(Object.fromEntries(logs))).toEqual({ rank_0: ['Loss/min', 'z'], rank_1: ['Loss/min', 'z'] });
  });

  it.each([
    ['loss_baseline', 'loss_focal'],
    ['sweep/loss/a', 'sweep/loss/b'],
  ])('are not %s and %s, which have no log above them', (...dirs) => {
    const logs = Object.fromEntries(dirs.map((dir) => [`${dir}/${E}`, logOf('loss')]));
    expect(tagsByRun(logs)).toEqual(Object.fromEntries(dirs.map((dir) => [dir, ['loss']])));
  });

  it('are not mistaken for runs with other names or more data', () => {
    const logs = {
      [`baseline/${E}`]: logOf('loss'),
      [`loss_l1/${E}`]: logOf('loss', 'lr'),
      [`loss_l2/${E}`]: joinBytes([logOf('loss'), valueLog([histogramValue('loss', [1])])]),
    };
    expect(Object.keys(tagsByRun(logs))).toEqual(['baseline', 'loss_l1', 'loss_l2']);
  });
});

describe('the folders of add_hparams', () => {
  const trial = (lr) =>
    summaryRecord(START_TIME + 50, 0, [
      ...hparamsValues([['lr', lr]], ['loss', 'best'], 0),
      ...[scalarValue('loss', 9), scalarValue('best', 9)],
    ]);

  it('fold into their run if there is one, and leave its curves alone', () => {
    const { runs, catalog } = modelOf({ [`run/${E}`]: logOf('loss', 'lr'), [`run/1700.5/${E}`]: trial(0.1) });
    expect(catalog.runs).toMatchObject([
      { name: 'run', hparams: [{ name: 'lr', value: 0.1 }], metrics: ['hparams/loss', 'best'] },
    ]);
    expect(['loss', 'hparams/loss', 'best'].map((tag) => pointsOf(runs[0], tag))).toEqual([[3], [1], [1]]);
  });

  it('are trials if there are several, or no run above', () => {
    const logs = { [`a/${E}`]: logOf('x'), [`a/1/${E}`]: trial(1), [`a/2/${E}`]: trial(2), [`b/1/${E}`]: trial(3) };
    expect(Object.keys(tagsByRun(logs))).toEqual(['a', 'a/1', 'a/2', 'b/1']);
  });
});

it.each([
  ['lr=0.1,bs=32/seed_0', { lr: 0.1, bs: 32 }],
  ['lr=1e-3_batch_size=32', { lr: 0.001, batch_size: 32 }],
  ['PPO_0_amp=True,gamma=0.9_2023-01-05_10-00-00', { PPO_0_amp: true, gamma: 0.9 }],
  ['model=resnet_50', { model: 'resnet_50' }],
])('reads hyperparameters from the name %s', (path, values) => {
  expect(Object.fromEntries(hparamsInPath(path).map(({ name, value }) => [name, value]))).toEqual(values);
});

describe('layouts', () => {
  const chart = (title, ...patterns) => ({ title, kind: 'multiline', patterns });
  const category = (title, ...charts) => ({ title, closed: false, charts });
  const withLayout = (...categories) => joinBytes([valueLog([layoutValue(categories)]), logOf('Loss/train', 'lr')]);

  it('appear once however many ranks wrote them, and merge by title', () => {
    const [a, b] = [chart('a', 'Loss'), chart('b', 'lr')];
    const { layout } = modelOf({
      [`gpu_0/${E}`]: withLayout(category('One', a)),
      [`gpu_1/${E}`]: withLayout(category('One', a), category('Two', a)),
      [`gpu_2/${E}`]: withLayout(category('Two', b)),
    }).catalog;
    expect(layout).toEqual([category('One', a), category('Two', a, b)]);
  });

  it('are replaced by a run’s later one', () => {
    const logs = { [E]: joinBytes([withLayout(category('Old')), withLayout(category('New'))]) };
    expect(modelOf(logs).catalog.layout).toEqual([category('New')]);
  });

  it.each([
    [
      ['Loss/train', 'Loss/valid', 'Loss/valid_stats/min', 'put_time', 'get_time'],
      { loss: ['Loss/train', 'Loss/valid'], put_get_time: ['put_time', 'get_time'] },
    ],
    [['get_time', 'get_time_max'], { put_get_time: ['get_time'] }],
  ])('fall back to “Server stats” for %j', (tags, expected) => {
    const [{ title, charts }] = modelOf({ [E]: logOf(...tags) }).catalog.layout;
    expect(title).toBe('Server stats');
    expect(
      Object.fromEntries(
        charts.map((each) => [
          each.title,
          matchLayoutTags(
            each.patterns,
            tags.map((name) => ({ name })),
          ).tags,
        ]),
      ),
    ).toEqual(expected);
  });

  it('are absent where those tags are', () => {
    expect(modelOf({ [E]: logOf('loss') }).catalog.layout).toEqual([]);
  });

  const TAGS = ['loss', 'loss/reg', 'loss_extra', 'Loss', 'rollout (n=5) nRMSE', 'a['].map((name) => ({ name }));

  it.each([
    ['loss', ['loss', 'loss/reg', 'loss_extra']],
    ['oss', []],
    ['(?i)loss\\Z', ['loss', 'Loss']],
    ['(?P<name>loss)/', ['loss/reg']],
    ['rollout (n=5) nRMSE', ['rollout (n=5) nRMSE']],
    ['a[', ['a[']],
  ])('match %s as Python would, or as a tag', (pattern, tags) => {
    expect(matchLayoutTags([pattern], TAGS)).toEqual({ tags, problems: [] });
  });

  it('match the keys of add_scalars by the tag that was logged', () => {
    const dirs = ['acc', 'lo', 'hi'].flatMap((tag) =>
      ['train', 'val'].map((key) => [`${tag}_${key}/${E}`, logOf(tag)]),
    );
    const { tags } = modelOf({ [E]: logOf('accuracy'), ...Object.fromEntries(dirs) }).catalog;
    expect(matchLayoutTags(['acc$'], tags).tags).toEqual(['acc/train', 'acc/val']);
    expect(matchLayoutTags(['acc/val'], tags).tags).toEqual(['acc/val']);
    expect(matchMargin({ value: 'acc', lower: 'lo', upper: 'hi' }, tags)).toEqual(
      ['train', 'val'].map((key) => ({ value: `acc/${key}`, lower: `lo/${key}`, upper: `hi/${key}` })),
    );
  });

  it.each(['(', '', '(?=l)', 'x'.repeat(1001)])('flag bad pattern %# and keep the rest', (bad) => {
    expect(matchLayoutTags([bad, 'Loss'], TAGS)).toEqual({ tags: ['Loss'], problems: [expect.any(String)] });
  });
});

it('treats names such as __proto__ as ordinary tags, runs and hyperparameters', () => {
  const names = ['__proto__', 'constructor', 'toString'];
  const values = [...names.map((name) => scalarValue(name, 1)), ...hparamsValues([['__proto__', 1]], [], 0)];
  const { runs, catalog } = modelOf({ [`__proto__/${E}`]: valueLog(values) });
  expect(catalog.runs).toMatchObject([{ name: '__proto__', hparams: [{ name: '__proto__', value: 1 }] }]);
  expect(catalog.tags.map(({ name }) => name)).toEqual(names);
  expect([...names, 'valueOf'].map((tag) => pointsOf(runs[0], tag))).toEqual([[1], [1], [1], []]);
});

it('lists a tag once for each kind that it has', () => {
  const { tags } = modelOf({ [E]: valueLog([scalarValue('w', 1), histogramValue('w', [1])]) }).catalog;
  expect(tags.map(({ kind }) => kind)).toEqual(['scalar', 'histogram']);
});

describe('files that look alike', () => {
  const picture = (byte) => imageValue('image', { width: 1, height: 1 }, Uint8Array.of(byte));
  const logWith = (steps, value = 1) =>
    joinBytes(span(0, steps).map((step) => summaryRecord(step, step, [scalarValue('loss', value), picture(value)])));

  it.each(['events.out.tfevents.1 (1).node0', `${E} copy`, `.${E}.Xy12ab`])('count once if %s is a copy', (name) => {
    for (const steps of [3, 5]) {
      const [run] = modelOf({ [E]: logWith(5), [name]: logWith(steps) }).runs;
      expect([pointsOf(run, 'loss'), itemsOf(run, 'image', 'image').length]).toEqual([[5], 5]);
    }
  });

  it('both count if only their times and steps are equal', () => {
    const [run] = modelOf({ [`${E}.7.1`]: logWith(5, 1), [`${E}.7.2`]: logWith(5, 2) }).runs;
    expect([pointsOf(run, 'loss'), itemsOf(run, 'image', 'image').length]).toEqual([[5, 5], 10]);
  });

  it('are separate runs in separate folders', () => {
    const { runs } = modelOf({
      [`a/train/${E}`]: logWith(5),
      [`b/train/${E}`]: logWith(5),
      [`logs/${E}`]: logWith(5),
      [E]: logWith(5),
    });
    expect(runs.map((run) => `${run.name} ${pointsOf(run, 'loss')}`)).toEqual([
      '. 5',
      'a/train 5',
      'b/train 5',
      'logs 5',
    ]);
  });
});

it('sorts names as people count', () => {
  const names = ['a', 'a/z', 'a-b', 'B', 'gpu_2', 'gpu_10', 'lr=0.005', 'lr=0.01', 'lr=0.1'];
  expect(names.toReversed().sort(compareNatural)).toEqual(names);
});
