import { compareValues } from '../../model/natural-order';
import { searchPattern } from '../text/search';
import { formatCell, type RunsColumn } from './run-columns';
import { type Cell, isOrdered, type RunRow, type Value } from './run-rows';

// Filters the table of runs: by typed terms such as `lr<0.01 optimizer=adam wide`, by ranges brushed on an axis, or to
// the best few rows.

type Test = (row: RunRow) => boolean;

/** By column id, the least and the greatest value to keep. */
type Brushes = Record<string, [Value, Value]>;

interface Best {
  column: string;
  count: number;
  isGreatest: boolean;
}

const TERM = /("[^"]*"|[^\s<>=!]+)\s*(<=|>=|!=|==|=|<|>)\s*("[^"]*"|\S*)|"[^"]*"|\S+/g;
const ORDERS: Record<string, (order: number) => boolean> = {
  '<': (order) => order < 0,
  '<=': (order) => order <= 0,
  '>': (order) => order > 0,
  '>=': (order) => order >= 0,
};

const unquoted = (text: string): string => text.replace(/^"(.*)"$/s, '$1').toLowerCase();

function cellTest(column: RunsColumn, operator: string, text: string): (cell: Cell) => boolean {
  const number = Number(text);
  // A value that was logged in 32 bits is not the double that its digits give.
  const isEqual = (cell: Cell): boolean =>
    typeof cell === 'number' && !Number.isNaN(number)
      ? cell === number || cell === Math.fround(number)
      : cell !== undefined && String(cell).toLowerCase() === text;
  const holds = ORDERS[operator];
  // What is copied from the table has only the digits that it shows.
  const isShownSo = (cell: Cell): boolean => {
    const shown = typeof cell === 'number' ? formatCell(column, cell).toLowerCase() : undefined;
    return shown === text || Number(shown) === number;
  };
  if (!holds) return (cell) => (isEqual(cell) || isShownSo(cell)) === (operator !== '!=');
  return (cell) => typeof cell === 'number' && holds(isEqual(cell) ? 0 : cell - number);
}

function columnNamed(name: string, columns: readonly RunsColumn[]): RunsColumn | undefined {
  return columns.find((each) => [each.name, each.title, each.id].some((own) => own.toLowerCase() === unquoted(name)));
}

/**
 * Every term must hold. One compares a column with a value, as `lr<0.01` does; any other is looked for in the row's
 * text.
 */
export function rowTest(filter: string, columns: readonly RunsColumn[], labelOf: (run: string) => string): Test {
  const worded = columns.filter(({ cells }) => cells.some((cell) => typeof cell === 'string'));
  const tests = [...filter.matchAll(TERM)].map(([term, left, operator, right]): Test => {
    const column = left === undefined ? undefined : columnNamed(left, columns);
    if (column) {
      const holds = cellTest(column, operator, unquoted(right));
      // With no value yet, it is still being typed.
      return ({ index }) => right === '' || holds(column.cells[index]);
    }
    const words = searchPattern(unquoted(term));
    const has = (cell: Cell): boolean => typeof cell === 'string' && cell.search(words) >= 0;
    return ({ index, id, name }) => has(name) || has(labelOf(id)) || worded.some(({ cells }) => has(cells[index]));
  });
  return (row) => tests.every((test) => test(row));
}

/**
 * Why a comparison can keep no row, in a sentence. `isText` says whether a row holds a term as it stands, as a run's
 * name may, and `tags` are the scalars that could be columns.
 */
export function rowFilterProblem(
  filter: string,
  columns: readonly RunsColumn[],
  isText: (term: string) => boolean,
  tags: readonly string[],
): string | undefined {
  for (const [term, left, operator, right] of filter.matchAll(TERM)) {
    if (left === undefined) continue;
    const [column, name] = [columnNamed(left, columns), unquoted(left)];
    if (!column && !isText(term)) {
      const tag = tags.find((each) => each.toLowerCase() === name);
      if (tag !== undefined) return `${tag} is not a column yet. Add it under Columns.`;
      const similar = columns.find((each) => each.name.toLowerCase().includes(name));
      return `No column is named “${left.replaceAll('"', '')}”.${similar ? ` Did you mean ${similar.name}?` : ''}`;
    }
    if (!column || !ORDERS[operator] || right === '') continue;
    if (Number.isNaN(Number(unquoted(right)))) return `${operator} takes a number, and “${right}” is none.`;
    if (!column.cells.some((cell) => typeof cell === 'number'))
      return `${column.title} holds no numbers. Compare it by = or !=.`;
  }
  return undefined;
}

/** A brush or a choice of the best on a column that these logs lack does nothing. */
export function brushed(rows: RunRow[], columns: readonly RunsColumn[], brushes: Brushes | undefined): RunRow[] {
  return columns.reduce((kept, { id, cells }) => {
    const brush = brushes?.[id];
    if (!brush) return kept;
    const isInside = (cell: Cell): boolean =>
      isOrdered(cell) && compareValues(cell, brush[0]) >= 0 && compareValues(cell, brush[1]) <= 0;
    return kept.filter(({ index }) => isInside(cells[index]));
  }, rows);
}

/** Best first. A run with no finite value is never among the best. */
export function bestOf(rows: RunRow[], columns: readonly RunsColumn[], best: Best | undefined): RunRow[] {
  const column = columns.find(({ id }) => id === best?.column);
  if (!best || !column) return rows;
  const valueOf = ({ index }: RunRow): number => column.cells[index] as number;
  return rows
    .filter((row) => Number.isFinite(valueOf(row)))
    .sort((a, b) => (best.isGreatest ? -1 : 1) * (valueOf(a) - valueOf(b)))
    .slice(0, best.count);
}
