import { compareText } from '../../model/natural-order';
import type { RankTrace } from './cycles';

export type TableKind = 'operators' | 'kernels';

/** Figures are for one step, and are the mean over the ranks unless they say otherwise. */
export interface TableRow {
  name: string;
  calls: number;
  selfUs: number;
  totalUs: number;
  /** Of the own time. A rank that never calls it has 0. */
  leastUs: number;
  mostUs: number;
  mostRank: number;
  /** The own time in what it is compared with. */
  otherUs?: number;
}

/** The greatest own time first. */
export function tableOf(kind: TableKind, traces: readonly RankTrace[], others?: readonly RankTrace[]): TableRow[] {
  const rows = rowsOf(kind, traces);
  if (others) {
    const theirs = rowsOf(kind, others);
    for (const name of theirs.keys()) if (!rows.has(name)) rows.set(name, { ...blank(name), leastUs: 0 });
    for (const row of rows.values()) row.otherUs = theirs.get(row.name)?.selfUs ?? 0;
  }
  return [...rows.values()].sort((a, b) => b.selfUs - a.selfUs || compareText(a.name, b.name));
}

const blank = (name: string): TableRow => ({
  name,
  calls: 0,
  selfUs: 0,
  totalUs: 0,
  leastUs: Infinity,
  mostUs: 0,
  mostRank: -1,
});

function rowsOf(kind: TableKind, traces: readonly RankTrace[]): Map<string, TableRow> {
  const [rows, callers] = [new Map<string, TableRow>(), new Map<string, number>()];
  for (const { rank, summary } of traces) {
    const share = 1 / summary.steps.length / traces.length;
    for (const { name, calls, selfUs, totalUs } of summary[kind]) {
      const [row, ownUs] = [rows.get(name) ?? blank(name), selfUs / summary.steps.length];
      rows.set(name, row);
      callers.set(name, (callers.get(name) ?? 0) + 1);
      row.calls += share * calls;
      row.selfUs += share * selfUs;
      row.totalUs += share * totalUs;
      row.leastUs = Math.min(row.leastUs, ownUs);
      if (ownUs > row.mostUs || row.mostRank < 0) [row.mostUs, row.mostRank] = [ownUs, rank];
    }
  }
  for (const row of rows.values()) if (callers.get(row.name) !== traces.length) row.leastUs = 0;
  return rows;
}
