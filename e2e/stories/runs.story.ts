import type { Page } from '@playwright/test';
import { floatTensor, scalarValue, tensorValue } from '../../src/format/encode/events';
import { hparamsValues } from '../../src/format/encode/kinds';
import { open } from '../support/browser';
import { DEMO, fixture } from '../support/corpus';
import { downloadBy, expectAccessible, expectNoViolations, reopen } from './checks';
import { button, expect, figure, inkIn, legendOf, test } from './story';
import { writeRun } from './written-runs';

const SWEEP = fixture('written/sweep');
const BEST = [0, 1, 2].map((seed) => `lr=0.01,bs=32/seed_${seed}`);

const tableIn = (page: Page) => page.getByRole('table', { name: 'Table of runs' });
const start = (values: object, metrics: string[] = []) => hparamsValues(Object.entries(values), metrics, 0);

async function openRuns(page: Page, dir: string): Promise<void> {
  await open(page, dir);
  await page.getByRole('tab', { name: 'Runs' }).click();
  await expect(tableIn(page)).toBeVisible();
}

/** Polls the cells under a heading. */
function expectColumn(page: Page, title: string) {
  return expect.poll(() =>
    tableIn(page).evaluate((table: HTMLTableElement, title) => {
      const at = [...table.rows[0].cells].findIndex((cell) => cell.textContent === title);
      return at < 0
        ? undefined
        : [...table.querySelectorAll('tr[data-index]')].map((row) => row.children[at].textContent);
    }, title),
  );
}

test('the best learning rate is found in the Runs tab, and its three seeds are charted', async ({ page }) => {
  await openRuns(page, SWEEP);
  await button(tableIn(page), 'final_loss (last)').click();
  await expectColumn(page, 'lr').toEqual(['0.01', '0.01', '0.01', '0.1', '0.001', '0.001', '0.001', '0.1', '0.1']);
  await page.getByLabel('Filter rows').fill('lr=0.01');
  await button(page, 'Chart these').click();
  const chart = figure(page, 'loss');
  await expect(legendOf(chart)).toHaveText([/^lr=0\.01,bs=32/]);
  await expect.poll(() => inkIn(chart)).toBeGreaterThan(300);
});

test('the best N by any scalar’s least value are kept, exported, and travel in the link', async ({ page }) => {
  await openRuns(page, SWEEP);
  await button(page, 'Columns').click();
  await page.getByLabel('Add a scalar').pressSequentially('loss\n');
  await page.getByLabel('Value of loss', { exact: true }).selectOption('Least');
  await page.getByRole('dialog').getByRole('checkbox', { name: 'Start' }).uncheck();
  await expectNoViolations(page, 'columns');
  await page.keyboard.press('Escape');
  await page.getByLabel('Only columns that differ').check();
  await button(page, 'Keep the best').click();
  await page.getByLabel('Judged by').selectOption('loss (least)');
  await page.getByLabel('How many').fill('3');
  await expectNoViolations(page, 'best');
  await button(page, 'Keep').click();

  await reopen(page, SWEEP);
  await expectColumn(page, 'lr').toEqual(['0.01', '0.01', '0.01']);
  const [head, ...lines] = (await downloadBy(page, button(page, 'Export as CSV'))).toString().trim().split('\n');
  expect(head).toBe('Run,final_loss (last),loss (least),lr,seed,Duration,Last step');
  expect(lines.map((line) => line.split('"')[1])).toEqual(
    await tableIn(page).locator('td:first-child').allTextContents(),
  );
  await expectAccessible(page);
});

test('ticking a row selects the run everywhere, and a hyperparameter colours and groups', async ({ page }) => {
  await openRuns(page, SWEEP);
  await tableIn(page).getByRole('checkbox', { name: BEST[0] }).uncheck();
  const sidebar = page.getByRole('complementary');
  await expect(sidebar.getByRole('checkbox', { name: BEST[0] })).not.toBeChecked();
  await button(page, 'Colour and group').click();
  await page.getByRole('dialog').getByLabel('Colour by').selectOption('lr');
  const hues = () =>
    tableIn(page)
      .locator('.swatch path')
      .evaluateAll((all) => new Set(all.map((each) => each.getAttribute('stroke'))).size);
  await expect.poll(hues).toBe(3);
  await page.getByRole('dialog').getByLabel('Group by').selectOption('seed');
  await expect(sidebar.getByRole('checkbox', { name: /^seed=/ })).toHaveCount(3);
});

test('an axis is brushed by pointer or by keyboard, and the scatter plot takes any two columns', async ({ page }) => {
  await openRuns(page, SWEEP);
  await page.getByRole('group', { name: 'Axis lr' }).scrollIntoViewIfNeeded();
  const { x, y, width, height } = await page
    .getByRole('group', { name: 'Axis lr' })
    .locator('.axis-track')
    .boundingBox();
  await page.mouse.move(x + width / 2, y + 0.3 * height);
  await page.mouse.down();
  await page.mouse.move(x + width / 2, y + 0.7 * height, { steps: 4 });
  await page.mouse.up();
  await expectColumn(page, 'Run').toEqual(BEST);
  await page.getByRole('slider', { name: 'Least seed' }).press('ArrowUp');
  await expectColumn(page, 'Run').toEqual(BEST.slice(1));
  await button(page, 'Clear the range of lr').click();
  await expectColumn(page, 'seed').toEqual(['1', '2', '1', '2', '1', '2']);

  const scatter = figure(page, 'Scatter plot');
  await scatter.getByLabel('x axis').selectOption('Last step');
  await button(scatter, 'Log scale for final_loss (last)').click();
  await reopen(page, SWEEP);
  await expect(scatter.locator('svg text').filter({ hasText: /^0\./ })).toHaveText(['0.01', '0.02', '0.05', '0.1']);
  await scatter.getByRole('img', { name: 'final_loss (last) against Last step for 6 runs' }).press('ArrowUp');
  await expect(page.getByRole('tooltip')).toContainText(BEST[1]);
});

test('different keys give the union of columns, and a key of mixed types loses no run', async ({ page, folder }) => {
  writeRun(folder, 'a', [start({ batch: 32, lr: 0.1 }), [scalarValue('loss', 1)]]);
  writeRun(folder, 'b', [start({ batch: 'auto', warmup: true }), [scalarValue('loss', 2)]]);
  writeRun(folder, 'c/batch=8', [[scalarValue('loss', 3)]]);
  await openRuns(page, folder);
  await expectColumn(page, 'lr').toEqual(['0.1', '', '']);
  await expectColumn(page, 'warmup').toEqual(['', 'true', '']);
  await button(tableIn(page), 'batch').click();
  await expectColumn(page, 'batch').toEqual(['8', '32', 'auto']);
  await expect(page.getByRole('group', { name: 'Axis batch' }).locator('.axis-tick')).toHaveText(['8', '32', 'auto']);
});

test('of several start records the last counts, and the cell shows that it changed', async ({ page, folder }) => {
  writeRun(folder, 'trial', [start({ units: 8, lr: 1, old: 200 }), start({ units: 16, lr: 1, young: 2 })]);
  await openRuns(page, folder);
  await expectColumn(page, 'units').toEqual(['16']);
  await expectColumn(page, 'old').toEqual(['']);
  const marks = await tableIn(page)
    .getByRole('img')
    .evaluateAll((all) => all.map((mark) => mark.ariaLabel));
  expect(marks).toEqual(['200', '8', 'not set'].map((earlier) => `Changed. Earlier: ${earlier}`));
});

test('Lightning’s hp_metric gives way to real metrics, unless it was given a value', async ({ page, folder }) => {
  const first = [...start({ lr: 1 }, ['hp_metric']), scalarValue('hp_metric', -1)];
  writeRun(folder, 'plain/version_0', [first, [scalarValue('val_loss', 0.25)]]);
  writeRun(folder, 'own/version_0', [first, [scalarValue('hp_metric', 0.5)]]);
  await openRuns(page, folder);
  await expectColumn(page, 'hp_metric (last)').toEqual(['0.5', '']);
  await page.getByLabel('Filter runs').fill('plain');
  await expectColumn(page, 'val_loss (last)').toEqual(['0.25']);
  await expectColumn(page, 'hp_metric (last)').toBeUndefined();
});

test('a job is one row, whose tick stands for all its ranks', async ({ page }) => {
  await openRuns(page, DEMO);
  await expectColumn(page, 'Job or run').toEqual(['gpu_*4 ranks']);
  await tableIn(page).getByRole('checkbox').uncheck();
  await expect(page.getByRole('complementary').getByRole('checkbox', { checked: true })).toHaveCount(0);
});

test('of 5,000 runs only the rows in view exist, and the best is found', async ({ page, folder }) => {
  for (let run = 0; run < 5000; run++) writeRun(folder, `width=${run}`, [[scalarValue('loss', Math.abs(run - 4321))]]);
  await openRuns(page, folder);
  await button(tableIn(page), 'loss (last)').click();
  await expect(tableIn(page).getByRole('row').nth(1)).toContainText('width=4321');
  await expect.poll(() => inkIn(figure(page, 'Parallel coordinates'))).toBeGreaterThan(1000);
  expect(await page.locator('main *').count()).toBeLessThan(2000);
});

test('a log that holds only what is not drawn says so, and the Files tab lists it', async ({ page, folder }) => {
  const values = ['mesh', 'graph_keras_model', 'made_up'].map((plugin) => tensorValue(plugin, plugin, floatTensor(1)));
  writeRun(folder, 'a', [values]);
  await open(page, folder);
  await expect(page.getByRole('main')).toContainText('Present, but not drawn');
  await button(page, 'See the files').click();
  const row = page.getByRole('row', { name: /tfevents/ });
  await expect(row).toContainText('Intact');
  for (const word of ['mesh', 'graph', /made_up \(\d+ bytes\)/]) await expect(row).toContainText(word);
});
