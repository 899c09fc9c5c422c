import { formatNumber } from '../../../analysis/format-number';
import type { ChartReply, DrawnHeatmap } from '../../../protocol/charts';
import type { Size } from '../../hooks/use-size';
import { DIVERGING, hexOf, INKS, type Rgb, SEQUENTIAL } from '../../plot/colors';
import type { LegendItem, SceneWithLegend } from '../../plot/Legend';
import { type Axis, FONT_SIZE, type Geometry, geometryOf, plotHeightOf, type Rect, type Shape } from '../../plot/scene';
import type { Tick } from '../../plot/ticks';
import { shortNames } from '../../shell/export/shorten';
import type { ChartLook } from './chart-look';

// The heatmap mode: a row per run, and a column per slice of x. In a map's `values`, NaN is a cell without data, and
// Infinity is a cell where the log has NaN or infinity.

const CAPTION_HEIGHT = 16;
const LABEL_PITCH = FONT_SIZE + 3;
const SPECK_RADIUS = 3;
const SPECK_BEYOND = 1.5;
const MAX_SPECKS = 20;
const MAX_LABEL_LENGTH = 16;
const NON_FINITE: Record<ChartLook['theme'], Rgb> = { light: [20, 20, 24], dark: [255, 255, 255] };

/** A map per tag, one under the other: its top and height within the plot. */
function blockOf(plotHeight: number, index: number, count: number): { top: number; height: number } {
  const caption = count > 1 ? Math.min(CAPTION_HEIGHT, plotHeight / count / 2) : 0;
  return { top: (index * plotHeight) / count + caption, height: plotHeight / count - caption };
}

function rectOf({ plot }: Geometry, index: number, count: number): Rect {
  const { top, height } = blockOf(plot.height, index, count);
  return { left: plot.left, width: plot.width, top: plot.top + top, height };
}

export function heatmapScene(
  { heatmaps }: ChartReply,
  showsValues: boolean,
  look: ChartLook,
  size: Size,
  x: Axis,
): SceneWithLegend {
  const ticks = heatmaps.flatMap((map, index) =>
    rowTicks(map, look, plotHeightOf(size), blockOf(plotHeightOf(size), index, heatmaps.length)),
  );
  const geometry = geometryOf(size, { x, y: { scale: { range: [0, 1], isLog: false }, ticks, title: '' } }, false);
  const ramp = showsValues ? SEQUENTIAL : DIVERGING[look.theme];
  const { text, surface } = INKS[look.theme];
  const shapes = heatmaps.flatMap((map, index): Shape[] => {
    if (map.rows === 0) return [];
    const rect = rectOf(geometry, index, heatmaps.length);
    const raster: Shape = {
      kind: 'raster',
      rect,
      columns: map.columns,
      pixels: pixelsOf(map, ramp, NON_FINITE[look.theme]),
      color: text,
      alpha: 1,
    };
    const specks = showsValues ? [] : speckShapes(map, rect, ramp, NON_FINITE[look.theme]);
    if (heatmaps.length === 1) return [raster, ...specks];
    const span = !showsValues && isLevel(map) ? 'no differences' : endsOf(map, showsValues).join(' to ');
    const caption: Shape = {
      kind: 'text',
      text: `${look.names[map.series]}: ${span}`,
      x: rect.left,
      y: rect.top - 4,
      anchor: 'start',
      color: text,
      halo: surface,
      alpha: 1,
    };
    return [raster, ...specks, caption];
  });
  const [low, high] =
    heatmaps.length === 1 ? endsOf(heatmaps[0], showsValues) : showsValues ? ['low', 'high'] : ['below', 'above'];
  const entry = (label: string, rgb: Rgb): LegendItem => ({ label, color: hexOf(rgb), stands: {} });
  const scale = [entry(low, ramp(0)), ...(showsValues ? [] : [entry('the median', ramp(0.5))]), entry(high, ramp(1))];
  const legend = !showsValues && heatmaps.every(isLevel) ? [entry('No run differs from the median', ramp(0.5))] : scale;
  if (heatmaps.some(({ values }) => values.includes(Infinity)))
    legend.push(entry('NaN or infinity', NON_FINITE[look.theme]));
  return { scene: { geometry, shapes }, legend };
}

/** Labels for the two ends of the colour scale, with ≤ or ≥ where some cells lie beyond them. */
function endsOf(map: DrawnHeatmap, showsValues: boolean): string[] {
  const [min, max] = map.colorRange;
  const goesBelow = map.values.some((value) => value < min);
  const goesAbove = map.values.some((value) => value > max && value < Infinity);
  return [
    (goesBelow ? '≤ ' : '') + describeCell(map, min, showsValues),
    (goesAbove ? '≥ ' : '') + describeCell(map, max, showsValues),
  ];
}

/** Whether no run differs from the median, as when every rank logs the same learning rate. */
function isLevel({ values }: DrawnHeatmap): boolean {
  return values.includes(0) && values.every((value) => value === 0 || Number.isNaN(value));
}

export function describeCell({ isRatio }: DrawnHeatmap, value: number, showsValues: boolean): string {
  if (showsValues) return formatNumber(value, 3);
  // Replicas that differ in the sixth digit would otherwise all be "1×".
  if (isRatio && Math.abs(value) >= 0.1) return `${formatNumber(Math.exp(value), 2)}×`;
  const amount = isRatio ? `${formatNumber(100 * Math.expm1(value), 2)}%` : formatNumber(value, 3);
  return value > 0 ? `+${amount}` : amount;
}

function pixelsOf(
  { values, colorRange: [min, max] }: DrawnHeatmap,
  ramp: (share: number) => Rgb,
  nonFinite: Rgb,
): Uint8ClampedArray<ArrayBuffer> {
  const pixels = new Uint8ClampedArray(4 * values.length);
  for (let cell = 0; cell < values.length; cell++) {
    const value = values[cell];
    if (Number.isNaN(value)) continue;
    const rgb = value === Infinity ? nonFinite : ramp((value - min) / (max - min));
    for (let channel = 0; channel < 3; channel++) pixels[4 * cell + channel] = rgb[channel];
    pixels[4 * cell + 3] = 255;
  }
  return pixels;
}

/** Among hundreds of rows one cell is too small to see, so the few that are far off the scale get a dot. */
function speckShapes(
  { values, rows, columns, colorRange }: DrawnHeatmap,
  rect: Rect,
  ramp: (share: number) => Rgb,
  nonFinite: Rgb,
): Shape[] {
  const isFar = (cell: number): boolean => Math.abs(values[cell]) > SPECK_BEYOND * colorRange[1];
  const specks: Shape[] = [];
  for (let cell = 0; cell < values.length && specks.length <= MAX_SPECKS; cell++) {
    if (!isFar(cell) || isFar(cell - 1) || isFar(cell + 2 * SPECK_RADIUS)) continue;
    const points = Float32Array.of(
      rect.left + (((cell % columns) + 0.5) * rect.width) / columns,
      rect.top + ((Math.floor(cell / columns) + 0.5) * rect.height) / rows,
    );
    const rgb = values[cell] === Infinity ? nonFinite : ramp(Math.sign(values[cell]));
    specks.push({ kind: 'dots', points, radius: SPECK_RADIUS, color: hexOf(rgb), alpha: 1 });
  }
  return specks.length <= MAX_SPECKS && rect.height / rows < 2 * SPECK_RADIUS ? specks : [];
}

/** As many rows are named as fit, the blamed and spotlit ones first. */
function rowTicks(
  { runs, rows, series }: DrawnHeatmap,
  look: ChartLook,
  plotHeight: number,
  block: { top: number; height: number },
): Tick[] {
  const yOf = (index: number): number =>
    block.top + ((Math.floor((index * rows) / runs.length) + 0.5) * block.height) / rows;
  const pitch =
    runs.length * LABEL_PITCH <= block.height
      ? 1
      : 2 ** Math.ceil(Math.log2((1.5 * runs.length * LABEL_PITCH) / block.height));
  const indices = runs.map((_, index) => index);
  const first = indices.filter(
    (index) => look.spotlight.includes(runs[index]) || look.isBlamed({ series, run: runs[index] }),
  );
  const named: number[] = [];
  for (const index of [...first, ...indices.filter((index) => index % pitch === 0)]) {
    if (named.every((other) => Math.abs(yOf(other) - yOf(index)) >= LABEL_PITCH - 1)) named.push(index);
  }
  const labels = shortNames(
    named.sort((a, b) => b - a).map((index) => look.labelOf(runs[index])),
    MAX_LABEL_LENGTH,
  );
  return named.map((index, at) => ({
    at: 1 - yOf(index) / plotHeight,
    label: labels[at] + (first.includes(index) ? ' ▸' : ''),
  }));
}

/** The cell under a point of the picture, if it has data. */
export function cellAt(
  heatmaps: readonly DrawnHeatmap[],
  geometry: Geometry,
  x: number,
  y: number,
): { map: DrawnHeatmap; cell: number } | undefined {
  for (const [index, map] of heatmaps.entries()) {
    const { left, top, width, height } = rectOf(geometry, index, heatmaps.length);
    const row = Math.floor(((y - top) / height) * map.rows);
    const cell =
      row * map.columns + Math.max(0, Math.min(map.columns - 1, Math.floor(((x - left) / width) * map.columns)));
    if (row >= 0 && row < map.rows && map.runOfCell[cell] >= 0) return { map, cell };
  }
  return undefined;
}
