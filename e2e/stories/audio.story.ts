import { imageValue } from '../../src/format/encode/kinds';
import { open } from '../support/browser';
import { downloadBy, expectAccessible } from './checks';
import { button, expect, figure, test } from './story';
import { stringsValue, wav, writeRun } from './written-runs';

const clips = (...files: Uint8Array[]) =>
  stringsValue(
    'speech',
    'audio',
    [files.length, 2],
    files.flatMap((file, index) => [file, `take ${index + 1}`]),
  );

test('each run and step has a player, and a waveform as high as the clip is loud', async ({ page, folder }) => {
  writeRun(folder, 'a', [[clips(wav(1, 0.25))], [clips(wav(2, 0.75))]]);
  await open(page, folder);
  const panel = figure(page, 'speech');
  const shown = async () => [
    await panel.locator('audio').evaluate((audio: HTMLAudioElement) => audio.duration),
    await panel.locator('.waveform path').evaluate((path: SVGPathElement) => Math.round(2 * path.getBBox().height) / 4),
  ];
  await expect.poll(shown).toEqual([2, 0.75]);
  await panel.getByLabel('Step', { exact: true }).fill('0');
  await expect.poll(shown).toEqual([1, 0.25]);
  await expect(panel).toContainText('take 1');
  expect(await downloadBy(page, button(panel, 'Download speech, a, step 0'))).toEqual(wav(1, 0.25));

  await panel.getByRole('img', { name: 'Waveform' }).click();
  expect(await panel.locator('audio').evaluate((audio: HTMLAudioElement) => audio.currentTime)).toBeCloseTo(0.5, 1);
  await expectAccessible(page);
});

test('only one clip plays at a time', async ({ page, folder }) => {
  for (const run of ['a', 'b']) writeRun(folder, run, [[clips(wav(60))]]);
  await open(page, folder);
  const players = page.locator('audio');
  const playing = () => players.evaluateAll((all: HTMLAudioElement[]) => all.map(({ paused }) => !paused));
  await expect
    .poll(() => players.evaluateAll((all: HTMLAudioElement[]) => all.map((each) => each.duration)))
    .toEqual([60, 60]);
  await players.first().press('Space');
  await expect.poll(playing).toEqual([true, false]);
  await players.last().press('Space');
  await expect.poll(playing).toEqual([false, true]);
});

test('of a large batch, only the clips in view are read', async ({ page, folder }) => {
  writeRun(folder, 'a', [[clips(...Array(200).fill(wav(0.1)))]]);
  await open(page, folder);
  await expect(figure(page, 'speech')).toContainText('200 clips');
  expect(await page.locator('audio').count()).toBeLessThan(10);
  await page.locator('.audio-clips').evaluate((list) => list.scrollTo(0, list.scrollHeight));
  await expect(page.getByLabel('speech, a, step 0, clip 200', { exact: true })).toBeInViewport();
});

test('an undecodable clip or image says so in its own tile, and can be downloaded', async ({ page, folder }) => {
  const junk = Buffer.from('neither a sound nor a picture');
  writeRun(folder, 'broken', [[clips(junk), imageValue('picture', { width: 4, height: 4 }, junk)]]);
  writeRun(folder, 'sound', [[clips(wav(1))]]);
  await open(page, folder);
  for (const tag of ['speech', 'picture']) {
    const tile = figure(figure(page, tag), 'broken');
    await expect(tile).toContainText('cannot be decoded');
    expect(await downloadBy(page, button(tile, 'Download'))).toEqual(junk);
  }
  await expect(figure(page, 'sound').locator('audio')).toHaveJSProperty('duration', 1);
});
