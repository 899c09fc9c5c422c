import path from 'node:path';
import type { Page } from '@playwright/test';
import { launchChromium, loaded, open } from '../support/browser';
import { fixture } from '../support/corpus';
import { serve } from '../support/serve';

const IMAGES = path.resolve(import.meta.dirname, '../../docs/images');
const press = (page: Page, name: string) => page.getByRole('button', { name, exact: true }).click();

const SHOTS = {
  overview: {
    colorScheme: 'light',
    async stage(page: Page) {
      await press(page, 'Try the demo');
      await loaded(page);
      await page.getByLabel('Filter tags').fill('get_time|Loss/|prediction');
      for (const section of ['Loss', 'Ungrouped'])
        await page.getByRole('tabpanel').getByRole('button', { name: section, exact: true }).click();
      await page.getByRole('figure', { name: 'loss', exact: true }).getByRole('button', { name: 'Options' }).click();
      await page.getByRole('checkbox', { name: 'Log y' }).check();
      await page.keyboard.press('Escape');
    },
  },
  heatmap: {
    colorScheme: 'dark',
    async stage(page: Page) {
      await open(page, fixture('ranks/slow-data'));
      await press(page, 'Heatmap');
      await page.getByLabel('Filter tags').fill('^(sync|memory|get|batches)_');
      await press(page, 'Server stats');
    },
  },
} as const;

const server = await serve();
const browser = await launchChromium();
try {
  for (const [name, { colorScheme, stage }] of Object.entries(SHOTS)) {
    const page = await browser.newPage({ colorScheme, viewport: { width: 1280, height: 800 }, deviceScaleFactor: 1.5 });
    await page.goto(server.url);
    await stage(page);
    await page.getByText('Show me').waitFor();
    await page.getByRole('heading', { name: 'Rankboard' }).click();
    await page.waitForTimeout(1500);
    await page.screenshot({ path: path.join(IMAGES, `${name}.png`) });
  }
  // For the start page.
  for (const colorScheme of ['light', 'dark'] as const) {
    const page = await browser.newPage({ colorScheme, viewport: { width: 1280, height: 800 } });
    await page.goto(server.url);
    await press(page, 'Compare variants');
    await page.getByText('All finished').waitFor();
    await page.mouse.move(0, 0);
    await page.waitForTimeout(1500);
    await page.screenshot({ path: path.join(IMAGES, `../../public/demo-pictures/${colorScheme}.jpg`), quality: 80 });
  }
} finally {
  await browser.close();
  server.stop();
}
