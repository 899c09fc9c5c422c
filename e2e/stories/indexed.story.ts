import { chmodSync, readdirSync, statSync, truncateSync } from 'node:fs';
import path from 'node:path';
import type { Page } from '@playwright/test';
import { below, readFolder } from '../../src/sources/testing/logdirs';
import { startMinio } from '../hosts/minio';
import { PROGRAMS, startNginx } from '../hosts/real-servers';
import { fileOf, writeSteps } from '../storage/job';
import { loaded, open } from '../support/browser';
import { rankboard } from '../support/cli';
import { lacks } from '../support/tools';
import { exportedTable } from './checks';
import { button, expect, figure, inkIn, ONCE, plotIn, pointIn, pollNow, showTag, test, yRangeOf } from './story';

const JOB = { ranks: 4, tags: 40, to: 2000 };
const HOW = 'Run .ci/run, which installs it.';

/** Counts the bodies that a host sends to the page and its workers. */
function meter(page: Page, origin: string): () => Promise<{ bytes: number; requests: number }> {
  const lengths: Promise<number>[] = [];
  page.context().on('response', (response) => {
    if (response.url().startsWith(origin)) lengths.push(response.headerValue('content-length').then(Number));
  });
  return async () => ({ bytes: (await Promise.all(lengths)).reduce((a, b) => a + b, 0), requests: lengths.length });
}

const HOSTS = {
  async nginx(folder: string) {
    const host = await startNginx(folder);
    return { ...host, address: `${host.url}/job/` };
  },
  async minio(folder: string) {
    const host = await startMinio();
    await host.addBucket('bucket', below('job', readFolder(path.join(folder, 'job'))));
    return { ...host, address: `s3://bucket/job?endpoint=${host.url}` };
  },
};

for (const [name, start] of Object.entries(HOSTS)) {
  test(
    `an indexed logdir on ${name} shows every mode and a formula from a few of its bytes`,
    ONCE,
    async ({ page, pageUrl, folder }) => {
      test.skip(lacks(name, PROGRAMS[name], HOW));
      const dir = path.join(folder, 'job');
      chmodSync(folder, 0o755);
      writeSteps(dir, JOB);
      await rankboard(['index', dir]);
      const eventBytes = JOB.ranks * statSync(fileOf(dir, 0)).size;

      /** What the page shows as it is used. With `expected`, it waits for each picture to be that one. */
      async function look(expected: string[] = []) {
        const pictures: string[] = [];
        async function note(pictureOf: () => Promise<string>) {
          let now: string | undefined;
          async function steadyPicture() {
            const last = now;
            now = await pictureOf();
            return now === (expected[pictures.length] ?? last) && now !== pictures.at(-1)
              ? 'steady'
              : `${now}, not ${expected[pictures.length] ?? last}`;
          }
          await expect.poll(steadyPicture, { intervals: [400] }).toBe('steady');
          pictures.push(now);
        }
        await expect(page.getByText(/gpu_1: loss spikes to 900 at step 777/)).toBeVisible();
        const chart = await showTag(page, 'loss');
        for (const mode of ['Side by side', 'Band', 'Difference', 'Heatmap', 'Overlay']) {
          await button(page, mode).click();
          await note(async () => {
            const ink = await inkIn(chart);
            return ink > 0
              ? `${await chart.getByRole('img').first().getAttribute('aria-label')} ${ink}`
              : pictures.at(-1);
          });
        }
        await page.mouse.move(...(await pointIn(chart, 0.8, 0.9)));
        await expect(page.getByRole('tooltip')).toContainText('gpu_');
        await note(() => page.getByRole('tooltip').textContent());

        await button(page, 'New chart').click();
        const editor = page.getByRole('dialog');
        await editor.getByLabel('Formula 1').fill('loss * "gauge/39"');
        await expect(plotIn(editor)).toHaveAccessibleName(/gauge\/39.* for 4 runs/);
        await note(() => plotIn(editor).getAttribute('aria-label'));
        await page.keyboard.press('Escape');
        return pictures;
      }

      const points = await open(page, dir);
      const dropped = await look();
      await page.getByLabel('Filter tags').fill('');
      const table = await exportedTable(page);
      const host = await start(folder);
      try {
        const sent = meter(page, host.url);
        await page.goto(`${pageUrl}?logdir=${encodeURIComponent(host.address)}`);
        expect(await loaded(page)).toBe(points);
        expect((await sent()).bytes).toBeGreaterThan(4 * JOB.ranks * JOB.to);
        await look(dropped);
        const { bytes, requests } = await sent();
        expect(bytes).toBeLessThan(0.04 * eventBytes);
        expect(requests).toBeLessThan(60);
        await page.getByLabel('Filter tags').fill('');
        expect(await exportedTable(page)).toBe(table);
      } finally {
        await host.stop();
      }
    },
  );
}

test(
  'a published logdir is read on where it grew, and a cut segment costs only the download',
  ONCE,
  async ({ page, folder }) => {
    test.skip(lacks('nginx', PROGRAMS.nginx, HOW));
    const [dir, site] = ['job', 'site'].map((name) => path.join(folder, name));
    const [ranks, logs] = [24, path.join(site, 'logs')];
    chmodSync(folder, 0o755);
    writeSteps(dir, { ranks });
    await rankboard(['publish', dir, '--out', site]);
    const host = await startNginx(site, { format: 'none' });
    try {
      await page.goto(host.url);
      expect(await loaded(page)).toBe(ranks * 3000);
      await page.getByRole('tab', { name: /Files/ }).click();
      await expect(
        page.getByText('The index has 24 files, verified when it was written. Not checked for newer data: 8 of them'),
      ).toBeVisible();

      writeSteps(logs, { ranks, from: 1000, to: 1010 });
      await pollNow(page);
      await expect(page.getByText('72,720 scalar points')).toBeVisible();
      await expect(button(page, 'Check now')).toHaveCount(0);

      const index = path.join(logs, 'rankboard-index');
      truncateSync(
        path.join(
          index,
          readdirSync(index).find((name) => name.endsWith('.segment')),
        ),
        2000,
      );
      await page.goto(host.url);
      await expect(page.getByText('A segment of the index is cut short')).toBeVisible();
      await expect.poll(async () => (await yRangeOf(figure(page, 'loss')))[1]).toBeGreaterThanOrEqual(900);
      await expect(page.getByText(/gpu_1: loss spikes to 900/)).toBeVisible();
    } finally {
      await host.stop();
    }
  },
);
