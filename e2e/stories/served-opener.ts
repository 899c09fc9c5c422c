import type { Page } from '@playwright/test';
import type { Served } from '../support/serve';

const logdirsIn = (url: string): string[] => new URL(url).searchParams.getAll('logdir');

/**
 * Opens logdirs through `rankboard serve` as a drop would: beside those that are open, and under the page's view and
 * storage. A server has only the logdirs that it was started with, so each opening starts another.
 */
export function servedOpener(page: Page, serve: (...args: string[]) => Promise<Served>) {
  let last: { server: Served; dirs: string[] } | undefined;
  return async (paths: string[]): Promise<void> => {
    const href = await page.evaluate(() => location.href);
    // A story may have blocked the storage.
    const local = await page.evaluate(() => ({ ...localStorage })).catch(() => undefined);
    const kept = last?.dirs.filter((_, at) => logdirsIn(href).includes(logdirsIn(last.server.url)[at])) ?? [];
    const dirs = [...new Set([...kept, ...paths])];
    const server = await serve(...dirs);
    const handOver = ({ origin, local }) => {
      if (location.origin === origin && localStorage.length === 0) Object.assign(localStorage, local);
    };
    if (local) await page.addInitScript(handOver, { origin: new URL(server.url).origin, local });
    await page.goto(server.url + new URL(href).hash);
    await last?.server.stop();
    last = { server, dirs };
  };
}
