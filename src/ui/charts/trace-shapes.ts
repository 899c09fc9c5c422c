import type { ChartReply, DrawnArea, DrawnLine, DrawnMarks, TraceId } from '../../engine/queries/chart-query';
import type { Highlight } from '../../store/hover';
import { INKS } from '../plot/colors';
import { type Axis, FONT_SIZE, type Frame, type Shape, xPixelOn, yPixelOn } from '../plot/scene';
import type { ChartLook } from './chart-look';

type PixelOf = (value: number) => number;
type Ink = Pick<Shape, 'color' | 'alpha' | 'owner' | 'liftedColor'>;

/** Points this far apart, in pixels, are each drawn as a dot. */
const DOT_SPACING = 14;
const MAX_DOTTED_LINES = 24;
const MAX_LABELS = 8;
const MARK = 3;

/** Areas at the back, then faint lines, lines, bands' centres, the runs in the spotlight, marks and names. */
export function traceShapes(
  reply: ChartReply,
  frame: Frame,
  look: ChartLook,
  axisOf: (series: number) => Axis,
  dashOf: (trace: TraceId) => readonly number[] | undefined,
): Shape[] {
  const xOf = xPixelOn(frame);
  const inkOf = (trace: TraceId, alpha: number): Ink => {
    const owner: Highlight = { run: trace.run, group: trace.group, series: look.names[trace.series] };
    return { color: look.colorOf(trace), alpha, owner };
  };
  const main = reply.lines.filter(({ role }) => role === 'line' || role === 'center');
  const hasBand = main.some(({ role }) => role === 'center');
  const hasOthers = main.some(({ run }) => run !== main[0].run);
  const isLit = ({ run }: TraceId): boolean => hasOthers && run !== undefined && look.spotlight.includes(run);
  const dims = !hasBand && main.some(isLit);
  const isNamed = (line: DrawnLine): boolean => isLit(line) || (hasOthers && look.isBlamed(line));
  const depthOf = (line: DrawnLine): number =>
    line.role === 'raw' || line.role === 'replaced' ? 0 : line.role === 'center' ? 2 : isNamed(line) ? 3 : 1;
  const crowdAlpha = main.length > 64 ? 0.45 : main.length > 8 ? 0.8 : 0.95;

  const shapes = reply.areas.flatMap((area) =>
    areaShapes(area, xOf, yPixelOn(frame, axisOf(area.series)), inkOf(area, 0.22)),
  );
  const labels: Extract<Shape, { kind: 'text' }>[] = [];
  for (const line of reply.lines.toSorted((a, b) => depthOf(a) - depthOf(b))) {
    const points = pixelsOf(reply.vertices.subarray(line.start, line.end), xOf, yPixelOn(frame, axisOf(line.series)));
    const depth = depthOf(line);
    const alpha =
      depth === 0
        ? line.role === 'raw'
          ? 0.2 * crowdAlpha
          : 0.28
        : depth === 1
          ? dims
            ? 0.35
            : hasBand
              ? 0.6
              : crowdAlpha
          : 1;
    const crowd = line.run === undefined || isNamed(line) ? undefined : look.crowdOf(line.run);
    const ink = crowd
      ? { ...inkOf(line, 0.65 * alpha), color: crowd.color, liftedColor: look.colorOf(line) }
      : inkOf(line, alpha);
    const isDense = line.count > frame.plot.width * (main.length > 64 ? 0.3 : 1.5);
    const isThin =
      depth === 0 || isDense || (depth === 1 && main.length > 16) || (hasBand && look.isHueTag && line.role === 'line');
    const width = isThin ? 1 : line.count > frame.plot.width / 2 ? 1.2 : line.role === 'center' ? 2.2 : 1.6;
    shapes.push({
      ...ink,
      kind: 'line',
      points,
      width,
      isDense,
      isFaint: depth === 0,
      dash: depth === 0 ? undefined : dashOf(line),
    });
    const showsAll =
      line.role !== 'raw' && line.count * DOT_SPACING <= frame.plot.width && main.length <= MAX_DOTTED_LINES;
    const dots = showsAll ? points.filter((_, at) => !Number.isNaN(points[at | 1])) : lonePointsOf(points);
    if (dots.length > 0) shapes.push({ ...ink, kind: 'dots', points: dots, radius: line.count === 1 ? 3 : 2.2 });
    if (depth === 0) continue;
    shapes.push(...clippedShapes(points, frame, ink));
    const needsName = isNamed(line) || (hasBand && look.isHueTag && line.role === 'line');
    const label = needsName && line.run !== undefined && labelAt(points, frame);
    if (label)
      labels.push({
        ...inkOf(line, 1),
        ...label,
        kind: 'text',
        text: look.labelOf(line.run ?? ''),
        color: INKS[look.theme].text,
        halo: INKS[look.theme].surface,
      });
  }
  for (const marks of reply.marks) shapes.push(...markShapes(marks, xOf, frame, inkOf(marks, 1)));
  return [...shapes, ...spreadOut(labels.slice(-MAX_LABELS), frame)];
}

function pixelsOf(vertices: Float64Array, xOf: PixelOf, yOf: PixelOf): Float32Array {
  const points = new Float32Array(vertices.length);
  for (let at = 0; at < vertices.length; at += 2) {
    points[at] = xOf(vertices[at]);
    points[at + 1] = yOf(vertices[at + 1]);
  }
  return points;
}

/** Points with a break on both sides, which no segment would show. */
function lonePointsOf(points: Float32Array): Float32Array {
  const lone: number[] = [];
  for (let at = 1; at < points.length; at += 2) {
    const isJoined =
      (at > 1 && points[at - 2] === points[at - 2]) || (at + 2 < points.length && points[at + 2] === points[at + 2]);
    if (!isJoined && points[at] === points[at]) lone.push(points[at - 1], points[at]);
  }
  return Float32Array.from(lone);
}

function areaShapes({ spans }: DrawnArea, xOf: PixelOf, yOf: PixelOf, ink: Ink): Shape[] {
  const outline: number[] = [];
  for (let start = 0, at = 0; at <= spans.length; at += 3) {
    if (at < spans.length && !Number.isNaN(spans[at + 1])) continue;
    // A single span has no width of its own.
    const half = at - start === 3 ? 2 : 0;
    for (let i = start; i < at; i += 3)
      outline.push(xOf(spans[i]) - half, yOf(spans[i + 2]), ...(half ? [xOf(spans[i]) + half, yOf(spans[i + 2])] : []));
    for (let i = at - 3; i >= start; i -= 3)
      outline.push(xOf(spans[i]) + half, yOf(spans[i + 1]), ...(half ? [xOf(spans[i]) - half, yOf(spans[i + 1])] : []));
    outline.push(NaN, NaN);
    start = at + 3;
  }
  const points = Float32Array.from(outline);
  // The outline keeps a spike of one step in sight, which a faint sliver would not.
  return [
    { ...ink, kind: 'fill', points },
    { ...ink, kind: 'line', points, width: 0.7, alpha: 0.3, isFaint: true },
  ];
}

/** An arrowhead at the edge wherever a point lies beyond the y range. */
function clippedShapes(points: Float32Array, { plot }: Frame, ink: Ink): Shape[] {
  const heads: number[] = [];
  const [top, bottom] = [plot.top, plot.top + plot.height];
  const freeFrom = [-Infinity, -Infinity];
  for (let at = 0; at < points.length; at += 2) {
    const [x, y] = [points[at], points[at + 1]];
    const side = y < top - 0.5 ? 0 : y > bottom + 0.5 ? 1 : -1;
    if (side < 0 || x < freeFrom[side] || x < plot.left || x > plot.left + plot.width) continue;
    const [base, tip] = side === 0 ? [top + MARK, top - MARK] : [bottom - MARK, bottom + MARK];
    heads.push(x - MARK, base, x + MARK, base, x, tip, NaN, NaN);
    freeFrom[side] = x + 3 * MARK;
  }
  return heads.length > 0 ? [{ ...ink, kind: 'fill', points: Float32Array.from(heads) }] : [];
}

function markShapes({ kind, xs }: DrawnMarks, xOf: PixelOf, { plot }: Frame, ink: Ink): Shape[] {
  if (xs.length === 0) return [];
  const rules = (pixels: number[]): Float32Array =>
    Float32Array.from(pixels.flatMap((x) => [x, plot.top, x, plot.top + plot.height, NaN, NaN]));
  if (kind === 'restart')
    return [{ ...ink, kind: 'line', points: rules(xs.map(xOf)), width: 1, dash: [3, 3], alpha: 0.7 }];
  let freeFrom = -Infinity;
  const spaced = xs.map(xOf).filter((x) => x >= freeFrom && (freeFrom = x + 4 * MARK));
  const y = plot.top + MARK;
  const crosses = spaced.flatMap((x) => [
    x - MARK,
    y - MARK,
    x + MARK,
    y + MARK,
    NaN,
    NaN,
    x - MARK,
    y + MARK,
    x + MARK,
    y - MARK,
    NaN,
    NaN,
  ]);
  return [
    { ...ink, kind: 'line', points: rules(spaced.slice(0, 1)), width: 1, alpha: 0.25 },
    { ...ink, kind: 'line', points: Float32Array.from(crosses), width: 1.5 },
  ];
}

/** Above the line's last stretch in view. */
function labelAt(points: Float32Array, { plot }: Frame): { x: number; y: number; anchor: 'start' | 'end' } | undefined {
  let [x, y] = [NaN, Infinity];
  for (let at = points.length - 2; at >= 0 && !(points[at] < x - 40); at -= 2) {
    if (Number.isNaN(points[at + 1]) || points[at] > plot.left + plot.width + 1) continue;
    if (Number.isNaN(x)) x = points[at];
    y = Math.min(y, points[at + 1]);
  }
  if (!(x >= plot.left)) return undefined;
  return { x, y: Math.min(y - 4, plot.top + plot.height - 2), anchor: x < plot.left + 60 ? 'start' : 'end' };
}

function spreadOut<Label extends { y: number; text: string }>(labels: Label[], { plot }: Frame): Label[] {
  const kept: Label[] = [];
  for (const label of labels.sort((a, b) => a.y - b.y)) {
    const last = kept.at(-1);
    const freeFrom = (last?.y ?? plot.top - MARK) + FONT_SIZE + 1;
    if (last?.text !== label.text || label.y >= freeFrom + FONT_SIZE)
      kept.push({ ...label, y: Math.max(label.y, freeFrom) });
  }
  return kept;
}
