import { cpSync } from 'node:fs';
import path from 'node:path';
import { writeJob } from '../../bench/workloads';
import { open } from '../support/browser';
import { DEMO, fixture } from '../support/corpus';
import { ramp, writeScalars } from './logs';
import { button, expect, figure, inkIn, pointIn, showTag, test, yRangeOf } from './story';

const findings = (page) => page.getByRole('region', { name: 'Findings' });

test('the demo names its slow rank, shows the evidence, and lets the finding be dismissed', async ({ page }) => {
  await open(page, DEMO);
  await expect(findings(page)).toContainText(/gpu_2: get_time is .* from step 45\d/);
  const flag = page
    .getByRole('list', { name: 'Runs' })
    .getByRole('listitem')
    .filter({ has: page.getByRole('img', { name: /^Flagged/ }) });
  await expect(flag).toContainText('gpu_2');
  await button(page, 'Show me').click();
  await expect(figure(page, 'get_time')).toBeInViewport();
  await expect(figure(page, 'loss')).toHaveCount(0);
  await expect(page.getByText('Spotlight: gpu_2')).toBeVisible();
  await page.goBack();
  await expect(figure(page, 'loss')).toBeVisible();
  await button(page, 'Dismiss this finding').click();
  await expect(findings(page)).toContainText('1 finding dismissed');
  await expect(flag).toHaveCount(0);
});

test('every mode compares the ranks', async ({ page }) => {
  await open(page, fixture('ranks/slow-data'));
  const chart = await showTag(page, 'get_time');
  const tooltip = page.getByRole('tooltip');
  const hover = (down, words) =>
    expect(async () => {
      await page.mouse.move(0, 0);
      await page.mouse.move(...(await pointIn(chart, 0.8, down)));
      await expect(tooltip).toContainText(words, { timeout: 2000 });
    }).toPass();

  await button(page, 'Band').click();
  await hover(0.8, /median of 8.*highest: gpu_5/);
  await button(page, 'Difference').click();
  await expect.poll(async () => (await yRangeOf(chart))[0]).toBeLessThan(-0.001);
  await page.getByLabel('Each run').selectOption('Divided by');
  await expect.poll(async () => (await yRangeOf(chart))[1]).toBeGreaterThan(5);
  await expect(chart.getByRole('listitem').first()).toHaveText('Divided by the median');
  await button(page, 'Heatmap').click();
  await expect(chart.getByRole('listitem').last()).toHaveText('9.9×');
  await page.getByLabel('Sort rows').selectOption('By deviation');
  await hover(0.07, /gpu_5.*× against the median/);
  await button(page, 'Side by side').click();
  await expect(chart.getByRole('figure')).toHaveCount(8);
  await expect.poll(() => inkIn(figure(chart, 'gpu_7'))).toBeGreaterThan(100);
  expect(await yRangeOf(figure(chart, 'gpu_0'))).toEqual(await yRangeOf(figure(chart, 'gpu_5')));
  await hover(0.5, 'gpu_0');
  await expect(chart.locator('.plot-rule:visible')).toHaveCount(8);
});

test('a heatmap of ranks that agree says so', async ({ page }) => {
  await open(page, fixture('ranks/slow-data'));
  await button(page, 'Heatmap').click();
  await expect(await showTag(page, 'learning_rate')).toContainText('No run differs from the median');
  await expect((await showTag(page, 'get_time')).getByRole('listitem')).toHaveCount(3);
});

test('a heatmap’s legend says where its colours end before the values do', async ({ page, folder }) => {
  for (const rank of [0, 1, 2]) {
    const loss = ramp(200).map((step) => (rank === 1 && step === 100 ? 50 : 1 + rank / 100));
    writeScalars(path.join(folder, `gpu_${rank}`), { loss });
  }
  await open(page, folder);
  await button(page, 'Heatmap').click();
  await expect(figure(page, 'loss').getByRole('listitem')).toHaveText([/^[^≤]+%$/, 'the median', /^≥ \+[\d.]+%$/]);
});

test('one chart can have a mode of its own', async ({ page }) => {
  await open(page, DEMO);
  await button(figure(page, 'loss'), 'Options').click();
  await page.getByRole('dialog').getByLabel('Compare as').selectOption('Band');
  await expect(figure(page, 'loss').getByRole('img')).toHaveAccessibleName(/^Band chart/);
  await expect(figure(page, 'put_get_time').getByRole('img')).toHaveAccessibleName(/^Line chart/);
});

test('many ranks start as a band, with the flagged ones drawn over it', async ({ page, folder }) => {
  writeJob(folder, { runs: 40, tags: 3, steps: 300 });
  await open(page, folder);
  await expect(button(page, 'Band')).toHaveAttribute('aria-pressed', 'true');
  await expect(findings(page)).toContainText('gpu_28: time/part_2');
  await expect((await showTag(page, 'time/part_2')).getByRole('listitem')).toContainText(['gpu_*', 'gpu_28']);
});

test('the Ranks tab sorts the ranks, and gives the ticked ones a column on one cursor', async ({ page }) => {
  await open(page, DEMO);
  await expect(findings(page)).toContainText('gpu_2');
  await page.getByRole('tab', { name: 'Ranks' }).click();
  const table = page.getByRole('table', { name: 'Ranks' });
  await page.getByLabel('Statistic').selectOption('Last');
  for (let click = 0; click < 2; click++) await button(table, 'get_time').click();
  await expect(table.getByRole('row').nth(1)).toContainText('gpu_2');
  await expect(table.getByRole('row').nth(1).getByRole('img', { name: 'high' })).toBeVisible();
  await table.getByRole('checkbox', { name: 'Column for gpu_1' }).uncheck();
  await page.getByLabel('Filter tags').fill('^(sync_time|prediction)$');
  await expect(figure(page, 'sync_time').getByRole('figure')).toHaveText([/gpu_0/, /gpu_2/, /gpu_3/]);
  await page.mouse.move(...(await pointIn(figure(page, 'sync_time'), 0.01)));
  await expect(figure(page, 'prediction').getByRole('status')).toHaveText('step 0');
});

test('images make a grid of rank by step, and histograms share one axis', async ({ page }) => {
  await open(page, DEMO);
  const images = await showTag(page, 'prediction');
  await button(images, 'Grid of runs by step').click();
  await expect(images.getByRole('rowheader')).toHaveText(['gpu_0', 'gpu_1', 'gpu_2', 'gpu_3']);
  await expect(images.getByRole('columnheader').nth(1)).toHaveText('step 0');
  await expect(images.locator('img')).toHaveCount(4 * ((await images.getByRole('columnheader').count()) - 1));
  const histograms = await showTag(page, 'weights/output');
  await button(histograms, 'Bars').click();
  await expect(histograms.getByRole('listitem')).toHaveText(['gpu_0', 'gpu_1', 'gpu_2', 'gpu_3']);
  await expect(histograms.locator('.plot')).toHaveCount(1);
});

test('a pattern groups a sweep into three bands of three seeds', async ({ page }) => {
  await open(page, fixture('written/sweep'));
  await page.getByLabel('Group by').selectOption('A pattern…');
  await page.getByLabel('Grouping pattern').fill('(lr.[\\d.e-]+)');
  await expect(page.getByRole('list', { name: 'Runs' }).getByText('3 runs')).toHaveCount(3);
  await button(page, 'Band').click();
  await expect(page.getByRole('figure').first().getByRole('listitem')).toHaveText([/^lr/, /^lr/, /^lr/]);
});

test('two jobs compare as two bands', async ({ page }) => {
  await open(page, fixture('ranks/healthy-4'), fixture('ranks/healthy-8'));
  await button(page, 'Band').click();
  await expect((await showTag(page, 'get_time')).getByRole('listitem')).toHaveText([/healthy-4/, /healthy-8/]);
  await expect(findings(page)).toContainText('No rank stands out');
});

test('one rank, two ranks and no ranks each give a working page in every mode', async ({ page, folder }) => {
  const dirs = [['gpu_0'], ['gpu_0', 'gpu_1'], ['.']].map((ranks, index) => {
    for (const rank of ranks)
      cpSync(
        fixture(rank === '.' ? 'written/resumed' : `ranks/healthy-4/${rank}`),
        path.join(folder, `job${index}`, rank),
        { recursive: true },
      );
    return `job${index}`;
  });
  for (const dir of dirs) {
    await open(page, path.join(folder, dir));
    for (const mode of await page.getByRole('group', { name: 'Compare as' }).getByRole('button').all()) {
      await mode.click();
      await expect.poll(() => inkIn(page.getByRole('figure').first())).toBeGreaterThan(0);
    }
    if (dir === 'job0') await expect(page.getByRole('tab', { name: 'Ranks' })).toHaveCount(0);
    else await page.getByRole('tab', { name: 'Ranks' }).click();
    await expect.poll(() => inkIn(page.getByRole('figure').first())).toBeGreaterThan(0);
    await expect(button(page, 'Show me')).toHaveCount(0);
    await button(page, `Close ${dir}`).click();
  }
});
