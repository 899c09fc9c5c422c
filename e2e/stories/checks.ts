import { readFileSync } from 'node:fs';
import AxeBuilder from '@axe-core/playwright';
import type { Locator, Page } from '@playwright/test';
import { open } from '../support/browser';
import { expect } from './story';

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
    [...document.querySelectorAll('html, .panel, .tab-page, .toolbar')]
      .filter((box) => box.scrollWidth > box.clientWidth + 1)
      .map((box) => box.className || box.tagName);
  await expect.poll(() => page.evaluate(overflowing)).toEqual([]);
}

/** Follows the page's own link in a fresh page, once the address has stopped changing, and drops the same folder. */
export async function reopen(page: Page, dir: string): Promise<void> {
  let link = '';
  await expect.poll(() => link === (link = page.url()) && link.includes('#'), { intervals: [1000] }).toBe(true);
  await page.goto('about:blank');
  await page.goto(link);
  await open(page, dir);
}
