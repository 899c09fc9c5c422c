import { launch } from 'puppeteer-core';
import { findProgram } from '../support/tools';
import type { Driver } from './driver';

export const FIREFOX = process.env.RANKBOARD_FIREFOX || findProgram('firefox-esr', 'firefox');

export async function launchFirefox(): Promise<Driver> {
  const defaultViewport = { width: 1440, height: 900 };
  const browser = await launch({ browser: 'firefox', executablePath: FIREFOX, defaultViewport, timeout: 60_000 });
  const page = await browser.newPage();
  page.setDefaultTimeout(60_000);
  return {
    goto: (url) => page.goto(url),
    evaluate: (work, arg) => page.evaluate(work as never, arg) as never,
    click: (xpath) => page.locator(`::-p-xpath(${xpath})`).click(),
    upload: async (selector, files) => (await page.waitForSelector(selector as 'input')).uploadFile(...files),
    hover: (at) => page.mouse.move(...at),
    async drag(from, to) {
      await page.mouse.move(...from);
      await page.mouse.down();
      await page.mouse.move(...to, { steps: 3 });
      await page.mouse.up();
    },
    close: () => browser.close(),
  };
}
