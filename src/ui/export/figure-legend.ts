import type { LegendEntry } from '../plot/figure-source';
import { CHARACTER_WIDTH } from '../plot/scene';

export const LEGEND_ROW = 17;
export const SWATCH_ROOM = 24;
const GAP = 12;
const LETTER_WIDTH = 0.88 * CHARACTER_WIDTH;
const MAX_ROWS = 5;
/** The plot keeps the rest of the height. */
const MAX_SHARE = 0.25;
const MIN_LABEL_LENGTH = 14;

export interface PlacedEntry extends LegendEntry {
  x: number;
  width: number;
  row: number;
}

/** Names differ at their ends, so it is the start that gives way. */
export function shortened(label: string, length: number): string {
  const letters = [...label];
  return letters.length > length ? `…${letters.slice(letters.length - length + 1).join('')}` : label;
}

export const lettersIn = (width: number): number => Math.floor(width / LETTER_WIDTH);

/** Centred rows. Where the entries do not fit, labels are shortened, and then the last ones are only counted. */
export function layOutLegend(all: readonly LegendEntry[], width: number, figureHeight: number): PlacedEntry[] {
  const rows = Math.max(1, Math.min(MAX_ROWS, Math.floor((MAX_SHARE * figureHeight) / LEGEND_ROW)));
  const fits = (placed: PlacedEntry[]): boolean => rowsOf(placed) <= rows;
  let entries = all;
  for (let columns = 1; ; columns++) {
    const length = lettersIn(width / columns - SWATCH_ROOM - GAP);
    const cut = all.map((entry) => ({ ...entry, label: shortened(entry.label, length) }));
    const staysDistinct = new Set(cut.map(({ label }) => label)).size === new Set(all.map(({ label }) => label)).size;
    if (columns > 1 && (length < MIN_LABEL_LENGTH || !staysDistinct)) break;
    entries = cut;
    const placed = inRows(entries, width);
    if (fits(placed)) return placed;
  }
  for (let kept = inRows(entries, width).filter(({ row }) => row < rows).length; ; kept--) {
    const placed = inRows([...entries.slice(0, kept), { label: `+${all.length - kept} more`, color: 'none' }], width);
    if (fits(placed)) return placed;
  }
}

export const rowsOf = (placed: readonly PlacedEntry[]): number => (placed.at(-1)?.row ?? -1) + 1;

function inRows(entries: readonly LegendEntry[], room: number): PlacedEntry[] {
  const used: number[] = [];
  const placed = entries.map((entry) => {
    const width = (entry.color === 'none' ? 0 : SWATCH_ROOM) + LETTER_WIDTH * [...entry.label].length + GAP;
    if (used.length === 0 || used[used.length - 1] + width > room) used.push(0);
    const row = used.length - 1;
    return { ...entry, row, width, x: (used[row] += width) - width };
  });
  return placed.map((entry) => ({ ...entry, x: entry.x + (room - used[entry.row]) / 2 }));
}
