import { afterEach, describe, expect, it, vi } from 'vitest';
import { scalarLog, span, START_TIME } from '../../format/testing/write-log';
import { asRanks } from '../testing/charts';
import { MemoryLogdir } from '../testing/memory-logdir';
import { memoryService, TestClient } from '../testing/memory-service';

const PATH = 'gpu_0/tfevents';

afterEach(() => void vi.useRealTimers());

async function watched(ageSeconds, files = { [PATH]: scalarLog([0]) }) {
  vi.useFakeTimers({ now: 1000 * (START_TIME + ageSeconds) });
  const logdir = new MemoryLogdir(files);
  const service = memoryService({ logs: logdir });
  const client = await new TestClient(service).settle();
  const list = vi.spyOn(logdir, 'list');
  /** How often the logdir is listed, while the clients poll when they are told to. */
  async function looksIn(seconds, query = {}, clients = [client]) {
    list.mockClear();
    const endMs = Date.now() + 1000 * seconds;
    for (;;) {
      await Promise.all(clients.map((each) => each.settle(query)));
      const waitMs = Math.ceil(client.last.nextPollMs ?? Infinity);
      if (Date.now() + waitMs > endMs) break;
      vi.advanceTimersByTime(waitMs);
    }
    vi.advanceTimersByTime(endMs - Date.now());
    return list.mock.calls.length;
  }
  return { logdir, service, client, list, looksIn };
}

describe('the pace of following', () => {
  it('is every 5 seconds for a fresh log, slows to a minute when idle, and quickens with new data', async () => {
    const { logdir, client, looksIn } = await watched(60);
    expect(await looksIn(30)).toBe(6);
    await looksIn(600);
    expect(await looksIn(600)).toBe(10);
    logdir.append(PATH, scalarLog([1]));
    vi.advanceTimersByTime(60_000);
    await client.settle();
    expect(await looksIn(30)).toBe(6);
  });

  it('is off for an old log until asked for, and slow on a hidden page', async () => {
    const { client, looksIn } = await watched(7200);
    expect(await looksIn(600)).toBe(0);
    expect(client.last.nextPollMs).toBeUndefined();
    await client.settle({ isLive: true });
    expect(await looksIn(120, { isLive: true, isPageHidden: true })).toBe(2);
  });

  it('is off when the user says so, or no page is open', async () => {
    const { list, looksIn } = await watched(60);
    expect(await looksIn(60, { isLive: false })).toBe(0);
    await vi.advanceTimersByTimeAsync(600_000);
    expect(list).not.toHaveBeenCalled();
  });

  it('is the same for three clients as for one, and for one that asks too often', async () => {
    const { service, client, list, looksIn } = await watched(60);
    expect(await looksIn(30, {}, [client, new TestClient(service), new TestClient(service)])).toBe(6);
    list.mockClear();
    for (let polls = 0; polls < 20; polls++) await client.poll();
    expect(list).not.toHaveBeenCalled();
  });

  it('keeps the data through a failed listing, and clears the failure afterwards', async () => {
    const { client, list, looksIn } = await watched(60);
    list.mockRejectedValueOnce(new Error('offline'));
    await looksIn(5);
    expect(client.last.logdirs).toMatchObject([{ failure: { cause: 'Reading failed: offline.' }, scalarPoints: 1 }]);
    expect(client.catalog.runs[0].isGone).toBeUndefined();
    await looksIn(60);
    expect(client.last.logdirs[0].failure).toBeUndefined();
  });

  it('has a page that opens wait for what was written since the last look', async () => {
    const { logdir, service } = await watched(7200);
    logdir.append(PATH, scalarLog([1, 2]));
    vi.advanceTimersByTime(1);
    const client = new TestClient(service);
    await client.poll({ looksAt: 'all' });
    while (client.last.cursor.isLoading) await client.poll();
    expect(client.last.logdirs).toMatchObject([{ isLoading: false, scalarPoints: 3 }]);
  });
});

describe('a poll', () => {
  const job = () => asRanks(span(0, 4).map(() => scalarLog(span(0, 50))));

  it('brings a new revision only with new points, and of the catalog only what changed', async () => {
    const { logdir, client } = await watched(60, job());
    const { revision } = client.last.cursor;
    const look = () => client.poll({ looksAt: 'followed' });
    const idle = await look();
    expect([idle.cursor.revision, idle.catalog, idle.findings]).toEqual([revision, undefined, undefined]);

    logdir.append(PATH, scalarLog([50]));
    const grown = await look();
    expect(grown.cursor.revision).toBeGreaterThan(revision);
    expect([grown.logdirs[0].scalarPoints, grown.catalog]).toEqual([201, undefined]);

    for (const path of logdir.files.keys()) logdir.append(path, scalarLog([51], { accuracy: () => 1 }));
    expect(Object.keys((await look()).catalog)).toEqual(['tags']);
  });

  it('brings a finding along with the points that show it', async () => {
    const { logdir, client } = await watched(60, job());
    expect(client.findings).toEqual([]);
    for (const [rank, loss] of [50, 50, NaN, 50].entries())
      logdir.append(`gpu_${rank}/tfevents`, scalarLog([50], { loss: () => loss }));
    expect((await client.poll({ looksAt: 'followed' })).findings).toMatchObject([{ runs: ['0:gpu_2'], step: 50 }]);
  });

  it('brings a finding that only the passing of time makes', async () => {
    const logs = [100, 100, 100, 60].map((steps) => scalarLog(span(0, steps)));
    const { client, looksIn } = await watched(110, asRanks(logs));
    await looksIn(600);
    expect(client.findings).toEqual([]);
    await looksIn(600);
    expect(client.findings).toMatchObject([{ kind: 'ends-early', ranks: [3] }]);
  });

  it('marks a deleted run as gone for every client, until one of them clears it', async () => {
    const { logdir, service, client } = await watched(60, job());
    logdir.files.delete(PATH);
    await client.settle({ looksAt: 'followed' });
    const other = await new TestClient(service).settle();
    expect(other.catalog.runs.filter(({ isGone }) => isGone)).toMatchObject([{ id: '0:gpu_0' }]);
    expect(other.last.logdirs).toMatchObject([{ goneFiles: 1, scalarPoints: 200 }]);
    await other.ask('forgetGone', null);
    expect((await client.settle()).catalog.runs.map(({ name }) => name)).toEqual(['gpu_1', 'gpu_2', 'gpu_3']);
    expect(client.last.logdirs).toMatchObject([{ goneFiles: 0, scalarPoints: 150 }]);
  });
});
