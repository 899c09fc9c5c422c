import type { ChartReply, DrawnArea, TraceId } from '../../../protocol/charts';
import { INKS } from '../../plot/colors';
import { type Axis, type Geometry, type Ink, type PixelOf, type Shape, xPixelOn, yPixelOn } from '../../plot/scene';
import { clippedShapes, labelAt, markShapes, spreadOut } from './annotations';
import type { ChartLook } from './chart-look';
import { LAYERS, strokesAmong } from './line-strokes';

const MAX_LABELS = 8;

/** Areas at the back, then lines, marks and names. */
export function traceShapes(
  reply: ChartReply,
  geometry: Geometry,
  look: ChartLook,
  axisOf: (series: number) => Axis,
  dashOf: (trace: TraceId) => readonly number[] | undefined,
): Shape[] {
  const xOf = xPixelOn(geometry);
  const inkOf = (trace: TraceId, alpha: number): Ink => {
    const owner = { run: trace.run, group: trace.group, series: look.names[trace.series] };
    return { color: look.colorOf(trace), alpha, owner };
  };
  const { ignoresOutliers, yMin, yMax } = look.settings;
  const mayClip = ignoresOutliers || yMin !== undefined || yMax !== undefined;
  const { text, surface } = INKS[look.theme];
  const strokeOf = strokesAmong(reply.lines, look, geometry.plot.width);
  const stroked = reply.lines
    .map((line) => ({ line, ...strokeOf(line) }))
    .sort((a, b) => LAYERS.indexOf(a.layer) - LAYERS.indexOf(b.layer));

  const shapes = reply.areas.flatMap((area) =>
    areaShapes(area, xOf, yPixelOn(geometry, axisOf(area.series)), inkOf(area, 0.22)),
  );
  const labels: Extract<Shape, { kind: 'text' }>[] = [];
  for (const { line, layer, color, alpha, width, isDense, hasDots, hasLabel, ownLabel } of stroked) {
    const vertices = reply.vertices.subarray(line.start, line.end);
    const yOf = yPixelOn(geometry, axisOf(line.series));
    const ink = { ...inkOf(line, alpha), color, liftedColor: look.colorOf(line) };
    const isFaint = layer === 'faint';
    const style = { ...ink, width, isDense, isFaint, dash: isFaint ? undefined : dashOf(line) };
    // `points` is a getter, so that the work is done during painting, which is spread over several frames.
    const shape = Object.assign(
      {
        kind: 'line' as const,
        get points(): Float32Array {
          return pixelsOf(vertices, xOf, yOf);
        },
      },
      style,
    );
    shapes.push(shape);
    const dots = hasDots ? vertices.filter((_, at) => !Number.isNaN(vertices[at | 1])) : lonePointsOf(vertices);
    if (dots.length > 0)
      shapes.push({ ...ink, kind: 'dots', points: pixelsOf(dots, xOf, yOf), radius: line.count === 1 ? 3 : 2.2 });
    if (mayClip && !isFaint) shapes.push(...clippedShapes(shape.points, geometry, ink));
    const place = (hasLabel || ownLabel) && labelAt(shape.points, geometry, !hasLabel);
    if (place)
      labels.push({
        ...inkOf(line, 1),
        ...place,
        kind: 'text',
        text: [hasLabel && look.labelOf(line.run ?? ''), ownLabel].filter(Boolean).join(', '),
        color: text,
        halo: surface,
      });
  }
  for (const marks of reply.marks) shapes.push(...markShapes(marks, xOf, geometry, inkOf(marks, 1)));
  return [...shapes, ...spreadOut(labels.slice(-MAX_LABELS), geometry)];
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
function lonePointsOf(points: Float64Array): Float64Array {
  // A line whose points all coincide would be invisible too.
  if (points.length > 2 && points.every((each, at) => each === points[at % 2])) return points.subarray(0, 2);
  // `y === y` is false only for NaN, which marks a break.
  const lone: number[] = [];
  for (let at = 1; at < points.length; at += 2) {
    const isJoined =
      (at > 1 && points[at - 2] === points[at - 2]) || (at + 2 < points.length && points[at + 2] === points[at + 2]);
    if (!isJoined && points[at] === points[at]) lone.push(points[at - 1], points[at]);
  }
  return Float64Array.from(lone);
}

/** `spans` holds x, low and high in turn, with NaN for a break. Each piece is outlined along its top and back. */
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
