import { parseJson } from '../../format/bytes';

// Cuts a logged text into blocks, so that the page can show a text of megabytes by rendering only the blocks on screen.

/** A piece of a logged text, small enough to be parsed and laid out within a frame. */
export interface Block {
  /** The text of `table` and `raw-table` is its rows as JSON: one string crosses threads far quicker than many. */
  kind: 'markdown' | 'plain' | 'table' | 'raw-table' | 'caption' | 'same' | 'added' | 'removed';
  text: string;
  /** Roughly how many lines it takes. */
  lines: number;
  /** In an added or removed block, the words that changed. */
  changes?: [start: number, end: number][];
}

export interface LoggedText {
  shape: number[];
  cells: string[];
}

export const BLOCK_CHARACTERS = 5000;
/** What a block holds at most of line ends, or in Markdown of any characters that may become elements. */
const BLOCK_MARKS = 300;
const LINE_ENDS = /\n/g;
const MARKDOWN_MARKS = /[\n|*`[<>]/g;
const BLOCK_CELLS = 160;
const LINE_CHARACTERS = 80;
const FENCE = /^ {0,3}(`{3,}(?!.*`)|~{3,})/;
const TABLE_RULE = /^(?=.*\|)(?=.*-)[\s|:-]+$/;
/** A longer line is not carried into the next block. */
const MAX_CARRIED = 1000;

export const caption = (text: string): Block => ({ kind: 'caption', text, lines: 1 });

function blockOf(kind: Block['kind'], text: string): Block {
  const lines = text.split('\n').reduce((sum, line) => sum + (Math.ceil(line.length / LINE_CHARACTERS) || 1), 0);
  return { kind, text, lines };
}

/** Pieces that join to the text. Each ends at a blank line if it can, else at a line's end, else at a space. */
export function cut(text: string, marks = LINE_ENDS): string[] {
  const pieces: string[] = [];
  for (let start = 0; start < text.length;) {
    let piece = text.slice(start, start + BLOCK_CHARACTERS);
    piece = upToMarks(piece, marks);
    if (start + piece.length < text.length) piece = piece.slice(0, bestEndIn(piece));
    pieces.push(piece);
    start += piece.length;
  }
  return pieces;
}

function upToMarks(piece: string, marks: RegExp): string {
  let count = 0;
  for (const { index } of piece.matchAll(marks)) if (++count > BLOCK_MARKS) return piece.slice(0, index);
  return piece;
}

function bestEndIn(piece: string): number {
  for (const gap of ['\n\n', '\n', ' ']) {
    const at = piece.lastIndexOf(gap);
    if (at > (gap === '\n' ? 0 : piece.length / 2)) return at + gap.length;
  }
  return piece.length - Number(/[\ud800-\udbff]/.test(piece[piece.length - 1]));
}

export const plainBlocks = (text: string, kind: Block['kind'] = 'plain'): Block[] =>
  cut(text).map((piece) => blockOf(kind, piece));

/** Where a cut falls inside a code fence or a table, the next block opens it again. */
export function markdownBlocks(text: string): Block[] {
  let [fence, tableHead, previous] = ['', '', ''];
  return cut(text, MARKDOWN_MARKS).map((piece) => {
    const opening = fence ? `${fence}\n` : tableHead;
    for (const line of piece.replace(/\n$/, '').split('\n')) {
      const isShort = line.length <= MAX_CARRIED;
      const marks = isShort ? FENCE.exec(line)?.[1] : undefined;
      if (fence) fence = marks?.startsWith(fence) && line.trim() === marks ? '' : fence;
      else if (marks || !line.trim()) [fence, tableHead] = [marks ?? '', ''];
      else if (!tableHead && previous && isShort && TABLE_RULE.test(line)) tableHead = `${previous}\n${line}\n`;
      previous = isShort ? line : '';
    }
    return blockOf('markdown', opening + piece);
  });
}

/** JSON is shown as plain text, since Markdown would take away its indents, and turn its underscores into emphasis. */
function isJson(text: string): boolean {
  return /^\s*[[{]/.test(text) && parseJson(text) !== undefined;
}

/**
 * Code and YAML are shown as plain text too. Most of their lines are indented, and none is a fence or a table's row.
 */
function isIndented(text: string): boolean {
  const lines = text.slice(0, BLOCK_CHARACTERS).split('\n');
  const indented = lines.filter((line) => /^\s+(?![-*+] |\d+\. )[^\s<]/.test(line)).length;
  return indented > Math.max(3, lines.length / 2) && !lines.some((line) => FENCE.test(line) || line.includes('|'));
}

/** The 2-D slices of a tensor, each named by its leading indices if there are any. */
function slicesOf({ shape, cells }: LoggedText): { name: string; rows: string[][] }[] {
  const [height, width] = shape.length < 2 ? [cells.length, 1] : shape.slice(-2);
  const leading = shape.slice(0, -2);
  return Array.from({ length: cells.length / (height * width) || 0 }, (_, slice) => {
    const indices = leading.map(
      (size, axis) => Math.floor(slice / leading.slice(axis + 1).reduce((a, b) => a * b, 1)) % size,
    );
    const rows = Array.from({ length: height }, (_, row) => {
      const start = (slice * height + row) * width;
      return cells.slice(start, start + width);
    });
    return { name: leading.length > 0 ? `[${indices.join(', ')}]` : '', rows };
  });
}

function tableBlocks(rows: string[][], isRaw: boolean): Block[] {
  const blocks: Block[] = [];
  let held: string[][] = [];
  let characters = 0;
  const flush = (): void => {
    const lines = Math.ceil(1.4 * held.length + characters / LINE_CHARACTERS);
    if (held.length > 0) blocks.push({ kind: isRaw ? 'raw-table' : 'table', text: JSON.stringify(held), lines });
    [held, characters] = [[], 0];
  };
  for (const row of rows) {
    const own = row.reduce((sum, cell) => sum + cell.length, 0);
    if (characters + own > BLOCK_CHARACTERS || (held.length + 1) * row.length > BLOCK_CELLS) flush();
    if (own > BLOCK_CHARACTERS || row.length > BLOCK_CELLS) {
      // A row that no block holds is given cell under cell, or else as one long line.
      const cells = own / row.length > LINE_CHARACTERS ? row : [row.join('\t')];
      for (const cell of cells) blocks.push(...documentBlocks(cell, isRaw || cells !== row));
    } else {
      held.push(row);
      characters += own;
    }
  }
  flush();
  return blocks;
}

const documentBlocks = (text: string, isRaw: boolean): Block[] =>
  isRaw || isJson(text) || isIndented(text) ? plainBlocks(text) : markdownBlocks(text);

/** One cell is a document, and several are a table. */
export function blocksOf(text: LoggedText, isRaw: boolean): Block[] {
  if (text.cells.length === 1) return documentBlocks(text.cells[0], isRaw);
  return slicesOf(text).flatMap(({ name, rows }) => [...(name ? [caption(name)] : []), ...tableBlocks(rows, isRaw)]);
}

/** A tensor's rows as lines, with tabs between the cells. */
export function asWritten(text: LoggedText): string {
  return slicesOf(text)
    .map(({ rows }) => rows.map((row) => row.join('\t')).join('\n'))
    .join('\n\n');
}
