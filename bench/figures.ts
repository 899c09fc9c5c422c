import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

export const median = (values: number[]): number => {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
};

const rounded = (value: number) =>
  Math.abs(value) >= 100 ? Math.round(value).toLocaleString('en-US') : Number(value.toPrecision(2));

/** The median, with the least and the greatest. */
export function spread(values: number[], unit: string): string {
  if (values.length === 0) return '';
  return `${rounded(median(values))} ${unit}${values.length > 1 ? ` (${rounded(Math.min(...values))}–${rounded(Math.max(...values))})` : ''}`;
}

const verdict = (value: number, target?: number): string =>
  target === undefined ? '' : value <= target ? ` (target ${target})` : ` (MISSES ${target})`;

/** As `spread`, and whether the median is at most the target. */
export const against = (values: number[], unit: string, target?: number): string =>
  spread(values, unit) + verdict(median(values), target);

export function ratio(ours: number[], theirs: number[], target?: number): string {
  if (ours.length === 0 || theirs.length === 0) return '';
  const value = median(ours) / median(theirs);
  return value.toFixed(2) + verdict(value, target);
}

export function printTable(title: string, heads: string[], rows: (string | number)[][]): void {
  const widths = heads.map((head, column) => Math.max(head.length, ...rows.map((row) => String(row[column]).length)));
  const line = (cells) => `| ${cells.map((cell, column) => String(cell).padEnd(widths[column])).join(' | ')} |`;
  console.log(
    ['', `## ${title}`, '', line(heads), line(widths.map((width) => '-'.repeat(width))), ...rows.map(line)].join('\n'),
  );
}

/** The resident memory of some processes together, in MB. */
export function residentMb(pids: number[]): number {
  const kilobytes = execFileSync('ps', ['-o', 'rss=', '-p', pids.join(',')], { encoding: 'utf8' })
    .trim()
    .split(/\s+/);
  return (kilobytes.reduce((sum, each) => sum + Number(each), 0) * 1024) / 1e6;
}

/** The most that a running process has held, in MB. Only Linux keeps that, so elsewhere it is what it holds now. */
export function peakResidentMb(pid: number): number {
  const status = `/proc/${pid}/status`;
  if (!existsSync(status)) return residentMb([pid]);
  return (Number(/VmHWM:\s*(\d+)/.exec(readFileSync(status, 'utf8'))[1]) * 1024) / 1e6;
}
