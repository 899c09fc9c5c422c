import { afterEach, expect, it, vi } from 'vitest';
import { findFindings } from '../../analysis/findings/find';
import { scalarLog, span, START_TIME } from '../../format/testing/write-log';
import { MemoryLogdir } from '../testing/memory-logdir';
import { memoryService, TestClient } from '../testing/memory-service';

vi.mock('../../analysis/findings/find', { spy: true });
afterEach(() => void vi.useRealTimers());

/** Three jobs of four ranks, of which only `new` is still running. */
async function watched() {
  vi.useFakeTimers({ now: 1000 * (START_TIME + 100), toFake: ['Date', 'performance'] });
  const files = Object.entries({ new: START_TIME, old: START_TIME - 9000, older: START_TIME - 20_000 }).flatMap(
    ([job, start]) =>
      span(0, 4).map((rank) => [`${job}/gpu_${rank}/tfevents`, scalarLog(span(0, 50), undefined, start)]),
  );
  const logdir = new MemoryLogdir(Object.fromEntries(files));
  const service = memoryService({ logs: logdir });
  const client = new TestClient(service);
  /** The jobs that are searched until a client has heard all. */
  async function searched(by = client) {
    vi.mocked(findFindings).mockClear();
    await by.settle({ looksAt: 'followed' });
    return vi.mocked(findFindings).mock.calls.flatMap(([groups]) => groups.map(({ name }) => name.split('/')[0]));
  }
  expect(await searched()).toEqual(['new', 'old', 'older']);
  return { logdir, service, client, searched };
}

it('searches nothing again while nothing changes, whoever asks', async () => {
  const { service, searched } = await watched();
  expect(await searched()).toEqual([]);
  expect(await searched(new TestClient(service))).toEqual([]);
});

it('searches only the job that changed, once, and keeps the findings of the others', async () => {
  const { logdir, client, searched } = await watched();
  for (const [rank, loss] of [50, NaN, 50, 50].entries())
    logdir.append(`old/gpu_${rank}/tfevents`, scalarLog([50], { loss: () => loss }, START_TIME - 8000));
  expect(await searched()).toEqual(['old']);
  for (const rank of span(0, 4)) logdir.append(`new/gpu_${rank}/tfevents`, scalarLog([50], { added: () => 1 }));
  expect(await searched()).toEqual(['new']);
  expect(client.findings[0]).toMatchObject({ runs: ['0:old/gpu_1'], groupId: '0:old/gpu_*' });
});

it('searches a job again whose file was replaced by one of as many points', async () => {
  const { logdir, client, searched } = await watched();
  logdir.files.set('new/gpu_2/tfevents', scalarLog(span(0, 50), { loss: (step) => (step < 40 ? step : NaN) }));
  expect(await searched()).toEqual(['new']);
  expect(client.findings).toMatchObject([{ runs: ['0:new/gpu_2'], step: 40 }]);
});

it('searches a job that falls silent once more, when it counts as ended', async () => {
  const { searched } = await watched();
  const after = (minutes) => (vi.advanceTimersByTime(60_000 * minutes), searched());
  expect([await after(10), await after(10), await after(10)]).toEqual([[], ['new'], []]);
});
