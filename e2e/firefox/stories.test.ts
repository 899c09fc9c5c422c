import path from 'node:path';
import { type Browser, launch, type Page } from 'puppeteer-core';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it, onTestFinished } from 'vitest';
import { awkwardLogdir, below, readFolder, removeTempFolders, tempFolder } from '../../src/sources/testing/logdirs';
import { PROGRAMS, startNginx } from '../hosts/real-servers';
import { DEMO } from '../support/corpus';
import { serve } from '../support/serve';
import { siteOf } from '../support/site';
import { findProgram, lacks } from '../support/tools';

const FIREFOX = process.env.RANKBOARD_FIREFOX || findProgram('firefox-esr', 'firefox');
const PATIENCE = { timeout: 60_000 };

describe.skipIf(lacks('Firefox', FIREFOX, 'Install firefox-esr, or name the program in RANKBOARD_FIREFOX.'))(
  'in Firefox',
  () => {
    let server, errors;
    let browser: Browser, page: Page;

    beforeAll(async () => {
      server = await serve();
      browser = await launch({
        browser: 'firefox',
        executablePath: FIREFOX,
        defaultViewport: { width: 1440, height: 900 },
        ...PATIENCE,
      });
    });
    afterAll(async () => {
      await browser?.close();
      server.stop();
      removeTempFolders();
    });
    beforeEach(async () => {
      page = await browser.newPage();
      page.setDefaultTimeout(PATIENCE.timeout);
      errors = [];
      page.on('pageerror', (error) => errors.push(String(error)));
      await page.goto(server.url);
    });
    afterEach(async () => {
      await page.close();
      expect(errors).toEqual([]);
    });

    const press = (name: string) => page.locator(`::-p-xpath(//button[normalize-space()="${name}"])`).click();
    const textOf = (selector: string) =>
      page.evaluate((found) => document.querySelector(found)?.textContent ?? '', selector);
    const points = async () =>
      (
        await page.waitForFunction(() => performance.getEntriesByName('rankboard:loaded')[0]?.detail.scalarPoints)
      ).jsonValue();
    const inkIn = (title: string) =>
      page.evaluate((label) => {
        const canvas = document.querySelector<HTMLCanvasElement>(`figure[aria-label="${label}"] canvas`);
        return canvas?.width
          ? canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.filter(Boolean).length
          : 0;
      }, title);

    const shownImages = () =>
      page.$$eval('figure img', (images) => images.filter((image) => image.naturalWidth > 0).length);

    it('opens files, draws them, reads values, zooms and shows images', async () => {
      const files = Object.keys(readFolder(DEMO)).filter((name) => name.includes('tfevents'));
      await (
        await page.waitForSelector('input[type=file][multiple]')
      ).uploadFile(...files.map((name) => path.join(DEMO, name)));
      expect(await points()).toBe(32_160);
      expect(await inkIn('loss')).toBeGreaterThan(1000);
      const { x, y, width, height } = await (await page.$('figure[aria-label="loss"] .plot')).boundingBox();
      await page.mouse.move(x + width / 2, y + height / 2);
      await expect.poll(() => textOf('[role=tooltip]'), PATIENCE).toContain('Loss/train');
      await page.mouse.down();
      await page.mouse.move(x + 0.8 * width, y + height / 2, { steps: 3 });
      await page.mouse.up();
      await expect.poll(() => textOf('.chip'), PATIENCE).toMatch(/Step 3\d\d to 6\d\d/);
      await press('Images');
      await expect.poll(shownImages, PATIENCE).toBe(4);
    });

    it('names the slow rank, and compares the ranks in every mode and on the Ranks tab', async () => {
      await press('Try the demo');
      await expect.poll(() => textOf('[aria-label=Findings]'), PATIENCE).toContain('gpu_2: get_time');
      for (const mode of ['Band', 'Difference', 'Heatmap']) {
        await press(mode);
        await page.waitForSelector(`figure[aria-label="loss"] [aria-label^="${mode}"]`);
        await expect.poll(() => inkIn('loss'), PATIENCE).toBeGreaterThan(1000);
      }
      await press('Side by side');
      await expect.poll(() => inkIn('gpu_3'), PATIENCE).toBeGreaterThan(100);
      await press('Ranks');
      await expect.poll(() => textOf('table[aria-label=Ranks] tbody'), PATIENCE).toContain('gpu_3');
    });

    it('shows a served logdir, and waits out a stop of its server', async () => {
      const site = siteOf(serve);
      onTestFinished(site.stop);
      await page.goto(await site.start(DEMO));
      expect(await points()).toBe(32_160);
      expect(await inkIn('loss')).toBeGreaterThan(1000);
      await site.stop();
      await press('Images');
      await expect.poll(() => textOf('[role=alert]'), PATIENCE).toContain('not answering');
      await site.start(DEMO);
      await expect.poll(shownImages, PATIENCE).toBe(4);
    });

    it.skipIf(lacks('nginx', PROGRAMS.nginx, 'Run .ci/run, which installs it.'))(
      'opens a logdir that nginx hosts on another origin',
      async () => {
        const host = await startNginx(tempFolder(below('logs', awkwardLogdir())));
        await page.goto(`${server.url}?logdir=${host.url}/logs/`);
        expect(await points().finally(host.stop)).toBe(50 + 200 + 201 + 202 + 203);
      },
    );
  },
);
