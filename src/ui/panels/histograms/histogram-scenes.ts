import { formatNumber, type Unit } from '../../../analysis/format-number';
import { drawableRange, type Range, type Scale, unionOf } from '../../../analysis/series/scale';
import type { HistogramQuery, HistogramReply, RunHistograms } from '../../../protocol/items';
import type { Theme } from '../../../store/theme';
import type { Size } from '../../hooks/use-size';
import { INKS } from '../../plot/colors';
import {
  type Axis,
  type Geometry,
  geometryOf,
  padded,
  plotHeightOf,
  type Scene,
  type Shape,
  xPixelOn,
  xTickCount,
  yPixelOn,
  yTickCount,
} from '../../plot/scene';
import { ticksOn } from '../../plot/ticks';

interface HistogramLook {
  theme: Theme;
  colorOf(run: string): string;
  dashOf(histograms: RunHistograms): readonly number[] | undefined;
}

/** Draws `own`, on axes that suit every run of the reply. */
type SceneOf = (reply: HistogramReply, own: RunHistograms[], look: HistogramLook, size: Size) => Scene;

/** The share of the height that the tallest ridge rises above its base. */
const RIDGE_RISE = 0.3;
const LABEL_PITCH = 22;

const linear = (range: Range): Scale => ({ range, isLog: false });
const axisOf = (scale: Scale, count: number, title: string, unit?: Unit): Axis => ({
  scale,
  title,
  ticks: ticksOn(scale, count, unit),
});
const stepTitleOf = ({ isOrdinal }: HistogramReply): string => (isOrdinal ? 'Order written' : 'Step');

/** A ridge's base, as a share of the plot's height: the first at the back, the last at the front. */
export const baseOfRidge = (index: number, count: number): number =>
  count > 1 ? (1 - RIDGE_RISE) * (1 - index / (count - 1)) : 0;

const ridgeline: SceneOf = (reply, [{ run, ridges }], { theme, colorOf }, size) => {
  const pitch = Math.ceil((ridges.length * LABEL_PITCH) / ((1 - RIDGE_RISE) * plotHeightOf(size)));
  const ticks = ridges
    .map(({ x }, index) => ({ at: baseOfRidge(index, ridges.length), label: shortStep(x) }))
    .reverse()
    .filter((_, index) => index % pitch === 0);
  const geometry = geometryOf(
    size,
    {
      x: axisOf(linear(reply.valueRange), xTickCount(size), 'Value'),
      y: { scale: linear([0, 1]), ticks, title: stepTitleOf(reply) },
    },
    false,
  );
  const { left, top, width, height } = geometry.plot;
  // A very narrow histogram, such as a bias that starts at zero, has a huge peak. The scale is capped at three times
  // the median peak, so that the others are not flattened.
  const peaks = reply.runs
    .flatMap((each) => each.ridges.map(({ densities }) => Math.max(...densities)))
    .filter(Number.isFinite)
    .sort((a, b) => a - b);
  const tallest = Math.min(peaks.at(-1) ?? 1, 3 * peaks[peaks.length >> 1] || Infinity) || 1;
  const rise = (ridges.length > 1 ? RIDGE_RISE : 1) * height;
  const color = colorOf(run);
  const shapes = ridges.flatMap(({ densities, isCurrent }, index): Shape[] => {
    const base = top + (1 - baseOfRidge(index, ridges.length)) * height;
    const crest = [...densities].flatMap((density, bin) => [
      left + ((bin + 0.5) / densities.length) * width,
      Math.max(top, base - (rise * (density || 0)) / tallest),
    ]);
    const points = Float32Array.from([left, base, ...crest, left + width, base]);
    return [
      { kind: 'fill', points, color: INKS[theme].surface, alpha: 0.75 },
      { kind: 'fill', points, color, alpha: isCurrent ? 0.6 : 0.12 + (0.2 * index) / ridges.length },
      { kind: 'line', points, color, alpha: isCurrent ? 1 : 0.6, width: isCurrent ? 1.6 : 0.8 },
    ];
  });
  return { geometry, shapes };
};

function shortStep(step: number): string {
  return Math.abs(step) >= 1e6
    ? `${formatNumber(step / 1e6, 3)}M`
    : Math.abs(step) >= 1e4
      ? `${formatNumber(step / 1e3, 3)}k`
      : String(step);
}

const bands: SceneOf = (reply, [{ run, x, percentiles }], { colorOf }, size) => {
  const steps = drawableRange(unionOf(reply.runs.map((each): Range => [each.x[0], each.x[each.x.length - 1]])), false);
  const geometry = geometryOf(size, {
    x: axisOf(linear(steps), xTickCount(size), stepTitleOf(reply), 'count'),
    y: axisOf(padded(linear(reply.valueRange)), yTickCount(size), 'Value'),
  });
  const [xOf, yOf] = [xPixelOn(geometry), yPixelOn(geometry, geometry.y)];
  const drawable = [...x.keys()].filter((index) => Number.isFinite(percentiles[0][index]));
  const offsets = drawable.length === 1 ? [-6, 6] : [0];
  const along = (column: number): number[][] =>
    drawable.flatMap((index) => offsets.map((offset) => [xOf(x[index]) + offset, yOf(percentiles[column][index])]));
  const middle = percentiles.length >> 1;
  const color = colorOf(run);
  const areas = Array.from({ length: middle }, (_, column): Shape => {
    const points = Float32Array.from([...along(column), ...along(2 * middle - column).reverse()].flat());
    return { kind: 'fill', points, color, alpha: 0.17 };
  });
  return {
    geometry,
    shapes: [...areas, { kind: 'line', points: Float32Array.from(along(middle).flat()), color, alpha: 1, width: 1.5 }],
  };
};

const bars: SceneOf = (reply, own, { colorOf, dashOf }, size) => {
  const all = reply.runs.flatMap((each) => each.bars);
  const tallest = all.reduce((most, { density }) => Math.max(most, density), 0) || 1;
  const values = unionOf([reply.valueRange, ...all.map(({ left, right }): Range => [left, right])]);
  const geometry = geometryOf(size, {
    x: axisOf(padded(linear(values), 0.02), xTickCount(size), 'Value'),
    y: axisOf(linear([0, 1.05 * tallest]), yTickCount(size), 'Density'),
  });
  const shapes = own.flatMap((each): Shape[] => {
    const ink = { color: colorOf(each.run), owner: { run: each.run }, points: outlineOf(each, geometry) };
    const outline: Shape = {
      ...ink,
      kind: 'line',
      dash: dashOf(each),
      width: own.length > 16 ? 1 : 1.3,
      alpha: own.length > 16 ? 0.5 : 1,
    };
    return own.length > 8 ? [outline] : [{ ...ink, kind: 'fill', alpha: own.length > 1 ? 0.1 : 0.4 }, outline];
  });
  return { geometry, shapes };
};

function outlineOf({ bars }: RunHistograms, geometry: Geometry): Float32Array {
  const [xOf, yOf] = [xPixelOn(geometry), yPixelOn(geometry, geometry.y)];
  const points = bars.flatMap(({ left, right, density }, index) => {
    const end = Math.min(right, bars[index + 1]?.left ?? Infinity);
    const rises = index === 0 || bars[index - 1].right < left;
    const falls = index === bars.length - 1 || right < bars[index + 1].left;
    return [
      ...(rises ? [xOf(left), yOf(0)] : []),
      xOf(left),
      yOf(density),
      xOf(end),
      yOf(density),
      ...(falls ? [xOf(end), yOf(0)] : []),
    ];
  });
  return Float32Array.from(points);
}

export const HISTOGRAM_SCENES: Record<HistogramQuery['view'], SceneOf> = { ridgeline, bands, bars };
