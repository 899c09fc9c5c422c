import { appendFileSync, mkdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Browser, Page, Worker } from '@playwright/test';
import { loaded, open } from '../e2e/support/browser';
import { serve } from '../e2e/support/serve';
import { scalarValue, summaryRecord } from '../src/format/encode/events';
import { imageValue } from '../src/format/encode/kinds';
import { encodePng } from '../src/format/encode/png';
import { PATIENCE } from '../src/sources/http/patience';
import { browserMb, heapsMb, inBrowser } from './browser';
import { printTable } from './figures';
import { BENCH_DIR, workload } from './workloads';

const OPENINGS = 20;
const POLLS = 10_000;
const STALL_MS = 30_000;
/** Chromium gives freed pages back to the system only once it has been idle. */
const IDLE_MS = 25_000;
const EXPOSE_GC = ['--js-flags=--expose-gc'];

async function stateOf(page: Page, browser: Browser): Promise<string[]> {
  for (let pass = 0; pass < 4; pass++) {
    for (const thread of [page, ...page.workers()]) await thread.evaluate('gc()');
    await sleep(500);
  }
  await sleep(IDLE_MS);
  const heaps = await heapsMb(browser);
  return [
    `${Math.round(await browserMb(browser))} MB`,
    `${heaps.page.toFixed(1)} MB`,
    `${heaps.workers.toFixed(1)} MB`,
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
        if (round === 4 || round === OPENINGS / 2 || round === OPENINGS)
          rows.push([`long and media in turn, opened and closed ${round} times`, ...(await stateOf(page, browser))]);
      }
      return rows;
    },
    EXPOSE_GC,
  );
}

/** Takes out the waits between polls, and counts them. The one other long wait is that for a silent host. */
const HASTEN_POLLS = `{
  const wait = setTimeout;
  globalThis.polls = 0;
  globalThis.setTimeout = (act, ms) =>
    ms >= 5000 && ms !== ${PATIENCE.silenceMs} ? wait(() => (polls++, act())) : wait(act, ms);
}`;

async function awaitPolls(engine: Worker, wanted: number): Promise<void> {
  for (let [polls, movedAt] = [0, Date.now()]; polls < wanted; await sleep(200)) {
    const now = await engine.evaluate<number>('polls');
    if (now > polls) [polls, movedAt] = [now, Date.now()];
    if (Date.now() - movedAt > STALL_MS) throw new Error(`Following stopped after ${polls} polls`);
  }
}

/** Writes a point every few milliseconds, so that most polls bring one, and an image now and then. */
function startJob(dir: string): { stop(): void; steps(): number } {
  rmSync(dir, { recursive: true, force: true });
  mkdirSync(dir, { recursive: true });
  let step = 0;
  const write = () => {
    const values = [scalarValue('loss', Math.sin(step))];
    if (step % 100 === 0)
      values.push(imageValue('sample', { width: 8, height: 8 }, encodePng(8, 8, new Uint8Array(192).fill(step))));
    appendFileSync(path.join(dir, 'events.out.tfevents.1'), summaryRecord(Date.now() / 1000, step++, values));
  };
  write();
  const writer = setInterval(write, 10);
  return { stop: () => clearInterval(writer), steps: () => step };
}

async function follow(how: 'served' | 'dropped'): Promise<string[][]> {
  const dir = path.join(BENCH_DIR, 'running');
  const job = startJob(dir);
  const server = await serve(...(how === 'served' ? [dir] : []));
  return inBrowser(
    server.url,
    async (page, browser) => {
      await (how === 'served' ? loaded(page) : open(page, dir));
      const engine = page.workers().find((worker) => worker.url().includes('engine'));
      await engine.evaluate(HASTEN_POLLS);
      const rows = [];
      for (const polls of [POLLS / 10, POLLS / 2, POLLS]) {
        console.error(`Following a ${how} job to ${polls} polls`);
        const written = job.steps();
        await awaitPolls(engine, polls);
        await page.getByRole('switch', { name: 'Live' }).click();
        const [{ lastStep }] = await page.evaluate<{ lastStep: number }[]>(
          `bench.ask(['queries', 'runSummaries'], ['running'], [])`,
        );
        if (!(lastStep > written)) throw new Error(`The page is at step ${lastStep}, and the job past ${written}`);
        rows.push([`a ${how} job, after ${polls.toLocaleString('en-US')} polls`, ...(await stateOf(page, browser))]);
        await page.getByRole('switch', { name: 'Live' }).click();
      }
      return rows;
    },
    EXPOSE_GC,
  ).finally(() => {
    job.stop();
    server.stop();
  });
}

export async function benchLeaks(url: string): Promise<void> {
  console.error('Looking for leaks');
  printTable(
    'Leaks',
    ['After garbage collection', 'Whole browser', 'Page’s heap', 'Workers’ heaps', 'Object URLs'],
    [...(await openAndClose(url)), ...(await follow('served')), ...(await follow('dropped'))],
  );
}
