import type { Page } from '@playwright/test';
import { loaded, open } from '../support/browser';
import { DEMO, fixture } from '../support/corpus';
import { downloadBy } from './checks';
import { button, dragAcross, expect, figure, isServed, legendOf, ONCE, pointIn, test, yRangeOf } from './story';

/** By an address, so that a link carries it. */
async function openDemo(page: Page): Promise<void> {
  await (isServed() ? open(page, DEMO) : button(page, 'Try the demo').click());
  await loaded(page);
  await expect(button(page, 'Show me')).toBeVisible();
}

async function copiedLink(page: Page): Promise<string> {
  await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  await button(page, 'Share').click();
  await button(page, 'Copy link').click();
  await expect(page.getByText('Link copied.')).toBeVisible();
  return page.evaluate(() => navigator.clipboard.readText());
}

/** All that the page shows, with each chart's ranges and lines in its text alternative. */
const contentsOf = (page: Page) =>
  page
    .locator('.workspace-body')
    .ariaSnapshot()
    .then((tree) => tree.replace(/.*Undo zoom.*\n/, ''));

async function expectSameInFreshContext(page: Page): Promise<Page> {
  const link = await copiedLink(page);
  const fresh = await (await page.context().browser().newContext({ viewport: page.viewportSize() })).newPage();
  await fresh.goto(link);
  await loaded(fresh);
  await expect(async () => expect(await contentsOf(fresh)).toBe(await contentsOf(page))).toPass({ timeout: 20_000 });
  return fresh;
}

async function addFormulaChart(page: Page): Promise<void> {
  await button(page, 'New chart').click();
  const editor = page.getByRole('dialog');
  await editor.getByLabel('Title').fill('Waiting');
  const formula = editor.getByLabel('Formula 1');
  await formula.pressSequentially('get_t');
  await formula.press('Enter');
  await formula.pressSequentially(' / (get_time + put_time)');
  await expect(formula).toHaveValue('get_time / (get_time + put_time)');
  await button(editor, 'Done').click();
}

test('a link with ranks, a mode, a filter and a zoom shows the same view in a fresh browser', async ({ page }) => {
  await openDemo(page);
  await page.getByRole('checkbox', { name: 'gpu_1' }).uncheck();
  await button(page, 'Difference').click();
  await page.getByLabel('Filter tags').fill('_time');
  await dragAcross(page, figure(page, 'put_get_time'), 0.4, 0.8);
  const fresh = await expectSameInFreshContext(page);
  await expect(figure(fresh, 'get_time').getByRole('img')).toHaveAccessibleName(
    /^Difference chart of get_time for 3 runs, over step 3\d\d to 6\d\d/,
  );
  await fresh.context().close();
});

test('a dashboard with a formula, a zoom and a pinned step travels in its link', async ({ page }) => {
  await openDemo(page);
  await button(figure(page, 'loss'), 'Pin to the dashboard').click();
  await addFormulaChart(page);
  await button(figure(page, 'Waiting'), 'Options').click();
  await button(page, 'Move later').click();
  await button(page, 'Rename or recolour gpu_0').click();
  await page.getByRole('dialog').getByLabel('Name', { exact: true }).fill('chief');
  await page.keyboard.press('Escape');
  await dragAcross(page, figure(page, 'Waiting'), 0.3, 0.9);
  await page.mouse.click(...(await pointIn(figure(page, 'Waiting'), 0.5)));
  await expect(page.getByText(/^Pinned step/)).toBeVisible();
  const fresh = await expectSameInFreshContext(page);
  await expect(fresh.getByRole('figure').nth(1)).toHaveAccessibleName('Waiting');
  await expect(legendOf(figure(fresh, 'Waiting')).nth(1)).toHaveText('chief');
  expect((await yRangeOf(figure(fresh, 'Waiting')))[1]).toBeCloseTo(1, 0.5);
  await fresh.context().close();
});

test('Back, Forward and reload follow the view', async ({ page }) => {
  await openDemo(page);
  await button(page, 'Band').click();
  await button(page, 'Heatmap').click();
  const pressed = page.getByRole('group', { name: 'Compare as' }).getByRole('button', { pressed: true });
  await page.goBack();
  await expect(pressed).toHaveText('Band');
  await page.goForward();
  await page.reload();
  await expect(pressed).toHaveText('Heatmap');
});

test('a link to local files says that they stay behind, and applies once they are opened', ONCE, async ({ page }) => {
  await open(page, DEMO);
  await button(page, 'Band').click();
  const link = await copiedLink(page);
  await expect(page.getByRole('status').filter({ hasText: 'Link copied.' })).toContainText('will not travel');
  await page.goto('about:blank');
  await page.goto(link);
  await open(page, DEMO);
  await expect(button(page, 'Band')).toHaveAttribute('aria-pressed', 'true');
});

test('a cut link and a newer one open the data with the default view, and say why', async ({ page }) => {
  await openDemo(page);
  await button(page, 'Band').click();
  const link = page.url();
  for (const [changed, words] of [
    [link.slice(0, -5), 'cut short'],
    [link.replace(/view=\d+\./, 'view=999.'), 'newer version'],
  ]) {
    await page.goto('about:blank');
    await page.goto(changed);
    await expect(page.getByText(words)).toBeVisible();
    await expect(button(page, 'Overlay')).toHaveAttribute('aria-pressed', 'true');
  }
});

test('a saved view applies to other logs, by name and from its file, and shows absent tags as absent', async ({
  page,
}) => {
  await openDemo(page);
  await addFormulaChart(page);
  await button(page, 'Views').click();
  await page.getByLabel('Name of this view').fill('Input');
  await button(page, 'Save').click();
  const exported = await downloadBy(page, button(page, 'Export Input'));
  await page.keyboard.press('Escape');
  await button(page, 'Close demo').click();

  await open(page, fixture('written/resumed'));
  await button(page, 'Views').click();
  await button(page, 'Input').click();
  await expect(figure(page, 'Waiting')).toContainText('Absent from these logs: get_time, put_time');
  await button(page, 'Close resumed').click();

  await open(page, fixture('ranks/leak'));
  await button(page, 'Views').click();
  const saved = `\uFEFF${String(exported).replaceAll('\n', '\r\n')}`;
  await page
    .getByLabel('View file')
    .setInputFiles({ name: 'input.json', mimeType: 'application/json', buffer: Buffer.from(saved) });
  await expect(figure(page, 'Waiting').getByRole('img')).toHaveAccessibleName(/for 4 runs/);
});

test('blocked storage is reported and breaks nothing', async ({ page }) => {
  await page.addInitScript(() => {
    for (const area of ['localStorage', 'sessionStorage'])
      Object.defineProperty(globalThis, area, {
        get: () => {
          throw new DOMException('no', 'SecurityError');
        },
      });
  });
  await page.reload();
  await openDemo(page);
  await button(page, 'Dark theme').click();
  await expect(page.locator('html')).toHaveAttribute('data-theme', 'dark');
  await button(page, 'Views').click();
  await page.getByLabel('Name of this view').fill('Mine');
  await button(page, 'Save').click();
  await expect(page.getByText('blocks storage')).toBeVisible();
});
