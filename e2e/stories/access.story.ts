import type { Locator } from '@playwright/test';
import { open } from '../support/browser';
import { DEMO, fixture } from '../support/corpus';
import { expectNoViolations } from './checks';
import { button, expect, figure, inkIn, ONCE, showTag, test } from './story';

for (const colorScheme of ['light', 'dark'] as const) {
  // The transport changes no colour, and axe is slow.
  test.describe(`in the ${colorScheme} theme`, ONCE, () => {
    test.use({ colorScheme });

    test('axe finds no violations on the start page or on any tab', async ({ page }) => {
      await expect(page.getByText('Drop a logdir here')).toBeVisible();
      await expectNoViolations(page, 'start');
      await open(page, DEMO, fixture('damaged/flipped-value-bit'));
      await button(page, 'Show me').click();
      for (const [name, role] of [
        ['Charts', 'figure'],
        ['Ranks', 'figure'],
        ['Runs', 'cell'],
        ['Files', 'cell'],
      ] as const) {
        await page.getByRole('tab', { name }).click();
        await expect(page.getByRole(role).first()).toBeVisible();
        await expectNoViolations(page, name);
      }
    });

    test('axe finds no violations in media panels, menus and dialogs', async ({ page }) => {
      await open(page, DEMO);
      await page.getByLabel('Filter tags').fill('prediction|weights/');
      await expect(figure(page, 'prediction').locator('img')).toHaveCount(4);
      await expectNoViolations(page, 'media');
      const chart = await showTag(page, 'sync_time');
      for (const trigger of [
        button(chart, 'Options'),
        button(chart, 'Full screen'),
        ...['New chart', 'Export', 'Open'].map((name) => button(page, name)),
      ]) {
        await trigger.click();
        await expect(page.getByRole('dialog')).toBeVisible();
        await expectNoViolations(page, await page.getByRole('dialog').innerText());
        await page.keyboard.press('Escape');
        await expect(page.getByRole('dialog')).toHaveCount(0);
      }
    });
  });
}

test('the keyboard skips the sidebar, and keeps its place when a control or a dialog goes', async ({ page }) => {
  const press = async (control: Locator) => {
    await page.keyboard.press('Shift');
    await control.press('Enter');
  };
  await open(page, DEMO);
  await page.getByRole('button', { name: 'Shortcuts' }).press('Tab');
  await expect(button(page, 'Skip the sidebar')).toBeFocused();
  await page.keyboard.press('Enter');
  await page.keyboard.press('Tab');
  await expect(page.getByLabel('Filter tags')).toBeFocused();

  await press(button(page, 'Dismiss this finding'));
  await expect(page.getByRole('region', { name: 'Findings' })).toBeFocused();
  await page.keyboard.press('Tab');
  await expect(button(page, 'Show again')).toBeFocused();

  const options = button(figure(page, 'loss'), 'Options');
  await press(options);
  await press(button(page, 'Save as a figure…'));
  await expect(page.getByRole('dialog', { name: 'Save as a figure' })).toBeFocused();
  await page.keyboard.press('Escape');
  await expect(options).toBeFocused();

  await page.getByRole('tab', { name: 'Ranks' }).click();
  await press(page.getByRole('button', { name: 'Remove the column' }).last());
  await expect(page.getByLabel('Add a tag')).toBeFocused();

  await page.getByRole('tab', { name: 'Files' }).click();
  await page.keyboard.press('/');
  await expect(page.getByLabel('Filter tags')).toBeFocused();
});

test('a narrow toolbar hides no choice, and at 390 px the tables begin with what matters most', async ({ page }) => {
  await page.setViewportSize({ width: 780, height: 800 });
  await open(page, DEMO);
  await button(page, 'Show me').click();
  await expect(button(page, 'Clear the spotlight')).toBeInViewport({ ratio: 1 });
  await page.getByRole('combobox', { name: 'Kind' }).selectOption('Images');
  await page.setViewportSize({ width: 390, height: 800 });
  await expect(button(page, 'Images')).toHaveAttribute('aria-pressed', 'true');
  await page.getByLabel('Filter tags').clear();
  for (const [tab, name] of [['Ranks', 'get_time']]) {
    await page.getByRole('tab', { name: tab }).click();
    await expect(page.getByRole('columnheader', { name })).toBeInViewport({ ratio: 0.9 });
  }
  await page.getByRole('tab', { name: 'Files' }).click();
  await expect(page.getByText('Intact').first()).toBeInViewport();
});

for (const [name, viewport, deviceScaleFactor] of [
  ['390 px wide', { width: 390, height: 800 }, 3],
  ['200% zoom', { width: 640, height: 360 }, 2],
] as const) {
  test.describe(`at ${name}`, ONCE, () => {
    test.use({ viewport, deviceScaleFactor });
    test('nothing overflows, the runs are in a drawer, and charts are sharp', async ({ page }) => {
      await open(page, DEMO);
      await button(page, 'Runs and tags').click();
      await expect(page.getByRole('complementary')).toBeFocused();
      await page.getByRole('checkbox', { name: 'gpu_1' }).uncheck();
      await page.keyboard.press('Escape');
      await expect(button(page, 'Runs and tags')).toBeFocused();
      await page.keyboard.press('Enter');
      await expect(page.getByRole('complementary')).toBeFocused();
      await page.getByLabel('Filter tags').focus();
      await expect(page.getByRole('complementary')).toBeHidden();
      const chart = figure(page, 'loss');
      await expect(chart.getByRole('img')).toHaveAccessibleName(/for 3 runs/);
      await chart.scrollIntoViewIfNeeded();
      await expect(chart).toBeInViewport({ ratio: 0.8 });
      expect(await inkIn(chart)).toBeGreaterThan(500);
      expect(
        await chart
          .locator('canvas')
          .first()
          .evaluate((canvas) => canvas.width / canvas.clientWidth),
      ).toBe(deviceScaleFactor);
      for (const tab of await page.getByRole('tab').all()) {
        await tab.click();
        expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(viewport.width);
      }
    });
  });
}
