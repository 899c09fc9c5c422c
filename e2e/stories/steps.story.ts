import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { joinBytes } from '../../src/format/bytes';
import type { ValueMessage } from '../../src/format/decode/decode-value';
import { scalarValue, summaryRecord } from '../../src/format/encode/events';
import { histogramValue, imageValue } from '../../src/format/encode/kinds';
import { encodePng } from '../../src/format/encode/png';
import { EVENTS } from '../../src/sources/testing/logdirs';
import { ranged, startStandIn } from '../hosts/stand-in';
import { loaded, open } from '../support/browser';
import { downloadBy } from './checks';
import { button, expect, figure, ONCE, pointIn, showTag, test } from './story';
import { prCurveValue, stringsValue, wav } from './written-runs';

/** Its width tells its step. */
const picture = (width: number) =>
  imageValue('picture', { width, height: 1 }, encodePng(width, 1, new Uint8Array(3 * width).fill(200)));

const logOf = (steps: number[], valuesAt: (step: number) => ValueMessage[]) =>
  joinBytes(steps.map((step) => summaryRecord(1e9 + step, step, valuesAt(step))));

test(
  'a run that lacks the step says which one it shows, wherever runs share a picture',
  ONCE,
  async ({ page, folder }) => {
    for (const [run, steps] of Object.entries({ a: [20, 40, 60, 80, 100], b: [18, 38, 58, 78, 95] })) {
      const log = logOf(steps, (step) => [
        scalarValue('loss', step),
        histogramValue('weights', [0, step]),
        picture(step),
        prCurveValue('pr', [
          [10, 10, 0, 0],
          [step / 10, 1, 9, 10 - step / 10],
        ]),
      ]);
      mkdirSync(path.join(folder, run));
      writeFileSync(path.join(folder, run, EVENTS), log);
    }
    await open(page, folder);

    await button(await showTag(page, 'weights'), 'Bars').click();
    for (const tag of ['weights', 'pr']) {
      const panel = await showTag(page, tag);
      await expect(panel.getByRole('listitem')).toHaveText(['a', 'b step 95']);
      await expect(panel).toContainText('Dashed: 1 run without step 100, shown at step 95.');
      await button(panel, 'Options').click();
      await button(page, 'Save as a figure…').click();
      expect(String(await downloadBy(page, button(page, 'SVG')))).toMatch(/>At step 100:<.*>a<.*>b, step 95</s);
      await button(page, 'Close').click();
    }
    await page.mouse.move(...(await pointIn(figure(page, 'pr'), 0.9, 0.1)));
    await expect(page.getByRole('tooltip')).toContainText('At step 100 step 95', { useInnerText: true });

    const grid = await showTag(page, 'picture');
    await button(grid, 'Grid of runs by step').click();
    const cell = grid.getByRole('row').last().getByRole('cell').last();
    await expect(cell.locator('img')).toBeVisible();
    const [note, image] = [await cell.getByText('step 95').boundingBox(), await cell.locator('img').boundingBox()];
    expect(note.y + note.height).toBeCloseTo(image.y, 0);

    const chart = await showTag(page, 'loss');
    await button(page, 'Band').click();
    await expect(chart).toContainText('each counts with its nearest');
    await chart.getByRole('img').press('ArrowLeft');
    await expect(page.getByRole('tooltip')).toContainText(/Step 100.*with 1 run at 95.*lowest: b at 95/);
  },
);

test('what is still being read never passes for the new step, nor holds up the next', ONCE, async ({ page }) => {
  const log = logOf([1, 2, 3], (step) => [picture(step), stringsValue('sound', 'audio', [1, 2], [wav(step), ''])]);
  const host = await startStandIn((asked) => ranged(asked, Buffer.from(log)));
  try {
    await page.getByLabel('URL of a hosted logdir').fill(`${host.url}/${EVENTS}`);
    await button(page, 'Open URL').click();
    await loaded(page);
    const [pictures, sounds] = [figure(page, 'picture'), figure(page, 'sound')];
    const slide = (step: number) =>
      Promise.all([pictures, sounds].map((panel) => panel.getByLabel('Step', { exact: true }).fill(`${step - 1}`)));
    await expect(sounds.locator('audio')).toHaveJSProperty('duration', 3);

    host.interfere = (_, usual) => ({ ...usual, breaksAt: 1, stalls: true });
    await slide(2);
    await expect(pictures.locator('.image-batch').getByText('Still showing step 3. Reading step 2…')).toBeVisible();
    await expect(pictures.locator('img')).toHaveAccessibleName(/step 3$/);
    await expect(sounds.getByText('Reading…')).toBeVisible();
    await expect(sounds.locator('audio')).toHaveCount(0);

    host.interfere = undefined;
    await slide(1);
    await expect(pictures.locator('img')).toHaveJSProperty('naturalWidth', 1);
    await expect(sounds.locator('audio')).toHaveJSProperty('duration', 1);
    await expect(pictures).not.toContainText('Still');
  } finally {
    await host.stop();
  }
});
