import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { test as base, expect, type Locator, type Page } from '@playwright/test';
import { HOW_TO_GET_CHROMIUM, LAUNCH_OPTIONS, openers } from '../support/browser';
import { serve, type Served } from '../support/serve';
import { lacks } from '../support/tools';
import { servedOpener } from './served-opener';

export { expect };

const lacksBrowser = lacks('Chromium', LAUNCH_OPTIONS.executablePath, HOW_TO_GET_CHROMIUM);

/** For a story about the page's own engine, or one that no transport can affect: the project `served` leaves it out. */
export const ONCE = { tag: '@once' };

export const isServed = (): boolean => base.info().project.name === 'served';

interface Fixtures {
  folder: string;
  needsBrowser: void;
  /** Starts `rankboard serve`, which ends with the story at the latest. */
  serve(...args: string[]): Promise<Served>;
}

/** Every story starts on the start page of the built app, and fails on any uncaught error in it. */
export const test = base.extend<Fixtures, { pageUrl: string }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  needsBrowser: [({}, use, info) => (info.skip(lacksBrowser), use()), { auto: true }],
  pageUrl: [
    // eslint-disable-next-line no-empty-pattern
    async ({}, use) => {
      const server = await serve();
      await use(server.url);
      await server.stop();
    },
    { scope: 'worker' },
  ],
  // eslint-disable-next-line no-empty-pattern
  async folder({}, use) {
    const folder = mkdtempSync(path.join(tmpdir(), 'rankboard-story-'));
    await use(folder);
    rmSync(folder, { recursive: true, force: true });
  },
  // eslint-disable-next-line no-empty-pattern
  async serve({}, use) {
    const started: Served[] = [];
    await use(async (...args) => {
      const server = await serve(...args);
      started.push(server);
      return server;
    });
    await Promise.all(started.map((server) => server.stop()));
  },
  async page({ page, pageUrl, serve }, use) {
    if (isServed()) openers.set(page, servedOpener(page, serve));
    const errors: string[] = [];
    page.on('pageerror', (error) => errors.push(error.stack ?? error.message));
    await page.goto(pageUrl);
    await use(page);
    expect(errors).toEqual([]);
  },
});

export const figure = (within: Page | Locator, name: string): Locator =>
  within.getByRole('figure', { name, exact: true });
export const button = (within: Page | Locator, name: string): Locator =>
  within.getByRole('button', { name, exact: true });

/** Filters the page down to one tag, since only panels on screen exist. */
export async function showTag(page: Page, tag: string): Promise<Locator> {
  await page
    .getByLabel('Filter tags')
    .fill(`^${tag.replace(/[^\w/ ]/gu, (char) => `\\x{${char.codePointAt(0).toString(16)}}`)}$`);
  return figure(page, tag).last();
}

export async function yRangeOf(chart: Locator): Promise<number[]> {
  await expect(chart).toHaveAttribute('data-y-max');
  return chart.evaluate(({ dataset }: HTMLElement) => [Number(dataset.yMin), Number(dataset.yMax)]);
}

/** How many pixels of data a chart's canvas holds. */
export function inkIn(chart: Locator): Promise<number> {
  return chart
    .locator('canvas')
    .first()
    .evaluate((canvas: HTMLCanvasElement) => {
      if (canvas.width === 0) return 0;
      const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
      return data.reduce((count, alpha, at) => count + Number(at % 4 === 3 && alpha > 0), 0);
    });
}

/** A point of a chart's plot, by its shares of the width and of the height. */
export async function pointIn(chart: Locator, across: number, down = 0.5): Promise<[x: number, y: number]> {
  const plot = chart.locator('.plot[tabindex]').first();
  await plot.scrollIntoViewIfNeeded();
  const box = await plot.boundingBox();
  return [box.x + across * box.width, box.y + down * box.height];
}

export async function dragAcross(page: Page, chart: Locator, from: number, to: number): Promise<void> {
  await page.mouse.move(...(await pointIn(chart, from)));
  await page.mouse.down();
  await page.mouse.move(...(await pointIn(chart, to)), { steps: 4 });
  await page.mouse.up();
}

export const liveSwitch = (page: Page): Locator => page.getByRole('switch', { name: 'Live' });

/** Switching it on polls at once, which spares the test five seconds a piece. */
export async function pollNow(page: Page): Promise<void> {
  const live = liveSwitch(page);
  if (await live.isChecked()) await live.click();
  await expect(live).not.toBeChecked();
  await live.click();
  await expect(live).toBeChecked();
}

export const runList = (page: Page): Locator => page.getByRole('list', { name: 'Runs' });

/** A chart's picture, whose accessible name gives its runs and ranges. */
export const plotIn = (chart: Locator): Locator => chart.getByRole('img', { name: /chart/ });

export const shownImages = (panel: Locator): Promise<number> =>
  panel
    .locator('img')
    .evaluateAll((images: HTMLImageElement[]) => images.filter(({ naturalWidth }) => naturalWidth > 0).length);

/** A legend's entries without their numbers. */
export const legendOf = (chart: Locator): Locator => chart.locator('.legend-name');
