import type { RunRow } from '../../../analysis/experiments/run-rows';
import type { Scale } from '../../../analysis/series/scale';
import type { Highlight } from '../../../store/hover';
import type { Size } from '../../hooks/use-size';
import { type Geometry, geometryOf, type Scene, type Shape, xTickCount, yTickCount } from '../../plot/scene';
import type { ColumnAxis } from './column-axis';

/** What both plots draw. */
export interface Marks {
  rows: RunRow[];
  /** Outside a brush, or not among the best. */
  faintRows: RunRow[];
  colorOf(row: RunRow): string;
  faintColor: string;
}

/** An axis gives places from 0 to 1. */
const UNIT: Scale = { range: [0, 1], isLog: false };
export const PARALLEL_TOP = 48;
export const PARALLEL_BOTTOM = 4;

export const highlightOf = ({ id, isJob }: RunRow): Highlight => (isJob ? { group: id } : { run: id });

export const heightAt = ({ plot }: Geometry, place: number): number => plot.top + (1 - place) * plot.height;

export function parallelScene(axes: readonly ColumnAxis[], marks: Marks, size: Size): Scene {
  const bare = { scale: UNIT, ticks: [], title: '' };
  const plot = { left: 0, top: PARALLEL_TOP, width: size.width, height: size.height - PARALLEL_TOP - PARALLEL_BOTTOM };
  const geometry: Geometry = { ...size, plot, x: bare, y: bare, hasGrid: false };
  // One buffer for all lines: thousands of small ones are slow to make.
  const all = new Float32Array(2 * axes.length * (marks.rows.length + marks.faintRows.length));
  let used = 0;
  const pointsOf = ({ index }: RunRow): Float32Array => {
    const points = all.subarray(used, (used += 2 * axes.length));
    axes.forEach(({ rowPlaces }, at) => {
      points[2 * at] = ((at + 0.5) / axes.length) * size.width;
      points[2 * at + 1] = heightAt(geometry, rowPlaces[index]);
    });
    return points;
  };
  const { rows, faintRows, colorOf, faintColor } = marks;
  const [width, alpha] = rows.length > 100 ? [1, Math.max(0.15, 8 / Math.sqrt(rows.length))] : [1.5, 0.9];
  const shapes = [
    ...faintRows.map((row): Shape => ({
      kind: 'line',
      points: pointsOf(row),
      color: faintColor,
      alpha: 0.28,
      width: 1,
    })),
    ...rows.map((row): Shape => ({
      kind: 'line',
      points: pointsOf(row),
      color: colorOf(row),
      alpha,
      width,
      owner: highlightOf(row),
    })),
  ];
  return { geometry, shapes };
}

export function scatterPoint(
  geometry: Geometry,
  x: ColumnAxis,
  y: ColumnAxis,
  { index }: RunRow,
): [x: number, y: number] {
  return [geometry.plot.left + x.rowPlaces[index] * geometry.plot.width, heightAt(geometry, y.rowPlaces[index])];
}

export function scatterScene(x: ColumnAxis, y: ColumnAxis, marks: Marks, size: Size): Scene {
  const geometry = geometryOf(size, {
    x: { scale: UNIT, ticks: x.ticks(Math.max(4, xTickCount(size))), title: x.column.title },
    y: { scale: UNIT, ticks: y.ticks(yTickCount(size)), title: y.column.title },
  });
  const { rows, faintRows, colorOf, faintColor } = marks;
  const radius = rows.length + faintRows.length > 200 ? 2 : 4;
  const dot = (row: RunRow, color: string, alpha: number, owner?: Highlight): Shape => {
    const points = Float32Array.of(...scatterPoint(geometry, x, y, row));
    return { kind: 'dots', points, radius, color, alpha, owner };
  };
  const shapes = [
    ...faintRows.map((row) => dot(row, faintColor, 0.5)),
    ...rows.map((row) => dot(row, colorOf(row), 0.85, highlightOf(row))),
  ];
  return { geometry, shapes };
}
