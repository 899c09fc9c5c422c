import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { zipSync } from 'fflate';
import { SPIKE, writeJob } from '../../bench/workloads';
import { below, readFolder } from '../../src/sources/testing/logdirs';
import { drop, loaded, open } from '../support/browser';
import { DEMO, fixture } from '../support/corpus';
import { ramp, writeScalars } from './logs';
import { button, expect, figure, inkIn, legendOf, ONCE, pointIn, showTag, test, yRangeOf } from './story';

const expectedOf = (name) => JSON.parse(readFileSync(path.join(fixture('.'), `${name}.expected.json`), 'utf8'));
const pointsOf = (name) =>
  expectedOf(name).series.reduce((sum, row) => sum + (row.kind === 'scalar' ? row.points : 0), 0);
const runsOf = (page) => page.getByRole('list', { name: 'Runs' });

for (const name of ['written/melissa-torch', 'written/melissa-tf']) {
  test(`${name} shows its server stats for every rank, then its images and histograms`, async ({ page }) => {
    expect(await open(page, fixture(name))).toBe(pointsOf(name));
    const { series } = expectedOf(name);
    const ranks = new Set(series.map(({ dir }) => dir)).size;
    await expect(
      page
        .getByRole('heading', { level: 2 })
        .filter({ has: page.getByRole('button') })
        .first(),
    ).toHaveText('Server stats');
    for (const [title, tags] of Object.entries({
      loss: ['Loss/train', 'Loss/valid'],
      put_get_time: ['put_time', 'get_time'],
    })) {
      const chart = figure(page, title);
      await expect(legendOf(chart)).toContainText(tags);
      await expect(chart.getByRole('img')).toHaveAccessibleName(new RegExp(`for ${ranks} runs`));
      expect(await inkIn(chart)).toBeGreaterThan(500);
      const highest = Math.max(...series.filter(({ tag }) => tags.includes(tag)).map(({ max }) => max));
      expect((await yRangeOf(chart))[1]).toBeGreaterThanOrEqual(highest);
      expect((await yRangeOf(chart))[1]).toBeLessThan(1.1 * highest);
    }
    await page.mouse.move(...(await pointIn(figure(page, 'loss'), 0.6)));
    await expect(page.getByRole('tooltip')).toContainText(/gpu_\d+ · Loss\/train/);

    const images = await showTag(page, series.find(({ kind }) => kind === 'image').tag);
    await expect(figure(images, 'gpu_0').locator('img').first()).toHaveJSProperty('complete', true);
    await expect
      .poll(() =>
        images
          .locator('img')
          .first()
          .evaluate((image) => image.naturalWidth),
      )
      .toBeGreaterThan(0);
    const histograms = await showTag(page, series.find(({ kind }) => kind === 'histogram').tag);
    for (const view of ['Percentiles', 'Bars', 'Ridgeline']) {
      await button(histograms, view).click();
      await expect.poll(() => inkIn(histograms)).toBeGreaterThan(100);
    }
  });
}

test('each image that was logged at step -1 can be reached', async ({ page }) => {
  await open(page, fixture('written/melissa-tf'));
  const {
    tag,
    points: count,
    dir,
  } = expectedOf('written/melissa-tf').series.find((row) => row.kind === 'image' && row.minStep === -1);
  const panel = await showTag(page, tag);
  const slider = panel.getByRole('slider', { name: 'Step' });
  await expect(slider).toHaveAttribute('max', String(count - 1));
  const seen = new Set();
  for (let index = 0; index < count; index++) {
    await slider.fill(String(index));
    await expect(panel).toContainText(`step -1, ${index + 1} of ${count}`);
    const image = figure(panel, dir).locator('img').first();
    await expect.poll(async () => seen.has(await image.getAttribute('src'))).toBe(false);
    seen.add(await image.getAttribute('src'));
  }
  expect(seen.size).toBeGreaterThan(1);
});

test('the viewer enlarges an image with crisp pixels, and downloads its original bytes', async ({ page }) => {
  await open(page, DEMO);
  await figure(await showTag(page, 'prediction'), 'gpu_1')
    .getByRole('button')
    .click();
  const viewer = page.getByRole('dialog');
  await button(viewer, 'Actual size').click();
  await button(viewer, 'Zoom in').click();
  const image = viewer.locator('img');
  await expect(image).toHaveCSS('image-rendering', 'pixelated');
  await expect.poll(() => image.evaluate(({ width, naturalWidth }) => width / naturalWidth)).toBe(2);
  const [download] = await Promise.all([page.waitForEvent('download'), button(viewer, 'Download').click()]);
  expect(download.suggestedFilename()).toMatch(/^prediction.*gpu_1.*\.png$/);
  const log = Object.entries(readFolder(DEMO)).find(([name]) => name.startsWith('gpu_1/'))[1];
  expect(log.includes(readFileSync(await download.path()))).toBe(true);
});

test('the folder button, loose files, a zip and the demo all give the same points', ONCE, async ({ page, folder }) => {
  const points = pointsOf('written/melissa-torch');
  const files = Object.keys(readFolder(DEMO)).filter((name) => name.includes('tfevents'));
  const zip = path.join(folder, 'JOB.ZIP');
  writeFileSync(zip, zipSync(below('job', readFolder(DEMO))));
  const ways = [
    () => page.locator('input[webkitdirectory]').setInputFiles(DEMO),
    () => drop(page, ...files.map((name) => path.join(DEMO, name))),
    () => drop(page, zip),
    () => button(page, 'Try the demo').click(),
  ];
  for (const way of ways) {
    await page.evaluate(() => performance.clearMarks());
    await way();
    expect(await loaded(page)).toBe(points);
    await expect(runsOf(page)).toContainText('4 ranks');
    await page.getByRole('button', { name: /^Close / }).click();
    await expect(page.getByText('Drop a logdir here')).toBeVisible();
  }
});

test('a second drop adds, the same one twice does not, and either can be removed', ONCE, async ({ page }) => {
  const [first, second] = ['ranks/healthy-4', 'ranks/spike'];
  await open(page, fixture(first));
  expect(await open(page, fixture(second))).toBe(pointsOf(first) + pointsOf(second));
  await drop(page, fixture(first));
  await expect(page.getByText('“healthy-4” is open already.')).toBeVisible();
  await button(page, 'Close healthy-4').click();
  await expect(runsOf(page).getByRole('checkbox')).toHaveCount(5);
});

test(
  'choosing a running job’s folder again reads what is new, and opens no second copy',
  ONCE,
  async ({ page, folder }) => {
    for (const steps of [10, 25]) {
      writeScalars(folder, { loss: ramp(steps) });
      await page.locator('input[webkitdirectory]').setInputFiles(folder);
      await expect(figure(page, 'loss').getByRole('img')).toHaveAccessibleName(
        new RegExp(`for 1 run, over step 0 to ${steps - 1},`),
      );
    }
  },
);

test('equal names in different folders are two logdirs', async ({ page, folder }) => {
  cpSync(fixture('ranks/healthy-4'), path.join(folder, 'a/café'), { recursive: true });
  cpSync(fixture('ranks/spike'), path.join(folder, 'b/café'), { recursive: true });
  await open(page, path.join(folder, 'a/café'));
  expect(await open(page, path.join(folder, 'b/café'))).toBe(pointsOf('ranks/healthy-4') + pointsOf('ranks/spike'));
  await expect(button(page, 'Close café (2)')).toBeVisible();
});

test('a drop with no event files says what was looked for, and the next drop works', ONCE, async ({ page, folder }) => {
  writeFileSync(path.join(folder, 'notes.txt'), 'nothing');
  await drop(page, folder);
  await expect(page.getByRole('alert')).toContainText(/holds no event files.*tfevents/);
  await open(page, DEMO);
  await expect(page.getByRole('alert')).toHaveCount(0);
});

const DAMAGE = {
  'block-of-zeros': /checksum/,
  'cut-in-checksum': /incomplete/,
  'cut-in-header': /incomplete/,
  'cut-in-payload': /incomplete/,
  'cut-then-appended': /checksum/,
  'empty-file': /is empty/,
  'flipped-length-bit': /length fails its checksum/,
  'flipped-value-bit': /contents fail their checksum/,
  'html-error-page': /HTML page/,
  'impossible-length': /claims more bytes/,
  'lfs-pointer': /git lfs pull/,
  'log-line-inside': /checksum/,
  'not-an-event': /not an event/,
  'zeros-at-the-end': /checksum/,
};

test('each damaged log shows its sound points and names what happened', async ({ page }) => {
  expect(Object.keys(DAMAGE)).toEqual(readdirSync(fixture('damaged')).filter((name) => !name.endsWith('.json')));
  for (const [name, words] of Object.entries(DAMAGE)) {
    const points = await open(page, fixture(`damaged/${name}`));
    expect(points, name).toBe(pointsOf(`damaged/${name}`));
    if (points > 0) expect(await inkIn(page.getByRole('figure').first()), name).toBeGreaterThan(0);
    else await expect(page.getByRole('tabpanel')).toContainText(words);
    const tab = page.getByRole('tab', { name: 'Files' });
    await expect(tab, name).toHaveText(/^cut-in|^empty/.test(name) ? 'Files' : /Files\s*1 with problems/);
    await tab.click();
    await expect(page.getByRole('table', { name: 'Files' })).toContainText(words);
    await button(page, `Close ${name}`).click();
  }
});

test('a spike of one step among many is drawn without zooming', async ({ page, folder }) => {
  writeJob(folder, { runs: 4, tags: 1, steps: 30_000 });
  await open(page, folder);
  const chart = figure(page, 'loss/part_0');
  expect((await yRangeOf(chart))[1]).toBeGreaterThan(SPIKE);
  const topInk = await chart
    .locator('canvas')
    .first()
    .evaluate((canvas) =>
      canvas
        .getContext('2d')
        .getImageData(0, 0.2 * canvas.height, canvas.width, 1)
        .data.some(Boolean),
    );
  expect(topInk).toBe(true);
});

test('the sidebar filters, toggles and isolates ranks, and a tag scrolls to its panel', async ({ page }) => {
  await open(page, DEMO);
  const legend = legendOf(figure(page, 'Loss/train'));
  await runsOf(page).getByRole('checkbox', { name: 'gpu_1' }).uncheck();
  await expect(legend).toHaveText(['gpu_0', 'gpu_2', 'gpu_3']);
  await button(page, 'Only this: gpu_3').click();
  await expect(legend).toHaveText(['gpu_3']);
  await button(page, 'None of the runs').click();
  await button(page, 'Show all runs').click();
  await page.getByLabel('Filter runs').fill('_[12]');
  await expect(legend).toHaveText(['gpu_1', 'gpu_2']);
  await page.getByRole('list', { name: 'Tags' }).getByRole('button', { name: 'prediction' }).click();
  await expect(figure(page, 'prediction')).toBeInViewport();
});
