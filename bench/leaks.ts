import { appendFileSync, mkdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Browser, Page } from '@playwright/test';
import { open } from '../e2e/support/browser';
import { scalarValue, summaryRecord } from '../src/format/encode/events';
import { imageValue } from '../src/format/encode/kinds';
import { encodePng } from '../src/format/encode/png';
import { idAt } from '../src/model/run-id';
import { browserMb, heapsMb, inBrowser, whenMarked } from './browser';
import { ask } from './checks';
import { withServer } from './command';
import { printTable, residentMb } from './figures';
import { BENCH_DIR, workload } from './workloads';

const RUN = 'train';
const OPENINGS = 20;
const POLLS = 10_000;
const STALL_MS = 30_000;
/** Chromium gives freed pages back to the system only once it has been idle. */
const IDLE_MS = 25_000;
const EXPOSE_GC = ['--js-flags=--expose-gc'];

async function stateOf(page: Page, browser: Browser, serverPid?: number): Promise<string[]> {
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
    serverPid ? `${Math.round(residentMb([serverPid]))} MB` : '',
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

/** A page that comes back into view looks at the logs at once, which takes out the wait between two polls. */
const HASTEN_POLLS = `bench.onPolled = ({ value }) =>
  value?.nextPollMs > 0 && setTimeout(() => document.dispatchEvent(new Event('visibilitychange')))`;

async function awaitPolls(page: Page, wanted: number): Promise<void> {
  for (let [polls, movedAt] = [0, Date.now()]; polls < wanted; await sleep(200)) {
    const now = await page.evaluate<number>('bench.polls');
    if (now > polls) [polls, movedAt] = [now, Date.now()];
    if (Date.now() - movedAt > STALL_MS) throw new Error(`Following stopped after ${polls} polls`);
  }
}

/** Writes a point every few milliseconds, so that most polls bring one, and an image now and then. */
function startJob(dir: string): { stop(): void; steps(): number } {
  rmSync(dir, { recursive: true, force: true });
  mkdirSync(path.join(dir, RUN), { recursive: true });
  let step = 0;
  const write = () => {
    const values = [scalarValue('loss', Math.sin(step))];
    if (step % 100 === 0)
      values.push(imageValue('sample', { width: 8, height: 8 }, encodePng(8, 8, new Uint8Array(192).fill(step))));
    appendFileSync(path.join(dir, RUN, 'events.out.tfevents.1'), summaryRecord(Date.now() / 1000, step++, values));
  };
  write();
  const writer = setInterval(write, 10);
  return { stop: () => clearInterval(writer), steps: () => step };
}

async function follow(how: 'served' | 'dropped'): Promise<string[][]> {
  const dir = path.join(BENCH_DIR, `running-${how}`);
  const job = startJob(dir);
  const watch = async (page: Page, browser: Browser, pid: number): Promise<string[][]> => {
    // With no wait between polls, a served page never stands still long enough to mark itself loaded.
    await (how === 'served' ? whenMarked(page, 'first-chart') : open(page, dir));
    if (how === 'dropped') await page.evaluate(`void (${HASTEN_POLLS})`);
    const rows = [];
    for (const polls of [POLLS / 10, POLLS / 2, POLLS]) {
      console.error(`Following a ${how} job to ${polls} polls`);
      const written = job.steps();
      await awaitPolls(page, polls);
      await page.getByRole('switch', { name: 'Live' }).click();
      const [{ lastStep }] = await ask(page, 'runSummaries', { runs: [idAt(0, RUN)], columns: [] });
      if (!(lastStep > written)) throw new Error(`The page is at step ${lastStep}, and the job past ${written}`);
      const title = `a ${how} job, after ${polls.toLocaleString('en-US')} polls`;
      rows.push([title, ...(await stateOf(page, browser, how === 'served' ? pid : undefined))]);
      await page.getByRole('switch', { name: 'Live' }).click();
    }
    return rows;
  };
  return withServer(how === 'served' ? [dir, '--reload_interval', '0.001'] : [], ({ url, pid }) =>
    inBrowser(url, (page, browser) => watch(page, browser, pid), EXPOSE_GC),
  ).finally(job.stop);
}

export const LEAK_CASES = {
  reopened: () => withServer([], ({ url }) => openAndClose(url)),
  served: () => follow('served'),
  dropped: () => follow('dropped'),
};

export async function benchLeaks(cases: (keyof typeof LEAK_CASES)[]): Promise<void> {
  console.error('Looking for leaks');
  const rows = [];
  for (const name of cases) rows.push(...(await LEAK_CASES[name]()));
  printTable(
    'Leaks',
    ['After garbage collection', 'Whole browser', 'Page’s heap', 'Workers’ heaps', 'Object URLs', 'Server'],
    rows,
  );
}
