import { scalarValue } from '../../src/format/encode/events';
import { textValue } from '../../src/format/encode/kinds';
import { open } from '../support/browser';
import { fixture } from '../support/corpus';
import { expectAccessible, reopen } from './checks';
import { button, expect, figure, showTag, test } from './story';
import { described, stringsValue, writeRun } from './written-runs';

const RANGES = 'lr 1e-3~1e-4, batch 32~64, input 3*224*224, x**2 + y**2';
const report = (epoch: number) =>
  `# Epoch ${epoch}\n\n| split | loss |\n|---|--:|\n| train | **0.${9 - epoch}** |\n\n\`\`\`\nlr = 0.01\n\`\`\`\n\nthe <unk> sat\n\n${RANGES}, ~~old~~`;
const config = (optimizer: string) => `batch = 32\noptimizer = ${optimizer}\nseed = 1`;

test('Markdown has tables and code, and Raw shows it exactly as written', async ({ page, folder }) => {
  writeRun(
    folder,
    'a',
    [0, 1, 2].map((epoch) => [textValue('report', report(epoch))]),
  );
  await open(page, folder);
  const panel = figure(page, 'report');
  await expect(panel.getByRole('heading', { name: 'Epoch 2' })).toBeVisible();
  await expect(panel.locator('td[align=right] strong')).toHaveText('0.7');
  await expect(panel.locator('pre code')).toHaveText('lr = 0.01');
  await expect(panel).toContainText('the <unk> sat');
  await expect(panel).toContainText(RANGES);
  await expect(panel.locator('del')).toHaveText(['old']);

  await panel.getByLabel('Step', { exact: true }).fill('1');
  await button(panel, 'Raw').click();
  await reopen(page, folder);
  await expect.poll(() => panel.locator('pre').textContent()).toBe(report(1));
});

test('of more steps than are sent for a slider, every one can be reached, and travels in the link', async ({
  page,
  folder,
}) => {
  writeRun(
    folder,
    'a',
    Array.from({ length: 5000 }, (_, step) => [textValue('sample', `number ${step}`)]),
  );
  await open(page, folder);
  const panel = figure(page, 'sample');
  const slider = panel.getByLabel('Step', { exact: true });
  await slider.fill('1230');
  await expect(panel.locator('.text-block')).toHaveText('number 1230');
  for (const step of [1231, 1232, 1233]) {
    await slider.press('ArrowRight');
    await expect(panel.locator('.text-block')).toHaveText(`number ${step}`);
  }
  await reopen(page, folder);
  await expect(panel.locator('.text-block')).toHaveText('number 1233');
});

test('a tensor is a table of Markdown cells', async ({ page, folder }) => {
  writeRun(folder, 'a', [[stringsValue('pairs', 'text', [2, 2], ['a', '*b*', 'c|d', '4'])]]);
  await open(page, folder);
  const panel = figure(page, 'pairs');
  await expect(panel.getByRole('row')).toHaveCount(2);
  await expect(panel.getByRole('cell')).toHaveText(['a', 'b', 'c|d', '4']);
  await expect(panel.locator('em')).toHaveText('b');
});

test('every step can be listed, and a search finds the steps that match', async ({ page, folder }) => {
  writeRun(
    folder,
    'a',
    ['a cat', 'a dog', 'Cat and cat'].map((text) => [textValue('sample', text)]),
  );
  await open(page, folder);
  const panel = figure(page, 'sample');
  const blocks = panel.locator('.text-block');
  await button(panel, 'List every step').click();
  await expect(blocks).toHaveText(['step 2', 'Cat and cat', 'step 1', 'a dog', 'step 0', 'a cat']);
  await panel.getByLabel('Search the text').fill('cat');
  await expect(blocks).toHaveText(['step 2', 'Cat and cat', 'step 0', 'a cat']);
  await expect(panel.locator('mark')).toHaveText(['Cat', 'cat', 'cat']);
  await page.keyboard.press('Shift+Enter');
  await expect(panel).toContainText('match 3 of 3');
  await expect(blocks.last().locator('mark')).toHaveClass('current');
  await expectAccessible(page);
});

test('a configuration is compared with an earlier step, and with another run', async ({ page, folder }) => {
  writeRun(
    folder,
    'a',
    ['sgd', 'adam', 'lion'].map((name) => [textValue('config', config(name))]),
  );
  writeRun(folder, 'b', [[textValue('config', config('rmsprop'))]]);
  await open(page, folder);
  const panel = figure(page, 'config');
  const changed = figure(panel, 'a').locator('del strong, ins strong');
  await button(panel, 'Compare').click();
  await expect(changed).toHaveText(['adam', 'lion']);
  await panel.getByRole('group', { name: 'Compared with' }).getByRole('slider').fill('0');
  await expect(changed).toHaveText(['sgd', 'lion']);
  await panel.getByLabel('Run to compare with').selectOption('b');
  await reopen(page, folder);
  await expect(changed).toHaveText(['rmsprop', 'lion']);
  await expectAccessible(page);
});

test('markup in a text or a description runs nothing and requests nothing', async ({ page, pageUrl, folder }) => {
  const address = `${new URL(pageUrl).origin}/asked-for`;
  const markup = [
    `<p style="background:url(${address})" onclick="document.title='ran'" id="root">shown</p>`,
    `![picture](${address}) <img src="${address}"> <table background="${address}"><tr><td>cell</table>`,
    `<style>@import "${address}";</style><iframe src="${address}"></iframe>`,
    `inline <code><img src=${address} onerror=document.title='ran'//</code> <a href="javascript:document.title='ran'">x</a>`,
  ].join('\n\n');
  writeRun(folder, 'a', [[described(textValue('more markup', markup), markup)]]);
  const requests: string[] = [];
  page.on('request', (request) => requests.push(request.url()));
  page.on('console', (message) => /Content Security Policy/.test(message.text()) && requests.push(message.text()));
  await open(page, fixture('odd/tags'), folder);
  await page.getByLabel('Filter tags').fill('markup');
  await expect(figure(page, 'markup').locator('em')).toHaveText('harmless');
  await expect(figure(page, 'markup')).toContainText('<script>');
  await expect(figure(page, 'more markup').getByRole('link', { name: '[image: picture]' })).toBeVisible();
  await button(page, 'Whole description').click();
  await expect(page.getByRole('dialog').getByRole('cell')).toHaveText('cell');

  const risky = 'script, img, style, iframe, [style], [id], [onclick], [background], [href]:not([href^=http])';
  await expect(page.locator('.text-block').locator(risky)).toHaveCount(0);
  expect(await page.title()).not.toBe('ran');
  const own = /^http:\/\/127\.0\.0\.1:\d+\/(assets\/|engine\/|\?logdir=)/;
  expect(requests.filter((url) => !own.test(url) && !url.startsWith(new URL('demo-pictures/', pageUrl).href))).toEqual(
    [],
  );
});

test('of a 5 MB text only what is in view is laid out, and a search reaches its end', async ({ page, folder }) => {
  const lines = Array.from({ length: 100_000 }, (_, line) => `- line **${line}** of a long text, with \`code\` in it.`);
  writeRun(folder, 'a', [
    [textValue('long', `${lines.join('\n')}\n\nThe needle.`), textValue('one line', 'x'.repeat(5e6))],
  ]);
  await open(page, folder);
  await expect(figure(page, 'long').getByRole('listitem').first()).toContainText('line 0 of');
  await expect(figure(page, 'one line')).toContainText('xxxx');
  await figure(page, 'long').getByLabel('Search the text').fill('needle');
  await expect(figure(page, 'long').locator('mark')).toBeInViewport();
  expect(await page.locator('main').evaluate(({ textContent }) => textContent.length)).toBeLessThan(100_000);
});

test('a tag’s description shows on its panel, whatever the kind', async ({ page, folder }) => {
  const values = [scalarValue('loss', 1), textValue('note', 'hello'), stringsValue('clips', 'audio', [0, 2], [])];
  writeRun(folder, 'a', [values.map((value) => described(value, 'In **nats**.\n\nA second paragraph.'))]);
  await open(page, folder);
  for (const tag of ['note', 'clips', 'loss'])
    await expect((await showTag(page, tag)).locator('.tag-description strong')).toHaveText('nats');
  await button(page, 'Whole description').click();
  await expect(page.getByRole('dialog', { name: 'Description' })).toContainText('A second paragraph.');
  await expectAccessible(page);
});
