import type { LegendEntry } from '../../plot/figure-source';
import { CHARACTER_WIDTH } from '../../plot/scene';
import { distinctIn, shorten } from './shorten';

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

export const lettersIn = (width: number): number => Math.floor(width / LETTER_WIDTH);

/** Centred rows. Where the entries do not fit, labels are shortened, and then the last ones are only counted. */
export function layOutLegend(all: readonly LegendEntry[], width: number, figureHeight: number): PlacedEntry[] {
  const rows = Math.max(1, Math.min(MAX_ROWS, Math.floor((MAX_SHARE * figureHeight) / LEGEND_ROW)));
  const fits = (placed: PlacedEntry[]): boolean => rowsOf(placed) <= rows;
  const labels = all.map(({ label }) => label);
  let entries = all;
  for (let columns = 1; ; columns++) {
    const length = lettersIn(width / columns - SWATCH_ROOM - GAP);
    const cut = shorten(labels, length);
    if (columns > 1 && (length < MIN_LABEL_LENGTH || distinctIn(cut) < distinctIn(labels))) break;
    entries = all.map((entry, index) => ({ ...entry, label: cut[index] }));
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

/** The keys go below, so that many runs cannot crowd them out. */
export function layOutWithKeys(all: readonly LegendEntry[], width: number, figureHeight: number): PlacedEntry[] {
  const [names, keys] = [false, true].map((areKeys) =>
    layOutLegend(
      all.filter(({ isKey = false }) => isKey === areKeys),
      width,
      figureHeight,
    ),
  );
  return [...names, ...keys.map((key) => ({ ...key, row: key.row + rowsOf(names) }))];
}
