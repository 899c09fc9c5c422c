import { describe, expect, it } from 'vitest';
import { defaultScalars } from '../../../analysis/experiments/default-scalars';
import { isHigherBetter } from '../../../model/tag-meaning';
import { bestOf, brushed, rowTest } from '../../../analysis/experiments/row-filter';
import { figureColumns, formatCell, hparamColumns, type ScalarChoice } from '../../../analysis/experiments/run-columns';
import { runRows } from '../../../analysis/experiments/run-rows';
import { csvLines } from '../../../analysis/experiments/runs-csv';
import { summariseRuns } from '../../../engine/queries/statistics';
import { atOnce } from '../../../engine/testing/charts';
import { joinBytes } from '../../../format/bytes';
import { hparamsValues } from '../../../format/encode/kinds';
import { scalarLog, valueLog } from '../../../format/testing/write-log';
import { modelOf } from '../../../model/testing/model-of';
import { columnAxis, levelsBetween } from './column-axis';

type Logged = Record<string, [hparams: Record<string, number | string | boolean>, ...losses: number[]]>;

function tableOf(logged: Logged, statistics: ScalarChoice['statistic'][] = ['last']) {
  const files = Object.entries(logged).map(([run, [hparams, ...losses]]) => [
    `${run}/events.out.tfevents.1`,
    joinBytes([
      valueLog(hparamsValues(Object.entries(hparams), [], 0)),
      scalarLog([...losses.keys()], { loss: (step) => losses[step], other: () => 0 }),
    ]),
  ]);
  const { runs, catalog } = modelOf(Object.fromEntries(files));
  const [rows, scalars] = [runRows(catalog.runs), statistics.map((statistic) => ({ tag: 'loss', statistic }))];
  const summaries = atOnce(summariseRuns(runs, scalars));
  const columns = [...hparamColumns(rows), ...figureColumns(rows, scalars, summaries)];
  return { rows, columns, column: (id: string) => columns.find((each) => each.id === id) };
}

const namesOf = (rows) => rows.map(({ name }) => name).join(' ');

const sweep = tableOf({
  a: [{ lr: 0.001, batch: 32, opt: 'Adam W' }, 3],
  b: [{ lr: 0.01, batch: 'auto' }, 1],
  c: [{ lr: 0.1, amp: true }, NaN],
  d: [{ lr: Math.fround(0.1), batch: 8 }, 2],
});

describe('the columns', () => {
  it('are the union of all keys, with blanks, and mix numbers with text', () => {
    expect(sweep.columns.slice(0, 4).map(({ name }) => name)).toEqual(['amp', 'batch', 'lr', 'opt']);
    expect(sweep.column('hparam:batch').cells).toEqual([32, 'auto', undefined, 8]);
  });

  it('give a job one row, over all its ranks', () => {
    const logged: Logged = { 'job/rank_0': [{ seed: 0 }, 9, 1, 2], 'job/rank_1': [{ seed: 1, lr: 5 }, 8, 4] };
    const { rows, column } = tableOf(logged, ['last', 'min', 'max']);
    expect(rows).toMatchObject([{ isJob: true, runs: { length: 2 } }]);
    const ids = ['last:loss', 'min:loss', 'max:loss', 'run:step', 'run:duration', 'hparam:seed', 'hparam:lr'];
    expect(ids.map((id) => column(id).cells[0])).toEqual([3, 1, 9, 2, 2, 0, 5]);
    expect(column('hparam:seed').notes.get(0)).toBe('Other ranks: 1');
  });

  it('give the runs inside a trial’s folder its hyperparameters', () => {
    const { column } = tableOf({
      'one/train': [{}, 1, 1],
      one: [{ lr: 1 }],
      'one/own': [{ lr: 2 }, 1, 1],
      'lr=3': [{}, 1],
    });
    expect(column('hparam:lr').cells).toEqual([3, 1, 2, 1]);
  });
});

describe('the first scalars', () => {
  const tagsFor = (metrics: string[], tags: string[]) =>
    defaultScalars([{ metrics } as never], tags).map(({ tag }) => tag);

  it('are those declared', () => expect(tagsFor(['final', 'unlogged'], ['final', 'loss'])).toEqual(['final']));

  it('are the results, where only the placeholder is declared', () => {
    const tags = ['epoch', 'hp_metric', 'train_loss', 'val_loss'];
    expect(tagsFor(['hp_metric'], tags)).toEqual(['val_loss', 'train_loss', 'hp_metric']);
  });

  it('are judged by their names', () => {
    expect(['val_acc', 'reward_loss', 'gap', 'eval/mAP', 'best_top1', 'val/mDice'].map(isHigherBetter)).toEqual([
      true,
      false,
      false,
      true,
      true,
      true,
    ]);
  });
});

it.each([
  ['lr<0.1', 'a b'],
  ['lr = 0.1', 'c d'],
  ['LR>=1e-2 loss<=2', 'b d'],
  ['batch=auto', 'b'],
  ['batch!=auto', 'a c d'],
  ['batch>10', 'a'],
  ['amp=true', 'c'],
  ['loss=nan', 'c'],
  ['opt="adam w"', 'a'],
  ['"loss (last)">2', 'a'],
  ['adam', 'a'],
  ['lr<', 'a b c d'],
  ['unknown=(', ''],
])('the filter %s keeps “%s”', (filter, kept) => {
  expect(namesOf(sweep.rows.filter(rowTest(filter, sweep.columns, (run) => run)))).toBe(kept);
});

it('finds a value by the digits that the table shows, and orders by all of them', () => {
  const { rows, columns, column } = tableOf({ a: [{ lr: 0.00123456789 }, 0.99996], b: [{ lr: 0.0012345 }, 1.5] });
  const kept = (filter: string) => namesOf(rows.filter(rowTest(filter, columns, (run) => run)));
  const shown = formatCell(column('hparam:lr'), 0.00123456789);
  expect(Number(shown)).not.toBe(0.00123456789);
  expect([`lr=${shown}`, `lr!=${shown}`, 'loss=1', 'loss<1', 'lr=0.001'].map(kept)).toEqual(['a', 'b', 'a', 'a', '']);
});

it('never counts a diverged run among the best', () => {
  const best = (count: number, isGreatest: boolean) =>
    namesOf(bestOf(sweep.rows, sweep.columns, { column: 'last:loss', count, isGreatest }));
  expect([best(2, false), best(9, true)]).toEqual(['b d', 'a d b']);
});

describe('an axis', () => {
  it('has a place for numbers, text and blanks alike', () => {
    const axis = columnAxis(sweep.column('hparam:batch'), sweep.rows, undefined);
    const ticks = axis.ticks(5);
    const labels = [...axis.rowPlaces].map((place) => ticks.find(({ at }) => Math.abs(at - place) < 1e-6)?.label);
    expect(labels).toEqual(['32', 'auto', 'none', '8']);
    expect(namesOf(brushed(sweep.rows, sweep.columns, { 'hparam:batch': [32, 'auto'], 'hparam:gone': [0, 1] }))).toBe(
      'a b',
    );
  });

  it('starts on a log scale for values that were swept by factors', () => {
    const isLog = (values: number[], wanted?: boolean) => {
      const { rows, column } = tableOf(Object.fromEntries(values.map((x, run) => [`run${run}`, [{ x }, 1]])));
      return columnAxis(column('hparam:x'), rows, wanted).isLog;
    };
    expect([isLog([1, 10, 100]), isLog([1, 50, 100]), isLog([1, 10, 100], false), isLog([0, 10], true)]).toEqual([
      true,
      false,
      false,
      false,
    ]);
  });

  it('gives the values under a drag in either direction', () => {
    const axis = columnAxis(sweep.column('last:loss'), sweep.rows, false);
    expect([levelsBetween(axis, 1, 0.4), levelsBetween(axis, 0.3, 0.4)]).toEqual([[1, 2], undefined]);
  });
});

it('exports exact numbers, and no text that a spreadsheet would run', () => {
  const { rows, columns } = tableOf({ '=run': [{ '@key': '=1+1', list: 'a,b', shift: -1 / 3 }, NaN] });
  expect([...csvLines(rows, columns.slice(0, 4), () => rows[0].name)]).toEqual([
    "Run,'@key,list,shift,loss (last)\n",
    `'=run,'=1+1,"a,b",${-1 / 3},NaN\n`,
  ]);
});
