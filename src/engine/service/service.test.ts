import { afterEach, describe, expect, it, vi } from 'vitest';
import { histogramValue, imageValue } from '../../format/encode/kinds';
import { nextTask } from '../../format/next-task';
import { scalarLog, span, START_TIME, valueLog } from '../../format/testing/write-log';
import { refusalOf } from '../../protocol/requests';
import { encodeReply } from '../../protocol/wire';
import { asRanks, WINDOW } from '../testing/charts';
import { MemoryLogdir } from '../testing/memory-logdir';
import { memoryService, TestClient } from '../testing/memory-service';

afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

const twoTags = (steps = 10) => scalarLog(span(0, steps), { loss: (step) => step, speed: () => 1 });
const twoRuns = () => new MemoryLogdir({ 'a/tfevents': twoTags(), 'b/tfevents': twoTags() });
const clientOf = (files) => new TestClient(memoryService({ logs: new MemoryLogdir(files) })).settle();
const names = (entries) => entries.map(({ name }) => name);
const refusal = (asked) => asked.then(() => undefined, refusalOf);
const AT = { x: 5, reach: [4, 6] };

describe('clients', () => {
  it('share one reading of a logdir, whatever their places and ways of grouping', async () => {
    const logdir = twoRuns();
    const service = memoryService({ logs: logdir });
    const scopes = [{}, { logdirs: [{ key: 'logs', place: 3 }] }, { ranksFromTags: true }];
    const clients = await Promise.all(scopes.map((scope) => new TestClient(service, scope).settle()));
    expect(clients.map(({ catalog }) => catalog.runs[0].id)).toEqual(['0:a', '3:a', '0:a']);
    expect(logdir.bytesSent).toBe(2 * twoTags().length);
  });

  it('each see their own filter', async () => {
    const service = memoryService({ logs: twoRuns() });
    const filters = [{}, { runs: 'b' }, { excludeTags: 'loss' }];
    const clients = await Promise.all(filters.map((filter) => new TestClient(service, { filter }).settle()));
    expect(clients.map(({ catalog }) => `${names(catalog.runs)} ${names(catalog.tags)}`)).toEqual([
      'a,b loss,speed',
      'b loss,speed',
      'a,b speed',
    ]);
    const data = clients[0].chartData();
    const replies = await Promise.all(clients.map((client) => client.ask('chart', { data, window: WINDOW })));
    expect(replies.map(({ lines }) => lines.length)).toEqual([2, 1, 0]);
  });

  it('may have eight filters at once, and one that nobody watches makes way', async () => {
    vi.useFakeTimers({ toFake: ['performance'] });
    const service = memoryService({ logs: twoRuns() });
    const clients = span(0, 9).map((index) => new TestClient(service, { filter: { excludeTags: `${index}` } }));
    for (const client of clients.slice(0, 8)) await client.settle();
    expect(await refusal(clients[8].poll())).toMatchObject({ kind: 'busy' });
    vi.advanceTimersByTime(60_000);
    await clients[0].ask('ping', null);
    await clients[8].settle();
    expect(await refusal(clients[0].ask('fileRows', null))).toBeUndefined();
    expect(await refusal(clients[1].ask('fileRows', null))).toMatchObject({ kind: 'outdated' });
    expect((await clients[1].settle()).last.logdirs).toMatchObject([{ scalarPoints: 40 }]);
  });

  it('do not take turns at reading logs that are too large under both their filters', async () => {
    const logdir = new MemoryLogdir({ tfevents: twoTags(20_000) });
    const service = memoryService({ logs: logdir }, { maxMemoryBytes: 1000 });
    const clients = [{}, { tags: 'loss' }].map((filter) => new TestClient(service, { filter }));
    const round = async () => {
      for (const client of clients) await client.settle();
      return logdir.bytesSent;
    };
    await round();
    expect(await round()).toBe(await round());
    expect(clients.map(({ last }) => last.logdirs[0].failure.kind)).toEqual(['limit', 'limit']);
  });

  it('can name only what is served, and are told what that is', async () => {
    const client = new TestClient(memoryService({ logs: twoRuns() }), { logdirs: [{ key: '../other', place: 0 }] });
    expect(await refusal(client.poll())).toMatchObject({
      kind: 'unknown-logdir',
      logdirs: [{ key: 'logs', name: 'logs' }],
    });
  });

  it('number logdirs of one name by their places', async () => {
    const service = memoryService({ x: twoRuns(), y: new MemoryLogdir({ 'c/tfevents': twoTags() }) });
    const logdirs = [
      { key: 'x', place: 1 },
      { key: 'y', place: 0 },
    ];
    const { catalog } = await new TestClient(service, { logdirs }).settle();
    expect(catalog.runs.map(({ id, name }) => `${id} ${name}`).sort()).toEqual([
      '0:c logs/c',
      '1:a logs (2)/a',
      '1:b logs (2)/b',
    ]);
  });
});

describe('an engine that is started again', () => {
  const before = () => ({ 'a/tfevents': twoTags(), 'b/tfevents': twoTags() });

  it('refuses what was meant for the old one, and its charts’ keys', async () => {
    const [old, next] = [await clientOf(before()), await clientOf(before())];
    const [{ key }] = await Promise.all(
      [old, next].map((one) => one.ask('chart', { data: old.chartData(), window: WINDOW })),
    );
    expect(await refusal(next.ask('probe', { data: key, at: AT }))).toMatchObject({ kind: 'forgotten' });
    next.last = old.last;
    expect(await refusal(next.poll())).toMatchObject({ kind: 'outdated' });
  });

  it.each([
    ['the same logs', true, before()],
    ['logs that have grown', true, { 'a/tfevents': twoTags(20), 'b/tfevents': twoTags(30), 'c/tfevents': twoTags() }],
    ['one run fewer', true, { 'b/tfevents': twoTags() }],
    ['other files', false, { 'a/tfevents.2': twoTags() }],
    ['the same values at other times', false, { 'a/tfevents': scalarLog(span(0, 10), undefined, START_TIME + 1) }],
    ['other values at the same times', false, { 'a/tfevents': scalarLog(span(0, 10), { loss: (step) => -step }) }],
    ['shorter logs', false, { 'a/tfevents': twoTags(5) }],
    ['nothing', false, {}],
  ])('with %s answers the witnesses with %s', async (_, hasWitnesses, files) => {
    const { witnesses } = (await clientOf(before())).last;
    const next = await new TestClient(memoryService({ logs: new MemoryLogdir(files) })).settle({ witnesses });
    expect(next.last.hasWitnesses).toBe(hasWitnesses);
  });

  it('knows its logs again where they end in NaN', async () => {
    const files = { tfevents: scalarLog([0], { loss: () => NaN }) };
    const witnesses = JSON.parse(JSON.stringify((await clientOf(files)).last.witnesses));
    expect(witnesses).toHaveLength(1);
    expect((await (await clientOf(files)).poll({ witnesses })).hasWitnesses).toBe(true);
  });
});

describe('a slow query', () => {
  /** Every look at the clock takes a millisecond, so that a query is slow on any machine. */
  async function slowed() {
    const client = await clientOf(asRanks(span(0, 200).map(() => twoTags())));
    const { key } = await client.ask('chart', { data: client.chartData({ runs: ['0:gpu_0'] }), window: WINDOW });
    let nowMs = performance.now();
    const clock = vi.spyOn(performance, 'now').mockImplementation(() => nowMs++);
    const runs = client.chartData().runs;
    const slow = {
      chart: { data: client.chartData({ smoothing: { kind: 'median', weight: 0.9 } }), window: WINDOW },
      runSummaries: { runs, columns: [{ tag: 'loss', statistic: 'median' }] },
    };
    return { client, key, slow, clock };
  }

  it.each(['chart', 'runSummaries'])('for %s lets a hover pass', async (name) => {
    const { client, key, slow } = await slowed();
    const order = [];
    const asked = client.ask(name, slow[name]).then(() => order.push(name));
    await nextTask();
    await client.ask('probe', { data: key, at: AT }).then(() => order.push('probe'));
    await asked;
    expect(order).toEqual(['probe', name]);
  });

  it('stops when it is aborted, and leaves no half answer behind', async () => {
    const { client, slow, clock } = await slowed();
    const controller = new AbortController();
    const asked = client.ask('chart', slow.chart, controller.signal);
    controller.abort(new Error('outdone'));
    await expect(asked).rejects.toThrow('outdone');
    expect(clock.mock.calls.length).toBeLessThan(50);
    const { lines } = await client.ask('chart', slow.chart);
    expect(lines.filter(({ role }) => role === 'line')).toHaveLength(200);
  });

  it('that waits for a load can be aborted, and the load goes on for the others', async () => {
    const logdir = twoRuns();
    let release;
    const gate = new Promise((resolve) => (release = resolve));
    logdir.beforeChunk = () => gate;
    const service = memoryService({ logs: logdir });
    const controller = new AbortController();
    const asked = new TestClient(service).poll({}, controller.signal);
    controller.abort(new Error('closed'));
    await expect(asked).rejects.toThrow('closed');
    release();
    expect((await new TestClient(service).settle()).last.logdirs).toMatchObject([{ scalarPoints: 40 }]);
  });
});

describe('the size of a reply', () => {
  const noisy = (step) => Math.sin(step * step);
  const scalars = (steps) =>
    scalarLog(span(0, steps), { loss: noisy, flickers: (step) => (step % 3 === 0 ? NaN : noisy(step)) });
  const items = (steps) => ({
    'gpu_0/tfevents.h': valueLog(span(0, steps).map((step) => histogramValue('h', [noisy(step), step % 7], 2))),
    'gpu_0/tfevents.i': valueLog(span(0, steps).map(() => imageValue('i', { width: 1, height: 1 }, Uint8Array.of(1)))),
  });

  async function sizesAt(steps) {
    const client = await clientOf({ ...asRanks(span(0, 3).map(() => scalars(steps))), ...items(steps) });
    const { runs } = client.chartData();
    const window = { ...WINDOW, widthPx: 200 };
    const chart = (changes, own = {}) => ['chart', { data: client.chartData(changes), window: { ...window, ...own } }];
    const frame = { step: 500, nth: 0 };
    const histograms = (view) => ['histograms', { tag: 'h', runs, axisRuns: runs, view, frame }];
    const queries = {
      poll: ['changes', { grouping: { by: 'ranks' }, isPageHidden: false }],
      overlay: chart({}),
      gaps: chart({ series: [{ tag: 'flickers' }] }),
      smoothed: chart({ smoothing: { kind: 'exponential', weight: 0.6 } }),
      'against a tag': chart({ x: 'tag:loss' }),
      band: chart({ comparison: { mode: 'band', center: 'median', spread: 'min-max', drawnOver: [] } }),
      'band with gaps': chart({
        series: [{ tag: 'flickers' }],
        comparison: { mode: 'band', center: 'median', spread: 'min-max', drawnOver: [] },
      }),
      difference: chart({ comparison: { mode: 'difference', operation: 'minus' } }),
      heatmap: chart({ comparison: { mode: 'heatmap' } }, { heatmap: { rows: 50, showsValues: true, sort: 'rank' } }),
      hover: ['probe', { data: client.chartData(), at: { x: 500, reach: [0, steps] } }],
      frames: ['frames', { kind: 'image', tag: 'i', runs, around: [frame] }],
      items: ['items', { kind: 'image', tag: 'i', runs, frames: [frame] }],
      bands: histograms('bands'),
      ridgeline: histograms('ridgeline'),
    };
    const sizes = {};
    for (const [label, [name, args]] of Object.entries(queries))
      sizes[label] = encodeReply(await client.ask(name, args)).length;
    return sizes;
  }

  it('does not grow with the points', async () => {
    const [few, many] = [await sizesAt(4000), await sizesAt(24_000)];
    const grown = Object.keys(few).filter((label) => many[label] > 1.5 * few[label]);
    expect(grown.map((label) => `${label}: ${few[label]} to ${many[label]} bytes`)).toEqual([]);
  });

  it('does not grow with the runs for a hover, which names its chart by a key', async () => {
    const client = await clientOf(asRanks(span(0, 300).map((rank) => scalarLog(span(0, 10), { loss: () => rank }))));
    const { key } = await client.ask('chart', { data: client.chartData(), window: WINDOW });
    const { readings, total } = await client.ask('probe', { data: key, at: AT });
    expect(total).toBe(300);
    expect(readings.length).toBeLessThan(20);
  });
});
