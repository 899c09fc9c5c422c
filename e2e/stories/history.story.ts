import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { joinBytes } from '../../src/format/bytes';
import { summaryRecord } from '../../src/format/encode/events';
import { histogramValue, imageValue } from '../../src/format/encode/kinds';
import { encodePng } from '../../src/format/encode/png';
import { attemptLog, type AttemptPlan, span, START_TIME } from '../../src/format/testing/write-log';
import { open } from '../support/browser';
import { rankboard } from '../support/cli';
import { button, expect, figure, ONCE, plotIn, showTag, test } from './story';

/** With a picture and a histogram at each step of `media`. A picture's width tells its attempt, from 1. */
function writeAttempts(folder: string, plans: (AttemptPlan & { media?: number[] })[]): void {
  mkdirSync(path.join(folder, 'run'));
  plans.forEach(({ media = [], ...plan }, index) => {
    const png = encodePng(index + 1, 1, new Uint8Array(3 * index + 3));
    const values = [imageValue('picture', { width: index + 1, height: 1 }, png), histogramValue('weights', [0, 1])];
    const records = media.map((step) => summaryRecord(START_TIME + plan.at, step, values));
    writeFileSync(path.join(folder, 'run', `tfevents.${index}`), joinBytes([attemptLog(plan), ...records]));
  });
}

test('sliders follow the attempt that stands, and mark what was replaced', async ({ page, folder }) => {
  writeAttempts(folder, [
    { at: 0, tags: { loss: span(0, 51) }, media: span(0, 51, 10) },
    { at: 1000, tags: { loss: span(30, 46) }, media: [30, 40] },
  ]);
  await open(page, folder);
  const panel = await showTag(page, 'picture');
  await expect(panel.getByRole('status')).toHaveText('step 40, 2 of 2');
  await expect(panel.locator('img')).toHaveJSProperty('naturalWidth', 2);
  await expect(panel.getByTitle('Replaced by a restart')).toBeHidden();
  await panel.getByRole('slider').press('End');
  await expect(panel.getByTitle('Replaced by a restart')).toBeVisible();
  await expect(panel).toContainText('step 50, replaced');
  await expect(await showTag(page, 'weights')).toContainText('Left out: 3 histograms from before a restart.');

  await rankboard(['export', folder, '--images', '--latest', '--out', path.join(folder, 'out')]);
  expect(readdirSync(path.join(folder, 'out/run/picture'))).toEqual(
    ['00', 10, 20, 30, 40].map((step) => `step_${step}.png`),
  );
});

test(
  'attempts that started over can be hidden, twins unfolded, and a formula mended',
  ONCE,
  async ({ page, folder }) => {
    const tagsTo = (end: number) => ({
      loss: span(0, end, 2),
      'loss vs samples': span(0, 64 * end, 128),
      val: [5, 15],
    });
    writeAttempts(folder, [
      { at: 0, tags: tagsTo(100) },
      { at: 1000, tags: tagsTo(20) },
    ]);
    await open(page, folder);
    const loss = figure(page, 'loss');
    await expect(plotIn(loss)).toHaveAccessibleName(/over step 0 to 98/);
    await button(loss, 'Show only the last').click();
    await expect(plotIn(loss)).toHaveAccessibleName(/over step 0 to 18/);
    await expect(loss).toContainText('Hidden: 1 earlier attempt.');

    await expect(figure(page, 'loss vs samples')).toHaveCount(0);
    await button(loss, 'Also by samples').click();
    await expect(plotIn(figure(page, 'loss vs samples'))).toHaveAccessibleName(/over samples 0 to 1,?152/);

    await button(page, 'New chart').click();
    const editor = page.getByRole('dialog');
    await editor.getByLabel('Formula 1').fill('val - loss * 2');
    await expect(editor).toContainText('loss shares none of the 2 steps of val.');
    await button(editor, 'Use the last value at or before each step').click();
    await expect(editor.getByLabel('Formula 1')).toHaveValue('val - last(loss) * 2');
    await expect(plotIn(editor)).toHaveAccessibleName(/over step 5 to 15/);
  },
);
