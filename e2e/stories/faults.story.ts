import { cpSync, rmSync } from 'node:fs';
import path from 'node:path';
import type { Page } from '@playwright/test';
import { drop, loaded, open } from '../support/browser';
import { DEMO } from '../support/corpus';
import { button, expect, figure, inkIn, ONCE, showTag, test } from './story';

async function workersNamed(page: Page, name: string) {
  const named = () => page.workers().filter((worker) => worker.url().includes(name));
  await expect
    .poll(() => named().length)
    .toBeGreaterThanOrEqual(
      name === 'parser' ? Math.min(8, await page.evaluate(() => navigator.hardwareConcurrency)) : 1,
    );
  return named();
}

test('parsers that die are named, and Retry reads everything', ONCE, async ({ page }) => {
  for (const worker of await workersNamed(page, 'parser')) {
    await worker.evaluate(() =>
      addEventListener('message', ({ data }) => {
        if (data.job?.path.includes('events.out')) throw new Error('out of luck');
      }),
    );
    // So that no file ends before the error is heard of.
    await worker.evaluate('File.prototype.stream = () => new ReadableStream()');
  }
  page.removeAllListeners('pageerror');
  await drop(page, DEMO);
  await expect(page.getByRole('alert')).toContainText(/parser stopped.*out of luck/);
  await button(page, 'Retry').click();
  expect(await loaded(page)).toBe(32_160);
});

test('an engine that never starts is replaced, and what was dropped meanwhile loads', ONCE, async ({ page }) => {
  await page.addInitScript(() => {
    let count = 0;
    globalThis.Worker = class extends Worker {
      constructor(url, options) {
        super(count++ === 0 ? URL.createObjectURL(new Blob([''], { type: 'text/javascript' })) : url, options);
      }
    };
  });
  await page.reload();
  expect(await open(page, DEMO)).toBe(32_160);
});

test('an engine that fails says so', ONCE, async ({ page }) => {
  await open(page, DEMO);
  page.removeAllListeners('pageerror');
  const [engine] = await workersNamed(page, 'engine');
  await engine.evaluate(
    () =>
      void setTimeout(() => {
        throw new Error('out of luck');
      }),
  );
  await expect(page.getByText(/engine failed.*out of luck.*Reload/)).toBeVisible();
});

test('images whose file has vanished show an error in their own tile', async ({ page, folder }) => {
  cpSync(DEMO, folder, { recursive: true });
  await open(page, folder);
  rmSync(path.join(folder, 'gpu_1'), { recursive: true });
  const images = await showTag(page, 'prediction');
  await expect(figure(images, 'gpu_1')).toContainText('could not be read');
  await expect(images.locator('img')).toHaveCount(3);
});

test('a panel that fails shows its error in place, and the rest of the page works', async ({ page }) => {
  await open(page, DEMO);
  await page.evaluate(() => void (globalThis.ImageData = undefined));
  await button(figure(page, 'loss'), 'Options').click();
  await page.getByRole('dialog').getByLabel('Compare as').selectOption('Heatmap');
  await expect(figure(page, 'loss').getByRole('alert')).toContainText('could not be drawn');
  expect(await inkIn(figure(page, 'put_get_time'))).toBeGreaterThan(500);
});
