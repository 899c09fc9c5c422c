import type { HparamValue } from '../../format/summary';
import { compareNatural } from '../../model/natural-order';

export type Value = HparamValue;
/** Undefined where a run has no such value. NaN is a value: it is what a diverged run logged. */
export type Cell = Value | undefined;

/** Whether a cell has a place in an order and on an axis. */
export const isOrdered = (cell: Cell): cell is Value =>
  cell !== undefined && (typeof cell !== 'number' || Number.isFinite(cell));

/** Numbers come before text. */
export function compareValues(a: Value, b: Value): number {
  if (typeof a === 'number' && typeof b === 'number') return a - b;
  return Number(typeof b === 'number') - Number(typeof a === 'number') || compareNatural(String(a), String(b));
}
