import type { Size } from '../../hooks/use-size';
import { INKS } from '../../plot/colors';
import type { FigureSource, LegendEntry } from '../../plot/figure-source';
import { rasterCanvas } from '../../plot/paint';
import { CLIP_MARGIN, FONT_FAMILY, FONT_SIZE, type Geometry, type Shape, TICK_GAP } from '../../plot/scene';
import { layOutWithKeys, LEGEND_ROW, lettersIn, type PlacedEntry, rowsOf, SWATCH_ROOM } from './figure-legend';
import { layOutTitle } from './figure-title';
import { shorten } from './shorten';

const INK = INKS.light;
const MARGIN = 12;
const TITLE_LEADING = 3;
const TITLE_GAP = 8;
const LABEL_ROOM = 18;

export interface FigureOptions {
  title: string;
  size: Size;
  hasLegend: boolean;
  /** In place of the chart's own. */
  xTitle?: string;
  yTitle?: string;
  rightTitle?: string;
}

interface Figure {
  svg: string;
  xTitle: string;
  yTitle: string;
  /** Undefined without a second y axis. */
  rightTitle: string | undefined;
}

/** XML allows no control characters, not even escaped. */
const escapeXml = (text: string): string =>
  text.replace(/[<>&"]/g, (char) => `&#${char.charCodeAt(0)};`).replace(/[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu, ' ');
const round = (value: number): number => Math.round(value * 100) / 100;

function element(name: string, attributes: Record<string, string | number | undefined>, content = ''): string {
  const written = Object.entries(attributes).flatMap(([key, value]) =>
    value === undefined ? [] : ` ${key}="${typeof value === 'number' ? round(value) : escapeXml(value)}"`,
  );
  return `<${name}${written.join('')}${content ? `>${content}</${name}>` : '/>'}\n`;
}

const text = (words: string, x: number, y: number, attributes: Record<string, string | number> = {}): string =>
  words && element('text', { x, y, ...attributes }, escapeXml(words));

/** A figure for a paper: real text, vector lines and a white ground. Several plots make a grid. */
export async function drawFigure(sources: readonly FigureSource[], options: FigureOptions): Promise<Figure> {
  const { title, size, hasLegend } = options;
  const width = size.width - 2 * MARGIN;
  const { lines, fontSize } = layOutTitle(title, width);
  const titleLine = fontSize + TITLE_LEADING;
  const top = MARGIN + (lines.length > 0 ? lines.length * titleLine + TITLE_GAP : 0);
  // A small trial drawing gives the legend and the axes, which decide how much room the plots have.
  const trial = await Promise.all(sources.map((source) => source.draw({ width: 200, height: 150 })));
  const isGrid = sources.length > 1;
  // In a grid each plot has its run as a caption.
  const entries = [...new Map(trial.flatMap(({ legend }) => legend).map((entry) => [entry.label, entry])).values()];
  const placed = (entries: LegendEntry[]): PlacedEntry[] =>
    hasLegend ? layOutWithKeys(entries, width, size.height) : [];
  const legend = placed(entries.filter(({ label }) => !isGrid || !sources.some(({ caption }) => caption === label)));
  const legendHeight = rowsOf(legend) * LEGEND_ROW;
  const hasRight = trial.some(({ scene }) => scene.geometry.right);
  const area = {
    left: MARGIN + LABEL_ROOM,
    width: width - LABEL_ROOM * (hasRight ? 2 : 1),
    height: size.height - top - MARGIN - LABEL_ROOM - legendHeight,
  };
  const rows = Math.max(
    1,
    Math.min(sources.length, Math.round(Math.sqrt((1.4 * sources.length * area.height) / area.width))),
  );
  const columns = Math.ceil(sources.length / rows);
  const captionRoom = sources.some(({ caption }) => caption) ? LABEL_ROOM : 0;
  const cell = {
    width: Math.floor(area.width / columns),
    height: Math.floor(area.height / Math.ceil(sources.length / columns)),
  };
  const drawn = await Promise.all(
    sources.map((source) => source.draw({ width: cell.width, height: Math.max(40, cell.height - captionRoom) })),
  );
  const captions = shorten(
    sources.map(({ caption }) => caption ?? ''),
    lettersIn(drawn[0]?.scene.geometry.plot.width ?? 0),
  );
  const plots = drawn.map(({ scene: { geometry, shapes } }, index) => {
    const [x, y] = [
      area.left + (index % columns) * cell.width,
      top + Math.floor(index / columns) * cell.height + captionRoom,
    ];
    const { left, top: plotTop, width, height } = geometry.plot;
    const clip = element('rect', {
      x: left - CLIP_MARGIN,
      y: plotTop - CLIP_MARGIN,
      width: width + 2 * CLIP_MARGIN,
      height: height + 2 * CLIP_MARGIN,
    });
    const data =
      element('clipPath', { id: `plot${index}` }, clip) +
      element('g', { 'clip-path': `url(#plot${index})` }, shapes.map(shapeSvg).join(''));
    return element(
      'g',
      { transform: `translate(${x} ${y})` },
      text(captions[index], left, 0, { 'font-weight': 600 }) + frameSvg(geometry) + data,
    );
  });
  const geometry = drawn[0]?.scene.geometry;
  const centered = { 'text-anchor': 'middle', 'font-size': FONT_SIZE + 1 };
  const upright = (words: string, x: number): string =>
    text(words, 0, 0, { ...centered, transform: `translate(${x} ${round(top + area.height / 2)}) rotate(-90)` });
  const { xTitle = geometry?.x.title ?? '', yTitle = geometry?.y.title ?? '' } = options;
  const rightTitle = geometry?.right && (options.rightTitle ?? geometry.right.title);
  const content = [
    element('title', {}, escapeXml(title)),
    element('rect', { width: size.width, height: size.height, fill: INK.surface }),
    ...lines.map((line, at) =>
      text(line, size.width / 2, MARGIN + fontSize - 1 + at * titleLine, {
        ...centered,
        'font-size': fontSize,
        'font-weight': 600,
      }),
    ),
    ...plots,
    text(xTitle, area.left + area.width / 2 + (geometry?.plot.left ?? 0) / 2, top + area.height + FONT_SIZE, centered),
    upright(yTitle, MARGIN + FONT_SIZE),
    upright(rightTitle ?? '', size.width - MARGIN),
    // The legend of a heatmap depends on its size.
    legendSvg(isGrid ? legend : placed(drawn[0]?.legend ?? []), size.height - MARGIN - legendHeight),
  ];
  const look = { 'font-family': FONT_FAMILY, 'font-size': FONT_SIZE, fill: INK.text, color: INK.muted };
  const svg = element(
    'svg',
    { xmlns: 'http://www.w3.org/2000/svg', ...size, viewBox: `0 0 ${size.width} ${size.height}`, ...look },
    `\n${content.join('')}`,
  );
  return { svg, xTitle, yTitle, rightTitle };
}

const SAMPLES = {
  line: { 'stroke-width': 2.5 },
  rule: { 'stroke-width': 1 },
  faint: { 'stroke-width': 1.2, opacity: 0.35 },
  patch: { 'stroke-width': 9, opacity: 0.25 },
};

function legendSvg(entries: readonly PlacedEntry[], top: number): string {
  return entries
    .map(({ label, color, dash, sample, x, row }) => {
      const [left, y] = [MARGIN + x, top + row * LEGEND_ROW + FONT_SIZE + 2];
      if (color === 'none') return text(label, left, y);
      const d = sample === 'rule' ? `M${round(left + 12)} ${y - 11}v14` : `M${round(left)} ${y - 4}h18`;
      const look = { stroke: color, 'stroke-dasharray': dash?.join(' '), ...SAMPLES[sample ?? 'line'] };
      return element('path', { d, ...look }) + text(label, left + SWATCH_ROOM - 2, y);
    })
    .join('');
}

function frameSvg({ plot: { left, top, width, height }, x, y, right, hasGrid }: Geometry): string {
  const [xAt, yAt] = [
    (at: number): number => round(left + at * width),
    (at: number): number => round(top + (1 - at) * height),
  ];
  const grid = [
    ...x.ticks.map(({ at }) => `M${xAt(at)} ${top}v${height}`),
    ...y.ticks.map(({ at }) => `M${left} ${yAt(at)}h${width}`),
  ];
  const labels = [
    ...x.ticks.map(({ at, label }) =>
      text(label, xAt(at), top + height + TICK_GAP + FONT_SIZE - 1, { 'text-anchor': 'middle' }),
    ),
    ...y.ticks.map(({ at, label }) => text(label, left - TICK_GAP, yAt(at) + 4, { 'text-anchor': 'end' })),
    ...(right?.ticks ?? []).map(({ at, label }) => text(label, left + width + TICK_GAP, yAt(at) + 4)),
  ];
  return [
    hasGrid ? element('path', { d: grid.join(''), stroke: '#e4e7eb', fill: 'none' }) : '',
    element('path', {
      d: `M${left} ${top}v${height}h${width}${right ? `v${-height}` : ''}`,
      stroke: INK.muted,
      fill: 'none',
    }),
    ...labels,
  ].join('');
}

function pathOf(points: Float32Array): string {
  let path = '';
  for (let at = 0, isOpen = false; at < points.length; at += 2) {
    const isPoint = !Number.isNaN(points[at + 1]);
    if (isPoint) path += `${isOpen ? 'L' : 'M'}${round(points[at])} ${round(points[at + 1])}`;
    isOpen = isPoint;
  }
  return path;
}

function shapeSvg(shape: Shape): string {
  const { color } = shape;
  const opacity = shape.alpha < 1 ? shape.alpha : undefined;
  switch (shape.kind) {
    case 'line':
      return element('path', {
        d: pathOf(shape.points),
        fill: 'none',
        stroke: color,
        'stroke-width': shape.width,
        'stroke-linejoin': 'round',
        'stroke-dasharray': shape.dash?.join(' '),
        opacity,
      });
    case 'fill':
      return element('path', { d: pathOf(shape.points), fill: color, opacity });
    case 'dots': {
      const dots = Array.from({ length: shape.points.length / 2 }, (_, index) =>
        element('circle', { cx: shape.points[2 * index], cy: shape.points[2 * index + 1], r: shape.radius }),
      );
      return element('g', { fill: color, opacity }, dots.join(''));
    }
    case 'text':
      return text(shape.text, shape.x, shape.y, {
        'text-anchor': shape.anchor,
        fill: color,
        stroke: shape.halo,
        'stroke-width': 3,
        'paint-order': 'stroke',
      });
    case 'raster': {
      const { left: x, top: y, width, height } = shape.rect;
      return element('image', {
        x,
        y,
        width,
        height,
        preserveAspectRatio: 'none',
        style: 'image-rendering:pixelated',
        href: rasterCanvas(shape).toDataURL(),
      });
    }
  }
}
