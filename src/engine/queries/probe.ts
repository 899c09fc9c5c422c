import { nearestIndex } from '../../analysis/series/curve';
import { fractionOn } from '../../analysis/series/scale';
import { lowerBound, upperBound } from '../../model/columns';
import type { ProbeQuery, ProbeReply, Reading } from '../../protocol/charts';
import { readBand, readDifference } from './compared-readings';
import type { Points } from './run-points';
import type { Trace, Traces } from './traces';

const KEPT_AT_ENDS = 3;
const MAX_READINGS = 12;

/** The exact points at a cursor. */
export function probe(traces: Traces, query: ProbeQuery): ProbeReply | undefined {
  const lines = traces.lines.filter(({ role, pieces }) => role !== 'raw' && pieces.length > 0);
  const target = query.stride ? stepFrom(lines, query.x, query.stride) : snap(lines, query);
  if (!target) return undefined;
  const slack = query.reach[1] - query.reach[0];
  const all = lines
    .filter((line) => covers(line, target.x - slack, target.x + slack))
    .map((line) =>
      read(line, line === target.line && target.point ? target.point : nearestIn(line, target.x), line === target.line),
    );
  const order = ({ value }: Reading): number => (Number.isNaN(value) ? Infinity : value);
  all.sort((a, b) => order(b) - order(a) || 0).forEach((reading, place) => (reading.place = place));
  const nearest = all.findIndex(({ isNearest }) => isNearest);
  const isKept = ({ place }: Reading): boolean =>
    place < KEPT_AT_ENDS || place >= all.length - KEPT_AT_ENDS || Math.abs(place - nearest) <= 1;
  return { x: target.x, readings: all.length <= MAX_READINGS ? all : all.filter(isKept), total: all.length };
}

interface Point {
  piece: Points;
  index: number;
}

interface Target {
  x: number;
  line?: Trace;
  point?: Point;
}

function covers({ pieces }: Trace, from: number, to: number): boolean {
  return pieces[0].x[0] <= to && (pieces[pieces.length - 1].x.at(-1) ?? NaN) >= from;
}

/** As `nearestIndex` would find it in the whole line, so that it does not matter where that is cut into pieces. */
function nearestIn({ pieces }: Trace, x: number): Point {
  const at = pieces.findIndex((piece) => piece.x[piece.x.length - 1] >= x);
  const piece = pieces.at(at) as Points;
  const index = nearestIndex(piece.x, x);
  const before = index === 0 && at > 0 ? pieces[at - 1] : undefined;
  const isBeforeNearer = before && x - before.x[before.x.length - 1] <= piece.x[0] - x;
  return isBeforeNearer ? { piece: before, index: before.x.length - 1 } : { piece, index };
}

/** Of the points within reach, the closest to the pointer, so that a one-step spike can be pointed at. */
function snap(lines: readonly Trace[], { x, reach, pointer }: ProbeQuery): Target | undefined {
  const within = lines.filter((line) => covers(line, ...reach));
  let best: (Target & { distance: number }) | undefined;
  for (const line of within.length > 0 ? within : lines) {
    const heightOf = pointer && within.length > 0 ? fractionOn(pointer.scales[line.series]) : undefined;
    const consider = (piece: Points, index: number): void => {
      const across = Math.abs(piece.x[index] - x) / (reach[1] - reach[0] || 1);
      const area = line.band?.area;
      const ys = area ? [piece.y[index], area.low[index], area.high[index]] : [piece.y[index]];
      const up = heightOf && pointer ? Math.min(...ys.map((y) => Math.abs(heightOf(y) - pointer.fraction))) : 0;
      // A band gets a small penalty, so that a line drawn over it wins where that line is the band's edge.
      const distance = (up < Infinity ? up : 1) + (area ? 0.005 : 0) + (heightOf ? Math.min(across, 1) / 50 : across);
      if (!best || distance < best.distance) best = { x: piece.x[index], line, point: { piece, index }, distance };
    };
    const nearest = nearestIn(line, x);
    consider(nearest.piece, nearest.index);
    for (const piece of heightOf ? line.pieces : []) {
      for (let i = lowerBound(piece.x, reach[0]); i < piece.x.length && piece.x[i] <= reach[1]; i++) consider(piece, i);
    }
  }
  return best;
}

function stepFrom(lines: readonly Trace[], x: number, stride: number): Target | undefined {
  const pieces = lines.flatMap((line) => line.pieces);
  let at = x;
  for (let moves = Math.abs(stride); moves > 0; moves--) {
    const from = at;
    const next = pieces.flatMap(({ x: xs }) => xs[stride > 0 ? upperBound(xs, from) : lowerBound(xs, from) - 1] ?? []);
    if (next.length === 0) break;
    at = next.reduce((a, b) => (stride > 0 ? Math.min(a, b) : Math.max(a, b)));
  }
  return pieces.length > 0 ? { x: at } : undefined;
}

function read(trace: Trace, { piece, index }: Point, isNearest: boolean): Reading {
  const { series, run, group, label, role, band, difference } = trace;
  return {
    series,
    run,
    group,
    label,
    isNearest,
    isReplaced: role === 'replaced',
    isStray: role === 'stray',
    place: 0,
    x: piece.x[index],
    value: piece.y[index],
    raw: piece.raw?.[index],
    step: piece.step?.[index],
    wallTime: piece.wallTime?.[index],
    band: band && readBand(band, index),
    difference: difference && readDifference(difference, piece.x[index]),
  };
}
