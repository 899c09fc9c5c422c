import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { drop } from '../e2e/support/browser';
import { graphRecord, type NodePlan, residualNet } from '../src/format/testing/write-graph';
import { span, START_TIME } from '../src/format/testing/write-log';
import { inBrowser, longestTaskSince, whenMarked } from './browser';
import { withFolder, withServer } from './command';
import { printTable, spread } from './figures';

const flat = (count: number): NodePlan[] =>
  span(0, count).map((at) => [`n${at}`, 'Add', [`n${at - 1}`, `n${at >> 1}`]]);

const GRAPHS: Record<string, () => NodePlan[]> = {
  'in modules, 5,000': () => residualNet(714),
  'in modules, 50,000': () => residualNet(7143),
  'without scopes, 50,000': () => flat(50_000),
};

/** From a drop to the first picture, from a click to the next, and the longest that the page was busy. */
function timesOf(url: string, dir: string): Promise<number[]> {
  return inBrowser(url, async (page) => {
    const now = () => page.evaluate(() => performance.now());
    await drop(page, dir);
    const closed = page.locator('.graph [aria-expanded=false]').first();
    await closed.waitFor();
    const [drawnAt, { startTime }] = [await now(), await whenMarked(page, 'open')];
    const boxes = await page.locator('.graph [data-box]').count();
    const clickedAt = await now();
    await closed.dispatchEvent('click');
    await page.waitForFunction((before) => document.querySelectorAll('.graph [data-box]').length > before, boxes);
    return [drawnAt - startTime, (await now()) - clickedAt, await longestTaskSince(page, startTime)];
  });
}

export function benchGraphs(rounds: number): Promise<void> {
  return withServer([], async ({ url }) => {
    const rows = [];
    for (const [name, nodes] of Object.entries(GRAPHS)) {
      const times: number[][] = [];
      await withFolder(async (dir) => {
        writeFileSync(path.join(dir, 'events.out.tfevents.1.host'), graphRecord(START_TIME, nodes()));
        for (let round = 0; round < rounds; round++) times.push(await timesOf(url, dir));
      });
      rows.push([
        name,
        ...[0, 1, 2].map((at) =>
          spread(
            times.map((each) => each[at]),
            'ms',
          ),
        ),
      ]);
    }
    printTable('Graphs', ['Nodes', 'First picture', 'Opening a scope', 'Longest task in the page'], rows);
  });
}
