import { readdirSync } from 'node:fs';
import path from 'node:path';
import type { Page } from '@playwright/test';
import { eventBytes, EVENTS } from '../../src/sources/testing/logdirs';
import { json, ranged, startStandIn } from '../hosts/stand-in';
import { loaded, open } from '../support/browser';
import { fixture } from '../support/corpus';
import { openOffline, reopen, saveSnapshot, settledLink } from './checks';
import { writeScalars } from './logs';
import { button, expect, figure, legendOf, ONCE, plotIn, runList, showTag, test } from './story';

const [SPIKE, HEALTHY] = [fixture('ranks/spike'), fixture('ranks/healthy-4')];
const tick = (page: Page, name: string) => runList(page).getByRole('checkbox', { name, exact: true });

/** `start` is what the names of the runs of SPIKE begin with. */
async function markRuns(page: Page, start: string): Promise<void> {
  await button(page, 'Dismiss this finding').click();
  await tick(page, `${start}gpu_2`).uncheck();
  await button(page, `Spotlight ${start}gpu_3`).press('Enter');
  await button(page, `Rename or recolour ${start}gpu_0`).press('Enter');
  await page.getByRole('dialog').getByLabel('Colour', { exact: true }).fill('#123456');
  await page.getByRole('dialog').getByLabel('Name', { exact: true }).fill('chief');
  await page.keyboard.press('Escape');
  await settledLink(page);
}

async function expectMarks(page: Page, start: string): Promise<void> {
  await expect(tick(page, `${start}gpu_2`)).not.toBeChecked();
  const rows = runList(page)
    .getByRole('listitem')
    .filter({ has: page.getByRole('button', { name: /^Spotlight / }) });
  await expect(rows.getByRole('checkbox', { checked: false })).toHaveCount(1);
  await expect(rows.getByRole('button', { pressed: true })).toHaveAccessibleName(`Spotlight ${start}gpu_3`);
  await expect(rows.filter({ hasText: 'chief' }).locator('.swatch path')).toHaveAttribute('stroke', '#123456');
  await expect(page.getByRole('region', { name: 'Findings' })).toHaveText(/^1 finding dismissed/);
}

test('ticks, names, colours, spotlights and dismissals stay while a second logdir opens and closes', async ({
  page,
}) => {
  await open(page, SPIKE);
  await markRuns(page, '');
  await open(page, HEALTHY);
  await expectMarks(page, 'spike/');
  await button(page, 'Close healthy-4').click();
  await expectMarks(page, '');
});

test('they stay when the logdir that was opened first closes, and travel in the link after that', async ({ page }) => {
  await open(page, HEALTHY, SPIKE);
  await markRuns(page, 'spike/');
  await button(page, 'Close healthy-4').click();
  await expectMarks(page, '');
  await reopen(page, SPIKE);
  await expectMarks(page, '');
});

test('an isolated run stays the only one beside a second logdir, and takes its choice with it', async ({ page }) => {
  await open(page, SPIKE);
  await button(page, 'Only this: gpu_1').click();
  await open(page, HEALTHY);
  const legend = legendOf(await showTag(page, 'get_time'));
  await expect(legend).toHaveText(['spike/gpu_1']);
  await button(page, 'Close spike').click();
  await expect(legend).toHaveText(['gpu_0', 'gpu_1', 'gpu_2', 'gpu_3']);
});

test('of two logdirs with one folder name, a link shows the one that was chosen', async ({ page, folder }) => {
  const dirs = [10, 20].map((last) => writeScalars(path.join(folder, `${last}`, 'job'), { loss: [0, last] }));
  for (const dir of dirs) await open(page, dir);
  await button(page, 'Only this: job (2)').click();
  await reopen(page, dirs[0]);
  await open(page, dirs[1]);
  await expect(plotIn(figure(page, 'loss'))).toHaveAccessibleName(/for 1 run,.*values from 0 to 20/);
  await button(page, 'Close job').click();
  await expect(button(page, 'Close job (2)')).toHaveCount(0);
  await expect(plotIn(figure(page, 'loss'))).toHaveAccessibleName(/for 1 run,.*values from 0 to 20/);
});

test('hosted logdirs of one name keep their numbers, whichever answers first', ONCE, async ({ page, pageUrl }) => {
  const host = await startStandIn((asked) =>
    asked.path.endsWith('rankboard.json')
      ? json({ version: 1, files: [{ path: EVENTS }] })
      : ranged(asked, eventBytes(asked.path.startsWith('/a/') ? 10 : 20)),
  );
  host.interfere = ({ path }) => (path.startsWith('/a/') ? { status: 404 } : undefined);
  await page.goto(`${pageUrl}?logdir=${host.url}/a/job/&logdir=${host.url}/b/job/`);
  await expect(plotIn(figure(page, 'loss'))).toHaveAccessibleName(/step 0 to 19/);
  host.interfere = undefined;
  await button(page, 'Retry').click();
  await loaded(page).finally(host.stop);
  await button(page, 'Only this: job').click();
  await expect(plotIn(figure(page, 'loss'))).toHaveAccessibleName(/for 1 run, over step 0 to 9,/);
});

test('a snapshot of the second of two logdirs opens with its runs as they were marked', async ({ page, folder }) => {
  await open(page, HEALTHY, SPIKE);
  await markRuns(page, 'spike/');
  await tick(page, 'spike/gpu_2').check();
  await runList(page)
    .getByRole('checkbox', { name: /^healthy-4\/gpu_\*/ })
    .uncheck();
  await openOffline(page, await saveSnapshot(page, folder));
  await expect(page.getByRole('button', { name: /^Close / })).toHaveAccessibleName('Close spike');
  await expect(plotIn(await showTag(page, 'get_time'))).toHaveAccessibleName(/for 4 runs/);
  await tick(page, 'gpu_2').uncheck();
  await expectMarks(page, '');
});

test('a snapshot of one of several loose ranks opens with that rank', async ({ page, folder }) => {
  const dir = fixture('written/ranks-in-one-folder');
  const points = await open(page, ...readdirSync(dir).map((name) => path.join(dir, name)));
  await page.getByRole('button', { name: /^Only this: .*rank_1$/ }).click();
  await page.getByRole('button', { name: /^Rename or recolour .*rank_1$/ }).press('Enter');
  await page.getByRole('dialog').getByLabel('Name', { exact: true }).fill('chief');
  await page.keyboard.press('Escape');
  expect(await openOffline(page, await saveSnapshot(page, folder))).toBe(points / 3);
  await expect(plotIn(page.getByRole('figure').first())).toHaveAccessibleName(/for 1 run,/);
  await expect(tick(page, 'chief')).toBeChecked();
});
