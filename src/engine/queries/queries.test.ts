import { describe, expect, it } from 'vitest';
import { joinBytes } from '../../format/bytes';
import { summaryRecord } from '../../format/encode/events';
import { histogramValue, imageValue } from '../../format/encode/kinds';
import { scalarLog, span, START_TIME, valueLog } from '../../format/testing/write-log';
import { asRanks, chartsOf } from '../testing/charts';
import { loaded, MemoryLogdir } from '../testing/memory-logdir';
import { Queries } from './queries';

describe('the probe', async () => {
  const logOf = (rank) => scalarLog(span(0, 1000, 10), { loss: (step) => (rank === 20 && step === 520 ? 100 : rank) });
  const { queries, data } = await chartsOf(asRanks(span(0, 40).map(logOf)));
  const pointAt = (y) => ({
    x: 501,
    reach: [471, 531],
    pointer: { fraction: y / 100, scales: [{ range: [0, 100], isLog: false }] },
  });

  it('lists the ends and the neighbours of the nearest line, by value', () => {
    const { x, readings, total } = queries.probe(data(), pointAt(10.2));
    expect([x, total, readings.map(({ value }) => value)]).toEqual([500, 40, [39, 38, 37, 11, 10, 9, 2, 1, 0]]);
    expect(readings.filter(({ isNearest }) => isNearest)).toMatchObject([
      { run: 'gpu_10', step: 500, wallTime: START_TIME + 50 },
    ]);
  });

  it('snaps to a spike within reach', () => {
    expect(queries.probe(data(), pointAt(95))).toMatchObject({
      x: 520,
      readings: { 0: { run: 'gpu_20', value: 100, isNearest: true } },
    });
  });

  it('gives the logged value beside the smoothed one', () => {
    const smoothed = data({ runs: ['gpu_20'], smoothing: { kind: 'average', weight: 1 / 3 } });
    expect(queries.probe(smoothed, { x: 520, reach: [519, 521] }).readings).toMatchObject([{ value: 60, raw: 100 }]);
  });

  it.each([
    [1, 510],
    [-2, 480],
    [Infinity, 990],
    [-Infinity, 0],
  ])('moves by %d points, as far as there are any', (stride, x) => {
    expect(queries.probe(data({ runs: ['gpu_0'] }), { x: 500, reach: [499, 501], stride }).x).toBe(x);
  });

  it('finds nothing on an empty chart', () => {
    expect(queries.probe(data({ runs: [] }), pointAt(1))).toBeUndefined();
  });
});

describe('statistics', async () => {
  const values = [9, 4, NaN, 1, 7, Infinity];
  const { queries, data } = await chartsOf({
    tfevents: scalarLog(span(0, 60, 10), { loss: (_, index) => values[index] }),
  });

  it('of a line are over the logged values in view', () => {
    expect(queries.lineStatistics(data({ smoothing: { kind: 'median', weight: 0.9 } }), [10, 50])).toMatchObject([
      { count: 5, last: Infinity, min: 1, xOfMin: 30, max: 7, xOfMax: 40, mean: 4 },
    ]);
    expect(queries.lineStatistics(data(), [100, 200])).toMatchObject([{ count: 0, min: NaN, mean: NaN }]);
  });

  it('of a run give its pace, and null for a tag that it lacks', () => {
    const columns = [
      ['loss', 'median'],
      ['loss', 'max'],
      ['gone', 'last'],
    ].map(([tag, statistic]) => ({ tag, statistic }));
    expect(queries.runSummaries(['logs'], columns)).toMatchObject([
      { lastStep: 50, stepsPerSecond: 10, lastWallTime: START_TIME + 5, values: [5.5, 9, null] },
    ]);
  });

  it('of a difference are as logged, whatever the smoothing', async () => {
    const logs = [0, 99].map((peak) => scalarLog(span(0, 50), { loss: (step) => (step === 20 ? peak : 0) }));
    const { queries, data } = await chartsOf(asRanks(logs));
    const comparison = { mode: 'difference', operation: 'minus', reference: 'gpu_0' };
    const smoothed = data({ comparison, smoothing: { kind: 'exponential', weight: 0.9 } });
    expect(queries.lineStatistics(smoothed, [0, 50])).toMatchObject([{ max: 0 }, { max: 99, xOfMax: 20 }]);
  });

  it('of a rank that is named in tags end with its own series', async () => {
    const logs = [100, 10].map((steps, rank) =>
      valueLog(span(0, steps).map(() => histogramValue(`rank${rank}/w`, [1]))),
    );
    const engine = await loaded(new MemoryLogdir({ tfevents: joinBytes(logs) }));
    engine.setRanksFromTags(true);
    const summaries = new Queries(engine).runSummaries(
      engine.dataset.runs.map(({ name }) => name),
      [],
    );
    expect(summaries.map(({ lastStep }) => lastStep)).toEqual([99, 9]);
  });

  it('of a run give its last step, of whatever kind', async () => {
    const histograms = valueLog(span(0, 8).map((step) => histogramValue('w', [step])));
    const { queries } = await chartsOf(asRanks([histograms, joinBytes([scalarLog([0, 3]), histograms])]));
    expect(queries.runSummaries(['gpu_0', 'gpu_1'], [])).toMatchObject([{ lastStep: 7 }, { lastStep: 7 }]);
  });
});

describe('histograms', async () => {
  const { queries } = await chartsOf(
    asRanks([
      valueLog([span(0, 101), [], [5]].map((values) => histogramValue('w', values, 10))),
      valueLog([histogramValue('w', [-100, 0])]),
    ]),
  );
  const ask = (view, step) =>
    queries.histograms({ tag: 'w', runs: ['gpu_0'], axisRuns: ['gpu_0', 'gpu_1'], view, frame: { step, nth: 0 } });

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
  const { queries } = await chartsOf(asRanks([logOf([-1, -1, 10]), logOf([3])]));
  const runs = ['gpu_0', 'gpu_1'];
  const frames = queries.frames('image', 'i', runs);
  expect(frames.map(({ step, nth }) => [step, nth])).toEqual([
    [-1, 0],
    [-1, 1],
    [3, 0],
    [10, 0],
  ]);
  const items = queries.itemsAt('image', 'i', runs, frames[1]);
  expect(items).toMatchObject([
    { step: -1, nth: 1 },
    { step: 3, nth: 0 },
  ]);
  const { blob } = await queries.media(items[0].files[0]);
  expect([blob.type, new Uint8Array(await blob.arrayBuffer())]).toEqual(['image/png', png(1)]);
});
