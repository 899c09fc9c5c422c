import { appendFileSync, mkdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Browser, Page } from '@playwright/test';
import { scalarValue, summaryRecord } from '../../src/format/encode';
import { imageValue } from '../../src/format/encode-kinds';
import { encodePng } from '../../src/format/encode-png';
import { loaded, open } from '../support/browser';
import { serve } from '../support/serve';
import { browserMb, inBrowser } from './browser';
import { printTable } from './figures';
import { BENCH_DIR, workload } from './workloads';

const OPENINGS = 20;
const POLLS = 10_000;
const EXPOSE_GC = ['--js-flags=--expose-gc', '--enable-precise-memory-info'];

async function stateOf(page: Page, browser: Browser): Promise<string[]> {
  for (let pass = 0; pass < 4; pass++) {
    for (const thread of [page, ...page.workers()]) await thread.evaluate('gc()');
    await sleep(500);
  }
  const heap: number = await page.evaluate('performance.memory.usedJSHeapSize');
  return [
    `${Math.round(await browserMb(browser))} MB`,
    `${(heap / 1e6).toFixed(1)} MB`,
    await page.evaluate('bench.liveUrls.size'),
  ];
}

function openAndClose(url: string): Promise<string[][]> {
  return inBrowser(
    url,
    async (page, browser) => {
      const rows = [];
      for (let round = 1; round <= OPENINGS; round++) {
        const { name, dir } = workload(round % 2 === 0 ? 'media' : 'long');
        await open(page, dir);
        if (name === 'media') {
          await page.getByRole('button', { name: 'Images', exact: true }).click();
          await page.locator('figure img').first().waitFor();
        }
        await page.getByRole('button', { name: `Close ${name}` }).click();
        if (round === 4 || round === OPENINGS)
          rows.push([`long and media in turn, opened and closed ${round} times`, ...(await stateOf(page, browser))]);
      }
      return rows;
    },
    EXPOSE_GC,
  );
}

async function follow(): Promise<string[][]> {
  const dir = path.join(BENCH_DIR, 'running');
  rmSync(dir, { recursive: true, force: true });
  mkdirSync(dir, { recursive: true });
  let step = 0;
  const write = () => {
    const image = imageValue('sample', { width: 8, height: 8 }, encodePng(8, 8, new Uint8Array(192).fill(step)));
    appendFileSync(
      path.join(dir, 'events.out.tfevents.1'),
      summaryRecord(Date.now() / 1000, step, [scalarValue('loss', Math.sin(step++)), image]),
    );
  };
  write();
  const server = await serve(dir);
  const writer = setInterval(write, 200);
  return inBrowser(
    server.url,
    async (page, browser) => {
      await loaded(page);
      const engine = page.workers().find((worker) => worker.url().includes('engine'));
      // The waits between polls are taken out, and the listings counted.
      await engine.evaluate(`{
      const [wait, get] = [setTimeout, fetch];
      globalThis.polls = 0;
      globalThis.setTimeout = (act, ms) => wait(act, ms >= 4000 && ms <= 10000 ? 0 : ms);
      globalThis.fetch = (url, options) => (String(url).includes('rankboard.json') && polls++, get(url, options));
    }`);
      const rows = [];
      for (const polls of [POLLS / 10, POLLS]) {
        console.error(`Following a job for ${polls} polls`);
        while ((await engine.evaluate<number>('polls')) < polls) await sleep(500);
        await page.getByRole('switch', { name: 'Live' }).click();
        rows.push([`a running job, after ${polls.toLocaleString('en-US')} polls`, ...(await stateOf(page, browser))]);
        await page.getByRole('switch', { name: 'Live' }).click();
      }
      return rows;
    },
    EXPOSE_GC,
  ).finally(() => {
    clearInterval(writer);
    server.stop();
  });
}

export async function benchLeaks(url: string): Promise<void> {
  console.error('Looking for leaks');
  printTable(
    'Leaks',
    ['After garbage collection', 'Whole browser', 'Page’s heap', 'Object URLs'],
    [...(await openAndClose(url)), ...(await follow())],
  );
}
