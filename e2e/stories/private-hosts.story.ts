import { createHash } from 'node:crypto';
import { truncateSync } from 'node:fs';
import path from 'node:path';
import type { Page } from '@playwright/test';
import { below, eventBytes, EVENTS, removeTempFolders, tempFolder } from '../../src/sources/testing/logdirs';
import { launchApache, launchCaddy, launchNginx, PROGRAMS } from '../hosts/real-servers';
import { json, ranged, startStandIn } from '../hosts/stand-in';
import { loaded } from '../support/browser';
import { lacks } from '../support/tools';
import { expectAccessible } from './checks';
import { button, expect, ONCE, test } from './story';

const [TOKEN, PASSWORD] = ['token-of-this-test', 'pä/ss:w@rd'];
/** At the least cost, since Caddy checks it for each request. */
const PASSWORD_BCRYPT = '$2b$04$eOlotVo4zqVYPdCn3yiTGeo9NCxC1oMa6iEuKawpt7KJ0R4DC26jq';
const LOGS = { [`a/${EVENTS}`]: eventBytes(10), [`starting/${EVENTS}`]: Buffer.alloc(0) };

test.afterEach(removeTempFolders);

async function openUrl(page: Page, address: string): Promise<void> {
  await page.evaluate(() => performance.clearMarks());
  await page.getByLabel('URL of a hosted logdir').fill(address);
  await button(page, 'Open URL').click();
}

/** Each keeps `by-token/` and `by-password/` private in its usual way, and knows nothing of CORS but for `rule`. */
const SERVERS = {
  nginx: (root: string, rule: string) =>
    launchNginx(`${rule}
      root "${root}"; autoindex on;
      location /by-token/ { if ($http_authorization != "Bearer ${TOKEN}") { return 401; } }
      location /by-password/ { auth_basic logs; auth_basic_user_file "${root}/users"; }`),
  Caddy: (root: string, rule: string) =>
    launchCaddy(`${rule}
      root * "${root}"
      file_server browse
      @stranger {
        path /by-token/*
        not header Authorization "Bearer ${TOKEN}"
      }
      respond @stranger 401
      basicauth /by-password/* {
        ann ${PASSWORD_BCRYPT}
      }`),
  Apache: (root: string, rule: string) =>
    launchApache(
      root,
      `${rule}
      <Location /by-token/>
        Require expr "%{HTTP:Authorization} == 'Bearer ${TOKEN}'"
      </Location>
      <Location /by-password/>
        AuthType Basic
        AuthName logs
        AuthUserFile "${root}/users"
        Require valid-user
      </Location>`,
    ),
};

for (const [name, start] of Object.entries(SERVERS)) {
  test(`${name}, set up from the page's rule alone, takes a token and a password`, ONCE, async ({ page, pageUrl }) => {
    test.skip(lacks(name, PROGRAMS[name.toLowerCase()], 'Run .ci/run, which installs it.'));
    const users = Buffer.from(`ann:{SHA}${createHash('sha1').update(PASSWORD).digest('base64')}\n`);
    const root = tempFolder({ ...below('by-token', LOGS), ...below('by-password', LOGS), users });
    const bare = await startStandIn(() => ({ status: 401 }), { cors: false });
    await openUrl(page, `${bare.url}/logs/`);
    await button(page, name).click();
    const host = await start(
      root,
      await page
        .getByRole('group', { name: /^Rule for/ })
        .innerText()
        .finally(bare.stop),
    );
    try {
      await openUrl(page, `${host.url}/by-token`);
      await page.getByLabel('Bearer token').fill(TOKEN);
      await button(page, 'Use token').click();
      await expect(page.getByRole('checkbox', { name: 'a', exact: true })).toBeVisible();
      // A poll of a file that was cut short asks past its end.
      truncateSync(path.join(root, 'by-token/a', EVENTS), 100);
      const statusOf = async ([url, token]) =>
        (await fetch(url, { headers: { Range: 'bytes=200-', Authorization: `Bearer ${token}` } })).status;
      expect(await page.evaluate(statusOf, [`${host.url}/by-token/a/${EVENTS}`, TOKEN])).toBe(416);

      await page.goto(`${pageUrl}?logdir=${host.url}/by-password/`);
      await page.getByLabel('User', { exact: true }).fill('ann');
      await page.getByLabel('Password', { exact: true }).fill(PASSWORD);
      await button(page, 'Sign in').click();
      await expect(page.getByRole('checkbox', { name: 'a', exact: true })).toBeVisible();
      expect(await loaded(page)).toBe(10);
      await expect(page.getByRole('alert')).toHaveCount(0);
    } finally {
      await host.stop();
    }
  });
}

function startHost(isAllowed: (authorization?: string) => boolean, options = {}) {
  const manifest = { version: 1, files: Object.keys(LOGS).map((path) => ({ path })) };
  return startStandIn((asked) => {
    if (!isAllowed(asked.headers.authorization)) return { status: 401 };
    return asked.path === '/logs/' ? json(manifest) : ranged(asked, LOGS[asked.path.slice('/logs/'.length)]);
  }, options);
}

test('a password in an address is used, enters no link, and can be removed', ONCE, async ({ page, pageUrl }) => {
  const host = await startHost((given) => given === `Basic ${btoa('ann:hunter2')}`);
  const address = `${host.url.replace('//', '//ann:hunter2@')}/logs/`;
  const inTheOpen = () => page.evaluate(() => location.href + JSON.stringify(localStorage) + document.body.innerHTML);
  await page.goto(`${pageUrl}?logdir=${encodeURIComponent(address)}`);
  expect(await loaded(page)).toBe(10);
  expect(await inTheOpen()).not.toContain('hunter2');
  await page.reload();
  expect(await loaded(page)).toBe(10);

  await button(page, 'Open').click();
  await button(page, `Remove the password for ${host.url}`).click();
  await expect(page.getByRole('alert')).toContainText('the data is private');
  expect(await page.evaluate(() => JSON.stringify(sessionStorage))).not.toContain('hunter2');
  await button(page, 'User and password').click();
  await expectAccessible(page);
  await openUrl(page, address);
  expect(await loaded(page).finally(host.stop)).toBe(10);
  expect(await inTheOpen()).not.toContain('hunter2');
});

test('a token that keeps a host from being read can be removed where that is said', ONCE, async ({ page }) => {
  let isPrivate = true;
  const host = await startHost(() => !isPrivate, { allowsPreflight: false });
  await openUrl(page, `${host.url}/logs/`);
  await page.getByLabel('Bearer token').fill(TOKEN);
  await button(page, 'Use token').click();
  await expect(page.getByRole('alert')).toContainText(/with a token.*OPTIONS/s);
  isPrivate = false;
  await button(page.getByRole('alert'), `Remove the token for ${host.url}`).click();
  expect(await loaded(page).finally(host.stop)).toBe(10);
});
