import { LIMITS } from '../limits';

// An embedding's metadata: a line per point, with tabs between its cells. Quotes are part of a label, unless
// the whole file is quoted.

export interface EmbeddingMetadata {
  columns: string[];
  /** By point. They are split when asked for, since most cells are never shown. */
  lines: string[];
  problems: string[];
}

export const NO_METADATA: EmbeddingMetadata = { columns: [], lines: [], problems: [] };

const QUOTED = /^".*"$/s;

const counted = (count: number): string => count.toLocaleString('en-US');

/**
 * By TensorBoard's rule blank lines are skipped, and the first line is a header if it has a tab. Writers break both
 * halves of that, so where another reading gives exactly a line per point, that one is taken.
 */
export function parseMetadata(text: string, points: number): EmbeddingMetadata {
  const maxLines = 2 * LIMITS.embeddingPoints + 2;
  const written = text.split(text.includes('\n') ? /\r?\n/ : '\r', maxLines);
  const isWhole = written.length < maxLines;
  if (written.at(-1) === '') written.pop();
  const all = withoutQuotes(withoutLastTabs(written));
  const filled = all.filter(isFilled);
  const width = filled[0]?.split('\t', LIMITS.embeddingColumns + 1).length ?? 1;
  const usualHeaders = width > 1 ? 1 : 0;
  const readings = [usualHeaders, 1 - usualHeaders].flatMap((headers) => [
    { headers, lines: filled },
    { headers, lines: all },
  ]);
  const fitting = readings.find(({ headers, lines }) => lines.length - headers === points);
  const { headers, lines } = fitting ?? readings[0];

  const problems: string[] = [];
  if (!fitting && isWhole) {
    const count = Math.max(0, lines.length - headers);
    const counts = `${counted(count)} ${count === 1 ? 'label' : 'labels'} for ${counted(points)} points`;
    const risk = count > 0 ? ' They are given out in order, so they may be on the wrong points.' : '';
    problems.push(`It has ${counts}.${risk} Write a line per point, below one header at most.`);
  }
  if (headers > usualHeaders) {
    const cure = /[,;]/.test(lines[0])
      ? 'Put tabs between its columns.'
      : 'If it is a label, look for a line too many.';
    problems.push(
      `It has one line more than there are points, so “${lines[0].slice(0, 24)}” is taken as a header. ${cure}`,
    );
  }
  if (headers < usualHeaders)
    problems.push('It has a line for each point, so its first is taken as no header. Add one to name its columns.');
  const tooWide =
    width > LIMITS.embeddingColumns
      ? -1
      : all.findIndex((line) => line.trimEnd().split('\t', width + 1).length > width);
  if (tooWide >= 0 && fitting)
    problems.push(
      `Line ${counted(tooWide + 1)} has more cells than the first, so some may be in the wrong column. Take tabs out of its labels, or name every column.`,
    );
  const garbled = all.findIndex((line) => line.includes('\uFFFD'));
  if (garbled >= 0) problems.push(`Line ${counted(garbled + 1)} has characters that cannot be read. Save it as UTF-8.`);
  if (width > LIMITS.embeddingColumns) problems.push(`Only its first ${LIMITS.embeddingColumns} columns are used.`);
  const names = headers > 0 ? cellsIn(lines[0]) : width > 1 ? cellsIn(filled[0]).map(() => '') : ['label'];
  const taken = new Set<string>();
  const columns = names.map((name, at) => {
    let own = name || `column ${at + 1}`;
    while (taken.has(own)) own += ` (${at + 1})`;
    taken.add(own);
    return own;
  });
  return { columns, lines: lines.slice(headers, headers + Math.min(points, LIMITS.embeddingPoints)), problems };
}

const isFilled = (line: string): boolean => line.trim() !== '';

/** A loop that writes a tab after each cell makes no last column. */
function withoutLastTabs(lines: string[]): string[] {
  const allEndInOne = lines.every((line) => line.endsWith('\t') || !isFilled(line));
  return allEndInOne ? lines.map((line) => line.slice(0, -1)) : lines;
}

/** R and spreadsheets quote every text. That shows in a whole header, or in every line of a lone column. */
function withoutQuotes(lines: string[]): string[] {
  const filled = lines.filter(isFilled);
  const first = cellsIn(filled[0]);
  if (!(first.length > 1 ? first : filled).every((cell) => QUOTED.test(cell.trim()))) return lines;
  const plain = (cell: string): string => (QUOTED.test(cell) ? cell.slice(1, -1).replaceAll('""', '"') : cell);
  return lines.map((line) =>
    cellsIn(line, LIMITS.embeddingColumns + 1)
      .map(plain)
      .join('\t'),
  );
}

/** An empty cell is a missing value. */
export function cellsIn(line = '', most: number = LIMITS.embeddingColumns): string[] {
  return line.split('\t', most).map((cell) => cell.trim());
}
