import path from 'node:path';
import { build } from 'vite';
import { loaded } from '../support/browser';
import { expect, figure, ONCE, plotIn, test } from './story';

test(
  'a test can put the page together itself, around an engine of its own',
  ONCE,
  async ({ page, pageUrl, folder }) => {
    const entry = path.join(import.meta.dirname, 'own-assembly.ts');
    await build({
      configFile: false,
      publicDir: false,
      logLevel: 'error',
      define: { 'process.env.NODE_ENV': '"production"' },
      worker: { format: 'es' },
      build: { outDir: folder, minify: false, lib: { entry, formats: ['es'], fileName: 'own' } },
    });
    const html = '<!doctype html><link rel="stylesheet" href="own.css"><div id="root"></div>';
    await page.route(`${pageUrl}own/**`, (route) => {
      const name = new URL(route.request().url()).pathname.slice('/own/'.length);
      return route.fulfill(name ? { path: path.join(folder, name) } : { contentType: 'text/html', body: html });
    });
    await page.goto(`${pageUrl}own/?logdir=logs/job`);
    await page.evaluate("import('./own.js').then((module) => void (globalThis.own = module))");
    await expect(page.locator('#root')).toBeEmpty();
    await page.evaluate('own.assemble()');
    expect(await loaded(page)).toBe(42);
    await expect(plotIn(figure(page, 'loss'))).toHaveAccessibleName(/step 0 to 41/);
    expect(page.workers()).toEqual([]);
  },
);
