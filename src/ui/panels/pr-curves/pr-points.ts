import type { PrCurve } from '../../../format/decode/summary';

/** The columns worth drawing. Where nothing is predicted positive, the written precision is a filler. */
export function drawnColumns({ truePositives, falsePositives, precision, recall }: PrCurve): number[] {
  // A writer that is handed precision and recall directly may leave every count at zero.
  const isCounted = (column: number): boolean => truePositives[column] + falsePositives[column] > 0;
  const columns = precision.map((_, column) => column);
  const last = columns.findLastIndex(
    columns.some(isCounted) ? isCounted : (column) => precision[column] > 0 || recall[column] > 0,
  );
  return columns.slice(0, last + 1).filter((column) => Number.isFinite(precision[column] + recall[column]));
}

export const thresholdOf = ({ precision }: PrCurve, column: number): number => column / (precision.length - 1) || 0;

/** Runs may have logged different numbers of thresholds. */
export const columnAt = ({ precision }: PrCurve, threshold: number): number =>
  Math.round(threshold * (precision.length - 1));
