import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { withStaticHost } from '../../bench/static-host';
import { graphRecord, type NodePlan, residualNet } from '../../src/format/testing/write-graph';
import { START_TIME } from '../../src/format/testing/write-log';
import { loaded, open } from '../support/browser';
import { rankboard } from '../support/cli';
import { fixture } from '../support/corpus';
import { downloadBy, expectAccessible, openOffline, reopen, saveSnapshot } from './checks';
import { button, expect, figure, inkIn, ONCE, showTag, test } from './story';

function writeGraph(folder: string, run: string, nodes: NodePlan[]): void {
  mkdirSync(path.join(folder, run));
  writeFileSync(path.join(folder, run, 'events.out.tfevents.1.host'), graphRecord(START_TIME, nodes));
}

test(
  'a graph opens at its modules, can be searched and saved, and its link shows the same',
  ONCE,
  async ({ page, folder }) => {
    for (const run of ['gpu_0', 'gpu_1']) writeGraph(folder, run, residualNet(4));
    writeGraph(folder, 'gpu_2', [['<img src=x>\u0001', 'Relu']]);
    await open(page, folder);
    const panel = figure(page, 'Graph');
    const picture = panel.getByRole('group', { name: /^A graph of/ });
    await expect(panel.getByRole('option')).toHaveText(['gpu_0 and 1 more', 'gpu_2']);
    await expect(panel).toContainText('22 of 30 nodes');

    await button(picture, 'Block 0').press('Enter');
    await expect(button(picture, 'ReLU relu, call 2')).toBeVisible();
    await page.keyboard.press('ArrowDown');
    await expect(button(picture, 'Linear fc')).toBeFocused();
    await panel.getByLabel('Search the graph').fill('block[3] mul');
    await panel.getByRole('list', { name: 'Matches' }).getByRole('button').click();
    await expect(button(picture, 'mul').last()).toBeInViewport();
    await button(picture, 'Block 0').scrollIntoViewIfNeeded();
    await expect(button(picture, 'mul').last()).not.toBeInViewport();
    await panel.getByLabel('Search the graph').click();
    await panel.getByRole('list', { name: 'Matches' }).getByRole('button').click();
    await expect(button(picture, 'mul').last()).toBeInViewport();

    await reopen(page, folder);
    await expect(panel.getByRole('region', { name: 'Details' })).toContainText(/aten::mul.*Net\/Block\[3\]\/4.*2×8/);
    await expect(button(picture, 'mul')).toHaveCount(2);
    await button(panel, 'Show them').click();
    await expect(button(picture, 'Linear fc').first()).toHaveAttribute('aria-expanded', 'false');
    await expectAccessible(page);

    await panel.getByRole('combobox').selectOption('gpu_2');
    await expect(picture).toContainText('<img src=x>');
    const saved = String(await downloadBy(page, button(panel, 'Save as SVG')));
    const read = (svg: string) => new DOMParser().parseFromString(svg, 'image/svg+xml').documentElement.textContent;
    expect(await page.evaluate(read, saved)).toBe('Relu <img src=x>\uFFFD');
  },
);

test('a published site and its snapshot draw the graph and the mesh', ONCE, async ({ page, folder }) => {
  async function expectBoth(): Promise<void> {
    await expect(button(await showTag(page, 'Graph'), 'Sequential')).toBeVisible();
    const mesh = await showTag(page, 'shape');
    await expect.poll(() => inkIn(mesh)).toBeGreaterThan(100);
  }
  const site = path.join(folder, 'site');
  await rankboard(['publish', fixture('written/torch-every-kind'), '--out', site]);
  await withStaticHost(site, async (url) => {
    await page.goto(url);
    await loaded(page);
    await showTag(page, 'none');
    await page.context().route(/tfevents/, (route) => route.fulfill({ status: 403 }));
    const refused = await showTag(page, 'shape');
    await expect(refused).toContainText('This mesh could not be read.');
    await page.context().unrouteAll();
    await button(refused, 'Try again').click();
    await expect.poll(() => inkIn(refused)).toBeGreaterThan(100);
    await expectBoth();
    await openOffline(page, await saveSnapshot(page, folder));
  });
  await expectBoth();
});
