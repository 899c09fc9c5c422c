import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { type Asker, eventually, SharedWork } from './shared-work';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** Work that ends when the test says so. */
function slowWork() {
  const shared = new SharedWork(1000);
  const begun: (Asker & { resolve(result: string): void; reject(error: Error): void })[] = [];
  const work = (asker: Asker) => new Promise<string>((resolve, reject) => begun.push({ ...asker, resolve, reject }));
  const request = (signal = new AbortController().signal) =>
    eventually(signal, (asker) => shared.get(['key'], asker, () => 1, work));
  const ask = async () => (await Promise.all([request(), vi.advanceTimersByTimeAsync(500)]))[0];
  return { begun, request, ask };
}

it('tells the progress while it is asked, and works once', async () => {
  const { begun, ask } = slowWork();
  await ask();
  begun[0].report({ doing: 'PCA', share: 0.5 });
  for (let times = 0; times < 20; times++) expect(await ask()).toEqual({ progress: { doing: 'PCA', share: 0.5 } });
  begun[0].resolve('done');
  expect([await ask(), await ask(), begun.length]).toEqual([{ result: 'done' }, { result: 'done' }, 1]);
});

it('stops when nobody asks any more, and at once when its only request is aborted', async () => {
  const { begun, request, ask } = slowWork();
  await ask();
  await vi.advanceTimersByTimeAsync(5000);
  const controller = new AbortController();
  const aborted = request(controller.signal);
  expect(begun.map(({ signal }) => signal.aborted)).toEqual([true, false]);
  controller.abort();
  await expect(aborted).rejects.toThrow('aborted');
  await vi.advanceTimersByTimeAsync(0);
  expect(begun[1].signal.aborted).toBe(true);
});

it('hands a failure to the next request, and later tries again', async () => {
  const { begun, request, ask } = slowWork();
  await ask();
  begun[0].reject(new Error('Unreadable'));
  await expect(request()).rejects.toThrow('Unreadable');
  await vi.advanceTimersByTimeAsync(5000);
  await ask();
  expect(begun).toHaveLength(2);
});
