import { existsSync } from 'node:fs';
import { type Browser, chromium, type LaunchOptions, type Page } from '@playwright/test';
import { findProgram } from './tools';

export const HOW_TO_GET_CHROMIUM =
  'Install Chromium or Chrome, run "npx playwright install chromium", or name the program in RANKBOARD_CHROMIUM.';

const INSTALLED_CHROMES = [
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
  'C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe',
];

/** The headless shell is the same engine, and opens a page in far less time than the whole browser. */
export function findChromium({ prefersShell = false } = {}): string | undefined {
  return (
    process.env.RANKBOARD_CHROMIUM ||
    (prefersShell && findProgram('chromium-headless-shell')) ||
    findProgram('chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable') ||
    [...INSTALLED_CHROMES, chromium.executablePath()].find(existsSync)
  );
}

export const LAUNCH_OPTIONS: LaunchOptions = {
  executablePath: findChromium(),
  args: ['--disable-quic', '--disable-background-networking', '--disable-component-update', '--disable-sync'],
};

export const launchChromium = (): Promise<Browser> => chromium.launch(LAUNCH_OPTIONS);

/** Drops files or folders from the disk on the page, as the window system would. */
export async function drop(page: Page, ...paths: string[]): Promise<void> {
  await page.locator('input[webkitdirectory]').waitFor({ state: 'attached' });
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files: paths, dragOperationsMask: 1 };
  for (const type of ['dragEnter', 'dragOver', 'drop'] as const) {
    await session.send('Input.dispatchDragEvent', { type, x: 200, y: 200, data });
  }
  await session.detach();
}

/** Waits until the last thing opened is read and drawn, and gives the number of scalar points held. */
export async function loaded(page: Page, timeout = 60_000): Promise<number> {
  const mark = await page.waitForFunction(
    () => {
      const [opened, done] = ['open', 'loaded'].map((name) => performance.getEntriesByName(`rankboard:${name}`).at(-1));
      return opened && done && done.startTime > opened.startTime && (done as PerformanceMark).detail;
    },
    undefined,
    { timeout, polling: 50 },
  );
  return (await mark.jsonValue()).scalarPoints;
}

/** Pages on which `open` takes another way than a drop. */
export const openers = new WeakMap<Page, (paths: string[]) => Promise<void>>();

/** Opens logdirs, and waits for that load, not an earlier one. */
export async function open(page: Page, ...paths: string[]): Promise<number> {
  await page.evaluate(() => performance.clearMarks());
  await (openers.get(page)?.(paths) ?? drop(page, ...paths));
  return loaded(page);
}
