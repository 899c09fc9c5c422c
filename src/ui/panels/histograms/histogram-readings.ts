import { formatCount, formatNumber } from '../../../analysis/format-number';
import { nearestIndex } from '../../../analysis/series/curve';
import { PERCENTILES } from '../../../analysis/series/histograms';
import {
  type Frame,
  type HistogramQuery,
  type HistogramReply,
  type RunHistograms,
  nameOfFrame,
} from '../../../protocol/items';
import { type Geometry, xValueAt } from '../../plot/scene';
import { baseOfRidge } from './histogram-scenes';

export interface HistogramReading {
  heading: string;
  rows: { label: string; run?: string; remark?: string; value: string }[];
  /** How many rows did not fit. */
  more?: number;
  /** What a click there chooses. */
  frame?: Frame;
}

type ReadingOf = (
  reply: HistogramReply,
  own: RunHistograms[],
  geometry: Geometry,
  x: number,
  y: number,
) => HistogramReading | undefined;

const MAX_ROWS = 10;

const ridgeline: ReadingOf = (_, [{ ridges }], geometry, x, y) => {
  const { left, top, width, height } = geometry.plot;
  const share = 1 - (y - top) / height;
  const ridge = ridges.find((_, index) => baseOfRidge(index, ridges.length) <= share) ?? ridges.at(-1);
  const density = ridge?.densities[Math.floor(((x - left) / width) * ridge.densities.length)];
  if (!ridge || density === undefined) return undefined;
  const rows = [
    { label: 'Value', value: formatNumber(xValueAt(geometry, x)) },
    { label: 'Density', value: formatNumber(density) },
  ];
  return { heading: nameOfFrame(ridge), rows, frame: ridge };
};

const bands: ReadingOf = ({ isOrdinal }, [{ x: steps, nths, percentiles, current }], geometry, x) => {
  const index = nearestIndex(steps, xValueAt(geometry, x));
  const own = { step: isOrdinal ? current.step : steps[index], nth: nths[index] };
  const nameOf = (percentile: number): string =>
    ({ 0: 'Min', 50: 'Median', 100: 'Max' })[percentile] ?? `${Math.round(percentile)}%`;
  const rows = PERCENTILES.map((percentile, column) => ({
    label: nameOf(percentile),
    value: formatNumber(percentiles[column][index]),
  }));
  return { heading: nameOfFrame(own), rows: rows.reverse(), frame: own };
};

const bars: ReadingOf = (_, own, geometry, x) => {
  const value = xValueAt(geometry, x);
  const hits = own.flatMap(({ run, bars, current }) =>
    bars
      .filter(({ left, right }) => left <= value && value < right)
      .slice(-1)
      .map((bar) => ({ run, step: nameOfFrame(current), ...bar })),
  );
  const isOneStep = hits.every(({ step }) => step === hits[0].step);
  const rows = hits
    .sort((a, b) => b.density - a.density)
    .slice(0, MAX_ROWS)
    .map(({ run, step, left, right, count, density }) => ({
      run,
      label: run,
      remark: isOneStep ? undefined : step,
      value: `${formatCount(count)} from ${formatNumber(left, 3)} to ${formatNumber(right, 3)} · density ${formatNumber(density, 3)}`,
    }));
  if (rows.length === 0) return undefined;
  const heading = `Value ${formatNumber(value)}${isOneStep ? ` at ${hits[0].step}` : ''}`;
  return { heading, rows, more: hits.length - rows.length };
};

export const HISTOGRAM_READINGS: Record<HistogramQuery['view'], ReadingOf> = { ridgeline, bands, bars };
