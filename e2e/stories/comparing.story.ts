import { open } from '../support/browser';
import { TRAINED, writeExperiments } from '../support/experiments';
import { downloadBy, expectNoViolations, openOffline, saveSnapshot } from './checks';
import { button, expect, figure, ONCE, runList, showTag, test } from './story';

test('one click says which variant won, and its seeds and its resumed run can be taken apart', async ({
  page,
  folder,
}) => {
  await open(page, TRAINED ?? writeExperiments(folder));
  await page.getByRole('tab', { name: 'Runs' }).click();
  const comparison = page.getByRole('region', { name: 'Comparison' });
  await expect(comparison).toContainText('wide beats baseline by 0.048 in last val/loss (p = 0.002).');
  await expect(
    comparison
      .getByRole('row', { name: /^wide 3/ })
      .getByRole('cell')
      .last(),
  ).toHaveText('hidden 32 → 128');
  await expect(comparison).toContainText('Unfinished, and left out: wide_high_lr/seed_0');
  await expectNoViolations(page, 'comparison');
  const wide = page.viewportSize();
  await page.setViewportSize({ width: 900, height: 800 });
  await expect(comparison.getByText('better', { exact: true })).toBeInViewport({ ratio: 1 });
  await page.setViewportSize(wide);
  await comparison.getByLabel('Baseline').selectOption('wide');
  await page.getByLabel('Filter runs').fill('seed_[12]');
  await expect(comparison.getByRole('row').nth(1)).toHaveAccessibleName(/^wide 2 .* baseline/);

  await page.getByRole('tab', { name: 'Charts' }).click();
  await page.getByLabel('Filter runs').fill('wide/seed_[01]');
  await expect((await showTag(page, 'val/loss')).getByRole('img', { name: /^Band chart.* 2 runs/ })).toBeVisible();
  await button(page, 'Export').click();
  const csv = (
    await downloadBy(page, page.getByRole('dialog').getByRole('button', { name: /^(Save|Export|Download)/ }))
  ).toString();
  expect(csv).toMatch(/^wide\/seed_1\/version_0,[^]*^wide\/seed_1\/version_1,/m);
  await page.keyboard.press('Escape');
  await page.getByLabel('Group by').selectOption('Nothing');
  await page.getByLabel('Join resumed runs').uncheck();
  await expect(runList(page).getByRole('checkbox')).toHaveCount(3);
  await expect(page.getByRole('img', { name: /^Line chart of val.loss for 3 runs/ }).last()).toBeVisible();
});

test(
  'a note, the table and a chart with its own runs travel in a snapshot, in the reading view',
  ONCE,
  async ({ page, folder }) => {
    await open(page, writeExperiments(folder));
    await page.getByRole('tab', { name: 'Runs' }).click();
    await button(page, 'Add to the dashboard').click();
    await page.getByLabel('Filter runs').fill('^wide/');
    await button(page, 'New note').click();
    await page.getByLabel('Text, in Markdown').fill('**Wider** is better');
    await page.getByRole('dialog').getByRole('textbox', { name: 'Pin to step' }).fill('600');
    await button(page, 'Save').click();
    const chart = await showTag(page, 'val/loss');
    await expect(chart).toContainText('Wider is better');

    const choose = async (item: string): Promise<void> => {
      await button(chart, 'Options').click();
      await button(page, item).click();
    };
    await choose('Save as a figure…');
    await button(page, 'Column').click();
    await page.getByLabel('y axis').fill('Loss');
    await page.keyboard.press('Escape');
    await choose('Save as a figure…');
    const svg = (await downloadBy(page, button(page, 'SVG'))).toString();
    for (const part of ['width="336"', '>Loss<', '>Restart<', '>600: Wider is better<']) expect(svg).toContain(part);
    await page.keyboard.press('Escape');
    await choose('Copy to the dashboard with these runs');
    await page.getByLabel('Filter runs').fill('baseline/seed_0');

    await openOffline(page, await saveSnapshot(page, folder));
    await button(page, 'Reading view').click();
    await page.reload();
    await expect(figure(page, 'val/loss').getByRole('img', { name: /^Band chart.* 3 runs/ })).toBeVisible();
    await expect(figure(page, 'Comparison')).toContainText('wide beats baseline by 0.048');
    await figure(page, 'Comparison').hover();
    await page.mouse.wheel(0, 500);
    await expect(figure(page, 'Note: Wider is better').locator('strong')).toHaveText('Wider');
    await expect(page.getByRole('tab').or(button(page, 'Options'))).toHaveCount(0);
    await expectNoViolations(page, 'reading');
  },
);
