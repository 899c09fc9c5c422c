import { setTimeout as sleep } from 'node:timers/promises';
import type { Page } from '@playwright/test';
import { longestTaskSince } from './browser';
import { median } from './figures';

const REPEATS = 3;
const QUIET_MS = 300;

/** From the last input to the last thing that any chart drew because of it. */
export async function redrawAfter(page: Page, act: () => Promise<unknown>): Promise<number> {
  await act();
  const isQuiet = `bench.drawnAt > bench.inputAt && performance.now() - bench.drawnAt > ${QUIET_MS}`;
  for (let waits = 0; waits === 0 || !(await page.evaluate(isQuiet)); waits++) {
    if (waits > 100) throw new Error('Nothing was drawn in answer to an input');
    await sleep(QUIET_MS);
  }
  return page.evaluate('bench.drawnAt - bench.inputAt');
}

export async function medianOf(measure: (round: number) => Promise<number>): Promise<number> {
  const times = [];
  for (let round = 0; round < REPEATS; round++) times.push(await measure(round));
  return median(times);
}

export async function zoomAndHover(page: Page): Promise<{ zoomMs: number; hoverMs: number }> {
  const box = await page.locator('.plot[tabindex]').first().boundingBox();
  const at = (share: number): [number, number] => [box.x + share * box.width, box.y + box.height / 2];
  const zoomMs = await medianOf(async (round) => {
    await page.mouse.move(...at(0.2 + round / 50));
    await page.mouse.down();
    await page.mouse.move(...at(0.8), { steps: 3 });
    await sleep(100);
    const ms = await redrawAfter(page, () => page.mouse.up());
    await redrawAfter(page, () => page.locator('[aria-label="Reset the zoom"]').click());
    return ms;
  });
  await page.evaluate(`bench.watch('body > [aria-live]')`);
  const hoverMs = await medianOf((round) => redrawAfter(page, () => page.mouse.move(...at(0.3 + round / 10))));
  await page.mouse.move(0, 0);
  return { zoomMs, hoverMs };
}

/** Zooms, hovers, smooths and scrolls as a user would, on a loaded page. */
export async function interact(page: Page) {
  const start: number = await page.evaluate('performance.now()');
  const { zoomMs, hoverMs } = await zoomAndHover(page);
  for (let turn = 0; turn < 2 * REPEATS; turn++) {
    await page.locator('.grid-scroll').evaluate((grid, by) => grid.scrollBy(0, by), turn < REPEATS ? 700 : -700);
    await sleep(250);
  }
  await sleep(QUIET_MS);
  const longestTaskMs = await longestTaskSince(page, start);
  const smoothMs = await medianOf((round) =>
    redrawAfter(page, () => page.locator('[aria-label="Smoothing"]').fill(String((5 + round) / 10))),
  );
  return { zoomMs, hoverMs, smoothMs, longestTaskMs };
}
