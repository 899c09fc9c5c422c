import type { HparamValue } from '../../format/decode/summary';
import type { RunEntry } from '../../model/catalog';
import { groupBy } from '../../model/multimap';

export type Value = HparamValue;
/** Undefined where a run has no such value. NaN is a value: it is what a diverged run logged. */
export type Cell = Value | undefined;

/** Whether a cell has a place in an order and on an axis. */
export const isOrdered = (cell: Cell): cell is Value =>
  cell !== undefined && (typeof cell !== 'number' || Number.isFinite(cell));

export interface RunRow {
  /** Its place in every column's cells. */
  index: number;
  /** The run's, or the job's. */
  id: string;
  name: string;
  /** One run, or the ranks of a job, lowest first. */
  runs: RunEntry[];
  isJob: boolean;
}

/** A row per run, or per job where there are ranks. */
export function runRows(runs: readonly RunEntry[]): RunRow[] {
  return [...groupBy(runs, (run) => run.group?.id ?? run).values()].map((own, index) => ({
    index,
    id: (own[0].group ?? own[0]).id,
    name: (own[0].group ?? own[0]).name,
    runs: own.sort((a, b) => (a.rank ?? 0) - (b.rank ?? 0)),
    isJob: own[0].group !== undefined,
  }));
}

export const runIdsOf = (rows: readonly RunRow[]): string[] => rows.flatMap(({ runs }) => runs.map(({ id }) => id));
