import { chmodSync, cpSync, readFileSync } from 'node:fs';
import path from 'node:path';
import type { Locator, Page } from '@playwright/test';
import { PROGRAMS, startNginx } from '../hosts/real-servers';
import { loaded, open } from '../support/browser';
import { rankboard } from '../support/cli';
import { DEMO } from '../support/corpus';
import { lacks } from '../support/tools';
import { writeTraces } from '../support/traces';
import { expectAccessible, openOffline, reopen, saveSnapshot } from './checks';
import { button, expect, ONCE, pollNow, test } from './story';

const SLOW = { steps: [600, 601, 602], slow: { rank: 2, dataUs: 160_000 } };
const SENTENCE = 'Rank 2 is slow: its DataLoader takes 160 ms a step against 20 ms';

const verdictIn = (page: Page): Locator => page.getByRole('region', { name: 'The slow rank' });
const laneIn = (page: Page, rank: number): Locator =>
  page.getByRole('img', { name: `Timeline of rank ${rank}`, exact: true });

/** What the tooltip says in the middle of the main thread's first row. */
async function expectInMiddle(page: Page, rank: number, text: string | RegExp): Promise<void> {
  await expect(async () => {
    const { width } = await laneIn(page, rank).boundingBox();
    for (const x of [width / 2 - 1, width / 2]) await laneIn(page, rank).hover({ position: { x, y: 24 } });
    await expect(page.getByRole('tooltip')).toContainText(text, { timeout: 500 });
  }).toPass({ timeout: 20_000 });
}

test('a finding leads to the profile that bears it out, and a link brings back its view', async ({ page, folder }) => {
  const dir = path.join(folder, 'job');
  cpSync(DEMO, dir, { recursive: true });
  writeTraces(path.join(dir, 'profile'), { gpu: 'cuda', operators: 1600 });
  writeTraces(path.join(dir, 'profile'), { gpu: 'cuda', ...SLOW });
  await open(page, dir);
  await expect(page.getByRole('region', { name: 'Findings' })).toContainText(`steps 600 to 602 agrees. ${SENTENCE}`);
  await button(page, 'See the profile').click();
  await expect(verdictIn(page)).toContainText(/Rank 2 is slow.*The scalars agree\. gpu_2/);
  await expect(
    page.getByRole('img', {
      name: /^Data loading 20 ms, Compute 60 ms, Communication 10 ms, Waiting for others 140 ms/,
    }),
  ).toHaveCount(3);
  await page.setViewportSize({ width: 900, height: 900 });
  await expect(page.getByRole('columnheader', { name: 'Overlap' })).toBeInViewport({ ratio: 1 });
  await page.setViewportSize({ width: 1440, height: 900 });
  await expectInMiddle(page, 2, 'enumerate(DataLoader)');

  await page.getByLabel('Rank', { exact: true }).selectOption('0');
  await page.getByLabel('Against').selectOption({ label: 'Steps 5 to 7' });
  await expect(page.getByRole('table', { name: 'Kernels' }).getByRole('row').nth(1)).toContainText(
    'ncclDevKernel_Generic+140 ms150 ms10 ms15x',
  );

  await page.getByLabel('Cycle').selectOption('5');
  await expect(verdictIn(page)).toContainText('No rank stands out');
  await page.getByLabel('Step', { exact: true }).selectOption('6');
  await expectInMiddle(page, 0, 'zoom in to tell them apart');
  await page.getByRole('group', { name: 'Timeline of the ranks' }).focus();
  for (let presses = 0; presses < 7; presses++) await page.keyboard.press('+');
  await reopen(page, dir);
  await expect(page.getByText('From the start of step 6.')).toBeVisible();
  await expectInMiddle(page, 0, /^aten::\w+18.8 µs, from 46 ms/);
});

test(
  'a folder of only traces opens on them, also as a snapshot, and hands one to Perfetto when asked',
  ONCE,
  async ({ page, folder }) => {
    const dir = path.join(folder, 'traces');
    const files = writeTraces(dir, SLOW);
    await open(page, dir);
    await expect(verdictIn(page)).toContainText(SENTENCE);
    await expectAccessible(page);
    await page.setViewportSize({ width: 900, height: 1600 });
    await expect(page.getByRole('columnheader', { name: 'Spread' })).toBeInViewport({ ratio: 1 });

    // An empty frame stands in for the site, which is never opened.
    const heard = await page.evaluateHandle(() => {
      const [heard, frame] = [[] as unknown[], document.body.appendChild(document.createElement('iframe'))];
      const source = frame.contentWindow;
      source.postMessage = ((data, origin) => {
        if (data === 'PING') dispatchEvent(new MessageEvent('message', { data: 'PONG', origin, source }));
        else heard.push(origin, data.perfetto.buffer.byteLength);
      }) as never;
      window.open = (url) => (heard.push(url), source);
      return heard;
    });
    await button(page, 'Open rank 1 in Perfetto').click();
    await expect(page.getByRole('dialog')).toContainText('This opens another site');
    expect(await heard.jsonValue()).toEqual([]);
    await button(page, 'Open ui.perfetto.dev').click();
    await expect(page.getByRole('dialog')).toBeHidden();
    expect(await heard.jsonValue()).toEqual([
      'https://ui.perfetto.dev',
      'https://ui.perfetto.dev',
      readFileSync(files[1]).length,
    ]);

    await openOffline(page, await saveSnapshot(page, folder));
    await expect(verdictIn(page)).toContainText(SENTENCE);
    await expectInMiddle(page, 2, 'enumerate(DataLoader)');
  },
);

test(
  'a served job gains a cycle, and its published copy is summarised by its index',
  ONCE,
  async ({ page, folder, serve }) => {
    test.skip(lacks('nginx', PROGRAMS.nginx, 'Run .ci/run, which installs it.'));
    chmodSync(folder, 0o755);
    const [dir, site] = [path.join(folder, 'job'), path.join(folder, 'site')];
    writeTraces(dir, { ranks: 24 });
    await page.goto(`${(await serve(dir)).url}#pytorch_profiler`);
    await expect(verdictIn(page)).toContainText('No rank stands out');
    writeTraces(dir, { ...SLOW, ranks: 24 });
    await pollNow(page);
    await expect(verdictIn(page)).toContainText(SENTENCE);

    await rankboard(['publish', dir, '--out', site]);
    const asked = new Set<string>();
    page.context().on('request', (request) => request.url().includes('.pt.trace') && asked.add(request.url()));
    const host = await startNginx(site);
    try {
      await page.goto(`${host.url}/`);
      await loaded(page);
      await expect(verdictIn(page)).toContainText(SENTENCE);
      await expectInMiddle(page, 2, 'enumerate(DataLoader)');
      // Those of the lanes in view, and a few that speak for the rest.
      expect(asked.size).toBeLessThan(24);
    } finally {
      await host.stop();
    }
  },
);
