import { describe, expect, it } from 'vitest';
import { scalarLog, span, START_TIME } from '../../format/testing/write-log';
import { asRanks, chartsOf, drawn } from '../testing/charts';

const ranksWith = (...rows) =>
  chartsOf(asRanks(rows.map((row) => scalarLog(span(0, row.length), { loss: (step) => row[step] }))));
const band = (drawnOver = []) => ({ comparison: { mode: 'band', center: 'median', spread: 'min-max', drawnOver } });
const difference = (operation, reference) => ({ comparison: { mode: 'difference', operation, reference } });

describe('a band', async () => {
  const { chart, probe, data } = await ranksWith([1, 1, 1], [2, NaN, 3], [9, 5]);

  it('is over the ranks that have a value at each step', () => {
    const reply = chart(band());
    expect(drawn(reply, 'center')).toEqual([
      [
        [0, 2],
        [1, 3],
        [2, 2],
      ],
    ]);
    expect([...reply.areas[0].spans]).toEqual([0, 1, 9, 1, 1, 5, 2, 1, 3]);
    expect(reply.marks).toMatchObject([{ kind: 'non-finite', xs: [1] }]);
  });

  it('says at the cursor how many contribute, and names the extremes', () => {
    expect(probe(data(band()), { x: 1, reach: [0.9, 1.1] }).readings[0].band).toMatchObject({
      ...{ runs: 2, of: 3 },
      lowest: { run: '0:gpu_0', value: 1 },
      highest: { run: '0:gpu_2', value: 5 },
    });
  });

  it('has chosen ranks, and runs in no group, drawn over it', () => {
    const groups = [{ id: 'pair', runs: ['0:gpu_0', '0:gpu_1'] }];
    expect(chart({ ...band(['0:gpu_1']), groups }).lines.map(({ run, group }) => run ?? group)).toEqual([
      'pair',
      '0:gpu_1',
      '0:gpu_2',
    ]);
  });

  it('reaches a spike between the steps of a slower logger', async () => {
    const logs = [1, 10].map((stride) => scalarLog(span(0, 101, stride), { loss: (step) => (step === 43 ? 99 : 1) }));
    expect((await chartsOf(asRanks(logs))).chart(band()).yRanges[0]).toEqual([1, 99]);
  });
});

it('takes a difference from the median of a group', async () => {
  const { chart } = await ranksWith([1, 1], [3, 3], [10, 10]);
  const groups = [{ id: 'pair', runs: ['0:gpu_0', '0:gpu_1'] }];
  expect(chart({ ...difference('minus', 'pair'), groups }).yRanges[0]).toEqual([-1, 8]);
});

describe('runs that log at different steps', async () => {
  const loss = (step) => (step === 43 ? 99 : step);
  const logs = [span(0, 101, 20), span(0, 101, 20), [1, 18, 38, 43, 60, 79, 95]];
  const { chart, probe, data } = await chartsOf(asRanks(logs.map((steps) => scalarLog(steps, { loss }))));
  const readingsAt = (x, changes) => probe(data(changes), { x, reach: [x, x] }).readings;

  it('are said to on a band, unless they do not', async () => {
    expect(chart(band()).notes).toEqual(['The runs log at different steps, so each counts with its nearest.']);
    expect((await ranksWith([1, 1, 1], [2, 2])).chart(band()).notes).toEqual([]);
  });

  it('give a band’s tooltip their own steps, also for a spike that only the shading reaches', () => {
    expect(readingsAt(40, band())[0].band).toMatchObject({
      nearby: { runs: 1, range: [38, 38] },
      lowest: { run: '0:gpu_2', value: 38, x: 38 },
      highest: { run: '0:gpu_2', value: 99, x: 43 },
    });
    expect(readingsAt(60, band())[0].band).toMatchObject({ nearby: undefined, lowest: { x: 60 } });
  });

  it('give both sides of a difference their own steps', () => {
    const of = (run, reference) => readingsAt(100, difference('minus', reference)).find((each) => each.run === run);
    expect(of('0:gpu_2', '0:gpu_0')).toMatchObject({ value: -5, difference: { x: 95, referenceX: 100 } });
    expect(of('0:gpu_0', '0:gpu_2')).toMatchObject({ value: 5, difference: { x: 100, referenceX: 95 } });
  });

  it('lead from a heatmap’s cell to the point that coloured it', () => {
    const heatmap = { rows: 3, showsValues: true, sort: 'rank' };
    const [{ values, xOfCell }] = chart({ comparison: { mode: 'heatmap' } }, { heatmap }).heatmaps;
    expect(xOfCell[values.indexOf(99)]).toBe(43);
  });
});

describe('a difference', async () => {
  const { chart } = await ranksWith([1, 2, 3], [2, 4, 6], [4, 8]);
  const ysOf = (reply) => drawn(reply).map((line) => line.map(([, y]) => y));

  it('is from the median of the ranks that are there, or from one rank', () => {
    expect(ysOf(chart(difference('minus')))).toEqual([
      [-1, -2, -1.5],
      [0, 0, 1.5],
      [2, 4],
    ]);
    expect(ysOf(chart(difference('over', '0:gpu_2')))).toEqual([
      [0.25, 0.25],
      [0.5, 0.5],
      [1, 1],
    ]);
  });

  it.each([undefined, '0:gpu_0', '0:gpu_1'])(
    'from %s is 0 among equal ranks, however often they log',
    async (reference) => {
      const loss = (step) => (step === 43 ? 999 : Math.sin(step * step));
      const { chart } = await chartsOf(asRanks([10, 1, 1].map((stride) => scalarLog(span(0, 101, stride), { loss }))));
      expect(ysOf(chart(difference('minus', reference)))).toEqual(Array(3).fill(Array(11).fill(0)));
    },
  );

  it('says so if that rank is not shown', () => {
    expect(chart(difference('minus', '0:gpu_9'))).toMatchObject({
      lines: [],
      notes: ['The reference run is hidden, or lacks this tag.'],
    });
  });

  it('has a gap and one mark where the rank logged a NaN', async () => {
    const reply = (await ranksWith([1, 1, 1], [2, NaN, 2])).chart(difference('minus', '0:gpu_0'));
    expect(drawn(reply)[1]).toEqual([[0, 1], NaN, [2, 1]]);
    expect(reply.marks).toMatchObject([{ run: '0:gpu_1', kind: 'non-finite', xs: [1] }]);
  });
});

describe('a heatmap', () => {
  const HEATMAP = { comparison: { mode: 'heatmap' } };
  const heatmapOf = ({ chart }, { x = 'step', widthPx = 10, xRange, ...options } = {}) =>
    chart({ ...HEATMAP, x }, { widthPx, xRange, heatmap: { rows: 4, showsValues: true, sort: 'rank', ...options } })
      .heatmaps[0];
  const cellsWith = ({ values, runs, runOfCell, xOfCell }, wanted) =>
    [...values.keys()].filter((cell) => values[cell] === wanted).map((cell) => [runs[runOfCell[cell]], xOfCell[cell]]);

  it.each([3, 0.125, NaN])('keeps one rank’s one step of %d where thousands share its pixel', async (odd) => {
    const rows = span(0, 40).map((rank) => span(0, 500).map((step) => (rank === 17 && step === 321 ? odd : 1)));
    const heatmap = heatmapOf(await ranksWith(...rows));
    expect([heatmap.rows, heatmap.columns]).toEqual([4, 10]);
    expect(cellsWith(heatmap, Number.isNaN(odd) ? Infinity : odd)).toEqual([['0:gpu_17', 321]]);
  });

  it.each(['step', 'clock'])('keeps an odd step where the ranks do not line up by %s', async (x) => {
    const loss = (step) => (step === 43 ? 99 : 1);
    const slow = scalarLog(span(0, 101, 10), { loss });
    const stalled = [0, 1].map((rank) =>
      scalarLog(
        span(0, 101).filter((step) => step !== 43),
        { loss },
        START_TIME + rank / 7,
      ),
    );
    const logs = x === 'step' ? [slow, slow] : stalled;
    const [early, late] = [scalarLog(span(0, 43), { loss }), scalarLog(span(43, 101), { loss }, START_TIME + 42.3)];
    const heatmap = heatmapOf(await chartsOf(asRanks([...logs, Buffer.concat([early, late])])), { x });
    expect(cellsWith(heatmap, 99).map(([run]) => run)).toEqual(['0:gpu_2']);
  });

  it('shows no deviation among equal ranks that log at different rates', async () => {
    const logs = [1, 10, 10].map((stride) => scalarLog(span(0, 104, stride), { loss: (step) => 500 - step }));
    expect(new Set(heatmapOf(await chartsOf(asRanks(logs)), { showsValues: false }).values)).toEqual(new Set([0]));
  });

  it.each([
    ['a spike', (step) => (step === 43 ? 99 : 1)],
    ['noise', (step) => 2 + Math.sin(step * step)],
  ])('does not blame a rank for %s between the steps that it logs', async (_, loss) => {
    const logs = [10, 1, 1, 1].map((stride) => scalarLog(span(0, 101, stride), { loss }));
    const { values } = heatmapOf(await chartsOf(asRanks(logs)), { showsValues: false, widthPx: 100 });
    expect(new Set(values)).toEqual(new Set([0]));
  });

  it('shows no deviation among equal ranks that write a step twice', async () => {
    const log = scalarLog([...span(0, 50), 49, ...span(50, 99)], { loss: (_, index) => (index === 49 ? 7 : 1) });
    const heatmap = heatmapOf(await chartsOf(asRanks([log, log, log])), { showsValues: false });
    expect(new Set(heatmap.values)).toEqual(new Set([0]));
  });

  it('ends a row where its log ends, and sorts by deviation', async () => {
    const charts = await ranksWith(Array(10).fill(2), Array(5).fill(8), Array(10).fill(2));
    const { runs, values, isRatio } = heatmapOf(charts, { sort: 'deviation', showsValues: false, xRange: [-0.5, 9.5] });
    expect([runs[0], isRatio]).toEqual(['0:gpu_1', true]);
    expect([...values.subarray(0, 10)]).toEqual([...Array(5).fill(Math.log(4)), ...Array(5).fill(NaN)]);
  });

  it.each([
    [10.4, 10],
    [0, 1],
  ])('is whole at a width of %d', async (widthPx, columns) => {
    const heatmap = heatmapOf(await ranksWith([1, 1], [1, 1]), { widthPx });
    expect([heatmap.columns, [...heatmap.values]]).toEqual([columns, Array(2 * columns).fill(1)]);
  });

  it('has the statistics of each rank’s own points', async () => {
    const { lineStatistics, data } = await chartsOf(asRanks([scalarLog(span(0, 11)), scalarLog([0, 5])]));
    const smoothing = { kind: 'exponential', weight: 0.9 };
    expect(lineStatistics(data({ ...HEATMAP, smoothing }), [0, 10])).toMatchObject([
      { count: 11, last: 10, mean: 5 },
      { count: 2, last: 5, mean: 2.5 },
    ]);
  });
});
