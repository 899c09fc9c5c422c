import { readdirSync } from 'node:fs';
import path from 'node:path';
import { PROGRAMS, proxyByCaddy, proxyByNginx, type RunningHost } from '../../hosts/real-servers';
import { rankboard } from '../../support/cli';
import { realLogs } from '../../support/corpus';
import { lacks } from '../../support/tools';
import { exportedTable, openOffline, saveSnapshot } from '../checks';
import { writeScalars } from '../logs';
import { button, expect, inkIn, plotIn, pointIn, runList, shownImages } from '../story';
import { outageAlert, test as story, visit } from './site';

const SUB_PATH = '/user/ada/board';
const JOB = realLogs('../cases/ddp', 'ranks/spike');
const MANY_WRITERS = realLogs('public', 'written');

for (const [way, startProxy] of [['directly'], ['nginx', proxyByNginx], ['caddy', proxyByCaddy]] as const) {
  const test = story.extend<{ reach(printed: string): Promise<string> }>({
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
    async reach({}, use, info) {
      info.skip(startProxy !== undefined && lacks(way, PROGRAMS[way], 'Run .ci/run, which installs it.'));
      let proxy: RunningHost | undefined;
      await use(async (printed) => {
        const { origin } = new URL(printed);
        proxy = await startProxy?.(SUB_PATH, origin);
        return proxy ? printed.replace(origin, proxy.url + SUB_PATH) : printed;
      });
      await proxy?.stop();
    },
  });

  test.describe(startProxy ? `behind ${way}, under a sub-path` : way, () => {
    test('a job’s ranks are drawn, read, exported and saved, through a restart', async ({
      page,
      site,
      reach,
      folder,
    }) => {
      // People type the address without its query.
      const points = await visit(page, (await reach(await site.start(JOB))).split('?')[0]);
      await expect(runList(page)).toContainText(`${readdirSync(JOB).length} ranks`);
      await expect(page.getByRole('region', { name: 'Findings' })).not.toContainText('Checking');
      const chart = page
        .getByRole('figure')
        .filter({ has: page.getByRole('img', { name: /^Line chart.* step 0 to \d\d/ }) })
        .first();
      expect(await inkIn(chart)).toBeGreaterThan(100);
      await page.mouse.move(...(await pointIn(chart, 0.5)));
      await expect(page.getByRole('tooltip')).toContainText(/Step \d/);

      await site.stop();
      await button(page, 'Band').click();
      await expect(outageAlert(page)).toContainText('The server is not answering. Check that');
      await site.start(JOB);
      await expect(plotIn(page.getByRole('main')).first()).toHaveAccessibleName(/^Band chart/);
      const table = await exportedTable(page);
      expect(table).toBe((await rankboard(['export', JOB])).stdout);
      expect(table.trim().split('\n')).toHaveLength(points + 1);
      expect(await openOffline(page, await saveSnapshot(page, folder))).toBe(points);
    });

    test('the logs of many writers open as one logdir, with a token', async ({ page, site, reach }) => {
      const { series } = JSON.parse((await rankboard(['inspect', MANY_WRITERS, '--json'])).stdout);
      const points = series.reduce((sum, row) => sum + (row.kind === 'scalar' ? row.points : 0), 0);
      expect(await visit(page, await reach(await site.start(MANY_WRITERS, '--token')))).toBe(points);
      await button(page.getByRole('group', { name: 'Kind' }), 'Images').click();
      await expect.poll(() => shownImages(page.getByRole('main'))).toBeGreaterThan(0);
      await page.getByRole('tab', { name: 'Runs' }).click();
      await expect(page.getByRole('table', { name: 'Table of runs' })).toBeVisible();
      await expect(page.getByRole('alert')).toHaveCount(0);
    });

    test('a request that names more runs than a proxy’s usual limit has room for passes', async ({
      page,
      site,
      reach,
      folder,
    }) => {
      const long = (digit: number) => `${digit}`.repeat(240);
      for (let run = 0; run < 800; run++)
        writeScalars(path.join(folder, long(1), long(2), `${long(3)}=${run}x`), { loss: [run, 1] });
      await visit(page, await reach(await site.start(folder)));
      await expect(plotIn(page.getByRole('main'))).toHaveAccessibleName(/for 800 runs/);
    });
  });
}
