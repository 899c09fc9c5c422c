import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Locator } from '@playwright/test';
import { clusters, embeddingFiles, metadataOf } from '../../src/sources/testing/embeddings';
import { readFolder } from '../../src/sources/testing/logdirs';
import { ranged, startStandIn } from '../hosts/stand-in';
import { loaded, open } from '../support/browser';
import { rankboard } from '../support/cli';
import { expectAccessible, openOffline, reopen } from './checks';
import { button, expect, figure, inkIn, ONCE, pollNow, test } from './story';

function write(folder: string, files: Record<string, Uint8Array | string>): void {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    writeFileSync(path.join(folder, name), content);
  }
}

const features = (step: number, points = 60) => ({
  tag: 'features',
  step,
  rows: clusters(points, 8, { firstAxis: step % 5 }),
  metadata: metadataOf(points).replace('red-0', '<b>red-0</b>'),
  hasSprite: true,
});

const pictureIn = (panel: Locator): Locator => panel.getByRole('img', { name: /points in/ });

/** The middle of the pixels that are pure red, as only the sprite's are, as shares of the width and the height. */
function redIn(panel: Locator): Promise<number[]> {
  return pictureIn(panel)
    .locator('canvas')
    .evaluate((canvas: HTMLCanvasElement) => {
      const { data, width, height } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
      let [across, down, count] = [0, 0, 0];
      for (let at = 0; at < width * height; at++)
        if (data[4 * at] > 250 && data[4 * at + 1] < 5)
          [across, down, count] = [across + (at % width), down + at / width, count + 1];
      return count === 0 ? [] : [across / count / width, down / count / height];
    });
}

test('a folder of embeddings alone is drawn, searched and stepped through, and a link brings it back', async ({
  page,
  folder,
}) => {
  write(folder, embeddingFiles([features(1), features(2)]));
  await open(page, folder);
  const panel = figure(page, 'features');
  await expect(pictureIn(panel)).toHaveAccessibleName(/^60 points in 8 dimensions\. PCA shows 4\d\.\d% \+ 4\d\.\d%/);
  await expect(panel.getByRole('list', { name: 'Legend' }).getByRole('button')).toHaveText(['blue', 'green', 'red']);
  const red = await redIn(panel);
  await panel.getByLabel('Step', { exact: true }).fill('0');
  await panel.getByLabel('Search the points').fill('RED-0');
  await button(panel, '<b>red-0</b> #0').click();
  const nearest = panel.getByRole('list', { name: 'Nearest, by cosine distance' }).getByRole('listitem');
  await expect(nearest).toHaveText(Array(15).fill(/^red-\d+ 0\.0\d+$/));
  await expect(panel).toContainText('step 1');
  // The points glide to the other step's places, which are near the first's.
  await expect.poll(() => redIn(panel)).not.toEqual(red);
  await expect.poll(() => redIn(panel)).toEqual(red.map((share) => expect.closeTo(share, 1)));

  await panel.getByLabel('Search the points').clear();
  const { width, height } = await pictureIn(panel).boundingBox();
  await pictureIn(panel).hover({ position: { x: red[0] * width, y: red[1] * height } });
  await expect(page.getByRole('tooltip')).toContainText(/red-\d+.*kind red/);
  await page.mouse.down();
  await page.mouse.up();
  // The step's sprite is not fetched and decoded again for another projection.
  await page.evaluate(() => (window.createImageBitmap = () => Promise.reject()));
  await button(panel, 'UMAP').click();
  await button(panel, '3D').click();
  await expect(pictureIn(panel)).toHaveAccessibleName(/UMAP\.$/);
  await expect(panel).not.toContainText('cannot be decoded');
  await panel.getByLabel('Colour by').selectOption('score');
  const neighbours = await nearest.allTextContents();
  await reopen(page, folder);
  await expect(pictureIn(panel)).toHaveAccessibleName(/UMAP\.$/);
  await expect(nearest).toHaveText(neighbours);
  await expect(panel.getByRole('list', { name: 'Legend' })).toHaveText(/^0\s+14\.75$/);
  await expectAccessible(page);
});

test('a running job’s next step is shown, and its long work can be cancelled', async ({ page, folder }) => {
  write(folder, embeddingFiles([features(1)]));
  await open(page, folder);
  write(folder, embeddingFiles([features(1), features(2, 6000)]));
  await pollNow(page);
  const panel = figure(page, 'features');
  await expect(pictureIn(panel)).toHaveAccessibleName(/^6,000 points/);
  await button(panel, 'UMAP').click();
  await expect(panel.getByRole('progressbar', { name: 'UMAP' })).toBeVisible();
  await button(panel, 'Cancel').click();
  await expect(button(panel, 'Start again')).toBeVisible();
  await button(panel, 'PCA').click();
  await expect(button(panel, 'Start again')).toBeHidden();
  await expect(pictureIn(panel)).toHaveAccessibleName(/PCA/);
});

test('what is published draws from a host and as one file, and says what it cannot', ONCE, async ({ page, folder }) => {
  const files = embeddingFiles([{ ...features(1), metadata: 'a\nb\n' }]);
  const config = `${Buffer.from(files['projector_config.pbtxt'])}embeddings { tensor_name: "words" }`;
  write(path.join(folder, 'logs'), { ...files, 'projector_config.pbtxt': config });
  for (const out of ['site', 'report.html']) {
    const { stderr } = await rankboard(['publish', path.join(folder, 'logs'), '--out', path.join(folder, out)]);
    expect(stderr).toContain('4 files of traces and embeddings');
  }
  const published = readFolder(folder);
  const host = await startStandIn((asked) => ranged(asked, published[asked.path.slice(1)]));
  const manifest = Object.keys(published).find((name) => name.endsWith('rankboard.json'));
  await page.getByLabel('URL of a hosted logdir').fill(`${host.url}/${manifest}`);
  const panel = figure(page, 'features');
  for (const show of [
    () => page.keyboard.press('Enter').then(() => loaded(page)),
    () => openOffline(page, path.join(folder, 'report.html')),
  ]) {
    await show();
    expect(await inkIn(panel)).toBeGreaterThan(100);
    await expect(panel).toContainText('metadata.tsv: It has 2 labels for 60 points.');
    await expect(figure(page, 'words')).toContainText('checkpoint, which is not read. Export it with numpy.savetxt');
    await button(panel, 'UMAP').click();
    await expect(pictureIn(panel)).toHaveAccessibleName(/UMAP\.$/);
  }
  await host.stop();
});
