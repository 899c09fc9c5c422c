import { open } from '../support/browser';
import { TRAINED, writeExperiments } from '../support/experiments';
import { downloadBy, expectNoViolations } from './checks';
import { button, expect, runList, showTag, test } from './story';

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
