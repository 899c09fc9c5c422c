import type { Panel } from '../../store/selectors/panels';
import type { Section } from '../../store/selectors/sections';
import type { Size } from '../hooks/use-size';
import type { TileSize } from './panel-kind';

interface GridCell {
  panel: Panel;
  left: number;
  width: number;
}

/** A section's heading, if it has no cells. */
interface GridRow {
  section: Section;
  height: number;
  cells: GridCell[];
}

export const GAP = 12;
/** What a card takes besides its tiles. */
export const CARD_CHROME = { width: 18, height: 78 };
const HEADING_HEIGHT = 36;
const TILE_HEAD = 22;
const MIN_TILE_HEIGHT = 110;
const MIN_CARD_WIDTH = 380;
const WIDE_CARD_WIDTH = 560;
const MIN_CHOSEN_WIDTH = 200;
const MIN_FITTED: Size = { width: 280, height: 190 };

/** `chosen` is the user's count, or 0. Past three columns cards grow, so that a large screen shows more detail too. */
export function columnsFor(width: number, chosen: number): number {
  const fitting = (cardWidth: number): number => Math.max(1, Math.floor((width + GAP) / (cardWidth + GAP)));
  if (chosen > 0) return Math.min(chosen, fitting(MIN_CHOSEN_WIDTH));
  return Math.max(Math.min(3, fitting(MIN_CARD_WIDTH)), fitting(WIDE_CARD_WIDTH));
}

/** The columns, and the greatest height of a chart, with which one section fits the screen if it can. */
export function fittedTo({ width, height }: Size, charts: number): { columns: number; tallest: number } {
  const usual = columnsFor(width, 0);
  const most = Math.max(usual, Math.min(Math.ceil(charts / 2), Math.floor(width / MIN_FITTED.width)));
  const rows = Math.ceil(charts / most);
  const tallest = Math.max(MIN_FITTED.height, Math.floor((height - HEADING_HEIGHT) / rows) - GAP);
  return { columns: Math.ceil(charts / rows), tallest };
}

export const tileColumns = (width: number, count: number, size: TileSize): number =>
  Math.max(1, Math.min(count, Math.floor(width / size.width)));

export const tileHeight = (width: number, { height, aspect }: TileSize): number =>
  aspect ? Math.round(Math.min(height, Math.max(MIN_TILE_HEIGHT, TILE_HEAD + width / aspect))) : height;

/** Every size is known without drawing anything, so scrolling never jumps. With `fillsRows`, few panels share a row. */
export function gridRows(
  sections: readonly Section[],
  width: number,
  { columns: most, fillsRows = false, tallest = Infinity }: { columns: number; fillsRows?: boolean; tallest?: number },
  tilesOf: (panel: Panel) => { size: TileSize; count: number } | undefined,
): GridRow[] {
  const columnsOf = ({ panels }: Section): number => (fillsRows ? Math.max(1, Math.min(most, panels.length)) : most);
  const narrowest = (width + GAP) / sections.reduce((columns, section) => Math.max(columns, columnsOf(section)), 1);
  const chartHeight = Math.round(
    Math.min(tallest, Math.max(270, Math.min(460, 0.56 * narrowest, 220 + 0.17 * narrowest))),
  );
  const rows: GridRow[] = [];
  for (const section of sections) {
    rows.push({ section, height: HEADING_HEIGHT, cells: [] });
    const columns = columnsOf(section);
    const pitch = (width + GAP) / columns;
    let used = columns;
    for (const panel of section.isOpen ? section.panels : []) {
      const tiles = tilesOf(panel);
      const wanted = tiles ? Math.ceil((tiles.count * tiles.size.width + CARD_CHROME.width + GAP) / pitch) : 1;
      const span = Math.max(1, Math.min(columns, wanted));
      if (used + span > columns) {
        rows.push({ section, height: 0, cells: [] });
        used = 0;
      }
      const row = rows[rows.length - 1];
      const left = Math.round(used * pitch);
      const cell = { panel, left, width: Math.round((used += span) * pitch - GAP) - left };
      row.cells.push(cell);
      row.height = Math.max(row.height, GAP + (tiles ? tiledHeight(cell.width, tiles.count, tiles.size) : chartHeight));
    }
  }
  return rows;
}

function tiledHeight(cardWidth: number, count: number, size: TileSize): number {
  const width = cardWidth - CARD_CHROME.width;
  const columns = tileColumns(width, count, size);
  const rows = Math.max(1, Math.min(size.maxRows, Math.ceil(count / columns)));
  return CARD_CHROME.height + rows * tileHeight(width / columns, size);
}
