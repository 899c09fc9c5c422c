import { LIMITS } from '../limits';

// An embedding's metadata: a line per point, with tabs between its cells and no quoting.

export interface EmbeddingMetadata {
  columns: string[];
  /** By point. They are split when asked for, since most cells are never shown. */
  lines: string[];
  problems: string[];
}

export const NO_METADATA: EmbeddingMetadata = { columns: [], lines: [], problems: [] };

const counted = (count: number): string => count.toLocaleString('en-US');

/**
 * By TensorBoard's rule blank lines are skipped, and the first line is a header if it has a tab. Writers break both
 * halves of that, so where another reading gives exactly a line per point, that one is taken.
 */
export function parseMetadata(text: string, points: number): EmbeddingMetadata {
  const maxLines = 2 * LIMITS.embeddingPoints + 2;
  const all = text.split(text.includes('\n') ? /\r?\n/ : '\r', maxLines);
  const isWhole = all.length < maxLines;
  if (all.at(-1) === '') all.pop();
  const filled = all.filter((line) => line.trim() !== '');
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
    const counts = `${counted(lines.length - headers)} labels for ${counted(points)} points`;
    problems.push(`It has ${counts}. They are given out in order, so they may be on the wrong points.`);
  }
  if (headers > usualHeaders)
    problems.push(`It has one line more than there are points, so “${lines[0].slice(0, 24)}” is taken as a header.`);
  if (headers < usualHeaders) problems.push('It has a line for each point, so its first is taken as no header.');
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

/** An empty cell is a missing value. */
export function cellsIn(line = '', most: number = LIMITS.embeddingColumns): string[] {
  return line.split('\t', most).map((cell) => cell.trim());
}
