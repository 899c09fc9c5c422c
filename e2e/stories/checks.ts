import { readFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import AxeBuilder from '@axe-core/playwright';
import type { Locator, Page } from '@playwright/test';
import { loaded, open } from '../support/browser';
import { button, expect } from './story';

export async function downloadBy(page: Page, trigger: Locator): Promise<Buffer> {
  const [download] = await Promise.all([page.waitForEvent('download'), trigger.click()]);
  return readFileSync(await download.path());
}

export async function expectNoViolations(page: Page, where: string): Promise<void> {
  const { violations } = await new AxeBuilder({ page }).analyze();
  const found = violations.map(({ id, nodes }) => `${id}: ${nodes.slice(0, 3).map(({ html }) => html.slice(0, 150))}`);
  expect.soft(found, where).toEqual([]);
}

/** Checks what is on screen with axe in both themes, then that it fits a phone. */
export async function expectAccessible(page: Page): Promise<void> {
  for (const colorScheme of ['light', 'dark'] as const) {
    await page.emulateMedia({ colorScheme });
    await expect(page.locator('html')).toHaveAttribute('data-theme', colorScheme);
    await expectNoViolations(page, colorScheme);
  }
  await page.setViewportSize({ width: 390, height: 800 });
  const overflowing = () =>
    [...document.querySelectorAll('html, .panel, .tab-page, .toolbar, .segmented')]
      .filter((box) => box.scrollWidth > box.clientWidth + 1)
      .map((box) => box.className || box.tagName);
  await expect.poll(() => page.evaluate(overflowing)).toEqual([]);
}

/** The page's address, once it has a view and has stopped changing. */
export async function settledLink(page: Page): Promise<string> {
  let link = '';
  await expect.poll(() => link === (link = page.url()) && link.includes('#'), { intervals: [1000] }).toBe(true);
  return link;
}

/** Follows the page's own link in a fresh page, and opens the same folder. */
export async function reopen(page: Page, dir: string): Promise<void> {
  const link = await settledLink(page);
  await page.goto('about:blank');
  await page.goto(link);
  await open(page, dir);
}

/** The table that Export gives with its usual options. */
export async function exportedTable(page: Page): Promise<string> {
  await button(page, 'Export').click();
  return String(await downloadBy(page, button(page, 'Download')));
}

/** Saves the page as one HTML file in `folder`, and gives its path. */
export async function saveSnapshot(page: Page, folder: string): Promise<string> {
  await button(page, 'Share').click();
  await button(page, 'Save as one HTML file').click();
  await expect(page.getByRole('dialog')).toContainText(/Size: [\d.]+ MB/);
  const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Save').click()]);
  const file = path.join(folder, 'report.html');
  await download.saveAs(file);
  return file;
}

export async function openOffline(page: Page, file: string): Promise<number> {
  await page.context().setOffline(true);
  await page.goto(pathToFileURL(file).href);
  return loaded(page);
}
