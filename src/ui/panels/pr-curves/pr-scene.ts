import type { Scale } from '../../../analysis/series/scale';
import type { PrCurve } from '../../../format/decode/summary';
import type { FrameItem } from '../../../protocol/items';
import type { Size } from '../../hooks/use-size';
import { geometryOf, type Scene, type Shape, xPixelOn, xTickCount, yPixelOn, yTickCount } from '../../plot/scene';
import { ticksOn } from '../../plot/ticks';

export type RunCurve = FrameItem<'pr_curve'>;

const UNIT: Scale = { range: [0, 1], isLog: false };
const MAX_DOTS = 30;

export function prScene(
  curves: readonly RunCurve[],
  colorOf: (run: string) => string,
  size: Size,
  dashOf?: (item: RunCurve) => readonly number[] | undefined,
): Scene {
  const geometry = geometryOf(size, {
    x: { scale: UNIT, ticks: ticksOn(UNIT, Math.max(5, xTickCount(size))), title: 'Recall' },
    y: { scale: UNIT, ticks: ticksOn(UNIT, yTickCount(size)), title: 'Precision' },
  });
  const [xOf, yOf] = [xPixelOn(geometry), yPixelOn(geometry, geometry.y)];
  const shapes = curves.flatMap((item): Shape[] => {
    const { run, curve } = item;
    const columns = drawnColumns(curve);
    const points = Float32Array.from(columns.flatMap((at) => [xOf(curve.recall[at]), yOf(curve.precision[at])]));
    const look = { points, color: colorOf(run), alpha: 1, owner: { run } };
    // A curve whose thresholds all give one point has no line to show.
    const hasFewPoints = new Set(columns.map((at) => `${curve.recall[at]} ${curve.precision[at]}`)).size <= MAX_DOTS;
    return [
      { kind: 'line', width: 1.5, dash: dashOf?.(item), ...look },
      ...(hasFewPoints ? [{ kind: 'dots' as const, radius: 2, ...look }] : []),
    ];
  });
  return { geometry, shapes };
}

/** The columns worth drawing. Where nothing is predicted positive, the written precision is a filler. */
export function drawnColumns({ truePositives, falsePositives, precision, recall }: PrCurve): number[] {
  // A writer that is handed precision and recall directly may leave every count at zero.
  const isCounted = (column: number): boolean => truePositives[column] + falsePositives[column] > 0;
  const columns = precision.map((_, column) => column);
  const last = columns.findLastIndex(
    columns.some(isCounted) ? isCounted : (column) => precision[column] > 0 || recall[column] > 0,
  );
  return columns.slice(0, last + 1).filter((column) => Number.isFinite(precision[column] + recall[column]));
}

export const thresholdOf = ({ precision }: PrCurve, column: number): number => column / (precision.length - 1) || 0;

/** Runs may have logged different numbers of thresholds. */
export const columnAt = ({ precision }: PrCurve, threshold: number): number =>
  Math.round(threshold * (precision.length - 1));
