import { describe, expect, it } from 'vitest';
import { joinBytes } from '../../format/bytes';
import { summaryRecord } from '../../format/encode/events';
import { histogramValue, imageValue } from '../../format/encode/kinds';
import { scalarLog, span, START_TIME, valueLog } from '../../format/testing/write-log';
import { Collection } from '../collection';
import { MediaIndex } from '../media-bytes';
import { asRanks, atOnce, chartsOf } from '../testing/charts';
import { loaded, MemoryLogdir } from '../testing/memory-logdir';
import { framesOf, itemsAt } from './frames';
import { drawHistograms } from './histogram-queries';
import { summariseRuns } from './statistics';

describe('the probe', async () => {
  const logOf = (rank) => scalarLog(span(0, 1000, 10), { loss: (step) => (rank === 20 && step === 520 ? 100 : rank) });
  const { probe, data } = await chartsOf(asRanks(span(0, 40).map(logOf)));
  const pointAt = (y) => ({
    x: 501,
    reach: [471, 531],
    pointer: { fraction: y / 100, scales: [{ range: [0, 100], isLog: false }] },
  });

  it('lists the ends and the neighbours of the nearest line, by value', () => {
    const { x, readings, total } = probe(data(), pointAt(10.2));
    expect([x, total, readings.map(({ value }) => value)]).toEqual([500, 40, [39, 38, 37, 11, 10, 9, 2, 1, 0]]);
    expect(readings.filter(({ isNearest }) => isNearest)).toMatchObject([
      { run: '0:gpu_10', step: 500, wallTime: START_TIME + 50 },
    ]);
  });

  it('snaps to a spike within reach', () => {
    expect(probe(data(), pointAt(95))).toMatchObject({
      x: 520,
      readings: { 0: { run: '0:gpu_20', value: 100, isNearest: true } },
    });
  });

  it('gives the logged value beside the smoothed one', () => {
    const smoothed = data({ runs: ['0:gpu_20'], smoothing: { kind: 'average', weight: 1 / 3 } });
    expect(probe(smoothed, { x: 520, reach: [519, 521] }).readings).toMatchObject([{ value: 60, raw: 100 }]);
  });

  it.each([
    [1, 510],
    [-2, 480],
    [Infinity, 990],
    [-Infinity, 0],
  ])('moves by %d points, as far as there are any', (stride, x) => {
    expect(probe(data({ runs: ['0:gpu_0'] }), { x: 500, reach: [499, 501], stride }).x).toBe(x);
  });

  it('finds nothing on an empty chart', () => {
    expect(probe(data({ runs: [] }), pointAt(1))).toBeNull();
  });
});

describe('statistics', async () => {
  const values = [9, 4, NaN, 1, 7, Infinity];
  const { lineStatistics, engine, data } = await chartsOf({
    tfevents: scalarLog(span(0, 60, 10), { loss: (_, index) => values[index] }),
  });

  it('of a line are over the logged values in view', () => {
    expect(lineStatistics(data({ smoothing: { kind: 'median', weight: 0.9 } }), [10, 50])).toMatchObject([
      { count: 5, last: Infinity, min: 1, xOfMin: 30, max: 7, xOfMax: 40, mean: 4 },
    ]);
    expect(lineStatistics(data(), [100, 200])).toMatchObject([{ count: 0, min: NaN, mean: NaN }]);
  });

  it('of a run give its pace, and null for a tag that it lacks', () => {
    const columns = [
      ['loss', 'median'],
      ['loss', 'max'],
      ['gone', 'last'],
    ].map(([tag, statistic]) => ({ tag, statistic }));
    expect(atOnce(summariseRuns(engine.dataset.runs, columns))).toMatchObject([
      { lastStep: 50, stepsPerSecond: 10, lastWallTime: START_TIME + 5, values: [5.5, 9, null] },
    ]);
  });

  it('of a difference are as logged, whatever the smoothing', async () => {
    const logs = [0, 99].map((peak) => scalarLog(span(0, 50), { loss: (step) => (step === 20 ? peak : 0) }));
    const { lineStatistics, data } = await chartsOf(asRanks(logs));
    const comparison = { mode: 'difference', operation: 'minus', reference: '0:gpu_0' };
    const smoothed = data({ comparison, smoothing: { kind: 'exponential', weight: 0.9 } });
    expect(lineStatistics(smoothed, [0, 50])).toMatchObject([{ max: 0 }, { max: 99, xOfMax: 20 }]);
  });

  it('of a rank that is named in tags end with its own series', async () => {
    const logs = [100, 10].map((steps, rank) =>
      valueLog(span(0, steps).map(() => histogramValue(`rank${rank}/w`, [1]))),
    );
    const engine = await loaded(new MemoryLogdir({ tfevents: joinBytes(logs) }));
    const summaries = atOnce(summariseRuns(new Collection(engine.all.members, true).dataset.runs, []));
    expect(summaries.map(({ lastStep }) => lastStep)).toEqual([99, 9]);
  });

  it('of a run give its last step, of whatever kind', async () => {
    const histograms = valueLog(span(0, 8).map((step) => histogramValue('w', [step])));
    const { engine } = await chartsOf(asRanks([histograms, joinBytes([scalarLog([0, 3]), histograms])]));
    expect(atOnce(summariseRuns(engine.dataset.runs, []))).toMatchObject([{ lastStep: 7 }, { lastStep: 7 }]);
  });
});

describe('histograms', async () => {
  const { engine } = await chartsOf(
    asRanks([
      valueLog([span(0, 101), [], [5]].map((values) => histogramValue('w', values, 10))),
      valueLog([histogramValue('w', [-100, 0])]),
    ]),
  );
  const ask = (view, step) =>
    atOnce(
      drawHistograms(engine.dataset.runs.slice(0, 1), engine.dataset.runs, { tag: 'w', view, frame: { step, nth: 0 } }),
    );

  it.each([0, 2])('have bars whose area is 1 at step %d', (step) => {
    const { bars } = ask('bars', step).runs[0];
    expect(bars.reduce((area, { left, right, density }) => area + density * (right - left), 0)).toBeCloseTo(1, 12);
  });

  it('share an axis, and leave an empty step empty', () => {
    const { valueRange, runs } = ask('ridgeline', 1);
    expect(valueRange).toEqual([-100, 100]);
    expect(runs).toMatchObject([{ items: 3, emptyItems: 1, current: { step: 1, count: 0 } }]);
    const areas = runs[0].ridges.map(({ densities }) =>
      densities.reduce((sum, each) => sum + (each * 200) / densities.length, 0),
    );
    expect(areas).toEqual([1, 0, 1].map((area) => expect.closeTo(area, 12)));
    expect([...ask('bands', 0).runs[0].percentiles[8]]).toEqual([100, NaN, 5]);
  });
});

it('reaches every image, those that share a step too, and names the step that each run shows', async () => {
  const png = (byte) => Uint8Array.of(0x89, 0x50, 0x4e, 0x47, byte);
  const logOf = (steps) =>
    joinBytes(
      steps.map((step, index) => summaryRecord(index, step, [imageValue('i', { width: 1, height: 1 }, png(index))])),
    );
  const { engine } = await chartsOf(asRanks([logOf([-1, -1, 10]), logOf([3])]));
  const [{ runs }, media] = [engine.dataset, new MediaIndex(engine, 'epoch')];
  const frames = atOnce(
    framesOf(engine.dataset, { kind: 'image', tag: 'i', runs: runs.map(({ id }) => id), around: [] }),
  );
  expect(frames.map(({ step, nth }) => [step, nth])).toEqual([
    [-1, 0],
    [-1, 1],
    [3, 0],
    [10, 0],
  ]);
  const [items] = atOnce(itemsAt(runs, { kind: 'image', tag: 'i', frames: [frames[1]] }, media));
  expect(items).toMatchObject([
    { step: -1, nth: 1 },
    { step: 3, nth: 0 },
  ]);
  expect(await media.read(items[0].files[0])).toEqual(png(1));
});

describe('of 20,000 histograms', async () => {
  const ODD_STEP = 12_345;
  const log = valueLog(span(0, 20_000).map((step) => histogramValue('w', [0, step === ODD_STEP ? 99 : 1], 2)));
  const { dataset } = (await chartsOf({ tfevents: log })).engine;
  const { runs } = dataset;

  it('a slider gets both ends, and every step near its own, but not all', () => {
    const frames = atOnce(
      framesOf(dataset, { kind: 'histogram', tag: 'w', runs: [runs[0].id], around: [{ step: 7777, nth: 0 }] }),
    );
    expect(frames.length).toBeLessThan(700);
    expect(frames.map(({ step }) => step)).toEqual(expect.arrayContaining([0, ...span(7750, 7800), 19_999]));
    expect(frames.every(({ step, index }) => step === index)).toBe(true);
  });

  it('the bands keep the one odd step, but not all', () => {
    const query = { tag: 'w', view: 'bands', frame: { step: 0, nth: 0 } };
    const [{ x, percentiles, items }] = atOnce(drawHistograms(runs, runs, query)).runs;
    expect(x.length).toBeLessThan(1100);
    expect([items, x[0], x.at(-1), percentiles.at(-1)[x.indexOf(ODD_STEP)]]).toEqual([20_000, 0, 19_999, 99]);
  });
});
