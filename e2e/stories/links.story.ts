import { appendFileSync, readdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import type { Page } from '@playwright/test';
import { eventBytes, EVENTS } from '../../src/sources/testing/logdirs';
import { json, ranged, startStandIn } from '../hosts/stand-in';
import { loaded, open } from '../support/browser';
import { openOffline, saveSnapshot } from './checks';
import { ramp, writeScalars } from './logs';
import { button, expect, ONCE, test } from './story';

async function paste(page: Page, text: string): Promise<void> {
  await page.evaluate(() => performance.clearMarks());
  const field = page.getByLabel('URL of a hosted logdir');
  if (!(await field.isVisible())) await button(page, 'Open').click();
  await field.fill(text);
  await field.press('Enter');
}

function startHost() {
  const files = { [`a/${EVENTS}`]: eventBytes(10), [`b/${EVENTS}`]: eventBytes(20) };
  const manifest = { version: 1, files: Object.keys(files).map((path) => ({ path })) };
  return startStandIn((asked) =>
    asked.path === '/logs/' ? json(manifest) : ranged(asked, files[asked.path.slice(6)]),
  );
}

const tick = (page: Page, run: string) => page.getByRole('checkbox', { name: run, exact: true });

test(
  'a pasted link opens with its view, and another spelling of its logdir adds nothing',
  ONCE,
  async ({ page, pageUrl }) => {
    const host = await startHost();
    await paste(page, `${host.url}/logs`);
    await tick(page, 'b').uncheck();
    await expect(page).toHaveURL(/#view=/);
    const link = page.url();
    await page.goto(pageUrl);
    await paste(page, link);
    expect(await loaded(page)).toBe(30);
    await expect(tick(page, 'b')).not.toBeChecked();
    await paste(page, `${host.url}/logs/`);
    expect(await loaded(page).finally(host.stop)).toBe(30);
    expect(page.url()).toBe(link);
  },
);

test(
  'a pasted link to a server leads there, and a bad pattern in it is reported',
  ONCE,
  async ({ page, serve, folder }) => {
    writeScalars(path.join(folder, 'a'), { loss: ramp(10) });
    const { url } = await serve(folder);
    await paste(page, `${url}&runs=gpu_(`);
    await expect(page.getByText(/“runs” filter is not applied.*“gpu_\(” is not valid/)).toBeVisible();
    expect(await loaded(page)).toBe(10);
  },
);

test('a pasted path, and a reload of local logs, say what to do', ONCE, async ({ page, folder }) => {
  await paste(page, '/home/ann/runs');
  await expect(page.getByRole('alert')).toContainText(/cannot open a path on your computer.*Drop the folder/);
  for (const run of ['a', 'b']) writeScalars(path.join(folder, 'job', run), { loss: ramp(10) });
  await open(page, path.join(folder, 'job'));
  await page.reload();
  await expect(page.getByText('Drop or choose “job” again')).toBeVisible();
  await open(page, path.join(folder, 'job'));
  await expect(page.getByText('Drop or choose')).toHaveCount(0);
  await tick(page, 'b').uncheck();
  await expect(page).toHaveURL(/#view=/);
  const link = page.url();
  await page.goto('about:blank');
  await page.goto(link);
  await expect(page.getByText('Drop or choose the same logs again')).toBeVisible();
});

test(
  'a snapshot of chosen files leaves out, and names, those that have grown or vanished',
  ONCE,
  async ({ page, folder }) => {
    const job = path.join(folder, 'job');
    for (const rank of [0, 1, 2, 3]) writeScalars(path.join(job, `gpu_${rank}`), { loss: ramp(10) });
    await page.locator('input[webkitdirectory]').setInputFiles(job);
    expect(await loaded(page)).toBe(40);
    rmSync(path.join(job, 'gpu_1'), { recursive: true });
    appendFileSync(path.join(job, 'gpu_2', readdirSync(path.join(job, 'gpu_2'))[0]), eventBytes(1));
    expect(await openOffline(page, await saveSnapshot(page, folder))).toBe(20);
    await expect(page.getByText(/leaves out 2 event files: gpu_[12].*gpu_[12]/)).toBeVisible();
    await expect(page.getByText(/missing/)).toHaveCount(0);
    await expect(page.getByText('Drop or choose')).toHaveCount(0);
  },
);
