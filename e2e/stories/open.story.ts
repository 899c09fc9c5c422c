import { DEMO } from '../support/corpus';
import { open } from '../support/browser';
import { expect, figure, test } from './story';

test('a dropped folder becomes charts', async ({ page }) => {
  expect(await open(page, DEMO)).toBe(32_160);
  await expect(figure(page, 'loss')).toBeVisible();
});
