import { readdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { zipSync } from 'fflate';
import { scalarValue } from '../../src/format/encode/events';
import { hparamsValues } from '../../src/format/encode/kinds';
import { below, readFolder } from '../../src/sources/testing/logdirs';
import { open } from '../support/browser';
import { rankboard } from '../support/cli';
import { fixture } from '../support/corpus';
import { ramp } from './logs';
import { button, expect, ONCE, runList, test } from './story';
import { writeRun } from './written-runs';

const findings = (page) => page.getByRole('region', { name: 'Findings' });
const filesOf = (job, ranks) =>
  ranks.map((rank) => fixture(`ranks/${job}/gpu_${rank}`)).map((dir) => path.join(dir, readdirSync(dir)[0]));

test(
  'loose files of two jobs stay two, and ask for their folder; an archive a rank is one',
  ONCE,
  async ({ page, folder }) => {
    await open(page, ...filesOf('healthy-4', [0, 1]), ...filesOf('leak', [3]));
    await expect(runList(page).getByRole('checkbox', { name: /^job_\d\/rank_\*$/ })).toHaveCount(2);
    await expect(findings(page)).toContainText('No rank stands out');
    await expect(page.getByText('Drop the folder to see')).toBeVisible();
    await button(page, 'Close files').click();

    const zips = ramp(4).map((rank) => path.join(folder, `gpu_${rank}.zip`));
    for (const [rank, zip] of zips.entries())
      writeFileSync(zip, zipSync(below(`gpu_${rank}`, readFolder(fixture(`ranks/spike/gpu_${rank}`))), { level: 0 }));
    await open(page, ...zips);
    await expect(runList(page)).toContainText('4 ranks');
    await expect(findings(page)).toContainText(/^gpu_1: Loss\/train spikes/);
    await expect(page.getByText('Drop the folder to see')).toHaveCount(0);
  },
);

test(
  'a job’s ranks share rank 0’s hyperparameters, and are compared among themselves',
  ONCE,
  async ({ page, folder }) => {
    for (const [job, lr] of [1, 1, 50].entries()) {
      for (const rank of ramp(3)) {
        const lossAt = (step) => (job + rank === 0 && step >= 15 ? NaN : lr + rank / 1000);
        const steps = ramp(20).map((step) => [scalarValue('loss', lossAt(step))]);
        if (rank === 0) steps[0].push(...hparamsValues([['lr', lr]], [], 0));
        writeRun(folder, `job${job}/rank_${rank}`, steps);
      }
    }
    await open(page, folder);
    await page.getByLabel('Colour by').selectOption('lr');
    const colors = () =>
      runList(page)
        .locator('.swatch path')
        .evaluateAll((all) => all.map((one) => one.getAttribute('stroke')));
    await expect.poll(async () => new Set(await colors()).size).toBe(2);
    await page.getByLabel('Group by').selectOption('lr');
    await expect(runList(page)).toContainText(/lr=1.*6 runs.*lr=50.*3 ranks/);

    await page.getByRole('tab', { name: 'Ranks' }).click();
    const table = page.getByRole('table', { name: 'Ranks' });
    await expect(table.getByRole('img', { name: /^NaN/ })).toHaveCount(2);
    await expect(table.getByRole('img', { name: 'NaN or infinity at 5 points, from step 15' })).toBeVisible();
    await button(table, 'Rank').click();
    await button(table, 'Rank').click();
    await expect(table.getByRole('row').nth(1)).toContainText('job2/rank_2');
    await expect(table.getByRole('img', { name: /^(high|low)$/ })).toHaveCount(0);
  },
);

test('a rank that publish left out of one HTML file is not missing', ONCE, async ({ page, folder }) => {
  const file = path.join(folder, 'job.html');
  await rankboard(['publish', fixture('ranks/healthy-4'), '--out', file, '--exclude-runs', 'gpu_2']);
  await page.goto(`file://${file}`);
  await expect(findings(page)).toContainText('No rank stands out');
});
