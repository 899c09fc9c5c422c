import { appendFileSync, mkdirSync } from 'node:fs';
import path from 'node:path';
import type { Page } from '@playwright/test';
import { timedLog } from '../../src/engine/testing/timed-log';
import { scalarValue, summaryRecord } from '../../src/format/encode/events';
import { START_TIME } from '../../src/format/testing/write-log';
import { EVENTS } from '../../src/sources/testing/logdirs';
import { open } from '../support/browser';
import { DEMO } from '../support/corpus';
import { button, expect, figure, ONCE, pollNow, test } from './story';

const findings = (page: Page) => page.getByRole('region', { name: 'Findings' });

function append(folder: string, run: string, bytes: Uint8Array): void {
  mkdirSync(path.join(folder, run), { recursive: true });
  appendFileSync(path.join(folder, run, EVENTS), bytes);
}

test('a sweep has a short list of findings, each on its chart and on its timeline', ONCE, async ({ page, folder }) => {
  for (const seed of [0, 1, 2, 3])
    append(folder, `seed_${seed}/version_0`, timedLog({ steps: [10, 2000], pauses: { 1230: 1000 + 100 * seed } }));
  append(folder, 'seed_3/version_1', timedLog({ steps: [1810, 3000], at: 4000 }));
  await open(page, folder);
  await expect(findings(page)).toHaveText(/^seed_2\/version_0: the job stalls for 20 min.*3 like it1 noteShow me$/);
  await button(page, 'Show me').click();
  await expect(figure(page, 'loss').locator('.finding-mark').first()).toHaveAttribute('data-step', '1230');
  const resumed = page.getByRole('region', { name: 'Where the time went' }).getByRole('group', { name: /^seed_3/ });
  await expect(resumed).toContainText('58% goodput in 1 h 27 min · 37 min and 200 steps lost to 1 restart and 1 stall');
  await expect(resumed.getByRole('img').last()).toHaveAccessibleName('Attempt 2, steps 1,810 to 3,000: 20 min');
  await expect(resumed.getByRole('button')).toHaveCount(2);
  await button(page, 'Dismiss these 4 findings').click();
  await expect(findings(page)).toContainText('4 findings dismissed');
});

test('"Show me" puts all of the evidence on one screen', ONCE, async ({ page }) => {
  await open(page, DEMO);
  await button(page, 'Show me').click();
  await expect(page.getByRole('heading', { name: /Evidence/ })).toBeVisible();
  for (const tag of ['get_time', 'sync_time']) await expect(figure(page, tag)).toBeInViewport({ ratio: 1 });
});

test(
  'a followed job is reported in the tab and on the desktop, also when it falls silent',
  ONCE,
  async ({ page, folder }) => {
    await page.evaluate(() => {
      const told: string[] = [];
      class Desktop {
        static requestPermission = async () => 'granted';
        constructor(_: string, { body }: NotificationOptions) {
          told.push(body);
        }
      }
      Object.assign(window, { told, Notification: Desktop });
    });
    const endedAgo = (seconds: number) =>
      timedLog({ steps: [10, 400], at: Date.now() / 1000 - START_TIME - 400 - seconds });
    append(folder, 'a', endedAgo(0));
    await open(page, folder);
    await expect(findings(page)).toHaveText('No NaN, loss spike, divergence, slowdown, stall or leak.');
    await button(page, 'Notify me of new findings').click();
    const icon = page.locator('link[rel=icon]');
    const plainIcon = await icon.getAttribute('href');

    append(folder, 'a', summaryRecord(Date.now() / 1000, 410, [scalarValue('loss', NaN)]));
    append(folder, 'max_steps=1000', endedAgo(900));
    await pollNow(page);
    await expect(findings(page)).toContainText(/silent since .*, at step 400 of 1,000/);
    await expect(page).toHaveTitle(/^\(2\) /);
    await expect(icon).not.toHaveAttribute('href', plainIcon);
    expect((await page.evaluate<string[]>('told')).join()).toContain('silent since');
    await button(page, '1 more').click();
    await expect(page).toHaveTitle(/^rankboard-story/);
    await expect(icon).toHaveAttribute('href', plainIcon);
  },
);
