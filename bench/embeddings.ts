import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Page } from '@playwright/test';
import { open } from '../e2e/support/browser';
import { clusters, embeddingFiles, metadataOf } from '../src/sources/testing/embeddings';
import { browserMb, inBrowser, longestTaskSince } from './browser';
import { printTable, spread } from './figures';
import { BENCH_DIR } from './workloads';

const DIMENSIONS = 128;
const DRAG_MOVES = 30;
const PATIENT = { timeout: 600_000 };

function logdirOf(points: number): string {
  const dir = path.join(BENCH_DIR, `embedding-${points}`);
  if (existsSync(path.join(dir, 'projector_config.pbtxt'))) return dir;
  const rows = clusters(points, DIMENSIONS, { noise: 0.6 });
  const files = embeddingFiles([{ tag: 'features', step: 0, rows, metadata: metadataOf(points) }]);
  mkdirSync(path.join(dir, '00000/features'), { recursive: true });
  for (const [name, bytes] of Object.entries(files)) writeFileSync(path.join(dir, name), bytes);
  return dir;
}

async function timed(act: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await act();
  return performance.now() - start;
}

async function drag(page: Page): Promise<void> {
  await page.getByRole('img', { name: /points in/ }).hover();
  await page.mouse.down();
  for (let move = 0; move < DRAG_MOVES; move++) await page.mouse.move(500 + 3 * move, 400);
  await page.mouse.up();
}

export async function benchEmbeddings(url: string, rounds: number): Promise<void> {
  const rows: string[][] = [];
  for (const points of [10_000, 100_000]) {
    const [dir, figures]: [string, number[][]] = [logdirOf(points), []];
    for (let round = 0; round < rounds; round++) {
      await inBrowser(url, async (page, browser) => {
        const shown = await timed(() => open(page, dir));
        const since = await page.evaluate(() => performance.now());
        const nearest = await timed(async () => {
          await page.getByLabel('Search the points').fill('#1');
          await page.getByRole('button', { name: 'green-1 #1' }).click();
          await page.getByRole('list', { name: /^Nearest/ }).waitFor();
        });
        const umap = await timed(async () => {
          await page.getByRole('button', { name: 'UMAP' }).click();
          await page.getByRole('img', { name: /UMAP/ }).waitFor(PATIENT);
        });
        const move = (await timed(() => drag(page))) / DRAG_MOVES;
        figures.push([shown, nearest, umap, move, await longestTaskSince(page, since), await browserMb(browser)]);
      });
    }
    const columns = figures[0].map((_, at) =>
      spread(
        figures.map((own) => own[at]),
        at === 5 ? 'MB' : 'ms',
      ),
    );
    rows.push([points.toLocaleString('en-US'), ...columns]);
  }
  const heads = ['Points', 'Read and PCA', 'Search and neighbours', 'UMAP', 'A frame', 'Longest task', 'Browser'];
  printTable(`A dropped embedding of ${DIMENSIONS} dimensions, as text`, heads, rows);
}
