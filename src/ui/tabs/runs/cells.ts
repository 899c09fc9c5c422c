import type { HparamValue } from '../../../format/decode/summary';

export type Value = HparamValue;
/** Undefined where a run has no such value. NaN is a value: it is what a diverged run logged. */
export type Cell = Value | undefined;

/** Whether a cell has a place in an order and on an axis. */
export const isOrdered = (cell: Cell): cell is Value =>
  cell !== undefined && (typeof cell !== 'number' || Number.isFinite(cell));
