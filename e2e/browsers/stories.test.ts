import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, afterEach, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { awkwardLogdir, below, readFolder, removeTempFolders, tempFolder } from '../../src/sources/testing/logdirs';
import { PROGRAMS, startNginx } from '../hosts/real-servers';
import { rankboard } from '../support/cli';
import { DEMO } from '../support/corpus';
import { serve } from '../support/serve';
import { siteOf } from '../support/site';
import { lacks } from '../support/tools';
import type { Driver } from './driver';
import { FIREFOX, launchFirefox } from './firefox';
import { launchWebKit, WEBKIT_DRIVER } from './webkit';

const BROWSERS = [
  ['Firefox', FIREFOX, launchFirefox, 'Install firefox-esr, or name the program in RANKBOARD_FIREFOX.'],
  ['WebKit', WEBKIT_DRIVER, launchWebKit, 'Install webkit2gtk-driver and xvfb.'],
] as const;
const DEMO_POINTS = 32_160;

let server, browser: Driver;
beforeAll(async () => void (server = await serve()));
afterAll(async () => {
  await server.stop();
  removeTempFolders();
});

const soon = <Value>(read: () => Promise<Value>) => expect.poll(read, { timeout: 60_000, interval: 100 });
const press = (name: string) => browser.click(`//button[normalize-space()="${name}"]`);
const textOf = (selector: string) =>
  soon(() => browser.evaluate((found) => document.querySelector(found)?.textContent ?? '', selector));
const points = () =>
  soon(() =>
    browser.evaluate(
      () => (performance.getEntriesByName('rankboard:loaded')[0] as PerformanceMark)?.detail.scalarPoints,
    ),
  );
const inkIn = (title: string, within = '') =>
  soon(() =>
    browser.evaluate((selector) => {
      const canvas = document.querySelector<HTMLCanvasElement>(selector);
      if (!canvas?.width) return 0;
      return canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.filter(Boolean).length;
    }, `figure[aria-label="${title}"]${within} canvas`),
  );
const shownImages = () =>
  soon(() =>
    browser.evaluate(
      () => [...document.querySelectorAll<HTMLImageElement>('figure img')].filter((image) => image.naturalWidth).length,
    ),
  );

async function visit(url: string): Promise<void> {
  await browser.goto(url);
  await browser.evaluate(() => {
    // A logdir reopens with the view that it had, which would tie a story to the one before.
    localStorage.clear();
    const errors = (window['errors'] = []);
    addEventListener('error', ({ message }) => errors.push(message));
    addEventListener('unhandledrejection', ({ reason }) => errors.push(String(reason)));
  });
}

async function expectWholeDemo(): Promise<void> {
  await points().toBe(DEMO_POINTS);
  await inkIn('loss').toBeGreaterThan(1000);
  await textOf('[aria-label=Findings]').toContain('gpu_2: get_time');
  await press('Images');
  await shownImages().toBe(4);
}

for (const [name, program, launch, howToGet] of BROWSERS)
  describe.skipIf(lacks(name, program, howToGet))(`in ${name}`, () => {
    beforeAll(async () => void (browser = await launch()));
    afterAll(() => browser.close());
    afterEach(async () => expect(await browser.evaluate(() => window['errors'])).toEqual([]));

    it('opens files, draws them, reads values, zooms and shows images', async () => {
      await visit(server.url);
      const files = Object.keys(readFolder(DEMO)).filter((file) => file.includes('tfevents'));
      await browser.upload(
        'input[type=file][multiple]',
        files.map((file) => path.join(DEMO, file)),
      );
      await points().toBe(DEMO_POINTS);
      await inkIn('loss').toBeGreaterThan(1000);
      const { x, y, width, height } = await browser.evaluate(() =>
        document.querySelector('figure[aria-label="loss"] .plot').getBoundingClientRect().toJSON(),
      );
      await browser.hover([x + width / 2, y + height / 2]);
      await textOf('[role=tooltip]').toContain('Loss/train');
      await browser.drag([x + width / 2, y + height / 2], [x + 0.8 * width, y + height / 2]);
      await textOf('.chip').toMatch(/Step 3\d\d to 6\d\d/);
      await press('Images');
      await shownImages().toBe(4);
    });

    it('opens the hosted demo, and compares its ranks in every mode and on the Ranks tab', async () => {
      await visit(server.url);
      await press('Try the demo');
      await expectWholeDemo();
      await press('Scalars');
      for (const mode of ['Band', 'Difference', 'Heatmap']) {
        await press(mode);
        await inkIn('loss', `:has([aria-label^="${mode}"])`).toBeGreaterThan(1000);
      }
      await press('Side by side');
      await inkIn('gpu_3').toBeGreaterThan(100);
      await press('Ranks');
      await textOf('table[aria-label=Ranks] tbody').toContain('gpu_3');
    });

    it('opens a snapshot from the disk', async () => {
      const file = path.join(tempFolder({}), 'report.html');
      expect((await rankboard(['publish', DEMO, '--out', file])).status).toBe(0);
      await visit(pathToFileURL(file).href);
      await expectWholeDemo();
    });

    it('shows a served logdir, and waits out a stop of its server', async () => {
      const site = siteOf(serve);
      onTestFinished(site.stop);
      await visit(await site.start(DEMO));
      await points().toBe(DEMO_POINTS);
      await inkIn('loss').toBeGreaterThan(1000);
      await site.stop();
      await press('Images');
      await textOf('[role=alert]').toContain('not answering');
      await site.start(DEMO);
      await shownImages().toBe(4);
    });

    it.skipIf(lacks('nginx', PROGRAMS.nginx, 'Run .ci/run, which installs it.'))(
      'opens a logdir that nginx hosts on another origin',
      async () => {
        const host = await startNginx(tempFolder(below('logs', awkwardLogdir())));
        onTestFinished(host.stop);
        await visit(`${server.url}?logdir=${host.url}/logs/`);
        await points().toBe(50 + 200 + 201 + 202 + 203);
      },
    );
  });
