import { spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import type { Page } from '@playwright/test';
import type { S3Keys } from '../../src/sources/address';
import { awkwardLogdir, below, eventBytes, EVENTS } from '../../src/sources/testing/logdirs';
import { type Minio, startMinio } from '../hosts/minio';
import { PROGRAMS } from '../hosts/real-servers';
import { loaded } from '../support/browser';
import { CLI } from '../support/cli';
import { printedUrl } from '../support/printed-url';
import { lacks } from '../support/tools';
import { expectAccessible } from './checks';
import { button, expect, figure, ONCE, plotIn, pollNow, test } from './story';

const POINTS = 50 + 200 + 201 + 202 + 203;

let minio: Minio;
let keys: Required<S3Keys>;

test.describe.configure({ mode: 'default' });
test.skip(lacks('MinIO', PROGRAMS.minio, 'Run .ci/run, which installs it.'));
test.beforeAll(async () => {
  minio = await startMinio('eu-west-1');
  await minio.addBucket('closed', { ...below('read', awkwardLogdir()), ...below('served', awkwardLogdir()) }, []);
  keys = await minio.temporaryKeys('s3:ListBucket', 's3:GetObject');
});
test.afterAll(() => minio?.stop());

const expectRuns = (page: Page, count: number) =>
  expect(plotIn(figure(page, 'loss'))).toHaveAccessibleName(new RegExp(`for ${count} runs`));

async function expectNoKeyIn(page: Page): Promise<void> {
  const inTheOpen = await page.evaluate(() => location.href + JSON.stringify(localStorage) + document.body.innerHTML);
  expect(Object.values(keys).filter((key) => inTheOpen.includes(key))).toEqual([]);
}

test('the page reads a private bucket with temporary keys, which stay in the tab', ONCE, async ({ page, pageUrl }) => {
  const alert = page.getByRole('alert');
  async function give({ accessKeyId, secretAccessKey, sessionToken }: S3Keys): Promise<void> {
    await alert.getByLabel('Access key ID').fill(accessKeyId);
    await alert.getByLabel('Secret access key').fill(secretAccessKey);
    await alert.getByLabel('Session token').fill(` ${sessionToken} `);
    await button(page, 'Use keys').click();
  }
  await page.goto(`${pageUrl}?logdir=${encodeURIComponent(`s3://closed/read?endpoint=${minio.url}`)}`);
  await expect(alert).toContainText(/private, or does not exist\. Give temporary keys/);
  await expectAccessible(page);
  await give({ ...keys, secretAccessKey: 'wrong' });
  await expect(alert).toContainText('the secret access key is wrong');
  await give(keys);
  await expectRuns(page, 5);
  await page.reload();
  expect(await loaded(page)).toBe(POINTS);
  await expectNoKeyIn(page);

  await button(page, 'Open').click();
  await button(page, `Remove the keys for ${minio.url}`).click();
  await expect(alert).toContainText('the data is private');
  expect(await page.evaluate(() => JSON.stringify(sessionStorage))).not.toContain(keys.secretAccessKey);
});

test('the server waits for credentials, then reads and follows the bucket itself', ONCE, async ({ page, folder }) => {
  const env = { ...process.env, AWS_ENDPOINT_URL: minio.url, AWS_SHARED_CREDENTIALS_FILE: `${folder}/keys` };
  const save = (secret: string) =>
    writeFileSync(
      env.AWS_SHARED_CREDENTIALS_FILE,
      `[default]\naws_access_key_id=${keys.accessKeyId}\naws_secret_access_key=${secret}\naws_session_token=${keys.sessionToken}`,
    );
  save('wrong');
  const server = spawn(process.execPath, [CLI, 's3://closed/served', '--port=0'], { env });
  const asked: string[] = [];
  page.on('request', (request) => asked.push(request.url()));
  try {
    await page.goto(await printedUrl(server));
    await expect(page.getByRole('alert')).toContainText(/secret access key is wrong.*default profile/);
    await expect(button(page, 'Use keys')).toHaveCount(0);
    save(keys.secretAccessKey);
    await expectRuns(page, 5);
    await expect(page.getByRole('alert')).toHaveCount(0);
    await minio.put('closed', `served/new/${EVENTS}`, eventBytes(5));
    await pollNow(page);
    await expectRuns(page, 6);
    await expectNoKeyIn(page);
    expect(asked.filter((url) => url.startsWith(minio.url))).toEqual([]);
  } finally {
    server.kill();
  }
});
