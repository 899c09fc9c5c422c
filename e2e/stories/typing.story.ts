import path from 'node:path';
import type { Locator, Page } from '@playwright/test';
import { open } from '../support/browser';
import { downloadBy, expectAccessible } from './checks';
import { ramp, writeScalars } from './logs';
import { button, dragAcross, expect, figure, legendOf, ONCE, plotIn, test, yRangeOf } from './story';

test.beforeEach(async ({ page, folder }) => {
  for (const run of ['lr=0.1', 'lr=0.2'])
    writeScalars(path.join(folder, 'long', run), { loss: ramp(100).map((step) => step + 1), val_loss: [1, 10, 1000] });
  await open(page, path.join(folder, 'long'));
});

async function retype(field: Locator, text: string): Promise<void> {
  await field.selectText();
  await field.press('Backspace');
  await field.pressSequentially(text);
}

async function fromMenu(page: Page, chart: Locator, item: string): Promise<void> {
  await button(chart, 'Options').click();
  await button(page, item).click();
}

test('the editor keeps what is typed, and each formula’s axis with its own log switch', ONCE, async ({ page }) => {
  await button(page, 'New chart').click();
  const [editor, chart] = [page.getByRole('dialog'), figure(page, 'Mine')];
  await editor.getByLabel('Title').fill('Mine');
  await editor.getByLabel('Formula 1').pressSequentially('val_loss * 2 - los');
  await editor.getByLabel('Add a tag').pressSequentially('loss');
  await button(editor, 'Done').click();
  await expect(editor.getByLabel('Formula 1')).toBeFocused();
  await expect(editor).toContainText('No scalar is named “los”');
  await button(editor, 'Close anyway').click();
  await expect(chart).toContainText('Absent from these logs: los.');

  await button(chart, 'Options').click();
  await page.getByRole('checkbox', { name: 'val_loss * 2 - los' }).check();
  await page.getByLabel('Log scale').check();
  await button(page, 'Edit tags and formulas…').click();
  await retype(editor.getByLabel('Formula 1'), 'val_loss * 10');
  await button(editor, 'Done').click();
  await expect(legendOf(chart)).toContainText(['loss', 'val_loss * 10 (right)']);
  await expect(chart.locator('svg text[text-anchor=start]').getByText('10', { exact: true })).toBeVisible();
  expect((await yRangeOf(chart))[0]).toBeLessThan(0);
  await fromMenu(page, chart, 'Export the data…');
  expect(String(await downloadBy(page, button(page, 'Download')))).toContain(',val_loss * 10,2,10000\n');

  await button(chart, 'Options').click();
  await page.getByLabel('Log scale').uncheck();
  await page.getByRole('checkbox', { name: 'Log y' }).check();
  await expect(page.getByLabel('Log scale')).not.toBeChecked();
  await page.getByLabel('Least y').fill('0');
  await expect(chart).toContainText('A log axis cannot reach 0, so that end of the y range is ignored.');
  expect((await yRangeOf(chart))[0]).toBeGreaterThan(0);
});

test('text that a field refuses stays with the reason, and no part of it is used', ONCE, async ({ page }) => {
  const alert = page.getByRole('alert');
  const weight = page.getByLabel('Weight');
  await retype(weight, '0.9999');
  await weight.blur();
  await expect(weight).toHaveValue('0.9999');
  await expect(alert).toHaveText('Type a weight from 0 to 0.999.');
  await expect(page.getByRole('slider', { name: 'Smoothing' })).toHaveValue('0');
  await page.getByRole('slider', { name: 'Smoothing' }).fill('0.5');
  await expect(weight).toHaveValue('0.5');

  await fromMenu(page, figure(page, 'loss'), 'Save as a figure…');
  await retype(page.getByLabel('Width'), '5000');
  await button(page, 'SVG').click();
  await expect(page.getByLabel('Width')).toBeFocused();
  await expect(alert).toHaveText('Type a whole number from 200 to 4000.');
  await button(page, 'Close').click();
  await expect(page.getByText('Width: “5000” was not used.')).toBeVisible();

  await page.getByRole('tab', { name: 'Runs' }).click();
  await button(page, 'Keep the best').click();
  await retype(page.getByLabel('How many'), '0\n');
  await expect(alert).toHaveText('Type a whole number, 1 or more.');
  await retype(page.getByLabel('How many'), '1\n');
  await expect(page.getByText('1 of 2 runs')).toBeVisible();
  await button(page, 'Columns').click();
  await page.getByLabel('Add a scalar').pressSequentially('los\n');
  await expect(alert).toHaveText('No scalar is named “los”. Choose one of the 2 tags that contain it.');
  await page.keyboard.press('Escape');
  for (const [filter, problem] of [
    ['rate<1', 'No column is named “rate”.'],
    ['lr<0,2', '< takes a number, and “0,2” is none.'],
    ['r=0.1', undefined],
  ]) {
    await page.getByLabel('Filter rows').fill(filter);
    await expect(alert).toHaveText(problem ? [problem] : []);
  }
});

test('no saved view is lost, and one that matches nothing in other logs says so', ONCE, async ({ page, folder }) => {
  const save = async (): Promise<void> => {
    await button(page, 'Views').click();
    await page.getByLabel('Name of this view').fill('Mine');
    await page.keyboard.press('Enter');
  };
  await page.getByLabel('Filter runs').fill('lr=0.1');
  await dragAcross(page, figure(page, 'loss'), 0.6, 0.9);
  await save();
  const buffer = await downloadBy(page, button(page, 'Export Mine'));
  await page.keyboard.press('Escape');
  await button(page, 'Close long').click();

  await open(page, writeScalars(path.join(folder, 'short'), { loss: ramp(10) }));
  await save();
  await page.getByLabel('View file').setInputFiles({ name: 'mine.json', mimeType: 'application/json', buffer });
  await expect(page.getByText('so this one is “Mine (2)”')).toBeVisible();
  await expect(page.getByRole('heading', { name: 'No run matches “lr=0.1”' })).toBeVisible();
  await button(page, 'Clear the run filter').click();
  const chart = figure(page, 'loss');
  await expect(chart).toContainText(/No points in the zoom, \d+ to \d+. This chart goes from 0 to 9./);
  await expectAccessible(page);
  await button(chart, 'Clear the zoom').click();
  await expect(plotIn(chart)).toHaveAccessibleName(/over step 0 to 9/);

  await button(page, 'Views').click();
  await button(page, 'Delete Mine (2)').click();
  await expect(page.locator('.saved-view')).toHaveText(['Mine']);
  await button(page, 'Undo').click();
  await expect(page.locator('.saved-view')).toHaveText(['Mine (2)', 'Mine']);
  await expect(page.getByText('Replaced “Mine”')).toBeVisible();
  await button(page, 'Undo').click();
  expect(await downloadBy(page, button(page, 'Export Mine'))).toEqual(buffer);
});
