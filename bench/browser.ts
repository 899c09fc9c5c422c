import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Browser, chromium, type Page } from '@playwright/test';
import { LAUNCH_OPTIONS } from '../e2e/support/browser';
import { residentMb } from './figures';

export const DIST = path.resolve(import.meta.dirname, '../dist');
/** About the least that a person takes between opening the page and dropping something on it. */
const SETTLE_MS = 1000;

/** A fresh browser for each measurement, so that none profits from another's compiled code. */
export async function inBrowser<T>(
  url: string,
  use: (page: Page, browser: Browser) => Promise<T>,
  args: string[] = [],
): Promise<T> {
  const browser = await chromium.launch({ ...LAUNCH_OPTIONS, args: [...LAUNCH_OPTIONS.args, ...args] });
  try {
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    await page.addInitScript({ path: path.join(import.meta.dirname, 'instruments.js') });
    await page.goto(url);
    await sleep(SETTLE_MS);
    return await use(page, browser);
  } finally {
    await browser.close();
  }
}

/** Of all of the browser's processes. */
export async function browserMb(browser: Browser): Promise<number> {
  const session = await browser.newBrowserCDPSession();
  const { processInfo } = await session.send('SystemInfo.getProcessInfo');
  await session.detach();
  return residentMb(processInfo.map(({ id }) => id));
}

/** What the page's thread and its workers hold: JavaScript objects, the browser's objects behind them, and buffers. */
export async function heapsMb(browser: Browser): Promise<{ page: number; workers: number }> {
  const session = await browser.newBrowserCDPSession();
  const sums = { page: 0, workers: 0 };
  for (const { targetId, type } of (await session.send('Target.getTargets')).targetInfos) {
    if (type !== 'page' && type !== 'worker') continue;
    // Playwright opens no session with a worker, so the question is passed on through the browser's.
    const { sessionId } = await session.send('Target.attachToTarget', { targetId });
    const reply = new Promise<{ usedSize; embedderHeapUsedSize; backingStorageSize }>((resolve, reject) =>
      session.on('Target.receivedMessageFromTarget', (received) => {
        const { id, result, error } = JSON.parse(received.message);
        if (received.sessionId !== sessionId || id === undefined) return;
        if (result) resolve(result);
        else reject(new Error(error.message));
      }),
    );
    const message = JSON.stringify({ id: 1, method: 'Runtime.getHeapUsage' });
    await session.send('Target.sendMessageToTarget', { sessionId, message });
    const { usedSize, embedderHeapUsedSize, backingStorageSize } = await reply;
    sums[type === 'page' ? 'page' : 'workers'] += (usedSize + embedderHeapUsedSize + backingStorageSize) / 1e6;
  }
  await session.detach();
  return sums;
}

/** Waits without polling, which would take processor time from the load. */
export function whenMarked(page: Page, name: string): Promise<{ startTime: number; duration: number; detail }> {
  return page.evaluate(`new Promise((resolve) => new PerformanceObserver((list) => {
    const [entry] = list.getEntriesByName('rankboard:${name}');
    if (entry) resolve({ startTime: entry.startTime, duration: entry.duration, detail: entry.detail });
  }).observe({ type: '${name === 'findings' ? 'measure' : 'mark'}', buffered: true }))`);
}

export const longestTaskSince = (page: Page, time: number): Promise<number> =>
  page.evaluate(`Math.max(0, ...bench.tasks.filter((task) => task.startTime >= ${time}).map((task) => task.duration))`);
