import { appendFileSync, cpSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import type { Page } from '@playwright/test';
import { packTar } from 'modern-tar';
import { scalarLog, span } from '../../../src/format/testing/write-log';
import { eventBytes, EVENTS } from '../../../src/sources/testing/logdirs';
import { drop, loaded } from '../../support/browser';
import { DEMO, fixture } from '../../support/corpus';
import { ramp, writeScalars } from '../logs';
import { button, expect, figure, legendOf, plotIn, pollNow, runList, shownImages, showTag } from '../story';
import { outageAlert, test, visit } from './site';

const lossPlot = (page: Page) => plotIn(figure(page, 'loss'));

function recordPaths(page: Page): string[] {
  const paths: string[] = [];
  page.context().on('request', (request) => paths.push(new URL(request.url()).pathname));
  return paths;
}

test('the page is a thin client: it starts no engine and fetches no event file', async ({ page, site }) => {
  const url = await site.start(DEMO);
  const paths = recordPaths(page);
  expect(await visit(page, url)).toBe(32_160);
  const images = await showTag(page, 'prediction');
  await expect.poll(() => shownImages(images)).toBe(4);
  expect(paths).toContain('/engine/media');
  expect(paths.filter((each) => each.startsWith('/logs/'))).toEqual([]);
  expect(page.workers()).toEqual([]);
  await expect(page.locator('link[rel="modulepreload"][href^="./assets/Workspace-"]')).toHaveCount(1);
});

test('serve waits for a logdir that does not exist yet, and follows a file that is replaced', async ({
  page,
  site,
  folder,
}) => {
  const dir = path.join(folder, 'later');
  await page.goto(await site.start('--logdir', dir, '--reload_interval', '1'));
  await expect(page.getByText('Waiting for event files')).toBeVisible();
  mkdirSync(dir);
  writeFileSync(path.join(dir, EVENTS), eventBytes(50));
  await expect(lossPlot(page)).toHaveAccessibleName(/step 0 to 49/);
  writeFileSync(path.join(dir, EVENTS), eventBytes(80, 1000));
  await expect(lossPlot(page)).toHaveAccessibleName(/step 0 to 79, with values from 1000 to 1079/);
});

test('several tabs share one load, and each keeps a view of its own', async ({ page, site, folder }) => {
  for (const run of ['a', 'b']) writeScalars(path.join(folder, run), { loss: ramp(10) });
  const url = await site.start(folder, '--reload_interval', '1');
  await visit(page, url);
  // A load of its own could not have this run any more.
  rmSync(path.join(folder, 'a'), { recursive: true });
  const second = await page.context().newPage();
  expect(await visit(second, url)).toBe(20);
  await second.getByRole('checkbox', { name: 'a', exact: true }).uncheck();
  const filtered = await page.context().newPage();
  await filtered.goto(`${url}&exclude-tags=loss`);

  appendFileSync(path.join(folder, 'b', EVENTS), scalarLog(span(10, 30), { loss: (step) => step, new: () => 1 }));
  await expect(lossPlot(page)).toHaveAccessibleName(/for 2 runs, over step 0 to 29/);
  await expect(lossPlot(second)).toHaveAccessibleName(/for 1 run, over step 0 to 29/);
  await expect(filtered.getByRole('figure')).toHaveAccessibleName('new');
});

test('a reload shows what was written since, also where nothing is followed', async ({ page, site, folder }) => {
  await visit(page, await site.start(writeScalars(folder, { loss: ramp(10) }), '--reload_interval', '0'));
  appendFileSync(path.join(folder, EVENTS), scalarLog(span(10, 30)));
  await page.reload();
  expect(await loaded(page)).toBe(30);
});

test('a drop beside a served logdir joins it, the job is still followed, and closing it hands back', async ({
  page,
  site,
  folder,
}) => {
  const [job, own] = ['job', 'own'].map((name) => path.join(folder, name));
  for (const run of ['a', 'b']) writeScalars(path.join(job, run), { loss: ramp(10) });
  await visit(page, await site.start(job));
  await page.getByRole('checkbox', { name: 'a', exact: true }).uncheck();
  await drop(page, writeScalars(own, { loss: ramp(15) }));
  expect(await loaded(page)).toBe(35);
  await expect(legendOf(figure(page, 'loss'))).toHaveText(['job/b', 'own']);
  appendFileSync(path.join(job, 'b', EVENTS), scalarLog(span(10, 30)));
  await pollNow(page);
  await expect(lossPlot(page)).toHaveAccessibleName(/for 2 runs, over step 0 to 29/);

  await button(page, 'Close own').click();
  await expect(lossPlot(page)).toHaveAccessibleName(/for 1 run, over step 0 to 29/);
  const paths = recordPaths(page);
  appendFileSync(path.join(job, 'b', EVENTS), scalarLog(span(30, 40), undefined, 1_800_000_000));
  await pollNow(page);
  await expect(lossPlot(page)).toHaveAccessibleName(/for 1 run, over step 0 to 39/);
  expect(paths.filter((each) => each.startsWith('/logs/'))).toEqual([]);
});

test('--token lets in whoever has the printed URL, and leaves no token in a link', async ({ page, site }) => {
  const url = await site.start(DEMO, '--token');
  const bare = url.replace(/&token=.*/, '');
  expect((await page.goto(bare)).status()).toBe(401);
  expect(await visit(page, url)).toBe(32_160);
  expect(page.url()).toBe(bare);
  const images = await showTag(page, 'prediction');
  await expect.poll(() => shownImages(images)).toBe(4);

  const next = await site.start(DEMO, '--token');
  await expect(outageAlert(page)).toContainText('asks for a token');
  await visit(await page.context().newPage(), next);
  await expect(outageAlert(page)).toHaveCount(0);
});

test('a model.tar.gz beside the logs changes nothing', async ({ page, site, folder }) => {
  cpSync(DEMO, folder, { recursive: true });
  const body = new Uint8Array(2 ** 25);
  const tar = await packTar([{ header: { name: 'model/weights.bin', size: body.length }, body }]);
  writeFileSync(path.join(folder, 'model.tar.gz'), gzipSync(tar, { level: 0 }));
  expect(await visit(page, await site.start(folder))).toBe(32_160);
  await expect(button(page, 'Show me')).toBeVisible();
  await expect(page.getByRole('alert')).toHaveCount(0);
  await expect(page.getByRole('tab', { name: 'Files' })).toHaveText('Files');
});

test('past --max-memory the page names the limit, and a filter gets under it', async ({ page, site, folder }) => {
  writeScalars(path.join(folder, 'large'), { loss: ramp(150_000) });
  cpSync(fixture('written/resumed/plain'), path.join(folder, 'small'), { recursive: true });
  const url = await site.start(folder, '--no-cache', '--max-memory', '1MB', '--threads', '1');
  await page.goto(url);
  await expect(page.getByRole('alert')).toContainText(/stopped at the limit of 1(\.0)? MB.*--max-memory/s);
  await visit(page, `${url}&runs=small`);
  await expect(runList(page).getByRole('checkbox')).toHaveAccessibleName('small');
  await expect(page.getByRole('alert')).toHaveCount(0);
});

test('a bookmark of TensorBoard opens with its filter and smoothing, under the window’s title', async ({
  page,
  site,
}) => {
  const { origin } = new URL(await site.start(DEMO, '--window_title', 'Heat & <flow>'));
  for (const bookmark of [
    '/?tagFilter=Loss&smoothing=0.9#timeseries',
    '/#scalars&tagFilter=Loss&regexInput=&_smoothingWeight=0.9',
  ]) {
    await page.goto('about:blank');
    await visit(page, origin + bookmark);
    await expect(page.getByLabel('Filter tags')).toHaveValue('Loss');
    await expect(page.getByRole('slider', { name: 'Smoothing' })).toHaveValue('0.9');
    await expect(page.getByRole('alert')).toHaveCount(0);
    await expect(page).toHaveTitle(/Heat & <flow>$/);
  }
});
