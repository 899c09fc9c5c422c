import { coloringOf, holdsClasses } from '../../analysis/embeddings/coloring';
import { cellsIn, type EmbeddingMetadata } from '../../format/decode/embedding-metadata';
import type { EmbeddingLabels } from '../../protocol/embeddings';

const SAMPLED_LINES = 2000;
const NAME_LENGTH = 60;
const CLASS_COLUMN = /label|class|cluster|categor|target/i;

/** By point. Empty where there is no such column. */
export function cellsOfColumn({ columns, lines }: EmbeddingMetadata, column: string | undefined): string[] {
  const at = columns.indexOf(column ?? '');
  return at < 0 ? [] : lines.map((line) => cellsIn(line, at + 1)[at] ?? '');
}

/** What the columns hold, judged by some of the lines. The golden ratio picks them, so that no period hides a class. */
function kindsOf({ columns, lines }: EmbeddingMetadata): ('constant' | 'classes' | 'numbers' | 'names')[] {
  const some =
    lines.length <= SAMPLED_LINES
      ? lines
      : Array.from({ length: SAMPLED_LINES }, (_, at) => lines[Math.floor(((at * 0.618034) % 1) * lines.length)]);
  const rows = some.map((line) => cellsIn(line));
  return columns.map((_, at) => {
    const cells = rows.map((row) => row[at] ?? '');
    if (new Set(cells).size < 2) return 'constant';
    if (holdsClasses(cells)) return 'classes';
    return cells.some((cell) => Number.isNaN(Number(cell))) ? 'names' : 'numbers';
  });
}

/** The column to colour by, or empty. */
export function likeliestColumn(metadata: EmbeddingMetadata): string {
  const [{ columns }, kinds] = [metadata, kindsOf(metadata)];
  const classes = columns.filter((_, at) => kinds[at] === 'classes');
  const lone = columns.length === 1 && kinds[0] !== 'names' ? columns[0] : '';
  return classes.find((column) => CLASS_COLUMN.test(column)) ?? classes[0] ?? lone;
}

/** Names and colours for embeddings that stand side by side. A class has the colour that it has in `anchor`. */
export function labelsOf(all: EmbeddingMetadata[], anchor: EmbeddingMetadata, wanted?: string): EmbeddingLabels {
  const columns = [...new Set(all.flatMap((metadata) => metadata.columns))];
  const isKnown = wanted === '' || columns.includes(wanted ?? '');
  const likeliest = (): string | undefined =>
    [anchor, ...all].map(likeliestColumn).find((one) => columns.includes(one));
  const column = (isKnown ? wanted : likeliest()) ?? '';
  // The points of a run that lacks the column are counted as without a value.
  const cells = all.map((metadata) =>
    metadata.columns.includes(column) ? cellsOfColumn(metadata, column) : metadata.lines.map(() => ''),
  );
  const coloring = column === '' ? undefined : coloringOf(cells.flat(), cellsOfColumn(anchor, column));
  let start = 0;
  const each = all.map((metadata, at) => {
    const naming = metadata.columns[kindsOf(metadata).indexOf('names')];
    const names = cellsOfColumn(metadata, naming ?? (likeliestColumn(metadata) || metadata.columns[0]));
    return {
      names: names.map((name) => name.slice(0, NAME_LENGTH)),
      problems: metadata.problems,
      areDistinct: naming !== undefined,
      codes: coloring?.codes.slice(start, (start += cells[at].length)) ?? new Uint8Array(),
    };
  });
  return { columns, column, legend: coloring?.legend, each };
}

/** The points with the text in a cell, in any case: first those where it is the whole cell. `#12` is point 12. */
export function matchesIn({ lines }: EmbeddingMetadata, search: string): Uint32Array {
  const wanted = search.trim().toLowerCase();
  const [whole, partly]: number[][] = [/^#\d{1,9}$/.test(wanted) ? [Number(wanted.slice(1))] : [], []];
  lines.forEach((line, point) => {
    const lower = line.toLowerCase();
    if (lower.includes(wanted)) (cellsIn(lower).includes(wanted) ? whole : partly).push(point);
  });
  return Uint32Array.from(new Set([...whole, ...partly]));
}
