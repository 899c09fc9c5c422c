import path from 'node:path';
import type { Locator, Page } from '@playwright/test';
import { readFolder } from '../../src/sources/testing/logdirs';
import { ranged, startStandIn } from '../hosts/stand-in';
import { loaded, open } from '../support/browser';
import { rankboard } from '../support/cli';
import { DEMO } from '../support/corpus';
import { downloadBy, exportedTable, openOffline, saveSnapshot } from './checks';
import { writeScalars } from './logs';
import { button, expect, figure, inkIn, legendOf, ONCE, showTag, test } from './story';

async function chooseFromMenu(page: Page, chart: Locator, item: string): Promise<Locator> {
  await button(chart, 'Options').click();
  await button(page, item).click();
  return page.getByRole('dialog', { name: /^(Export|Save)/ });
}

test('the page exports the same table as the command, and a chart only its own', async ({ page }) => {
  await open(page, DEMO);
  expect(await exportedTable(page)).toBe((await rankboard(['export', DEMO])).stdout);

  await button(page, 'Only this: gpu_1').click();
  const dialog = await chooseFromMenu(page, figure(page, 'put_get_time'), 'Export the data…');
  await dialog.getByLabel('Shape').selectOption('wide');
  const [head, ...rows] = (await downloadBy(page, button(dialog, 'Download'))).toString().trim().split('\n');
  expect(head).toMatch(/,get_time,put_time$/);
  expect(new Set(rows.map((row) => row.split(',')[0]))).toEqual(new Set(['gpu_1']));

  await page.getByLabel('Filter tags').fill('put_get');
  await button(page, 'Export').click();
  await expect(page.getByLabel('Data')).toContainText('What is shown: 2 tags of 1 run');
  await page.getByLabel('Format').selectOption('parquet');
  expect((await downloadBy(page, button(page, 'Download'))).subarray(0, 4).toString()).toBe('PAR1');
});

test.describe('in the dark theme', () => {
  test.use({ colorScheme: 'dark' });
  test('a figure is light, of the chosen size, with real text and vector lines', async ({ page, folder }) => {
    await open(page, writeScalars(path.join(folder, 'a<b>'), { 'loss & "more"': [3, 2, 1] }));
    const dialog = await chooseFromMenu(page, page.getByRole('figure'), 'Save as a figure…');
    await dialog.getByLabel('Width').fill('500');
    await dialog.getByLabel('Height').fill('300');
    const svg = (await downloadBy(page, button(dialog, 'SVG'))).toString();
    const parsed = await page.evaluate((text) => {
      const root = new DOMParser().parseFromString(text, 'image/svg+xml').documentElement;
      return {
        size: root.getAttribute('viewBox'),
        ground: root.querySelector('rect').getAttribute('fill'),
        words: [...root.querySelectorAll('text')].map((each) => each.textContent),
        line: root.querySelector('[clip-path] path').getAttribute('d'),
      };
    }, svg);
    expect(parsed).toEqual({
      size: '0 0 500 300',
      ground: '#ffffff',
      words: expect.arrayContaining(['loss & "more"', 'Step', 'a<b>', '2']),
      line: expect.stringMatching(/^M[^L]+L[^L]+L[^L]+$/),
    });
    await dialog.getByLabel('x axis').fill('Iteration');
    await dialog.getByLabel('y axis').fill('Error');
    await dialog.getByLabel('Legend').uncheck();
    const edited = (await downloadBy(page, button(dialog, 'SVG'))).toString();
    expect(edited.match(/(?<=>)(Iteration|Error|Step|a&#60;b&#62;)(?=<)/g)).toEqual(['Iteration', 'Error']);
    const png = await downloadBy(page, button(dialog, 'PNG'));
    expect([png.readUInt32BE(16), png.readUInt32BE(20)]).toEqual([1500, 900]);
    await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
    await button(dialog, 'Copy').click();
    await expect
      .poll(() => page.evaluate(async () => (await navigator.clipboard.read())[0]?.types))
      .toEqual(['image/png']);
  });
});

test('ranks side by side, a heatmap and histograms each make a figure', async ({ page }) => {
  await open(page, DEMO);
  for (const [mode, tag, mark] of [
    ['Side by side', 'get_time', '>gpu_3<'],
    ['Heatmap', 'get_time', '<image'],
    ['Overlay', 'weights/output', '>Value<'],
  ]) {
    await button(page, mode).click();
    const chart = await showTag(page, tag);
    await expect(chart.locator('.plot svg')).toHaveCount(mode === 'Heatmap' ? 1 : 4);
    const dialog = await chooseFromMenu(page, chart, 'Save as a figure…');
    expect((await downloadBy(page, button(dialog, 'SVG'))).toString()).toContain(mark);
    await button(dialog, 'Close').click();
  }
});

test('a few ranks of a large job keep their own colours', async ({ page, folder }) => {
  for (let rank = 0; rank < 50; rank++) writeScalars(path.join(folder, `gpu_${rank}`), { loss: [3, 2, 1] });
  await open(page, folder);
  await button(page, 'Side by side').click();
  const tile = figure(page, 'gpu_1');
  await expect(tile).toHaveAttribute('data-y-max');
  const color = await tile.locator('.swatch path').getAttribute('stroke');
  const dialog = await chooseFromMenu(page, figure(page, 'loss'), 'Save as a figure…');
  expect((await downloadBy(page, button(dialog, 'SVG'))).toString()).toContain(`stroke="${color}"`);
});

test('a snapshot of the chosen runs opens from disk with the network off, at its view and with its images', async ({
  page,
  folder,
}) => {
  await open(page, DEMO);
  await page.getByRole('checkbox', { name: 'gpu_1' }).uncheck();
  await page.getByLabel('Filter tags').fill('^(prediction|sync_time)$');
  expect(await openOffline(page, await saveSnapshot(page, folder))).toBe((32_160 * 3) / 4);
  await expect(legendOf(figure(page, 'sync_time'))).toHaveText(['gpu_0', 'gpu_2', 'gpu_3']);
  await expect
    .poll(() =>
      figure(page, 'prediction')
        .locator('img')
        .evaluateAll((images) => images.filter((image) => image.naturalWidth > 0).length),
    )
    .toBe(3);
  await expect(page.getByRole('region', { name: 'Findings' })).toHaveText(/^gpu_2: get_time[^\n]*\.Show me$/);
});

test(
  'what the publish command writes opens from a host’s sub-path, and as one file',
  ONCE,
  async ({ page, folder }) => {
    for (const out of ['site', 'report.html'])
      expect((await rankboard(['publish', DEMO, '--out', path.join(folder, out)])).status).toBe(0);
    const files = readFolder(folder);
    const types = { '.html': 'text/html', '.js': 'text/javascript', '.css': 'text/css', '.svg': 'image/svg+xml' };
    const host = await startStandIn((asked) => {
      const answer = ranged(asked, files[asked.path.slice(1)]);
      return {
        ...answer,
        headers: { ...answer.headers, 'content-type': types[path.extname(asked.path)] ?? 'application/octet-stream' },
      };
    });
    await page.goto(`${host.url}/site/index.html`);
    expect(await loaded(page).finally(host.stop)).toBe(32_160);
    expect(await openOffline(page, path.join(folder, 'report.html'))).toBe(32_160);
    expect(await inkIn(figure(page, 'loss'))).toBeGreaterThan(500);
  },
);
