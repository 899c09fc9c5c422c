import { cpSync } from 'node:fs';
import path from 'node:path';
import { DIST, inBrowser, longestTaskSince, whenMarked } from './browser';
import { runCommand, withFolder, withServer } from './command';
import { printTable, ratio, spread } from './figures';
import { withStaticHost } from './static-host';
import { hasTensorBoard, loadInTensorBoard, withTensorBoard } from './tensorboard';

function fromNavigation(url: string, points: number): Promise<{ ms: number; taskMs: number }> {
  return inBrowser('about:blank', async (page) => {
    await page.goto(url, { waitUntil: 'commit' });
    const { startTime, detail } = await whenMarked(page, 'loaded');
    if (detail.scalarPoints !== points) throw new Error(`The page holds ${detail.scalarPoints} points, not ${points}`);
    return { ms: startTime, taskMs: await longestTaskSince(page, 0) };
  });
}

/** A real logdir so small that the page's own start is most of the time. Both servers are running already. */
export async function benchSmallLogdir(dir: string, rounds: number): Promise<void> {
  const { series } = JSON.parse((await runCommand(['inspect', dir, '--json'])).stdout);
  const points = series.reduce((sum, row) => sum + (row.kind === 'scalar' ? row.points : 0), 0);
  const [served, hosted, theirs] = [[], [], []];
  await withFolder(async (site) => {
    cpSync(DIST, site, { recursive: true });
    cpSync(dir, path.join(site, 'logs'), { recursive: true });
    await runCommand(['manifest', path.join(site, 'logs')]);
    for (let round = 1; round <= rounds; round++) {
      console.error(`${path.basename(dir)}: round ${round} of ${rounds}`);
      served.push(await withServer([dir], ({ url }) => fromNavigation(url, points)));
      hosted.push(await withStaticHost(site, (url) => fromNavigation(`${url}?logdir=logs/`, points)));
      if (hasTensorBoard)
        theirs.push(
          await withTensorBoard({ dir }, (url) => inBrowser('about:blank', (page) => loadInTensorBoard(page, url))),
        );
    }
  });
  const rows = Object.entries({ Served: served, Hosted: hosted }).map(([way, own]) => {
    const [times, tasks] = [own.map(({ ms }) => ms), own.map(({ taskMs }) => taskMs)];
    return [way, spread(times, 'ms'), spread(theirs, 'ms'), ratio(times, theirs), spread(tasks, 'ms')];
  });
  printTable(`${path.basename(dir)}, from navigation`, ['', 'Rankboard', 'TensorBoard', 'Ratio', 'Longest task'], rows);
}
