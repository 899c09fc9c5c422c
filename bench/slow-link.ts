import { inBrowser, whenMarked } from './browser';
import { checkContents, checkFirstChart } from './checks';
import { withServer } from './command';
import { against, median, printTable, spread } from './figures';
import { zoomAndHover } from './interactions';
import { type Link, withRelay } from './relay';
import { hasTensorBoard, loadInTensorBoard, pointInTensorBoard, withTensorBoard } from './tensorboard';
import { warmCache, workload, type Workload } from './workloads';

const TUNNEL: Link = { bitsPerSecond: 50e6, roundTripMs: 40 };
/** What the link may add to the local time. */
const ADDED_MS = { zoomMs: 200, hoverMs: 60 };

function inRankboard(url: string, logs: Workload) {
  return inBrowser('about:blank', async (page) => {
    await page.goto(url);
    const loaded = await whenMarked(page, 'loaded');
    await checkFirstChart(page, logs);
    await whenMarked(page, 'findings');
    const times = await zoomAndHover(page);
    await checkContents(page, loaded.detail.scalarPoints, logs);
    return { firstMs: loaded.startTime, ...times };
  });
}

function inTensorBoard(url: string) {
  return inBrowser('about:blank', async (page) => ({
    firstMs: await loadInTensorBoard(page, url),
    ...(await pointInTensorBoard(page)),
  }));
}

/** Each server has read the logs before its page is timed, and the two never run together. */
export async function benchSlowLink(rounds: number): Promise<void> {
  const logs = workload('long');
  const [local, far, theirs] = [[], [], []];
  warmCache(logs);
  await withServer([logs.dir], async ({ url }) => {
    await inBrowser(url, (page) => whenMarked(page, 'findings'));
    for (let round = 1; round <= rounds; round++) {
      console.error(`The slow link: round ${round} of ${rounds}`);
      local.push(await inRankboard(url, logs));
      far.push(await withRelay(url, TUNNEL, (relay) => inRankboard(relay.url, logs)));
    }
  });
  if (hasTensorBoard) {
    await withTensorBoard(logs, async (url) => {
      for (let round = 0; round < rounds; round++)
        theirs.push(await withRelay(url, TUNNEL, (relay) => inTensorBoard(relay.url)));
    });
  }
  const rows = Object.entries({ firstMs: 'First screen', zoomMs: 'Zoom', hoverMs: 'Hover' }).map(([field, title]) => {
    const [here, there, peer] = [local, far, theirs].map((results) => results.map((result) => result[field]));
    const added = against([median(there) - median(here)], 'ms', ADDED_MS[field]);
    return [title, spread(here, 'ms'), spread(there, 'ms'), added, spread(peer, 'ms')];
  });
  printTable(
    'long over 50 Mbit/s with 40 ms of delay',
    ['', 'Local', 'Over the link', 'Added', 'TensorBoard over the link'],
    rows,
  );
}
