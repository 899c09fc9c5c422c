import { type Aligned, originOf } from '../../analysis/series/align';
import { lowerBound } from '../../model/columns';
import type { BandMember, Reading } from '../../protocol/charts';
import type { Trace } from './traces';

// Bands and differences put all runs on one grid of steps. Where runs log at different steps, the value in a cell may
// have been logged at another. A hover uses these functions to say at which.

function xOfRow({ x, rows, inexact }: Aligned, row: number, cell: number): number {
  return (inexact && originOf(inexact[row], x, cell, rows[row][cell])) ?? x[cell];
}

export function readBand({ aligned, runs, area }: NonNullable<Trace['band']>, cell: number): Reading['band'] {
  const { x, rows, envelope, inexact = [] } = aligned;
  const present = runs.flatMap((run, row): BandMember[] =>
    Number.isFinite(rows[row][cell]) ? [{ run, value: rows[row][cell], x: xOfRow(aligned, row, cell) }] : [],
  );
  if (present.length === 0) return undefined;
  // Shading from min to max also reaches the points between two grid points.
  const atEdge = (edge: 'low' | 'high', member: BandMember): BandMember => {
    const value = area[edge][cell];
    if (value === member.value || value !== envelope?.[edge][cell]) return member;
    const origins = inexact.map((curve) => originOf(curve, x, cell, value));
    const row = origins.findIndex((origin) => origin !== undefined);
    return row < 0 ? member : { run: runs[row], value, x: origins[row] ?? x[cell] };
  };
  const lowest = present.reduce((a, b) => (b.value < a.value ? b : a));
  const highest = present.reduce((a, b) => (b.value > a.value ? b : a));
  const xs = present.map((member) => member.x).filter((own) => own !== x[cell]);
  xs.sort((a, b) => a - b);
  return {
    low: area.low[cell],
    high: area.high[cell],
    runs: present.length,
    of: runs.length,
    lowest: atEdge('low', lowest),
    highest: atEdge('high', highest),
    nearby: xs.length > 0 ? { runs: xs.length, range: [xs[0], xs[xs.length - 1]] } : undefined,
  };
}

export function readDifference(
  { aligned, row, referenceRow }: NonNullable<Trace['difference']>,
  x: number,
): Reading['difference'] {
  const cell = lowerBound(aligned.x, x);
  return {
    x: xOfRow(aligned, row, cell),
    referenceX: referenceRow === undefined ? x : xOfRow(aligned, referenceRow, cell),
  };
}
