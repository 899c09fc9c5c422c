import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { writeJob } from '../../bench/workloads';
import { open } from '../support/browser';
import { ramp, writeScalars } from './logs';
import { button, expect, figure, ONCE, plotIn, pointIn, runList, test } from './story';

test(
  'a run named by a number is not taken for a value, and its broken settings are reported',
  ONCE,
  async ({ page, folder }) => {
    const logs = path.join(folder, 'logs');
    for (const run of ['0', 'wide']) writeScalars(path.join(logs, run), { loss: [9, 8, 7.5] });
    writeFileSync(path.join(logs, 'wide/hparams.yaml'), 'lr: [0.1\n');
    await open(page, logs);
    await expect(figure(page, 'loss').getByRole('listitem')).toHaveText(['0: 7.5', 'wide 7.5']);
    await page.getByRole('tab', { name: 'Files' }).click();
    await expect(
      page.getByText(/^No settings were read from wide\/hparams\.yaml: Line \d is not valid YAML/),
    ).toBeVisible();
  },
);

test('the first screen leads with the losses and their numbers, and comes back as it was left', async ({
  page,
  folder,
}) => {
  const logs = path.join(folder, 'logs');
  for (const run of [1, 2, 3]) {
    writeScalars(path.join(logs, `version_${run}`), {
      epoch: ramp(100),
      hp_metric: [-1],
      test_acc: [run / 4],
      train_loss: ramp(100).map((step) => (step === 50 ? 900 : run)),
      val_loss: ramp(100).map((step) => run + Math.abs(step - 79) / 10),
    });
  }
  await open(page, logs);
  const titles = ['val_loss', 'train_loss', 'test_acc', 'epoch', 'hp_metric'];
  await expect(page.getByRole('figure').getByRole('heading')).toHaveText(titles);
  await expect(page.getByText(/^3 runs\. All \w+ at step 99\.$/)).toBeVisible();
  await expect(plotIn(figure(page, 'test_acc'))).toHaveAccessibleName(/^Bar chart.*version_3 0.75, version_2 0.5/);
  const [validation, training] = [figure(page, 'val_loss'), figure(page, 'train_loss')];
  const first = validation.getByRole('listitem').first();
  await expect(first).toHaveText('version_1 3 best 1');
  await page.mouse.move(...(await pointIn(training, 0.5)));
  await expect(first).toHaveText(/^version_1 [45](\.\d)? best 1$/);

  await button(training, 'Use linear').click();
  await expect(training).not.toContainText('Log y');
  await page.getByLabel('Filter tags').fill('loss');
  const tree = page.getByRole('list', { name: 'Tags' }).getByRole('button');
  await expect(tree).toHaveText(['train_loss', 'val_loss']);
  await tree.first().press('ArrowDown');
  await expect(tree.last()).toBeFocused();
  await page.keyboard.press('Enter');
  await expect(plotIn(validation)).toBeFocused();

  await button(page, 'Close logs').click();
  await open(page, logs);
  await expect(page.getByLabel('Filter tags')).toHaveValue('loss');
});

test('many ranks fold by host, and a flagged one stays in sight', ONCE, async ({ page, folder }) => {
  writeJob(folder, { runs: 40, tags: 3, steps: 300 });
  await open(page, folder);
  await expect(page.getByRole('img', { name: /^5 hosts, \d flagged.* node3/ })).toBeVisible();
  await expect(runList(page).getByRole('checkbox', { name: 'gpu_28' })).toBeVisible();
  await expect(runList(page).getByRole('checkbox', { name: 'gpu_0' })).toHaveCount(0);
  await button(page, 'Expand node0').click();
  await expect(runList(page).getByRole('checkbox', { name: 'gpu_0' })).toBeVisible();
});
