import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Page } from '@playwright/test';
import { DEMO } from '../support/corpus';
import { printedUrl } from '../support/printed-url';
import { lacksPython, PYTHON } from '../support/python';
import { unpackedPackage } from '../support/python-package';
import { expect, figure, inkIn, ONCE, runList, test } from './story';

/** Keeps JupyterLab from asking about news. */
const SETTINGS = '.jupyter/lab/user-settings/@jupyterlab/apputils-extension/notification.jupyterlab-settings';

/** Runs the cells in JupyterLab. With the proxy, the browser knows it by a name that the kernel does not, as on a hub. */
async function inJupyterLab(page: Page, folder: string, cells: string[], hasProxy: boolean, use: () => Promise<void>) {
  cpSync(DEMO, path.join(folder, 'runs'), { recursive: true });
  const notebook = {
    ...{ nbformat: 4, nbformat_minor: 4 },
    metadata: { kernelspec: { name: 'python3', display_name: 'Python 3' } },
    cells: cells.map((source) => ({ cell_type: 'code', source, metadata: {}, outputs: [], execution_count: null })),
  };
  writeFileSync(path.join(folder, 'look.ipynb'), JSON.stringify(notebook));
  mkdirSync(path.dirname(path.join(folder, SETTINGS)), { recursive: true });
  writeFileSync(path.join(folder, SETTINGS), JSON.stringify({ fetchNews: 'false', checkForUpdates: false }));
  const host = hasProxy ? 'hub.test' : 'localhost';
  const extensions = `{"jupyter_server_proxy": ${hasProxy ? 'True' : 'False'}, "jupyterlab": True, "jupyter_lsp": False}`;
  const flags = [
    ...['--no-browser', '--allow-root', '--ip=127.0.0.1', '--port=0', '--expose-app-in-browser'],
    ...['--ServerApp.base_url=/user/ada/', `--ServerApp.local_hostnames=${host}`, '--IdentityProvider.token=ada'],
    ...['--LabApp.extension_manager=readonly', `--ServerApp.jpserver_extensions=${extensions}`],
    '--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate',
  ];
  const env = {
    ...process.env,
    ...unpackedPackage(path.join(folder, '.site')),
    HOME: folder,
    PATH: path.dirname(PYTHON),
  };
  const lab = spawn(PYTHON, ['-m', 'jupyterlab', ...flags], { cwd: folder, env });
  const ended = once(lab, 'close');
  try {
    const { port } = new URL(await printedUrl(lab));
    // It prints its URL a moment before it listens.
    await expect(() => fetch(`http://127.0.0.1:${port}/user/ada/api`)).toPass();
    await page.goto(`http://${host}:${port}/user/ada/lab/tree/look.ipynb?token=ada`);
    await expect(page.getByText(/\| Idle/)).toBeVisible({ timeout: 90_000 });
    await command(page, 'notebook:run-all-cells');
    await use();
  } finally {
    lab.kill();
    await ended;
  }
}

const command = (page: Page, id: string) => page.evaluate((id) => void window.jupyterapp.commands.execute(id), id);

const outputOf = (page: Page, cell: number) => page.locator('.jp-CodeCell').nth(cell).locator('.jp-OutputArea');

async function frameOf(page: Page, cell: number) {
  const frame = outputOf(page, cell).locator('iframe');
  await frame.scrollIntoViewIfNeeded({ timeout: 60_000 });
  return { frame, body: frame.contentFrame().locator('body') };
}

test.skip(lacksPython);
test.slow();
test.use({
  launchOptions: [
    ({ launchOptions }, use) =>
      use({ ...launchOptions, args: [...launchOptions.args, '--host-resolver-rules=MAP hub.test 127.0.0.1'] }),
    { scope: 'worker' },
  ],
});

test(
  'a hub’s notebook shows the page and charts through its proxy, and keeps a snapshot',
  ONCE,
  async ({ page, folder }) => {
    const cells = [
      '%load_ext rankboard\n%rankboard --logdir runs --height 600',
      'import rankboard\nrankboard.show("runs", tags=["get_time", "Loss/train", "nope"])',
      'rankboard.show("runs", tags="^Norm/", runs=["gpu_1", "gpu_2"], static=True)',
      '%rankboard --logdir runs --prot 1',
    ];
    await inJupyterLab(page, folder, cells, true, async () => {
      const whole = await frameOf(page, 0);
      await expect(runList(whole.body).getByRole('checkbox', { name: 'gpu_2' })).toBeChecked();
      await expect(whole.body.getByText(/gpu_2.*get_time/).first()).toBeVisible();

      const charts = await frameOf(page, 1);
      await expect(charts.body.getByRole('heading', { level: 3 })).toHaveText(['get_time', 'Loss/train', 'nope']);
      await expect.poll(() => inkIn(figure(charts.body, 'get_time'))).toBeGreaterThan(500);
      await expect(charts.body.getByRole('tab')).toHaveCount(0);
      const overflow = () => charts.body.locator('.grid-scroll').evaluate((box) => box.scrollHeight - box.clientHeight);
      await expect.poll(overflow).toBe(0);
      const [first, second] = await Promise.all([whole, charts].map(({ frame }) => frame.getAttribute('src')));
      expect(first).toMatch(/^\/user\/ada\/proxy\/\d+\//);
      expect(second.split('#')[0]).toBe(first);
      await expect(outputOf(page, 3)).toContainText("UsageError: unknown option '--prot'", { timeout: 60_000 });

      await command(page, 'docmanager:save');
      await expect.poll(() => readFileSync(path.join(folder, 'look.ipynb'), 'utf8').includes('UsageError')).toBe(true);
      await page.evaluate(() => window.jupyterapp.serviceManager.sessions.shutdownAll());
      await page.reload();
      await expect(outputOf(page, 0)).toContainText('run this cell again', { timeout: 90_000 });
      const kept = await frameOf(page, 2);
      await expect(kept.body.getByRole('heading', { level: 3 })).toHaveText(['Norm/grad', 'Norm/weights']);
      await expect.poll(() => inkIn(figure(kept.body, 'Norm/grad'))).toBeGreaterThan(500);
      await expect(figure(kept.body, 'Norm/grad')).not.toContainText('gpu_0');
    });
  },
);

test(
  'with no proxy, frames of another site get past the token and follow the job',
  ONCE,
  async ({ page, folder, serve }) => {
    const { url } = await serve(DEMO, '--token');
    const cells = [
      'import rankboard\nrankboard.show("live", tags="^memory")',
      `from IPython.display import IFrame\nIFrame("${url}", "100%", 500)`,
    ];
    await inJupyterLab(page, folder, cells, false, async () => {
      const live = await frameOf(page, 0);
      await expect(outputOf(page, 0)).toContainText('live does not exist yet');
      await expect(live.frame).toHaveAttribute('src', /^http:\/\/127\.0\.0\.1:/);
      await expect(live.body.getByText(/^Waiting for event files/)).toBeVisible();
      cpSync(DEMO, path.join(folder, 'live'), { recursive: true });
      await expect.poll(() => inkIn(figure(live.body, 'memory_mb'))).toBeGreaterThan(100);

      const printed = await frameOf(page, 1);
      await expect(runList(printed.body).getByRole('checkbox', { name: 'gpu_2' })).toBeChecked();
    });
  },
);
