import type { Scale } from '../../../analysis/series/scale';
import type { FrameItem } from '../../../engine/queries/frames';
import type { Size } from '../../hooks/use-size';
import { frameOf, type Scene, type Shape, xPixelOn, xTickCount, yPixelOn, yTickCount } from '../../plot/scene';
import { ticksOn } from '../../plot/ticks';
import { drawnColumns } from './pr-points';

export type RunCurve = FrameItem<'pr_curve'>;

const UNIT: Scale = { range: [0, 1], isLog: false };
const MAX_DOTS = 30;

export function prScene(curves: readonly RunCurve[], colorOf: (run: string) => string, size: Size): Scene {
  const frame = frameOf(size, {
    x: { scale: UNIT, ticks: ticksOn(UNIT, Math.max(5, xTickCount(size))), title: 'Recall' },
    y: { scale: UNIT, ticks: ticksOn(UNIT, yTickCount(size)), title: 'Precision' },
  });
  const [xOf, yOf] = [xPixelOn(frame), yPixelOn(frame, frame.y)];
  const shapes = curves.flatMap(({ run, curve }): Shape[] => {
    const columns = drawnColumns(curve);
    const points = Float32Array.from(columns.flatMap((at) => [xOf(curve.recall[at]), yOf(curve.precision[at])]));
    const look = { points, color: colorOf(run), alpha: 1, owner: { run } };
    // A curve whose thresholds all give one point has no line to show.
    const hasFewPoints = new Set(columns.map((at) => `${curve.recall[at]} ${curve.precision[at]}`)).size <= MAX_DOTS;
    return [
      { kind: 'line', width: 1.5, ...look },
      ...(hasFewPoints ? [{ kind: 'dots' as const, radius: 2, ...look }] : []),
    ];
  });
  return { frame, shapes };
}
