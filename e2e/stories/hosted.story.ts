import path from 'node:path';
import type { Page } from '@playwright/test';
import {
  awkwardLogdir,
  below,
  eventBytes,
  EVENTS,
  readFolder,
  removeTempFolders,
  tempFolder,
} from '../../src/sources/testing/logdirs';
import { startMinio } from '../hosts/minio';
import { PROGRAMS, startCaddy, startNginx, startPython } from '../hosts/real-servers';
import { startGcs, startGitHub, startHuggingFace } from '../hosts/services';
import { flakiness, json, ranged, startStandIn } from '../hosts/stand-in';
import { loaded, open } from '../support/browser';
import { DEMO } from '../support/corpus';
import { lacks } from '../support/tools';
import { exportedTable } from './checks';
import { button, expect, figure, showTag, test } from './story';

const LOGDIR = awkwardLogdir();
const POINTS = 50 + 200 + 201 + 202 + 203;

test.afterEach(removeTempFolders);

async function openUrl(page: Page, address: string): Promise<void> {
  await page.evaluate(() => performance.clearMarks());
  await page.getByLabel('URL of a hosted logdir').fill(address);
  await button(page, 'Open URL').click();
}

const web = (start) => async (root) => {
  const host = await start(root);
  return { ...host, address: `${host.url}/logs/` };
};
async function minio() {
  const host = await startMinio();
  await host.addBucket('bucket', below('logs', LOGDIR));
  return { ...host, address: `s3://bucket/logs?endpoint=${host.url}` };
}

for (const [name, start] of Object.entries({
  nginx: web(startNginx),
  caddy: web(startCaddy),
  python: web(startPython),
  minio,
})) {
  test(`${name}, on another origin, gives the same contents as a drop`, async ({ page, pageUrl }) => {
    test.skip(lacks(name, PROGRAMS[name], 'Run .ci/run, which installs it.'));
    const root = tempFolder(below('logs', LOGDIR));
    expect(await open(page, path.join(root, 'logs'))).toBe(POINTS);
    const dropped = await exportedTable(page);
    const host = await start(root);
    try {
      await page.goto(`${pageUrl}?logdir=${encodeURIComponent(host.address)}`);
      expect(await loaded(page)).toBe(POINTS);
      expect(await exportedTable(page)).toBe(dropped);
    } finally {
      await host.stop();
    }
  });
}

const SERVICES = {
  'Google Cloud Storage': { start: startGcs, address: 'gs://bucket/logs' },
  'Hugging Face': { start: startHuggingFace, address: 'hf://acme/tiny/logs' },
  GitHub: { start: startGitHub, address: 'https://github.com/acme/tiny/tree/main/logs' },
};

/** Hands the engine the stand-ins' addresses along with each address that the page opens. */
function useEndpoints(page: Page, endpoints: object): Promise<void> {
  return page.evaluate((endpoints) => {
    const post = Worker.prototype.postMessage;
    Worker.prototype.postMessage = function (message, ...rest) {
      for (const { value } of message?.argumentList ?? []) {
        const origin = value?.origin ?? value;
        if (origin?.kind === 'hosted') origin.endpoints = endpoints;
      }
      return post.call(this, message, ...rest);
    };
  }, endpoints);
}

for (const [name, { start, address }] of Object.entries(SERVICES)) {
  test(`a stand-in for ${name} loads whole through paging, rate limits and broken bodies`, async ({ page }) => {
    const service = await start(below('logs', LOGDIR));
    service.api.interfere = flakiness();
    if (service.content !== service.api) service.content.interfere = flakiness();
    await useEndpoints(page, service.endpoints);
    await openUrl(page, address);
    expect(await loaded(page).finally(service.stop)).toBe(POINTS);
  });
}

test('private data asks for a token, which enters neither the link nor lasting storage', async ({ page }) => {
  const token = 'hf_secret_of_this_test';
  const service = await startHuggingFace(below('logs', LOGDIR), { token });
  await useEndpoints(page, service.endpoints);
  await openUrl(page, 'hf://acme/tiny/logs');
  await page.getByRole('alert').locator('input').fill(token);
  await button(page, 'Use token').click();
  await expect(figure(page, 'loss').getByRole('img')).toHaveAccessibleName(/for 5 runs/);
  await service.stop();
  expect(service.content.log.filter(({ headers }) => headers.authorization)).toEqual([]);
  expect(page.url() + (await page.evaluate(() => JSON.stringify(localStorage)))).not.toContain(token);
});

function startManifestHost(files, sizes = {}, options = {}) {
  const manifest = {
    version: 1,
    files: Object.keys(files).map((path) => ({ path, size: sizes[path] ?? files[path].length })),
  };
  return startStandIn(
    (asked) =>
      asked.path === '/logs/rankboard.json' ? json(manifest) : ranged(asked, files[asked.path.slice('/logs/'.length)]),
    options,
  );
}

test('a pasted URL may have quotes and spaces around it, is remembered, and its images are read by range', async ({
  page,
}) => {
  const files = Object.fromEntries(Object.entries(readFolder(DEMO)).filter(([name]) => name.includes('tfevents')));
  const host = await startManifestHost(files);
  await openUrl(page, `  "${host.url}/logs/" `);
  expect(await loaded(page)).toBe(32_160);
  host.log.length = 0;
  await expect((await showTag(page, 'prediction')).locator('img')).toHaveCount(4);
  expect(host.log.filter(({ headers }) => /^bytes=\d+-\d+$/.test(headers.range ?? ''))).toHaveLength(4);
  await host.stop();
  await page.getByRole('button', { name: /^Close / }).click();
  await expect(page.getByRole('group', { name: 'Recent URLs' })).toContainText(`${host.url}/logs/`);
});

test('a host without CORS is named as such, with the rule to paste', async ({ page }) => {
  const host = await startManifestHost(LOGDIR, {}, { cors: false });
  await openUrl(page, `${host.url}/logs/`);
  await expect(page.getByRole('alert')).toContainText(/CORS.*Access-Control-Allow-Origin/s);
  await host.stop();
});

test('one failed file leaves the others loaded, and Retry brings it', async ({ page }) => {
  const host = await startManifestHost({ [`a/${EVENTS}`]: eventBytes(10), [`b/${EVENTS}`]: eventBytes(20) });
  host.interfere = ({ path }) => (path.includes('/b/') ? { status: 404 } : undefined);
  await openUrl(page, `${host.url}/logs/`);
  expect(await loaded(page)).toBe(10);
  await expect(page.getByRole('alert')).toContainText(`b/${EVENTS}`);
  host.interfere = undefined;
  await button(page, 'Retry').click();
  expect(await loaded(page).finally(host.stop)).toBe(30);
  await expect(page.getByRole('alert')).toHaveCount(0);
});

test('over 1 GB the user chooses runs first, and filters in the link leave the rest unread', async ({
  page,
  pageUrl,
}) => {
  const host = await startManifestHost(
    { [`huge/${EVENTS}`]: eventBytes(10), [`small/${EVENTS}`]: eventBytes(20) },
    { [`huge/${EVENTS}`]: 2e9 },
  );
  await openUrl(page, `${host.url}/logs/`);
  await page.getByRole('checkbox', { name: /huge 2.* GB/ }).uncheck();
  await page.getByRole('button', { name: /^Load 1 run/ }).click();
  expect(await loaded(page)).toBe(20);
  await page.reload();
  expect(await loaded(page)).toBe(20);
  await page.goto(`${pageUrl}?logdir=${host.url}/logs/&exclude-runs=huge`);
  expect(await loaded(page).finally(host.stop)).toBe(20);
  expect(host.log.filter(({ path }) => path.includes('huge'))).toEqual([]);
});

test('Cancel on a host that stalls keeps what was read, a drop meanwhile loads, and the rest can follow', async ({
  page,
}) => {
  const host = await startManifestHost({ [`a/${EVENTS}`]: eventBytes(10), [`b/${EVENTS}`]: eventBytes(1000) });
  host.interfere = ({ path }, usual) => (path.includes('/b/') ? { ...usual, breaksAt: 5000, stalls: true } : undefined);
  await openUrl(page, `${host.url}/logs/`);
  await expect(figure(page, 'loss')).toBeVisible();
  await page.locator('input[webkitdirectory]').setInputFiles(tempFolder({ [EVENTS]: eventBytes(7) }));
  await expect(page.getByRole('button', { name: /^Close rankboard-/ })).toBeVisible();
  await expect(page.getByRole('checkbox', { name: /^rankboard-/ })).toBeVisible();
  await button(page, 'Cancel').click();
  await expect(page.getByRole('alert')).toContainText('was cancelled');
  host.interfere = undefined;
  await button(page, 'Load the rest').click();
  expect(await loaded(page).finally(host.stop)).toBe(1017);
});
