import { rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Page } from '@playwright/test';
import { textValue } from '../../../src/format/encode/kinds';
import { scalarLog, span } from '../../../src/format/testing/write-log';
import { EVENTS } from '../../../src/sources/testing/logdirs';
import { drop, loaded } from '../../support/browser';
import { rankboard } from '../../support/cli';
import { DEMO, fixture } from '../../support/corpus';
import type { Site } from '../../support/site';
import { downloadBy, expectAccessible, exportedTable } from '../checks';
import { ramp, writeScalars } from '../logs';
import { button, dragAcross, expect, figure, inkIn, plotIn, pointIn, runList, shownImages, showTag } from '../story';
import { writeRun } from '../written-runs';
import { outageAlert, test, visit } from './site';

const RAW_ERRORS = /dynamically imported|Failed to fetch|preload|TypeError|could not be (drawn|read)|did not load/;

async function stopServer(page: Page, site: Site): Promise<void> {
  await site.stop();
  await expect(outageAlert(page)).toContainText('The server is not answering.');
}

async function expectNoTrouble(page: Page): Promise<void> {
  await expect(page.getByRole('alert')).toHaveCount(0);
  await expect(page.locator('body')).not.toContainText(RAW_ERRORS);
  await expect(page.locator('body')).not.toContainText(/waiting for the server|afresh/i);
}

/** Gives a check that the page has not been loaded again since. */
async function markPage(page: Page): Promise<() => Promise<void>> {
  await page.evaluate(() => void (globalThis.isSamePage = true));
  return async () => expect(await page.evaluate(() => globalThis.isSamePage)).toBe(true);
}

test('the page says that the server has stopped, keeps its charts, and catches up when it returns', async ({
  page,
  site,
  folder,
}) => {
  writeScalars(folder, { loss: ramp(1001) });
  await visit(page, await site.start(folder));
  const expectSamePage = await markPage(page);
  const chart = figure(page, 'loss');
  const ink = await inkIn(chart);
  await stopServer(page, site);
  expect(await inkIn(chart)).toBe(ink);
  await expect(chart).not.toContainText('Not up to date');

  await dragAcross(page, chart, 0.3, 0.5);
  await expect(chart).toContainText('Not up to date');
  writeScalars(path.join(folder, 'later'), { loss: ramp(1001) });
  await site.start(folder);
  await expect(plotIn(chart)).toHaveAccessibleName(/for 2 runs, over step [23]\d\d to [45]\d\d,/);
  await page.mouse.move(...(await pointIn(chart, 0.5)));
  await expect(page.getByRole('tooltip')).toContainText(/Step [34]\d\d/);
  await expectNoTrouble(page);
  await expectSamePage();
});

test('a page that follows nothing notices too, and the alert suits a screen reader and a phone', async ({
  page,
  site,
}) => {
  await visit(page, await site.start(DEMO, '--reload_interval', '0'));
  await expect(button(page, 'Show me')).toBeVisible();
  await stopServer(page, site);
  await button(page, 'Log y').click();
  await expect(figure(page, 'loss')).toContainText('Not up to date');
  await expectAccessible(page);
  await site.start(DEMO, '--reload_interval', '0');
  await expectNoTrouble(page);
});

test('images that were on screen stay, and those asked for meanwhile come when the server returns', async ({
  page,
  site,
}) => {
  await visit(page, await site.start(DEMO));
  const panel = await showTag(page, 'prediction');
  await expect.poll(() => shownImages(panel)).toBe(4);
  const source = () => panel.locator('img').first().getAttribute('src');
  const before = await source();
  await site.stop();
  await panel.getByRole('slider', { name: 'Step' }).fill('0');
  await expect(panel).toContainText('Not up to date');
  expect(await shownImages(panel)).toBe(4);
  await site.start(DEMO);
  await expect.poll(source).not.toBe(before);
  await expect.poll(() => shownImages(panel)).toBe(4);
  await expectNoTrouble(page);
});

test('every tab says that it waits, and fills when the server returns', async ({ page, site }) => {
  await visit(page, await site.start(DEMO));
  const expectSamePage = await markPage(page);
  // The second time, the code of Runs is there, and only its figures are missing.
  for (const [tab, words] of [
    ['Runs', /4 ranks/],
    ['Runs', /4 ranks/],
    ['Files', /tfevents/],
    ['Ranks', /gpu_2.*\d\.\d/],
  ] as const) {
    await page.getByRole('tab', { name: 'Charts' }).click();
    await site.stop();
    await page.getByRole('tab', { name: tab }).click();
    await expect(
      page
        .getByRole('tabpanel')
        .getByText(/waiting for the server/i)
        .first(),
    ).toBeVisible();
    await expect(page.locator('body')).not.toContainText(RAW_ERRORS);
    await site.start(DEMO);
    await expect(page.getByRole('tabpanel').getByRole('table').first()).toContainText(words);
    await expectNoTrouble(page);
  }
  await expectSamePage();
});

test('a tab whose code was on its way when the server stopped comes with its view', async ({ page, site }) => {
  await visit(page, await site.start(DEMO));
  await page.getByRole('checkbox', { name: 'gpu_1' }).uncheck();
  await page.route(/RunsTab.*\.js/, (route) => site.stop().then(() => route.abort()), { times: 1 });
  await page.getByRole('tab', { name: 'Runs' }).click();
  await expect(page.getByRole('tabpanel')).toContainText(/waiting for the server/i);
  await expect(page.locator('body')).not.toContainText(RAW_ERRORS);
  await site.start(DEMO);
  await expect(page.getByRole('table', { name: 'Table of runs' })).toBeVisible();
  await expect(page.getByRole('checkbox', { name: 'gpu_1' })).not.toBeChecked();
  await expectNoTrouble(page);
});

test('a tab whose code was lost in a moment’s break comes too', async ({ page, site }) => {
  await visit(page, await site.start(DEMO));
  await page.route(/RunsTab.*\.js/, (route) => route.abort(), { times: 1 });
  await page.getByRole('tab', { name: 'Runs' }).click();
  await expect(page.getByRole('table', { name: 'Table of runs' })).toBeVisible();
  await expectNoTrouble(page);
});

test('code that never loads is named in plain words, and the page does not reload for ever', async ({ page, site }) => {
  await visit(page, await site.start(DEMO));
  await page.route(/RunsTab.*\.js/, (route) => route.abort());
  await page.getByRole('tab', { name: 'Runs' }).click();
  await expect(page.getByRole('alert')).toContainText('Part of Rankboard did not load');
  await expect(page.locator('body')).not.toContainText('dynamically imported');
});

test('Markdown and the form for filters, whose code loads on first use, wait as well', async ({
  page,
  site,
  folder,
}) => {
  writeScalars(path.join(folder, 'a'), { loss: ramp(10) });
  writeRun(folder, 'b', [[textValue('note', 'all is **well**')]]);
  await visit(page, await site.start(folder));
  await page.getByLabel('Filter tags').fill('loss');
  await expect(page).toHaveURL(/#view/);
  await page.reload();
  await loaded(page);
  await site.stop();
  await page.getByLabel('Filter tags').fill('note');
  await button(page, 'Open').click();
  await page.getByText('Load only some').click();
  await expect(page.getByRole('dialog')).toContainText(/waiting for the server/i);
  await site.start(folder);
  await expect(page.getByRole('dialog').getByRole('textbox').nth(1)).toBeVisible();
  await expect(figure(page, 'note').locator('strong')).toHaveText('well');
  await expectNoTrouble(page);
});

test('a table and a snapshot that are asked for meanwhile come whole when the server returns', async ({
  page,
  site,
}) => {
  await visit(page, await site.start(DEMO));
  await site.stop();
  await button(page, 'Export').click();
  const table = downloadBy(page, button(page, 'Download'));
  await expect(page.getByRole('dialog')).toContainText('A download starts by itself');
  await site.start(DEMO);
  expect(String(await table)).toBe((await rankboard(['export', DEMO])).stdout);

  await site.stop();
  await button(page, 'Share').click();
  await button(page, 'Save as one HTML file').click();
  await expect(page.getByRole('dialog')).toContainText('Waiting for the server');
  await site.start(DEMO);
  await expect(page.getByRole('dialog')).toContainText(/Size: [\d.]+ MB/);
});

for (const [how, file] of [
  ['in files of other names', 'events.out.tfevents.1800000000.other'],
  ['in files of the same names', EVENTS],
]) {
  test(`when it returns with other logs ${how}, the page starts afresh and says so`, async ({ page, site, folder }) => {
    for (const run of ['a', 'b']) writeScalars(path.join(folder, run), { loss: ramp(100), old: ramp(3) });
    await visit(page, await site.start(folder));
    await page.getByRole('checkbox', { name: 'a', exact: true }).uncheck();
    await dragAcross(page, figure(page, 'loss'), 0.6, 0.9);
    await site.stop();
    rmSync(path.join(folder, 'b'), { recursive: true });
    rmSync(path.join(folder, 'a', EVENTS));
    writeFileSync(path.join(folder, 'a', file), scalarLog(span(0, 20), { loss: (step) => 500 + step }));
    await site.start(folder);
    await expect(page.getByText(/came back with other logs.*started afresh/)).toBeVisible();
    await expect(plotIn(figure(page, 'loss'))).toHaveAccessibleName(
      /for 1 run, over step 0 to 19, with values from 500/,
    );
    await expect(page.getByRole('figure')).toHaveCount(1);
    await expect(figure(page, 'loss')).not.toContainText('restart');
    expect((await exportedTable(page)).trim().split('\n')).toHaveLength(21);
  });
}

test('an export that waited is not filled with other logs', async ({ page, site, folder }) => {
  await visit(page, await site.start(writeScalars(path.join(folder, 'a/job'), { loss: [1, 2] })));
  await site.stop();
  await button(page, 'Export').click();
  await button(page, 'Download').click();
  await site.start(writeScalars(path.join(folder, 'b/job'), { loss: [3, 4] }));
  await expect(page.getByRole('dialog')).toContainText('The server now has other logs.');
});

test('when it returns with another name, the page keeps what it shows, and offers what is served', async ({
  page,
  site,
}) => {
  await visit(page, await site.start(fixture('ranks/spike')));
  await site.start(fixture('ranks/healthy-8'));
  await expect(outageAlert(page)).toContainText('The server is not serving “spike”. It has “healthy-8”.');
  await expect(runList(page)).toContainText('4 ranks');
  await button(page, 'Open it').click();
  await expect(runList(page)).toContainText('8 ranks');
  await expectNoTrouble(page);
});

test('a link to a logdir that is not served offers what is, and lets the user open their own', async ({
  page,
  site,
}) => {
  const url = (await site.start(fixture('ranks/spike'))).replace('logs/spike', 'logs/yesterday');
  await page.goto(url);
  await expect(outageAlert(page)).toContainText('The server is not serving “yesterday”. It has “spike”.');
  await drop(page, DEMO);
  expect(await loaded(page)).toBe(32_160);
  await expectNoTrouble(page);
});

test('when it returns with one of two logdirs, closing the other brings the page back', async ({ page, site }) => {
  await visit(page, await site.start(fixture('ranks/spike'), fixture('ranks/healthy-8')));
  await page.getByRole('checkbox', { name: 'healthy-8/gpu_1' }).uncheck();
  await site.start(fixture('ranks/healthy-8'));
  await expect(outageAlert(page)).toContainText('The server is not serving “spike”.');
  await button(page, 'Close spike').click();
  await expect(page.getByRole('checkbox', { name: 'gpu_1', exact: true })).not.toBeChecked();
  await expectNoTrouble(page);
});

test('logs that are dropped while the server is away open once it is back', async ({ page, site }) => {
  const served = await visit(page, await site.start(fixture('ranks/spike')));
  await stopServer(page, site);
  await drop(page, DEMO);
  await page.waitForRequest(/engine\/ping/);
  await expect(outageAlert(page)).toContainText('The server is not answering.');
  await expect(page.locator('body')).not.toContainText(RAW_ERRORS);
  await site.start(fixture('ranks/spike'));
  expect(await loaded(page)).toBe(served + 32_160);
  await expectNoTrouble(page);
});

test('beside a drop, a served logdir outlasts an outage too, and other logs are not merged into it', async ({
  page,
  site,
  folder,
}) => {
  const [job, own] = ['job', 'own'].map((name) => writeScalars(path.join(folder, name), { [name]: ramp(50) }));
  await visit(page, await site.start(job, '--reload_interval', '1'));
  await drop(page, own);
  expect(await loaded(page)).toBe(100);
  await site.stop();
  await expect(page.getByRole('alert')).toContainText('could not be reached');
  await expect(plotIn(figure(page, 'job'))).toHaveAccessibleName(/step 0 to 49,/);
  rmSync(path.join(job, EVENTS));
  writeFileSync(path.join(job, 'events.out.tfevents.1800000000.other'), scalarLog(span(0, 20), { job: () => 7 }));
  await site.start(job, '--reload_interval', '1');
  await expect(plotIn(figure(page, 'job'))).toHaveAccessibleName(/step 0 to 19,/);
  await expectNoTrouble(page);
});

for (const [kind, words] of [
  ['failed', 'The server refused the page’s request. Its own words.'],
  ['other-version', 'Its own words. Reload the page'],
]) {
  test(`a server that answers “${kind}” is not said to be away`, async ({ page, site }) => {
    await visit(page, await site.start(DEMO, '--reload_interval', '1'));
    await page.route('**/engine/*', (route) =>
      route.fulfill({ status: 400, json: { kind, message: 'Its own words.' } }),
    );
    await expect(outageAlert(page)).toContainText(words);
    await page.unrouteAll();
    await expectNoTrouble(page);
  });
}

test('a table whose query fails says why, and is not left empty', async ({ page, site }) => {
  await visit(page, await site.start(DEMO));
  const json = { kind: 'failed', message: 'Its own words.' };
  await page.route('**/engine/runSummaries', (route) => route.fulfill({ status: 500, json }));
  await page.getByRole('tab', { name: 'Ranks' }).click();
  await expect(page.getByRole('tabpanel')).toContainText('This table could not be made: Its own words.');
});
