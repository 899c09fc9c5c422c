import { describe, expect, it } from 'vitest';
import { joinBytes } from '../../format/bytes';
import { scalarLog, span, START_TIME } from '../../format/testing/write-log';
import { asRanks, chartsOf, drawn } from '../testing/charts';

const withValues = (...values) =>
  chartsOf({ tfevents: scalarLog(span(0, values.length), { loss: (step) => values[step] }) });
const xsOf = (reply, role) => drawn(reply, role).map((line) => line.map(([x]) => x));
const ysOf = (reply, role) => drawn(reply, role).map((line) => line.map(([, y]) => y));
const smoothed = (weight, kind = 'exponential') => ({ smoothing: { kind, weight } });

it('keeps a smoothed constant flat, on an axis scaled to it', async () => {
  const reply = (await withValues(...Array(300).fill(1e-4))).chart(smoothed(0.99));
  expect(new Set(ysOf(reply)[0])).toEqual(new Set([Math.fround(1e-4)]));
  expect(reply.yRanges[0]).toEqual([Math.fround(1e-4), Math.fround(1e-4)]);
});

it('gives a single point, and one between two NaNs, a vertex of its own', async () => {
  const single = (await withValues(5)).chart();
  expect([drawn(single), single.xRange]).toEqual([[[[0, 5]]], [-1, 1]]);
  const between = (await withValues(1, NaN, 5, Infinity, 2)).chart();
  expect(drawn(between)).toEqual([[[0, 1], NaN, [2, 5], NaN, [4, 2]]]);
  expect(between).toMatchObject({ marks: [{ kind: 'non-finite', xs: [1, 3] }], yRanges: [[1, 5], expect.anything()] });
});

it.each([false, true])('draws from 1e-38 to 3e38 (log: %s)', async (isLogY) => {
  const { yRanges, lines } = (await withValues(1e-38, 3e38)).chart({}, { isLogY });
  expect([yRanges[0], lines[0].count]).toEqual([[Math.fround(1e-38), Math.fround(3e38)], 2]);
});

it('counts each point that a log axis leaves out once', async () => {
  const { chart } = await withValues(-1, 0.25, 0, -2, NaN, 0.5);
  expect(chart({}, { isLogY: true })).toMatchObject({ omitted: 3, yRanges: [[0.25, 0.5], expect.anything()] });
  expect(chart({}, { isLogX: true })).toMatchObject({ omitted: 1, xRange: [1, 5] });
  expect(chart({}, { isLogX: true, isLogY: true }).omitted).toBe(3);
});

it('takes the second axis as the first, unless it has a log setting of its own', async () => {
  const { chart } = await withValues(-1, 2, 4);
  const rangesWith = (logs) =>
    chart({ series: [{ tag: 'loss' }, { tag: 'loss' }] }, { rightSeries: [1], ...logs }).yRanges.flat();
  expect(rangesWith({ isLogY: true })).toEqual([2, 4, 2, 4]);
  expect(rangesWith({ isLogY: true, isLogRight: false })).toEqual([2, 4, -1, 4]);
  expect(rangesWith({ isLogRight: true })).toEqual([-1, 4, 2, 4]);
});

describe('on 10,000 and 100,000 steps', async () => {
  const loss = (step) => (step === 77_777 ? 50 : Math.sin(step * step));
  const { chart } = await chartsOf(asRanks([10_000, 100_000].map((steps) => scalarLog(span(0, steps), { loss }))));

  it.each(['exponential', 'average', 'median'])('%s smoothing gives one curve on the shared part', (kind) => {
    const [short, long] = drawn(chart(smoothed(0.9, kind), { xRange: [0, 9998] }));
    expect(short.length).toBeGreaterThan(1000);
    expect(short).toEqual(long);
  });

  it('a spike of one step is drawn, and the axis reaches it unless outliers are ignored', () => {
    expect(Math.max(...ysOf(chart())[1])).toBe(50);
    expect(chart().yRanges[0][1]).toBe(50);
    expect(chart({}, { ignoresOutliers: true }).yRanges[0][1]).toBeLessThan(1);
  });
});

it('ignores outliers within TensorBoard’s bounds', async () => {
  expect((await withValues(...span(0, 50))).chart({}, { ignoresOutliers: true }).yRanges[0]).toEqual([3, 46]);
});

it('shows the joining segment when zoomed in between two points', async () => {
  const reply = (await withValues(1, 2, 4, 8)).chart({}, { xRange: [1.2, 1.8] });
  expect([xsOf(reply), reply.yRanges[0]]).toEqual([[[1, 2]], [2, 4]]);
});

it('gives the second y axis its own range', async () => {
  const { chart } = await chartsOf({ tfevents: scalarLog([1, 2], { a: (step) => step, b: (step) => 100 * step }) });
  expect(chart({ series: [{ tag: 'a' }, { tag: 'b' }] }, { rightSeries: [1] }).yRanges).toEqual([
    [1, 2],
    [100, 200],
  ]);
});

it('draws nothing for an absent tag or run', async () => {
  const { chart } = await withValues(1);
  expect([chart({ series: [{ tag: 'gone' }] }).lines, chart({ runs: ['gone'] }).lines]).toEqual([[], []]);
});

describe('the x axis', async () => {
  const { chart } = await chartsOf({
    'a/tfevents': joinBytes([
      scalarLog([100, 120], { epoch: (step) => step / 20, back: (step) => -step }, START_TIME - 10),
      scalarLog([100, 110, 120]),
    ]),
    'b/tfevents': scalarLog([7]),
  });

  it.each([
    ['step', [100, 110, 120]],
    ['relative', [0, 10, 20]],
    ['elapsed', [10, 11, 12]],
    ['clock', span(START_TIME, START_TIME + 3)],
    ['index', [0, 1, 2]],
    ['tag:epoch', [5, 5, 6]],
    ['tag:back', [-120, -100, -100]],
  ])('can be %s', (x, xs) => {
    expect(xsOf(chart({ x, runs: ['0:a'] }))).toEqual([xs]);
  });

  it('says which runs lack its tag', () => {
    expect(chart({ x: 'tag:epoch' }).notes).toEqual(['Left out: 1 run without epoch.']);
  });

  it('counts points where all have one step, and says so', async () => {
    const reply = (await chartsOf({ tfevents: scalarLog([-1, -1, -1]) })).chart();
    expect([xsOf(reply), reply.isOrdinal]).toEqual([[[0, 1, 2]], true]);
    expect(reply.notes).toEqual(['Every point has step -1, so they are shown in the order written.']);
  });
});

describe('after a restart', async () => {
  const { chart } = await chartsOf({
    'tfevents.1': scalarLog([10, 20, 30, 40], { loss: (step) => (step < 30 ? 1 : 1000) }),
    'tfevents.2': scalarLog([30, 40, 50], { loss: () => 1 }, START_TIME + 100),
  });

  it.each([
    ['step', [30, 40], 30],
    ['index', [2, 3], 2],
    ['elapsed', [2, 3], 100],
  ])('the replaced stretch and the mark are in their places by %s', (x, replaced, restart) => {
    expect(xsOf(chart({ x }), 'replaced')).toEqual([replaced]);
    expect(chart({ x }).marks).toMatchObject([{ kind: 'restart', xs: [restart] }]);
  });

  it('the replaced stretch takes no part in smoothing or formulas', () => {
    expect(ysOf(chart(smoothed(0.9)))).toEqual([[1, 1, 1, 1, 1]]);
    expect(ysOf(chart({ series: [{ formula: 'cumsum(loss)' }] }))).toEqual([[1, 2, 3, 4, 5]]);
  });
});

describe('a formula', async () => {
  const { chart } = await chartsOf({
    'a/tfevents': joinBytes([
      scalarLog([0, 1, 2, 4], { get: (step) => step }),
      scalarLog([1, 3, 4], { 'put/x': () => 4 }),
    ]),
    'b/tfevents': scalarLog([0], { get: () => 1 }),
  });
  const series = [{ formula: 'get / (get + "put/x")' }];

  it('has the steps that all its tags have, in the runs that have them', () => {
    expect(drawn(chart({ series }))).toEqual([
      [
        [1, 0.2],
        [4, 0.5],
      ],
    ]);
  });

  it('keeps its points’ times, and is smoothed after it is worked out', () => {
    expect(xsOf(chart({ series, x: 'elapsed' }))).toEqual([[1, 3]]);
    expect(ysOf(chart({ series, ...smoothed(0.5, 'average') }))).toEqual([[0.2, 0.35]]);
  });

  it('has a gap where it divides by zero', () => {
    expect(drawn(chart({ series: [{ formula: '1 / get' }] }))[0].slice(0, 2)).toEqual([NaN, [1, 1]]);
  });

  it('that is wrong spoils no other series', () => {
    expect(chart({ series: [{ formula: 'get +' }, { tag: 'get' }] }).lines.map((line) => line.series)).toEqual([1, 1]);
  });
});

it.each([[[0, 1]], [[-1, -1]]])('shades a margin between its bounds at steps %j', async (steps) => {
  const tags = { loss: () => 0, low: (_, index) => -1 - index, high: (_, index) => 1 + index };
  const { chart } = await chartsOf({ tfevents: scalarLog(steps, tags) });
  const withUpper = (upper) => chart({ series: [{ tag: 'loss', margin: { lower: 'low', upper } }] });
  expect([...withUpper('high').areas[0].spans]).toEqual([0, -1, 1, 1, -2, 2]);
  expect(withUpper('top').notes).toContain('No margin for logs: it lacks top.');
});
