import type { Locator } from '@playwright/test';
import { span } from '../../src/format/testing/write-log';
import { meshValues, TETRAHEDRON } from '../../src/format/testing/write-mesh';
import { open } from '../support/browser';
import { expectAccessible, reopen } from './checks';
import { button, expect, figure, inkIn, ONCE, test } from './story';
import { writeRun } from './written-runs';

const picturesIn = (panel: Locator) =>
  panel.locator('canvas').evaluateAll((all: HTMLCanvasElement[]) => all.map((canvas) => canvas.toDataURL()));

const SOLID = { ...TETRAHEDRON, config: { material: { color: '#336699' } } };

test(
  'more ranks than a browser has WebGL contexts share one camera, which is in the link',
  ONCE,
  async ({ page, folder }) => {
    const cloud = { vertices: [...TETRAHEDRON.vertices, ...TETRAHEDRON.vertices] };
    for (const rank of span(0, 20))
      writeRun(folder, `gpu_${rank}`, [meshValues('shape', cloud), meshValues('shape', SOLID)]);
    await page.setViewportSize({ width: 1440, height: 1200 });
    await open(page, folder);
    await figure(page, 'shape').hover();
    await button(page, 'Full screen').click();
    const panel = figure(page.getByRole('dialog'), 'shape');
    async function sharedPicture(): Promise<string> {
      await expect(panel.locator('canvas')).toHaveCount(20);
      await expect.poll(() => inkIn(figure(panel, 'gpu_19'))).toBeGreaterThan(100);
      await expect.poll(async () => new Set(await picturesIn(panel)).size).toBe(1);
      return (await picturesIn(panel))[0];
    }
    const first = await sharedPicture();
    await figure(panel, 'gpu_3').getByRole('img').press('ArrowLeft');
    await expect.poll(sharedPicture).not.toBe(first);
    const turned = await sharedPicture();
    await reopen(page, folder);
    await expect.poll(sharedPicture).toBe(turned);

    await panel.getByLabel('Step', { exact: true }).fill('0');
    await button(panel, 'Next sample').click();
    await expect(panel).toContainText('sample 2 of 2');
    await expect(panel.getByRole('img', { name: 'A cloud of 4 points' })).toHaveCount(20);
  },
);

test(
  'a face that names no vertex is counted, and a browser without WebGL is told so',
  ONCE,
  async ({ page, folder }) => {
    writeRun(folder, 'a', [meshValues('shape', { ...SOLID, faces: [[...SOLID.faces[0], [0, 1, 9]]] })]);
    await page.evaluate(() => {
      const { getContext } = HTMLCanvasElement.prototype;
      HTMLCanvasElement.prototype.getContext = function (kind, options) {
        return kind === 'webgl2' ? null : getContext.call(this, kind, options);
      };
    });
    await open(page, folder);
    await expect(figure(page, 'shape')).toContainText(
      /4 vertices and 4 faces. Drawing it takes WebGL 2.*Left out: 1 of 5 faces/,
    );
    await expectAccessible(page);
  },
);
