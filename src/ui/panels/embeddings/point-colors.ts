import { Color } from 'ogl';
import { type Legend, RAMP_END, UNCOLORED } from '../../../analysis/embeddings/coloring';
import type { Theme } from '../../../store/theme';
import { hexOf, INKS, paletteColor, type Rgb, SEQUENTIAL } from '../../plot/colors';

const PALETTE_SIZE = 10;
const GOLDEN_ANGLE = 2.39996;

/** Past the palette, hues that lie far from those just before them, in three shades. */
function classColor(code: number, theme: Theme): string {
  if (code < PALETTE_SIZE) return paletteColor(code, theme);
  const middle = (theme === 'light' ? 100 : 125) + 25 * (code % 3);
  const channel = (turn: number): number =>
    Math.round(middle + 78 * Math.cos(code * GOLDEN_ANGLE + (turn * 2 * Math.PI) / 3));
  return hexOf([0, 1, 2].map(channel) as unknown as Rgb);
}

/** By code. Without a legend, every point has the `plain` colour. */
export function colorsOfCodes(legend: Legend | undefined, plain: string, theme: Theme): string[] {
  return Array.from({ length: UNCOLORED + 1 }, (_, code) => {
    if (!legend) return plain;
    if (code === UNCOLORED) return INKS[theme].line;
    return legend.kind === 'numbers' ? hexOf(SEQUENTIAL(code / RAMP_END)) : classColor(code, theme);
  });
}

/** How a point stands out. */
export const EMPHASIS = { faded: 0, usual: 1, marked: 2, chosen: 3 } as const;

export interface Marks {
  /** Where there are any, the other points fade. */
  marked?: ArrayLike<number>;
  chosen?: number;
  /** The code of a class, outside which the points fade. */
  only?: number;
}

/** Four bytes for each point: red, green, blue and its emphasis. */
export function looksOf(
  points: number,
  codes: Uint8Array,
  colors: string[],
  { marked, chosen, only }: Marks,
): Uint8Array {
  const rgbs = colors.map((color) => Array.from(new Color(color), (part) => Math.round(255 * part)));
  const looks = new Uint8Array(4 * points);
  for (let point = 0; point < points; point++) {
    const code = codes[point] ?? UNCOLORED;
    const isFaded = only === undefined ? marked !== undefined : code !== only;
    looks.set(rgbs[code], 4 * point);
    looks[4 * point + 3] = isFaded ? EMPHASIS.faded : EMPHASIS.usual;
  }
  for (let at = 0; marked && at < marked.length; at++) looks[4 * marked[at] + 3] = EMPHASIS.marked;
  if (chosen !== undefined) looks[4 * chosen + 3] = EMPHASIS.chosen;
  return looks;
}
