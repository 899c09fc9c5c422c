import { type Panel, panelIdOf, type Section } from '../../store/selectors/panels';
import { ALONE } from '../../store/selectors/sections';
import type { Size } from '../hooks/use-size';
import type { TileSize } from './panel-kind';

// Lays out sections and cards in rows, by arithmetic alone. Cards are first packed into "shelves" by how many columns
// each spans, and then given their pixels.

interface Placed {
  section: Section;
  left: number;
  width: number;
}

/** Headings stand above the cells of the sections that begin in the row. */
interface GridRow {
  height: number;
  headings: Placed[];
  cells: (Placed & { panel: Panel })[];
}

type TilesOf = (panel: Panel) => { size: TileSize; count: number } | undefined;

/** A row before it is measured. `span` counts columns, and is a half for a card that is one number. */
interface Shelf {
  starts: Section[];
  cards: { section: Section; panel: Panel; span: number }[];
}

export const GAP = 12;
/** What a card takes besides its tiles. */
export const CARD_CHROME = { width: 18, height: 78 };
export const HEADING_HEIGHT = 36;
const TILE_HEAD = 22;
const NUMBER_CARD: Size = { width: 190, height: 132 };
const MIN_TILE_HEIGHT = 110;
const MIN_CARD_WIDTH = 380;
const WIDE_CARD_WIDTH = 560;
const MIN_CHOSEN_WIDTH = 200;
const MIN_FITTED: Size = { width: 280, height: 220 };
/** Tiles and numbers gain nothing from a card much wider than they need. */
const MAX_TILED_GROWTH = 2;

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

/** Whether a card is one number. A formula or a layout's chart never is: it may draw more than its tag has. */
const isNumber = ({ id, tags }: Panel): boolean =>
  tags.length === 1 && tags[0].isLone === true && id === panelIdOf(tags[0]);

const spanOf = (cards: Shelf['cards']): number => cards.reduce((sum, { span }) => sum + span, 0);

/** A section shares the previous row if all its cards fit there. */
function shelvesOf(sections: readonly Section[], columns: number, columnsOf: (panel: Panel) => number): Shelf[] {
  const shelves: Shelf[] = [];
  for (const section of sections) {
    const cards = (section.isOpen ? section.panels : []).map((panel) => ({ section, panel, span: columnsOf(panel) }));
    const before = shelves.at(-1);
    if (before?.cards.length && cards.length > 0 && spanOf(before.cards) + spanOf(cards) <= columns)
      before.starts.push(section);
    else shelves.push({ starts: section.id === ALONE ? [] : [section], cards: [] });
    for (const card of cards) {
      if (spanOf(shelves[shelves.length - 1].cards) + card.span > columns) shelves.push({ starts: [], cards: [] });
      shelves[shelves.length - 1].cards.push(card);
    }
  }
  return shelves;
}

/** Every size is known without drawing anything, so scrolling never jumps. With `fillsRows`, cards grow to fill a row. */
export function gridRows(
  sections: readonly Section[],
  width: number,
  { columns, fillsRows = false, tallest = Infinity }: { columns: number; fillsRows?: boolean; tallest?: number },
  tilesOf: TilesOf,
): GridRow[] {
  const pitch = (width + GAP) / columns;
  const shelves = shelvesOf(sections, columns, (panel) => {
    const tiles = tilesOf(panel);
    if (!tiles && fillsRows && isNumber(panel) && pitch / 2 - GAP >= NUMBER_CARD.width) return 0.5;
    const wanted = tiles ? Math.ceil((tiles.count * tiles.size.width + CARD_CHROME.width + GAP) / pitch) : 1;
    return Math.max(1, Math.min(columns, wanted));
  });
  const fullest = fillsRows ? shelves.reduce((most, { cards }) => Math.max(most, spanOf(cards)), 1) : columns;
  const narrowest = (width + GAP) / fullest;
  const chartHeight = Math.round(
    Math.min(tallest, Math.max(270, Math.min(460, 0.56 * narrowest, 220 + 0.17 * narrowest))),
  );
  return shelves.map(({ starts, cards }) => {
    const mostGrowth = !fillsRows
      ? 1
      : cards.every(({ panel }) => tilesOf(panel) || isNumber(panel))
        ? MAX_TILED_GROWTH
        : Infinity;
    const unit = pitch * Math.min(mostGrowth, columns / spanOf(cards));
    let used = 0;
    const cells = cards.map(({ section, panel, span }) => {
      const left = Math.round(used * unit);
      return { section, panel, left, width: Math.round((used += span) * unit - GAP) - left };
    });
    const lefts = starts.map((section) => cells.find((cell) => cell.section === section)?.left ?? 0);
    const headings = starts.map((section, at) => ({
      section,
      left: lefts[at],
      width: (lefts[at + 1] ?? width + GAP) - GAP - lefts[at],
    }));
    const heights = cells.map(({ panel, width }) => {
      const tiles = tilesOf(panel);
      return (
        GAP + (tiles ? tiledHeight(width, tiles.count, tiles.size) : isNumber(panel) ? NUMBER_CARD.height : chartHeight)
      );
    });
    return { headings, cells, height: (starts.length > 0 ? HEADING_HEIGHT : 0) + Math.max(0, ...heights) };
  });
}

function tiledHeight(cardWidth: number, count: number, size: TileSize): number {
  const width = cardWidth - CARD_CHROME.width;
  const columns = tileColumns(width, count, size);
  const rows = Math.max(1, Math.min(size.maxRows, Math.ceil(count / columns)));
  return CARD_CHROME.height + rows * tileHeight(width / columns, size);
}
