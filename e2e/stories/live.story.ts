import { appendFileSync, mkdirSync } from 'node:fs';
import path from 'node:path';
import type { Page } from '@playwright/test';
import { scalarValue, summaryRecord } from '../../src/format/encode/events';
import { eventBytes, EVENTS } from '../../src/sources/testing/logdirs';
import { json, ranged, startStandIn } from '../hosts/stand-in';
import { loaded, open } from '../support/browser';
import { exportedTable } from './checks';
import { ramp } from './logs';
import { dragAcross, expect, figure, liveSwitch, ONCE, pollNow, test } from './story';

const OVERLAP_BYTES = 64;
const plot = (page: Page) => figure(page, 'loss').getByRole('img');

test(
  'a file that grows in uneven pieces ends with exactly its points, and only new bytes are sent',
  ONCE,
  async ({ page, pageUrl }) => {
    const whole = eventBytes(500);
    const cuts = [1000, 1003, 1011, 5000, 5001, 13_337, whole.length];
    let length = cuts[0];
    const host = await startStandIn((asked) =>
      asked.path === '/logs/rankboard.json'
        ? json({ version: 1, files: [{ path: EVENTS }] })
        : ranged(asked, asked.path.endsWith(EVENTS) ? whole.subarray(0, length) : undefined),
    );
    const reads = () => host.log.filter(({ path, method }) => path.endsWith(EVENTS) && method === 'GET');
    await page.goto(`${pageUrl}?logdir=${host.url}/logs/`);
    await loaded(page);
    for (length of cuts.slice(1)) {
      const before = reads().length;
      await pollNow(page);
      await expect.poll(() => reads().length).toBeGreaterThan(before);
    }
    await expect(plot(page)).toHaveAccessibleName(/step 0 to 499/);
    const table = await exportedTable(page);
    await host.stop();
    const rows = table.trim().split('\n').slice(1);
    expect(rows.map((row) => Number(row.split(',')[5]))).toEqual(ramp(500));
    const sent = reads().reduce((bytes, { sentBytes }) => bytes + sentBytes, 0);
    expect(sent).toBeLessThanOrEqual(whole.length + OVERLAP_BYTES * (reads().length - 1));
  },
);

const recent = (steps: number[], value = (step) => step) =>
  Buffer.concat(steps.map((step) => summaryRecord(Date.now() / 1000, step, [scalarValue('loss', value(step))])));

function writeRank(dir: string, rank: number, bytes: Buffer): void {
  mkdirSync(path.join(dir, `gpu_${rank}`), { recursive: true });
  appendFileSync(path.join(dir, `gpu_${rank}`, EVENTS), bytes);
}

test('the folder of a running job is followed: zoom stays, and new ranks and findings appear', async ({
  page,
  folder,
}) => {
  for (const rank of [0, 1, 2]) writeRank(folder, rank, recent(ramp(100)));
  await open(page, folder);
  await expect(liveSwitch(page)).toBeChecked();
  await dragAcross(page, figure(page, 'loss'), 0.3, 0.6);
  await expect(plot(page)).toHaveAccessibleName(/over step 2\d to 5\d/);
  for (const rank of [0, 1, 2])
    writeRank(
      folder,
      rank,
      recent([100, 101], () => (rank === 1 ? NaN : 100)),
    );
  writeRank(folder, 3, recent(ramp(102)));
  await expect(plot(page)).toHaveAccessibleName(/for 4 runs, over step 2\d to 5\d/);
  await expect(page.getByRole('region', { name: 'Findings' })).toContainText(/gpu_1.*NaN.*100/);
  await expect(page.getByText(/^Updated \d\d:/)).toBeVisible();
});

test('a chart just beyond the screen catches up with a running job once it is seen', async ({ page, folder }) => {
  const tags = ramp(30).map((index) => `loss/${index}`);
  const write = (step: number) => {
    const values = tags.map((tag) => scalarValue(tag, step));
    writeRank(folder, 0, Buffer.from(summaryRecord(Date.now() / 1000, step, values)));
  };
  ramp(10).forEach(write);
  await open(page, folder);
  const plots = page.locator('figure').getByRole('img', { name: /chart/ });
  await expect(plots.last()).not.toBeInViewport();
  const beyond = figure(page, tags[(await plots.count()) - 1]).getByRole('img');
  await expect(beyond).toHaveAccessibleName(/step 0 to 9/);
  write(20);
  await pollNow(page);
  await expect(plots.first()).toHaveAccessibleName(/step 0 to 20/);
  await beyond.scrollIntoViewIfNeeded();
  await expect(beyond).toHaveAccessibleName(/step 0 to 20/);
});
