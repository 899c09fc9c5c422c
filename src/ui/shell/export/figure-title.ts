import { FONT_SIZE } from '../../plot/scene';
import { lettersIn } from './figure-legend';

const [LARGE, SMALL] = [15, 12];
const MAX_LINES = 3;
/** Bold letters are this much wider. */
const BOLD = 1.08;

/** One large line if that fits, and otherwise up to three small ones, broken after a space, a slash or a comma. */
export function layOutTitle(title: string, width: number): { lines: string[]; fontSize: number } {
  const roomAt = (fontSize: number): number => Math.max(2, lettersIn((width * FONT_SIZE) / (BOLD * fontSize)));
  let rest = [...title.trim()];
  if (rest.length <= roomAt(LARGE)) return { lines: rest.length > 0 ? [rest.join('')] : [], fontSize: LARGE };
  const [room, lines] = [roomAt(SMALL), [] as string[]];
  while (rest.length > room && lines.length < MAX_LINES - 1) {
    const end = rest.slice(0, room).findLastIndex((letter) => /[ /,]/.test(letter)) + 1 || room;
    lines.push(rest.slice(0, end).join('').trim());
    rest = rest.slice(end);
  }
  lines.push((rest.length > room ? [...rest.slice(0, room - 1), '…'] : rest).join('').trim());
  return { lines, fontSize: SMALL };
}
