import { appendFileSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Page } from '@playwright/test';
import { scalarLog, span } from '../../src/format/testing/write-log';
import { open } from '../support/browser';
import { eventBytes } from '../../src/sources/testing/logdirs';
import { expectNoViolations, exportedTable, openOffline, saveSnapshot } from './checks';
import { ramp, writeScalars } from './logs';
import { expect, figure, legendOf, liveSwitch, plotIn, pollNow, runList, test } from './story';

const goneRows = (page: Page) =>
  runList(page)
    .getByRole('listitem')
    .filter({ has: page.getByText('gone', { exact: true }) });
const legend = (page: Page) => legendOf(figure(page, 'loss'));
const clear = (page: Page) => page.getByRole('button', { name: /^Clear .* gone$/ });

test.beforeEach(async ({ page, folder }) => {
  for (const run of ['first', 'second']) writeScalars(path.join(folder, run), { loss: ramp(10) });
  await open(page, folder);
});

test('a deleted run keeps its points, is marked as gone, and can be cleared', async ({ page, folder }) => {
  const table = await exportedTable(page);
  rmSync(path.join(folder, 'first'), { recursive: true });
  await pollNow(page);
  await expect(goneRows(page)).toHaveText([/^first/]);
  await expect(legend(page)).toHaveText(['first', 'second']);
  expect(await exportedTable(page)).toBe(table);
  await expectNoViolations(page, 'gone');
  await clear(page).click();
  await expect(legend(page)).toHaveText(['second']);
  await expect(clear(page)).toHaveCount(0);
});

test('a renamed run is there under both names, and is no longer gone once it is renamed back', async ({
  page,
  folder,
}) => {
  renameSync(path.join(folder, 'first'), path.join(folder, 'third'));
  await pollNow(page);
  await expect(legend(page)).toHaveText(['first', 'second', 'third']);
  await expect(goneRows(page)).toHaveText([/^first/]);
  renameSync(path.join(folder, 'third'), path.join(folder, 'first'));
  await pollNow(page);
  await expect(goneRows(page)).toHaveText([/^third/]);
  await clear(page).click();
  await expect(legend(page)).toHaveText(['first', 'second']);
  expect((await exportedTable(page)).trim().split('\n')).toHaveLength(21);
});

test('a file that is deleted from a run that stays can be cleared too', async ({ page, folder }) => {
  const stray = path.join(folder, 'first', 'events.out.tfevents.1800000000.stray');
  writeFileSync(stray, scalarLog(span(10, 50)));
  await pollNow(page);
  await expect(plotIn(figure(page, 'loss'))).toHaveAccessibleName(/step 0 to 49,/);
  rmSync(stray);
  await pollNow(page);
  await expect(page.getByText('1 file is gone')).toBeVisible();
  await expect(goneRows(page)).toHaveCount(0);
  await clear(page).click();
  await expect(plotIn(figure(page, 'loss'))).toHaveAccessibleName(/for 2 runs, over step 0 to 9,/);
});

test('a snapshot holds the runs that are still there', async ({ page, folder }) => {
  rmSync(path.join(folder, 'first'), { recursive: true });
  await pollNow(page);
  await expect(goneRows(page)).toHaveCount(1);
  expect(await openOffline(page, await saveSnapshot(page, folder))).toBe(10);
});

test('clearing the last run leaves a page that waits for the next', async ({ page, folder }) => {
  for (const run of ['first', 'second']) rmSync(path.join(folder, run), { recursive: true });
  await pollNow(page);
  await expect(goneRows(page)).toHaveCount(2);
  await clear(page).click();
  await expect(page.getByText('Waiting for event files')).toBeVisible();
  writeScalars(path.join(folder, 'next'), { loss: ramp(5) });
  await expect(runList(page).getByRole('checkbox')).toHaveAccessibleName('next');
});

test('a snapshot is saved although files have vanished and grown since the last poll', async ({ page, folder }) => {
  await pollNow(page);
  await liveSwitch(page).click();
  await expect(liveSwitch(page)).not.toBeChecked();
  rmSync(path.join(folder, 'first'), { recursive: true });
  appendFileSync(path.join(folder, 'second', readdirSync(path.join(folder, 'second'))[0]), eventBytes(5));
  expect(await openOffline(page, await saveSnapshot(page, folder))).toBe(15);
  await expect(page.getByText(/leaves out 1 event file: first/)).toBeVisible();
});
