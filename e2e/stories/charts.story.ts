import { open } from '../support/browser';
import { DEMO, fixture } from '../support/corpus';
import { downloadBy } from './checks';
import { ramp, writeScalars } from './logs';
import { button, dragAcross, expect, figure, inkIn, legendOf, pointIn, showTag, test, yRangeOf } from './story';

const plotOf = (chart) => chart.getByRole('img', { name: /chart/ });
const shownRange = async (chart) =>
  /over .*? (-?[\d,]+) to (-?[\d,]+), with/
    .exec(await plotOf(chart).getAttribute('aria-label'))
    ?.slice(1)
    .map((end) => Number(end.replaceAll(',', '')));
const spanOf = async (chart) => (await shownRange(chart))?.reduce((from, to) => to - from);

async function setOption(page, chart, act) {
  await button(chart, 'Options').click();
  await act(page.getByRole('dialog'));
  await page.keyboard.press('Escape');
}

test('odd values are drawn truly', async ({ page, folder }) => {
  const tags = {
    constant: ramp(200).map(() => 1e-4),
    single: [3],
    lone: [NaN, 2, NaN],
    wide: [1e-38, 1, 3e38],
    signed: [0.001, 0, 0.1, -1, 0.01],
  };
  await open(page, writeScalars(folder, tags));
  await page.getByLabel('Smoothing').fill('0.9');
  const constant = await showTag(page, 'constant');
  const [low, high] = await yRangeOf(constant);
  expect([low > 5e-5, high < 2e-4]).toEqual([true, true]);
  await page.getByLabel('Smoothing').fill('0');
  for (const tag of ['lone', 'wide']) {
    const chart = await showTag(page, tag);
    await expect.poll(() => inkIn(chart)).toBeGreaterThan(20);
  }
  await expect((await showTag(page, 'single')).getByRole('img')).toHaveText('3');
  await expect(await showTag(page, 'lone')).toContainText('× marks NaN or infinity');
  await button(page, 'Log y').click();
  const signed = await showTag(page, 'signed');
  await expect(signed).toContainText('leaves out 2 values at or below zero');
  await expect(signed.locator('svg text').filter({ hasText: /^0\.(001|01|1)$/ })).toHaveCount(3);
});

test('a drag zooms every linked chart, and undo, pan and double-click lead back', async ({ page, folder }) => {
  await open(page, writeScalars(folder, { a: ramp(1001), b: ramp(1001), c: ramp(1001) }));
  const [a, b, c] = ['a', 'b', 'c'].map((tag) => figure(page, tag));
  await setOption(page, c, (menu) => menu.getByLabel('Zoom separately').check());
  await dragAcross(page, a, 0.3, 0.5);
  await expect.poll(() => spanOf(b)).toBeLessThan(300);
  expect(await shownRange(c)).toEqual([0, 1000]);
  const [from, to] = await shownRange(b);
  expect((await yRangeOf(b))[1]).toBeLessThan(to + 30);

  await page.keyboard.down('Shift');
  await dragAcross(page, a, 0.7, 0.4);
  await page.keyboard.up('Shift');
  await expect.poll(async () => (await shownRange(b))[0]).toBeGreaterThan(from + 50);
  await button(page, 'Undo zoom').click();
  await expect.poll(() => shownRange(b)).toEqual([from, to]);
  await page.mouse.dblclick(...(await pointIn(a, 0.5)));
  await expect.poll(() => shownRange(b)).toEqual([0, 1000]);
});

test.describe('on a touch screen', () => {
  test.use({ hasTouch: true });
  test('a pinch zooms', async ({ page, folder }) => {
    await open(page, writeScalars(folder, { a: ramp(1001) }));
    const [x, y] = await pointIn(figure(page, 'a'), 0.5);
    const session = await page.context().newCDPSession(page);
    const fingers = (gap) => [-gap, gap].map((offset, id) => ({ x: x + offset, y, id }));
    await session.send('Input.dispatchTouchEvent', { type: 'touchStart', touchPoints: fingers(40) });
    for (const gap of [60, 100, 160])
      await session.send('Input.dispatchTouchEvent', { type: 'touchMove', touchPoints: fingers(gap) });
    await session.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [] });
    await expect.poll(() => spanOf(figure(page, 'a'))).toBeLessThan(260);
  });
});

test('the y range can be typed, or can ignore outliers, and a tag can take a second axis', async ({ page, folder }) => {
  await open(
    page,
    writeScalars(folder, { 'g/small': ramp(100).with(50, 1e6), 'g/large': ramp(100).map((step) => 1e9 + 1e6 * step) }),
  );
  const small = figure(page, 'g/small');
  expect((await yRangeOf(small))[1]).toBeGreaterThan(1e6);
  await setOption(page, small, (menu) => menu.getByLabel('Ignore outliers').check());
  await expect.poll(async () => (await yRangeOf(small))[1]).toBeLessThan(110);
  await setOption(page, small, async (menu) => {
    await menu.getByLabel('Least y').fill('-5');
    await menu.getByLabel('Greatest y').fill('2e1');
  });
  await expect.poll(() => yRangeOf(small)).toEqual([-5, 20]);

  await button(page, 'Merge into one chart: g').click();
  const merged = figure(page, 'g/*');
  await setOption(page, merged, (menu) => menu.getByRole('checkbox', { name: 'g/large' }).check());
  await expect(legendOf(merged)).toHaveText(['g/large (right)', 'g/small']);
  expect((await yRangeOf(merged))[1]).toBeLessThan(2e6);
  await button(merged, 'Options').click();
  await button(page, 'Save as a figure…').click();
  await page.getByLabel('Second y').fill('Bytes');
  expect((await downloadBy(page, button(page, 'SVG'))).toString()).toContain('>Bytes<');
});

test('x can be time or any scalar', async ({ page, folder }) => {
  await open(page, writeScalars(folder, { loss: ramp(121), tokens: ramp(121).map((step) => 1000 * step) }));
  const x = page.getByLabel('x', { exact: true });
  await x.selectOption('Elapsed time');
  await expect(plotOf(figure(page, 'loss'))).toHaveAccessibleName(/elapsed time 0 s to 2 min/);
  await x.selectOption('tokens');
  await expect(plotOf(figure(page, 'loss'))).toHaveAccessibleName(/tokens 0 to 120000/);
});

test('a click pins a step for the images, and Alt-click isolates a run', async ({ page }) => {
  await open(page, DEMO);
  await page.getByLabel('Filter tags').fill('^(sync_time|prediction)$');
  const chart = figure(page, 'sync_time');
  await page.mouse.click(...(await pointIn(chart, 0.01)));
  await page.mouse.move(0, 0);
  await expect(page.getByText(/^Pinned step \d$/)).toBeVisible();
  await expect(figure(page, 'prediction').getByRole('status')).toHaveText('step 0');
  await page.keyboard.down('Alt');
  await page.mouse.click(...(await pointIn(chart, 0.8)));
  await expect(chart.getByRole('listitem')).toHaveCount(1);
});

test('full screen has a table of each line over the visible range', async ({ page, folder }) => {
  await open(page, writeScalars(folder, { loss: [4, 1, 7, 2] }));
  await button(figure(page, 'loss'), 'Full screen').click();
  await expect(page.getByRole('dialog').getByRole('row').nth(1).getByRole('cell')).toHaveText([
    /./,
    '2',
    '1',
    '1',
    '7',
    '2',
    '3.5',
    '4',
  ]);
});

test('the keyboard filters, lists the shortcuts, reads points, pins and zooms', async ({ page, folder }) => {
  await open(page, writeScalars(folder, { loss: ramp(101).map((step) => step + 0.25), other: [1] }));
  await page.keyboard.press('?');
  await expect(page.getByRole('dialog', { name: 'Shortcuts' })).toBeVisible();
  await page.keyboard.press('Escape');
  await expect(page.getByRole('dialog')).toHaveCount(0);
  await page.keyboard.press('/');
  await page.keyboard.type('los');
  await expect(figure(page, 'other')).toHaveCount(0);
  const plot = plotOf(figure(page, 'loss'));
  for (
    let presses = 0;
    presses < 40 && !(await plot.evaluate((element) => element.matches(':focus-visible')));
    presses++
  )
    await page.keyboard.press('Tab');
  for (const [key, step] of [
    ['ArrowRight', 0],
    ['Shift+ArrowRight', 10],
    ['ArrowLeft', 9],
  ] as const) {
    await page.keyboard.press(key);
    await expect(page.getByRole('tooltip')).toContainText(new RegExp(`Step ${step} .*${step}\\.25`));
  }
  await page.keyboard.press('Enter');
  await expect(page.getByText('Pinned step 9')).toBeVisible();
  await page.keyboard.press('+');
  await expect.poll(() => spanOf(figure(page, 'loss'))).toBe(50);
});

test('a restart keeps what it replaced, and says so', async ({ page }) => {
  await open(page, fixture('written/resumed'));
  await expect(page.getByRole('figure').filter({ hasText: 'marks a restart' }).first()).toBeVisible();
});

test('a bad pattern or formula is explained with its position, while the last good chart stays', async ({ page }) => {
  await open(page, DEMO);
  await page.getByLabel('Filter tags').fill('_time');
  await page.getByLabel('Filter tags').fill('_time(');
  await expect(page.getByRole('alert')).toContainText(/character \d/);
  await expect(figure(page, 'get_time')).toBeVisible();
  await button(page, 'New chart').click();
  const editor = page.getByRole('dialog');
  await editor.getByLabel('Formula 1').fill('get_time * 1000');
  await expect(plotOf(editor)).toHaveAccessibleName(/get_time \* 1000 for 4 runs/);
  await editor.getByLabel('Formula 1').fill('get_time * 1000 + )');
  await expect(editor.getByLabel('Formula 1')).toHaveAccessibleDescription(/character 19/);
  await expect(plotOf(editor)).toHaveAccessibleName(/get_time \* 1000 for 4 runs/);
});
