import { ACTIVITY } from '../../../analysis/profile/activities';
import { BLOCK_FIELDS, type Lane } from '../../../analysis/profile/lane';
import type { Range } from '../../../analysis/series/scale';
import type { Theme } from '../../../store/theme';
import { INKS } from '../../plot/colors';
import { colorOfPart } from './profile-view';

export const ROW_PX = 16;
const LEAST_LABELLED_PX = 28;
const CHARACTER_PX = 6;
const FILL_OPACITY = { light: 0.42, dark: 0.5 };

function colorsOf(theme: Theme): string[] {
  const colors: string[] = Object.values(ACTIVITY).map(() => INKS[theme].line);
  colors[ACTIVITY.data] = colorOfPart('data', theme);
  for (const each of [ACTIVITY.compute, ACTIVITY.wrapper, ACTIVITY.memory])
    colors[each] = colorOfPart('compute', theme);
  for (const each of [ACTIVITY.collective, ACTIVITY.enqueuing]) colors[each] = colorOfPart('communication', theme);
  return colors;
}

/** The lane may have been made for another range, and is then stretched until a better one comes. */
export function paintLane(
  canvas: HTMLCanvasElement,
  { rows, names }: Lane,
  [fromUs, toUs]: Range,
  widthPx: number,
  theme: Theme,
): void {
  canvas.width = widthPx * devicePixelRatio;
  canvas.height = rows.length * ROW_PX * devicePixelRatio;
  const context = canvas.getContext('2d');
  if (!context) return;
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = '11px Inter, system-ui, sans-serif';
  context.textBaseline = 'middle';
  const [colors, pxPerUs] = [colorsOf(theme), widthPx / (toUs - fromUs)];
  rows.forEach(({ blocks }, row) => {
    for (let at = 0; at < blocks.length; at += BLOCK_FIELDS) {
      if (blocks[at + 1] < fromUs || blocks[at] > toUs) continue;
      const left = Math.max(0, (blocks[at] - fromUs) * pxPerUs);
      const width = Math.min(widthPx, (blocks[at + 1] - fromUs) * pxPerUs) - left;
      context.fillStyle = colors[blocks[at + 4]];
      context.globalAlpha = FILL_OPACITY[theme];
      // Neighbours of one colour stay apart.
      context.fillRect(left, row * ROW_PX, Math.max(0.75, width > 4 ? width - 1 : width), ROW_PX - 1);
      if (width < LEAST_LABELLED_PX || blocks[at + 2] > 1) continue;
      const [name, room] = [names[blocks[at + 3]], Math.floor((width - 6) / CHARACTER_PX)];
      context.fillStyle = INKS[theme].text;
      context.globalAlpha = 1;
      context.fillText(
        name.length > room ? `${name.slice(0, room - 1)}…` : name,
        left + 3,
        (row + 0.5) * ROW_PX,
        width - 6,
      );
    }
  });
}

/** The block nearest to a time in a row, if one is within reach. */
export function blockAt(
  { rows, names }: Lane,
  row: number,
  timeUs: number,
  reachUs: number,
): { name: string; count: number; span: Range } | undefined {
  const blocks = rows[row]?.blocks ?? [];
  let [nearest, leastUs] = [-1, reachUs];
  for (let at = 0; at < blocks.length; at += BLOCK_FIELDS) {
    const awayUs = Math.max(0, blocks[at] - timeUs, timeUs - blocks[at + 1]);
    if (awayUs < leastUs) [nearest, leastUs] = [at, awayUs];
  }
  if (nearest < 0) return undefined;
  return { name: names[blocks[nearest + 3]], count: blocks[nearest + 2], span: [blocks[nearest], blocks[nearest + 1]] };
}
