import { setTimeout as sleep } from 'node:timers/promises';
import type { Page } from '@playwright/test';
import { inBrowser, whenMarked } from './browser';
import { checkContents, checkFirstChart } from './checks';
import { withServer } from './command';
import { against, peakResidentMb, printTable, ratio, spread } from './figures';
import { hasPeer, loadInPeer } from './peer';
import { bytesOf, NO_LIMIT, type Relay, type RelayedRequest, withRelay } from './relay';
import { loadInTensorBoard, hasTensorBoard, withTensorBoard } from './tensorboard';
import { warmCache, type Workload } from './workloads';

/** As shares of the peer's default load. */
const LOAD_TARGETS = { long: 0.9, '4096-ranks': 1.5 };
const [FIRST_SCREEN_MB, RELOAD_MB] = [2.5, 1.5];
/** What the page fetches just after it has loaded belongs to the first screen too. */
const AFTERMATH_MS = 1000;

/** From the start of the process to `rankboard:loaded`, with the browser already open. */
export function servedLoad(
  workload: Workload,
  { args = [] as string[], cache = undefined as string | undefined } = {},
) {
  return inBrowser('about:blank', (page) =>
    withServer(
      [workload.dir, ...args],
      async ({ url, pid, startedAt }) => {
        await page.goto(url, { waitUntil: 'commit' });
        const loaded = await whenMarked(page, 'loaded');
        await checkFirstChart(page, workload);
        const ms = (await page.evaluate<number>('performance.timeOrigin')) + loaded.startTime - startedAt;
        await whenMarked(page, 'findings');
        await checkContents(page, loaded.detail.scalarPoints, workload);
        return { ms, peakMb: peakResidentMb(pid) };
      },
      cache,
    ),
  );
}

/** The requests that a page makes until its charts and findings stand. Call once it has begun to load. */
export async function firstScreen(page: Page, relay: Relay, workload: Workload): Promise<RelayedRequest[]> {
  const loaded = await whenMarked(page, 'loaded');
  await checkFirstChart(page, workload);
  await whenMarked(page, 'findings');
  await sleep(AFTERMATH_MS);
  const requests = relay.take();
  await checkContents(page, loaded.detail.scalarPoints, workload);
  relay.take();
  return requests;
}

export async function benchServedLoads(workloads: Workload[], rounds: number): Promise<void> {
  const rows = [];
  for (const workload of workloads) {
    const [ours, theirs] = [[], []];
    for (let round = 1; round <= rounds; round++) {
      console.error(`${workload.name}, served: round ${round} of ${rounds}`);
      warmCache(workload);
      ours.push(await servedLoad(workload));
      if (hasPeer) theirs.push((await loadInPeer(workload.dir, 'default')).ms);
    }
    const [times, peaks] = [ours.map(({ ms }) => ms), ours.map(({ peakMb }) => peakMb)];
    const share = ratio(times, theirs, LOAD_TARGETS[workload.name]);
    rows.push([workload.name, spread(times, 'ms'), spread(theirs, 'ms'), share, spread(peaks, 'MB')]);
  }
  printTable('Served load, empty cache', ['Workload', 'Rankboard', 'Peer, default', 'Ratio', 'Server’s peak'], rows);
}

/** The page is opened as soon as the URL is printed, so its redraws during the load count. */
function sentMb(workload: Workload): Promise<number[]> {
  return inBrowser('about:blank', (page) =>
    withServer([workload.dir], ({ url }) =>
      withRelay(url, NO_LIMIT, async (relay) => {
        await page.goto(relay.url);
        const first = await firstScreen(page, relay, workload);
        await page.reload();
        return [first, await firstScreen(page, relay, workload)].map((requests) => bytesOf(requests) / 1e6);
      }),
    ),
  );
}

function sentByTensorBoardMb(workload: Workload): Promise<number> {
  return withTensorBoard(workload, (url) =>
    withRelay(url, NO_LIMIT, (relay) =>
      inBrowser('about:blank', async (page) => {
        await loadInTensorBoard(page, relay.url);
        return bytesOf(relay.take()) / 1e6;
      }),
    ),
  );
}

export async function benchBytesSent(workloads: Workload[], rounds: number): Promise<void> {
  const rows = [];
  for (const workload of workloads) {
    console.error(`${workload.name}: bytes sent`);
    warmCache(workload);
    const ours = [];
    for (let round = 0; round < rounds; round++) ours.push(await sentMb(workload));
    const [first, again] = [ours.map(([mb]) => mb), ours.map(([, mb]) => mb)];
    // Once, since it does not vary. With hundreds of ranks its page takes minutes.
    const theirs = hasTensorBoard && workload.name !== 'many-ranks' ? [await sentByTensorBoardMb(workload)] : [];
    rows.push([
      workload.name,
      against(first, 'MB', FIRST_SCREEN_MB),
      against(again, 'MB', RELOAD_MB),
      spread(theirs, 'MB'),
      ratio(first, theirs),
    ]);
  }
  printTable('Bytes sent, page included', ['Workload', 'First screen', 'Reload', 'TensorBoard', 'Ratio'], rows);
}
