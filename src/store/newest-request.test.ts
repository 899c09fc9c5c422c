import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { NewestRequest } from './newest-request';

beforeEach(() => void vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] }));
afterEach(() => void vi.useRealTimers());

function link(answerMs) {
  const [requests, log] = [new NewestRequest(), []];
  const request = (name) => (signal) =>
    new Promise<void>((resolve) => {
      const end = (how) => (log.push(`${name} ${how}`), resolve());
      const timer = setTimeout(end, answerMs, 'answered');
      signal.onabort = () => (clearTimeout(timer), end('aborted'));
    });
  return { requests, log, run: (name, abortsOlder) => requests.run(request(name), abortsOlder) };
}

it('sends only the newest of those that waited, and lets a quick one finish', async () => {
  const { log, run } = link(20);
  for (const name of 'abc') run(name);
  await vi.runAllTimersAsync();
  expect(log).toEqual(['a answered', 'c answered']);
});

it('aborts a slow one for a newer one', async () => {
  const { log, run } = link(5000);
  for (const name of 'ab') run(name);
  await vi.runAllTimersAsync();
  expect(log).toEqual(['a aborted', 'b answered']);
});

it('lets a slow one finish where told to', async () => {
  const { log, run } = link(5000);
  for (const name of 'ab') run(name, false);
  await vi.runAllTimersAsync();
  expect(log).toEqual(['a answered', 'b answered']);
});

it('learns how slow a link is, so that a drag shows answers before it ends', async () => {
  const { log, run } = link(300);
  for (let move = 0; move < 200; move++) {
    run(move);
    await vi.advanceTimersByTimeAsync(16);
  }
  expect(log.map((entry) => entry.split(' ')[1]).join(' ')).toMatch(/^(aborted ){1,2}(answered ?){8,}$/);
  await vi.runAllTimersAsync();
  expect(log.at(-1)).toBe('199 answered');
});

it('drops both the one under way and the next when it is aborted, and can be used again', async () => {
  const { requests, log, run } = link(20);
  for (const name of 'ab') run(name);
  requests.abort();
  await vi.runAllTimersAsync();
  run('c');
  await vi.runAllTimersAsync();
  expect(log).toEqual(['a aborted', 'c answered']);
});
