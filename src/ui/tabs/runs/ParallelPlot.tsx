import { memo, type PointerEvent, type ReactElement, useEffect, useMemo, useRef } from 'react';
import { plural } from '../../../analysis/format-number';
import { useSize } from '../../hooks/use-size';
import { Plot } from '../../plot/Plot';
import { BrushedAxis } from './BrushedAxis';
import type { ColumnAxis } from './column-axis';
import { leaveRow, nearestRow, pointAtRow } from './row-tooltip';
import { heightAt, type Marks, parallelScene } from './run-scenes';

const MIN_AXIS_WIDTH = 72;
const REACH = 8;

interface ParallelPlotProps {
  axes: ColumnAxis[];
  marks: Marks;
  /** The axis that gives the colours, and those colours as a CSS gradient. */
  ramp?: { axis: ColumnAxis; gradient: string };
}

export const ParallelPlot = memo(function ParallelPlot({ axes, marks, ramp }: ParallelPlotProps): ReactElement {
  const plot = useRef<HTMLDivElement>(null);
  const size = useSize(plot);
  const scene = useMemo(() => size && parallelScene(axes, marks, size), [axes, marks, size]);
  useEffect(() => leaveRow, []);
  const point = ({ clientX, clientY, currentTarget }: PointerEvent): void => {
    const { left, top, width } = currentTarget.getBoundingClientRect();
    const across = ((clientX - left) / width) * axes.length - 0.5;
    const [from, to] = [axes[Math.floor(across)], axes[Math.ceil(across)]];
    if (!scene || !from || !to) return leaveRow();
    const row = nearestRow(marks.rows, REACH, ({ index }) => {
      const place = from.rowPlaces[index] + (to.rowPlaces[index] - from.rowPlaces[index]) * (across % 1);
      return Math.abs(top + heightAt(scene.geometry, place) - clientY);
    });
    if (!row) return leaveRow();
    pointAtRow(
      row,
      axes.map(({ column }) => column),
      { x: clientX, y: clientY },
    );
  };
  const description = `A line for each of ${plural(marks.rows.length, 'run')}. The table below has their values.`;
  return (
    <div className="parallel-scroll">
      <div
        className="parallel"
        style={{ minWidth: axes.length * MIN_AXIS_WIDTH }}
        onPointerMove={point}
        onPointerDown={leaveRow}
        onPointerLeave={leaveRow}
      >
        <Plot ref={plot} scene={scene} description={description} />
        <div className="parallel-axes">
          {axes.map((axis) => (
            <BrushedAxis key={axis.column.id} axis={axis} ramp={ramp?.axis === axis ? ramp.gradient : undefined} />
          ))}
        </div>
      </div>
    </div>
  );
});
