import {
  formatClock,
  formatCount,
  formatDuration,
  formatExact,
  formatNumber,
  type Unit,
} from '../../../analysis/format-number';
import type { Range } from '../../../analysis/series/scale';
import type { ChartReply, XAxis } from '../../../protocol/charts';

export const PLAIN_X_AXES = {
  step: { title: 'Step', unit: 'count' },
  relative: { title: 'Steps since start', unit: 'count' },
  elapsed: { title: 'Elapsed time', unit: 'duration' },
  running: { title: 'Running time', unit: 'duration' },
  clock: { title: 'Clock time', unit: 'clock' },
  index: { title: 'Point index', unit: 'count' },
} as const;

export function describeXAxis(axis: XAxis): { title: string; unit: Unit } {
  return axis.startsWith('tag:')
    ? { title: axis.slice('tag:'.length), unit: 'number' }
    : PLAIN_X_AXES[axis as keyof typeof PLAIN_X_AXES];
}

/**
 * The axis that a chart uses in place of the step: the order of points, or a unit such as samples. Usually undefined.
 */
export function ownAxisOf({ isOrdinal, stepUnit }: ChartReply): XAxis | undefined {
  if (isOrdinal) return 'index';
  return stepUnit === undefined ? undefined : `tag:${stepUnit[0].toUpperCase()}${stepUnit.slice(1)}`;
}

const FORMATS: Record<Unit, (x: number) => string> = {
  count: formatCount,
  duration: formatDuration,
  clock: formatClock,
  number: formatExact,
};

export const formatX = (axis: XAxis, x: number): string => FORMATS[describeXAxis(axis).unit](x);

/** The ends of a range, such as a zoom. They are no logged values, so not all their digits matter. */
export function formatRange(axis: XAxis, range: Range): string {
  return range.map((x) => (axis.startsWith('tag:') ? formatNumber(x) : formatX(axis, x))).join(' to ');
}
