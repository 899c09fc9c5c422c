import { compareNatural } from '../../model/natural-order';

/** What the points' colours stand for. */
export type Legend =
  /** A code is an index into `classes`. One that only another step has keeps its place, with a count of 0. */
  | { kind: 'classes'; classes: { name: string; count: number }[]; others: number; missing: number }
  /** A code is a share of the way from `low` to `high`, in steps of `1 / RAMP_END`. */
  | { kind: 'numbers'; low: number; high: number; missing: number };

export interface Coloring {
  legend: Legend;
  /** By point. */
  codes: Uint8Array;
}

export const RAMP_END = 254;
/** The code of a point that has no value, or one too rare for a colour of its own. */
export const UNCOLORED = 255;
const MAX_CLASSES = 200;
/** So few whole numbers are classes, however few the points. */
const FEW_NUMBERS = 10;

function countsOf(cells: readonly string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const cell of cells) if (cell !== '') counts.set(cell, (counts.get(cell) ?? 0) + 1);
  return counts;
}

/** Whether the cells sort the points into groups, and do not name each. */
export function holdsClasses(cells: readonly string[]): boolean {
  const { size } = countsOf(cells);
  return size >= 2 && size <= Math.min(MAX_CLASSES, cells.length / 2);
}

/** `otherCells` are the same column's at another step, so that a class has one colour at both. */
export function coloringOf(cells: readonly string[], otherCells: readonly string[] = []): Coloring {
  const counts = countsOf(cells);
  const missing = cells.filter((cell) => cell === '').length;
  const values = [...counts.keys()].filter((cell) => !/^[+-]?(nan|inf)$/i.test(cell)).map(Number);
  const areNumbers = values.length > 0 && values.every(Number.isFinite);
  const areClassIds = values.every(Number.isInteger) && (counts.size <= FEW_NUMBERS || holdsClasses(cells));
  if (areNumbers && !areClassIds) return rampOf(cells, values);

  const commonest = [...counts].sort(([, a], [, b]) => b - a).slice(0, MAX_CLASSES);
  const own = commonest.map(([name]) => name);
  const shared = new Set([...own, ...countsOf(otherCells).keys()]);
  const names = (shared.size <= MAX_CLASSES ? [...shared] : own).sort(compareNatural);
  const codeOf = new Map(names.map((name, code) => [name, code]));
  const classes = names.map((name) => ({ name, count: counts.get(name) ?? 0 }));
  const others = cells.length - missing - classes.reduce((sum, { count }) => sum + count, 0);
  const codes = Uint8Array.from(cells, (cell) => codeOf.get(cell) ?? UNCOLORED);
  return { legend: { kind: 'classes', classes, others, missing }, codes };
}

function rampOf(cells: readonly string[], values: number[]): Coloring {
  const [low, high] = [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
  const codes = Uint8Array.from(cells, (cell) => {
    const value = cell === '' ? NaN : Number(cell);
    return Number.isFinite(value)
      ? Math.round(RAMP_END * ((value / 2 - low / 2) / (high / 2 - low / 2 || 1)))
      : UNCOLORED;
  });
  return { legend: { kind: 'numbers', low, high, missing: codes.filter((code) => code === UNCOLORED).length }, codes };
}
