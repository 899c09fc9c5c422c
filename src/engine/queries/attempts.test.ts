import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { joinBytes } from '../../format/bytes';
import { attemptFiles, attemptLog, span } from '../../format/testing/write-log';
import { findOnce } from '../findings/search';
import { chartsOf, drawn } from '../testing/charts';

const xsOf = (reply, role = 'line') => drawn(reply, role).map((line) => [...new Set(line.map(([x]) => x))]);
const ysOf = (reply, role = 'line') => drawn(reply, role).map((line) => line.map(([, y]) => y));
const formula = (text) => ({ series: [{ formula: text }] });
const BAND = { comparison: { mode: 'band', center: 'median', spread: 'min-max', drawnOver: [] } };

/** The second attempt goes back to step 5, and counts its epochs from 100. */
const RESTARTED = [
  { at: 0, tags: { loss: span(0, 10), epoch: span(0, 10, 2) }, value: (_, step) => step },
  { at: 1000, tags: { loss: span(5, 8), epoch: [6] }, value: (_, step) => 100 + step },
];
const passesOf = (count) => span(0, count).flatMap(() => span(0, 4));

describe('by epoch', () => {
  it('a replaced stretch is at the epochs of its own attempt', async () => {
    const reply = (await chartsOf(attemptFiles(RESTARTED))).chart({ x: 'tag:epoch' });
    expect([xsOf(reply), xsOf(reply, 'replaced')]).toEqual([[[0, 2, 4, 106]], [[4, 6, 8]]]);
  });

  it.each([
    ['each step', passesOf(3), (index) => Math.floor(index / 4)],
    ['each pass’s first step', [0, 0, 0], (index) => index],
  ])('each pass is at its own, where it is logged at %s', async (_, epoch, epochAt) => {
    const passes = span(0, 3).map((pass) => ({
      at: 10 * pass,
      tags: { loss: span(0, 4), epoch: epoch.slice((pass * epoch.length) / 3, ((pass + 1) * epoch.length) / 3) },
      value: (tag, __, index) => (tag === 'epoch' ? epochAt((pass * epoch.length) / 3 + index) : index),
    }));
    const { chart } = await chartsOf({ tfevents: joinBytes(passes.map(attemptLog)) });
    expect(xsOf(chart({ x: 'tag:epoch' }))).toEqual([[0], [1], [2]]);
  });

  it('points before the first are counted', async () => {
    const { chart } = await chartsOf(attemptFiles([{ at: 0, tags: { loss: span(1, 31), epoch: [10, 20, 30] } }]));
    expect(chart({ x: 'tag:epoch' }).notes).toEqual(['Left out: 9 points before the first value of epoch.']);
  });
});

it('leaves the pauses out of elapsed time, also under a clock that is behind', async () => {
  for (const at of [250_000, -5000]) {
    const plans = [0, at].map((start, half) => ({ at: start, tags: { loss: span(10 * half, 10 * half + 10) } }));
    expect(xsOf((await chartsOf(attemptFiles(plans))).chart({ x: 'running' }))).toEqual([span(0, 20)]);
  }
});

it('draws passes apart by step, with a note, and as one line by index', async () => {
  const { chart } = await chartsOf(attemptFiles([{ at: 0, tags: { loss: passesOf(3) } }]));
  expect([xsOf(chart()).length, chart().notes]).toEqual([3, [expect.stringContaining('each pass is a segment')]]);
  expect(drawn(chart({ x: 'index' }))).toEqual([span(0, 12).map((index) => [index, index])]);
});

it('names each attempt that started over, and can show only the last', async () => {
  const plans = [0, 100, 200].map((at) => ({ at, tags: { loss: span(0, 5) } }));
  const { chart } = await chartsOf(attemptFiles(plans));
  const linesOf = (changes) => chart(changes).lines.map(({ role, label }) => `${role} ${label}`);
  expect(linesOf({})).toEqual(['earlier attempt 1', 'earlier attempt 2', 'line attempt 3']);
  expect([linesOf({ onlyLastAttempt: true }), chart({ onlyLastAttempt: true }).earlierAttempts]).toEqual([
    ['line undefined'],
    2,
  ]);
});

describe('a band', () => {
  const ranksOf = (plans) => chartsOf({ ...attemptFiles(plans, 'gpu_0'), ...attemptFiles(plans, 'gpu_1') });

  it('keeps the restart’s mark, and counts what it leaves out', async () => {
    const { marks, notes } = (await ranksOf(RESTARTED)).chart(BAND);
    expect(marks).toEqual([{ series: 0, group: 'all', kind: 'restart', xs: [5] }]);
    expect(notes).toContain('Left out: 10 points from before a restart.');
  });

  it('keeps every pass', async () => {
    const reply = (await ranksOf([{ at: 0, tags: { loss: passesOf(3) } }])).chart(BAND);
    expect(ysOf(reply, 'center')).toEqual([span(0, 4), span(4, 8), span(8, 12)]);
  });
});

it('finds no NaN that the job has rolled back, nor one at a twin’s step', async () => {
  const value = (_, __, index) => (index >= 80 ? NaN : 1);
  const first = { at: 0, tags: { loss: span(0, 100), 'loss vs samples': span(0, 6400, 64) }, value };
  const findingsOf = async (...plans) => findOnce((await chartsOf(attemptFiles(plans))).engine.dataset);
  expect(await findingsOf(first)).toMatchObject([{ tags: ['loss'], step: 80 }]);
  expect(await findingsOf(first, { at: 500, marker: 50, tags: {} })).toEqual([]);
});

describe('a formula', () => {
  it('that changes nothing equals its tag, on any log and any axis', async () => {
    const climb = fc.tuple(fc.integer({ min: -2, max: 30 }), fc.integer({ min: 1, max: 12 }), fc.nat(3));
    const steps = fc
      .array(climb, { minLength: 1, maxLength: 3 })
      .map((climbs) => climbs.flatMap(([from, count, stride]) => span(0, count).map((index) => from + index * stride)));
    const plan = fc.record({
      at: fc.constantFrom(0, 3, 100, 200, 300),
      marker: fc.option(fc.nat(30), { nil: undefined, freq: 2 }),
      tags: fc.record({ loss: steps, epoch: steps }),
    });
    const axis = fc.constantFrom('step', 'index', 'running', 'elapsed', 'tag:epoch');
    await fc.assert(
      fc.asyncProperty(
        fc.array(plan, { minLength: 1, maxLength: 4 }),
        axis,
        fc.boolean(),
        async (plans, x, isOneFile) => {
          const { chart } = await chartsOf(
            isOneFile ? { tfevents: joinBytes(plans.map(attemptLog)) } : attemptFiles(plans),
          );
          expect({ ...chart({ ...formula('loss * 1'), x }), key: '' }).toEqual({ ...chart({ x }), key: '' });
        },
      ),
    );
  });

  it('sets a replaced stretch against what was written with it', async () => {
    const { chart } = await chartsOf(attemptFiles(RESTARTED));
    expect(drawn(chart(formula('loss + epoch')), 'replaced')).toEqual([
      [
        [6, 12],
        [8, 16],
      ],
    ]);
    expect(ysOf(chart(formula('loss - last(epoch)')), 'replaced')).toEqual([[1, 0, 1, 0, 1]]);
    expect(ysOf(chart(formula('cumsum(loss)')), 'replaced')).toEqual([[15, 21, 28, 36, 45]]);
  });

  it('says when few steps are shared, and offers the last value at or before', async () => {
    const tags = { train: span(9, 100, 10), val: [5, 25, 49, 75] };
    const { chart } = await chartsOf(attemptFiles([{ at: 0, tags, value: (_, step) => step }]));
    const { notes, rewrites } = chart(formula('val - train'));
    expect(notes).toEqual(['train shares only 1 of the 4 steps of val.']);
    expect(rewrites).toEqual([{ series: 0, formula: 'val - last(train)' }]);
    const reply = chart(formula(rewrites[0].formula));
    expect([drawn(reply), reply.notes]).toEqual([
      [
        [
          [25, 6],
          [49, 0],
          [75, 6],
        ],
      ],
      [],
    ]);
    expect(ysOf(chart(formula('last(2 * train) / 2 - val')))).toEqual([[-6, 0, -6]]);
  });

  describe('between runs', async () => {
    const logOf = (level) => [{ at: 0, tags: { loss: span(0, 3) }, value: () => level }];
    const levels = { 'a/train': 1, 'a/validation': 3, 'b/train': 10, 'b/validation': 30 };
    const { chart } = await chartsOf(
      Object.assign({}, ...Object.entries(levels).map(([run, level]) => attemptFiles(logOf(level), run))),
    );
    const valuesOf = (text, changes = {}) => {
      const reply = chart({ ...formula(text), ...changes });
      return Object.fromEntries(reply.lines.map(({ run }, at) => [run, ysOf(reply)[at][0]]));
    };

    it('takes the run of that name beside each, shown or not', () => {
      expect(valuesOf('validation:loss - loss')).toEqual({ '0:a/train': 2, '0:b/train': 20 });
      expect(valuesOf('validation:loss - train:loss')).toEqual({ '0:a/validation': 2, '0:b/validation': 20 });
      expect(valuesOf('loss / "a/train":loss', { runs: ['0:b/train'] })).toEqual({ '0:b/train': 10 });
    });

    it.each([
      ['test:loss - loss', /no run named test/],
      ['validation:acc - loss', /a\/validation has no acc/],
      ['diff(diff(diff(loss)))', /too few points/],
    ])('%s says why it is empty', (text, why) => {
      expect(chart(formula(text))).toMatchObject({ lines: [], notes: [expect.stringMatching(why)] });
    });
  });
});
