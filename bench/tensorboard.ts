import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Page } from '@playwright/test';
import { printedUrl } from '../e2e/support/printed-url';
import { TOOLS_DIR } from '../e2e/support/tools';
import { medianOf, redrawAfter } from './interactions';
import type { Workload } from './workloads';

const PROGRAM = path.join(TOOLS_DIR, 'bin/tensorboard');
const QUIET_MS = 2000;
const PATIENCE_MS = 120_000;
const PLOT = 'scalar-card line-chart-interactive-view';

export const hasTensorBoard = existsSync(PROGRAM);

/** Runs the whole of TensorBoard with its defaults. `use` begins once it has read the logs. */
export async function withTensorBoard<T>({ dir }: Pick<Workload, 'dir'>, use: (url: string) => Promise<T>): Promise<T> {
  const args = ['--logdir', dir, '--host', '127.0.0.1', '--port', '0', '--load_fast', 'true'];
  const server = spawn(PROGRAM, args, { env: { ...process.env, RUST_LOG: 'rustboard_core=info' } });
  const closed = once(server, 'close');
  const hasRead = new Promise<void>((resolve) =>
    server.stderr.on('data', (text) => text.includes('Finished load cycle') && resolve()),
  );
  try {
    const url = await printedUrl(server);
    await Promise.race([hasRead, closed]);
    return await use(url);
  } finally {
    server.kill();
    await closed;
  }
}

/** Opens its first screen, and gives the time until the last series on it had arrived. Its page marks no end. */
export async function loadInTensorBoard(page: Page, url: string): Promise<number> {
  await page.goto(url);
  await page.locator(PLOT).first().waitFor({ timeout: PATIENCE_MS });
  const lastArrival = `Math.max(...performance.getEntriesByType('resource')
    .filter(({ name }) => name.includes('/timeSeries')).map(({ responseEnd }) => responseEnd))`;
  let underWay = 0;
  page.on('request', () => underWay++);
  page.on('requestfinished', () => underWay--).on('requestfailed', () => underWay--);
  for (let [last, endMs] = [NaN, Date.now() + PATIENCE_MS]; Date.now() < endMs; await sleep(QUIET_MS)) {
    const now = await page.evaluate<number>(lastArrival);
    if (now > 0 && now === last && underWay <= 0) return now;
    last = now;
  }
  throw new Error('TensorBoard’s page did not finish loading');
}

/** Its lines are drawn off the page's thread, so these end when the axes or the tooltip last changed. */
export async function pointInTensorBoard(page: Page): Promise<{ zoomMs: number; hoverMs: number }> {
  const box = await page.locator(PLOT).first().boundingBox();
  const at = (x: number, y = 0.5): [number, number] => [box.x + x * box.width, box.y + y * box.height];
  await page.evaluate(`bench.watch('body')`);
  const hoverMs = await medianOf((round) => redrawAfter(page, () => page.mouse.move(...at(0.3 + round / 10))));
  const zoomMs = await medianOf(async (round) => {
    await page.mouse.move(...at(0.2 + round / 50, 0.1));
    await page.mouse.down();
    await page.mouse.move(...at(0.8, 0.9), { steps: 3 });
    await sleep(100);
    const ms = await redrawAfter(page, () => page.mouse.up());
    await redrawAfter(page, () => page.mouse.dblclick(...at(0.5)));
    return ms;
  });
  return { zoomMs, hoverMs };
}
