import { formatAmong } from '../../../analysis/format-number';
import { drawableRange, unionOf } from '../../../analysis/series/scale';
import type { ChartReply, DrawnLine } from '../../../protocol/charts';
import type { Size } from '../../hooks/use-size';
import { INKS } from '../../plot/colors';
import { FONT_SIZE, geometryOf, plotHeightOf, type Scene, type Shape, xPixelOn, xTickCount } from '../../plot/scene';
import { ticksOn } from '../../plot/ticks';
import { shortNames } from '../../shell/export/shorten';
import { type ChartLook, nameOfTrace } from './chart-look';

export interface Bar {
  line: DrawnLine;
  x: number;
  value: number;
  name: string;
  text: string;
}

const LABEL_PITCH = FONT_SIZE + 3;
const MAX_THICKNESS = 22;
const MAX_NAME_LENGTH = 20;
/** The share of the axis that is left for the number beside the longest bar. */
const NUMBER_ROOM = 0.3;

/** The bars to draw, greatest first, if every line is a single point. Otherwise undefined. */
export function barsOf(reply: ChartReply, look: ChartLook): Bar[] | undefined {
  const lines = reply.lines.filter(({ role }) => role !== 'raw');
  const isPoint = ({ role, count, start, end }: DrawnLine): boolean =>
    role === 'line' && count === 1 && end - start === 2;
  const hasMore = reply.marks.length + reply.areas.length + reply.omitted > 0;
  if (look.settings.mode !== 'overlay' || hasMore || lines.length === 0 || !lines.every(isPoint)) return undefined;
  const format = formatAmong(lines.map(({ start }) => reply.vertices[start + 1]));
  return lines
    .map((line) => {
      const [x, value] = reply.vertices.subarray(line.start, line.end);
      return { line, x, value, name: nameOfTrace(look, line), text: format(value) };
    })
    .sort((a, b) => b.value - a.value);
}

/** Bars start at zero. If there is no room to name them all, only every nth is named. */
export function barScene(bars: readonly Bar[], look: ChartLook, size: Size): Scene {
  const [min, max] = drawableRange(unionOf([[0, 0], ...bars.map(({ value }) => [value, value] as const)]), false);
  const scale = { range: [min, Math.min(Number.MAX_VALUE, max + NUMBER_ROOM * (max - min))] as const, isLog: false };
  const pitch = plotHeightOf(size) / bars.length;
  const isNamed = (index: number): boolean => index % Math.ceil(LABEL_PITCH / pitch) === 0;
  const names = shortNames(
    bars.map(({ name }) => name),
    MAX_NAME_LENGTH,
  );
  const ticks = names.flatMap((label, index) => (isNamed(index) ? { label, at: 1 - (index + 0.5) / bars.length } : []));
  const geometry = geometryOf(
    size,
    {
      x: { title: look.names.join(', '), scale, ticks: ticksOn(scale, xTickCount(size) - 1) },
      y: { title: '', scale: { range: [0, 1], isLog: false }, ticks: ticks.reverse() },
    },
    false,
  );
  const xOf = xPixelOn(geometry);
  const half = Math.min(MAX_THICKNESS, 0.75 * pitch) / 2;
  const { text: ink, surface: halo } = INKS[look.theme];
  const shapes = bars.flatMap(({ line, value, text }, index): Shape[] => {
    const y = geometry.plot.top + (index + 0.5) * pitch;
    const [from, to] = [xOf(Math.min(0, value)), Math.max(xOf(Math.max(0, value)), xOf(Math.min(0, value)) + 1)];
    const points = Float32Array.of(from, y - half, to, y - half, to, y + half, from, y + half);
    const owner = { run: line.run, series: look.names[line.series] };
    const bar: Shape = { kind: 'fill', points, color: look.colorOf(line), alpha: 0.85, owner };
    if (!isNamed(index)) return [bar];
    return [bar, { kind: 'text', x: to + 5, y, text, anchor: 'start', color: ink, halo, alpha: 1, owner }];
  });
  return { geometry, shapes };
}
