import type { Page } from '@playwright/test';
import { open } from '../support/browser';
import { downloadBy, expectAccessible } from './checks';
import { button, expect, figure, inkIn, pointIn, test } from './story';
import { prCurveValue, writeRun } from './written-runs';

/** Ten positives and ten negatives, at the thresholds 0, 0.5 and 1. */
const curve = (tp: number, fp: number) =>
  prCurveValue('pr', [
    [10, 10, 0, 0],
    [tp, fp, 10 - fp, 10 - tp],
    [0, 0, 10, 10],
  ]);

const figuresIn = (page: Page) => page.getByRole('tooltip').locator('tr:has(.muted)');

test.beforeEach(async ({ page, folder }) => {
  writeRun(folder, 'a', [[curve(4, 4)], [curve(6, 2)]]);
  writeRun(folder, 'b', [[curve(3, 3)], [curve(9, 1)]]);
  await open(page, folder);
});

test('runs are overlaid, and the tooltip gives the threshold and the four counts', async ({ page }) => {
  const panel = figure(page, 'pr');
  await expect(panel.getByRole('list', { name: 'Legend' }).getByRole('listitem')).toHaveText(['a', 'b']);
  expect(await inkIn(panel)).toBeGreaterThan(100);
  await page.mouse.move(...(await pointIn(panel, 0.6, 0.25)));
  await expect(page.getByRole('tooltip')).toContainText('Threshold 0.5 at step 1');
  await expect(figuresIn(page)).toHaveText(
    [
      'Precision 0.75 0.9',
      'Recall 0.6 0.9',
      'True positives 6 9',
      'False positives 2 1',
      'True negatives 8 9',
      'False negatives 4 1',
    ],
    { useInnerText: true },
  );
  await page.mouse.move(0, 0);
  await expectAccessible(page);
});

test('the keyboard reads each threshold at the slider’s step, and never the filler at the end', async ({ page }) => {
  const panel = figure(page, 'pr');
  await panel.getByLabel('Step', { exact: true }).fill('0');
  const plot = panel.getByRole('img', { name: /^Precision against recall/ });
  await expect(async () => {
    await plot.press('ArrowLeft');
    await expect(page.getByRole('tooltip')).toContainText('Threshold 0.5 at step 0', { timeout: 500 });
  }).toPass();
  await plot.press('ArrowLeft');
  await expect(figuresIn(page).nth(2)).toHaveText('True positives 4 3', { useInnerText: true });
  await plot.press('ArrowRight');
  await plot.press('ArrowDown');
  await expect(page.getByRole('tooltip')).toContainText('bThreshold 0 at step 0');
});

test('the curves can be saved as a figure, and the Ranks tab gives each run its own', async ({ page }) => {
  await button(figure(page, 'pr'), 'Options').click();
  await button(page, 'Save as a figure…').click();
  expect((await downloadBy(page, button(page, 'SVG'))).toString()).toMatch(/>Recall<.*>Precision</s);
  await button(page, 'Close').click();
  await page.getByRole('tab', { name: 'Ranks' }).click();
  for (const run of ['a', 'b']) await expect.poll(() => inkIn(figure(page, run))).toBeGreaterThan(100);
});
