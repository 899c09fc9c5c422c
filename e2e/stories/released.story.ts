/**
 * The JSON in `e2e/released` was recorded from the page of version 0.1.0. People hold such links, files and storage,
 * so it is never recorded again: a later format has to upgrade it.
 */
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Page } from '@playwright/test';
import { hostFixtures, RECORDED_ORIGIN } from '../released/host';
import { open } from '../support/browser';
import { rankboard } from '../support/cli';
import { fixture } from '../support/corpus';
import { button, expect, figure, ONCE, test as story } from './story';

const test = story.extend<{ origin: string }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  async origin({}, use) {
    const host = await hostFixtures();
    await use(host.url);
    await host.stop();
  },
});

const pathOf = (name: string): string => path.join(import.meta.dirname, '../released', name);
const recorded = (name: string, origin = RECORDED_ORIGIN) =>
  JSON.parse(readFileSync(pathOf(name), 'utf8').replaceAll(RECORDED_ORIGIN, origin));

/** Runs go by their shown names. One run of each view was renamed "chief" and given the colour #123456. */
interface Seen {
  ticked: string[];
  unticked: string[];
  spotlight?: string;
  reference?: string;
  /** The ticked rows of the Ranks tab. */
  columns?: string[];
  findings?: RegExp;
}

const ONE_JOB: Seen = {
  ticked: ['chief', 'gpu_1', 'gpu_3'],
  unticked: ['gpu_2'],
  spotlight: 'gpu_3',
  reference: 'chief',
  columns: ['gpu_1', 'gpu_3'],
  findings: /^1 finding dismissed/,
};

const TWO_JOBS: Seen = {
  ticked: ['leak/gpu_0', 'leak/gpu_1', 'leak/gpu_2', 'leak/gpu_3', 'chief', 'spike/gpu_1', 'spike/gpu_3'],
  unticked: ['spike/gpu_2'],
  spotlight: 'leak/gpu_3',
  reference: 'spike/gpu_1',
  columns: ['leak/gpu_1', 'spike/gpu_3'],
  // The leak was dismissed. Otherwise it would come first, with "1 more".
  findings: /^spike\/gpu_1: Loss\/train spikes.*\.Show me$/,
};

async function expectSeen(page: Page, { ticked, unticked, spotlight, reference, columns, findings }: Seen) {
  const runs = page
    .getByRole('list', { name: 'Runs' })
    .getByRole('listitem')
    .filter({ has: page.getByRole('button', { name: /^Spotlight / }) });
  await expect(runs).toHaveCount(ticked.length + unticked.length);
  const tick = (name: string) => runs.getByRole('checkbox', { name, exact: true });
  for (const name of ticked) await expect(tick(name)).toBeChecked();
  for (const name of unticked) await expect(tick(name)).not.toBeChecked();
  if (findings) await expect(page.getByRole('region', { name: 'Findings' })).toHaveText(findings);
  if (spotlight)
    await expect(runs.getByRole('button', { pressed: true })).toHaveAccessibleName(`Spotlight ${spotlight}`);
  if (reference) {
    await expect(page.getByLabel('Reference').getByRole('option', { selected: true })).toHaveText(reference);
    await expect(page.getByRole('figure').first().getByRole('listitem').first()).toHaveText(`Minus ${reference}`);
  }
  if (ticked.includes('chief')) {
    await button(page, 'Rename or recolour chief').press('Enter');
    await expect(page.getByRole('dialog').getByLabel('Colour', { exact: true })).toHaveValue('#123456');
    await page.keyboard.press('Escape');
  }
  if (columns) {
    await page.getByRole('tab', { name: 'Ranks' }).click();
    const chosen = page.getByRole('checkbox', { name: /^Column for /, checked: true });
    await expect(chosen).toHaveCount(columns.length);
    for (const [at, name] of columns.entries()) await expect(chosen.nth(at)).toHaveAccessibleName(`Column for ${name}`);
  }
}

async function follow(page: Page, link: string): Promise<void> {
  // From the start page, a link that differs only in its fragment would not load the page anew.
  await page.goto('about:blank');
  await page.goto(link);
}

const LOCAL_LINKS: Record<string, Seen & { logdirs: string[] }> = {
  'one logdir': { logdirs: ['ranks/spike'], ...ONE_JOB },
  'two logdirs': { logdirs: ['ranks/spike', 'ranks/leak'], ...TWO_JOBS },
  'only one run': {
    logdirs: ['ranks/spike', 'ranks/leak'],
    ticked: ['leak/gpu_1'],
    unticked: ['leak/gpu_0', 'leak/gpu_2', 'leak/gpu_3', 'spike/gpu_0', 'spike/gpu_1', 'spike/gpu_2', 'spike/gpu_3'],
  },
  'a root that is a run': {
    logdirs: ['written/torch-every-kind'],
    ticked: ['chief'],
    unticked: [],
    spotlight: 'chief',
  },
  'ranks in one folder': {
    logdirs: ['written/ranks-in-one-folder'],
    ticked: ['chief', 'rank_2'],
    unticked: ['rank_1'],
    spotlight: 'rank_2',
    reference: 'rank_2',
    columns: ['rank_2'],
  },
  'ranks in one folder beside a root that is a run': {
    logdirs: ['written/ranks-in-one-folder', 'written/tf2-every-kind'],
    ticked: ['ranks-in-one-folder/rank_0', 'ranks-in-one-folder/rank_2', 'chief'],
    unticked: ['ranks-in-one-folder/rank_1'],
    spotlight: 'ranks-in-one-folder/rank_2',
    reference: 'chief',
    columns: ['ranks-in-one-folder/rank_0', 'chief'],
  },
  'logdirs of one name': {
    logdirs: ['ranks/spike/gpu_0', 'ranks/leak/gpu_0', 'ranks/drift/gpu_0'],
    ticked: ['gpu_0', 'chief'],
    unticked: ['gpu_0 (1)'],
    spotlight: 'gpu_0',
    reference: 'chief',
    columns: ['chief'],
  },
};

for (const [name, { logdirs, ...seen }] of Object.entries(LOCAL_LINKS)) {
  // The browser itself numbers folders of one name in a drop, so only a drop has those names.
  const where = name === 'logdirs of one name' ? ONCE : {};
  test(`a released link to ${name} shows its view`, where, async ({ page, pageUrl }) => {
    await follow(page, pageUrl + recorded('links.json')[name]);
    await open(page, ...logdirs.map(fixture));
    await expectSeen(page, seen);
  });
}

for (const [name, seen] of Object.entries({ 'one hosted logdir': ONE_JOB, 'two hosted logdirs': TWO_JOBS })) {
  test(`a released link to ${name} shows its view`, ONCE, async ({ page, pageUrl, origin }) => {
    await follow(page, pageUrl + recorded('links.json', origin)[name]);
    await expectSeen(page, seen);
  });
}

test('a released view file applies, in whichever order its logdirs are opened', async ({ page }) => {
  await open(page, fixture('ranks/leak'), fixture('ranks/spike'));
  await button(page, 'Views').click();
  await page.getByLabel('View file').setInputFiles(pathOf('saved-view.json'));
  await page.keyboard.press('Escape');
  await expectSeen(page, TWO_JOBS);
});

async function restoreStorage(page: Page, origin?: string): Promise<void> {
  await page.evaluate(
    (areas) => {
      Object.assign(localStorage, areas.localStorage);
      Object.assign(sessionStorage, areas.sessionStorage);
    },
    recorded('storage.json', origin),
  );
  await page.reload();
}

test('released storage keeps its saved views', async ({ page }) => {
  await restoreStorage(page);
  await open(page, fixture('ranks/spike'));
  await button(page, 'Views').click();
  await expect(button(page, 'Two jobs')).toBeVisible();
  await button(page, 'One job').click();
  await expectSeen(page, ONE_JOB);
});

test('released storage keeps the theme, a recent URL and its token', ONCE, async ({ page, origin }) => {
  await restoreStorage(page, origin);
  await expect(button(page, 'Light theme')).toBeVisible();
  await button(page.getByRole('group', { name: 'Recent URLs' }), `${origin}/private/written/resumed/`).click();
  await expect(figure(page, 'loss').getByRole('img')).toHaveAccessibleName(/for 2 runs/);
});

test('the data and view of a released snapshot open in the one-file page', ONCE, async ({ page, folder }) => {
  const file = path.join(folder, 'report.html');
  expect((await rankboard(['publish', fixture('odd/steps'), '--out', file])).status).toBe(0);
  const start = '<script type="application/json" data-rankboard-snapshot>';
  const blocks = recorded('snapshot-blocks.json').map((block) => `${start}${JSON.stringify(block)}</script>\n`);
  const ownBlocks = new RegExp(`(${start}\\{".*</script>\n)+`);
  writeFileSync(file, readFileSync(file, 'utf8').replace(ownBlocks, blocks.join('')));
  await page.goto(pathToFileURL(file).href);
  await expectSeen(page, {
    ticked: ['chief', 'ranks-in-one-folder/rank_1', 'ranks-in-one-folder/rank_2', 'resumed/plain'],
    unticked: [],
    spotlight: 'ranks-in-one-folder/rank_2',
    reference: 'resumed/plain',
    columns: ['ranks-in-one-folder/rank_1', 'resumed/plain'],
  });
});
