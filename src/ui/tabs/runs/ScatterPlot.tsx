import { type KeyboardEvent, memo, type PointerEvent, type ReactElement, useEffect, useMemo, useRef } from 'react';
import type { RunRow } from '../../../analysis/experiments/run-rows';
import { plural } from '../../../analysis/format-number';
import { useSize } from '../../hooks/use-size';
import { Plot } from '../../plot/Plot';
import type { ColumnAxis } from './column-axis';
import { leaveRow, nearestRow, pointAtRow } from './row-tooltip';
import { type Marks, scatterPoint, scatterScene } from './run-scenes';

const REACH = 24;

interface ScatterPlotProps {
  x: ColumnAxis;
  y: ColumnAxis;
  marks: Marks;
}

export const ScatterPlot = memo(function ScatterPlot({ x, y, marks }: ScatterPlotProps): ReactElement {
  const plot = useRef<HTMLDivElement>(null);
  const size = useSize(plot);
  const scene = useMemo(() => size && scatterScene(x, y, marks, size), [x, y, marks, size]);
  const read = useRef<RunRow>(undefined);
  useEffect(() => leaveRow, []);
  const show = (row: RunRow | undefined, isSpoken = false): void => {
    read.current = row;
    if (!row || !scene || !plot.current) return leaveRow();
    const [[across, down], { left, top }] = [
      scatterPoint(scene.geometry, x, y, row),
      plot.current.getBoundingClientRect(),
    ];
    pointAtRow(row, [x.column, y.column], { x: left + across, y: top + down, isSpoken });
  };
  const point = ({ nativeEvent: { offsetX, offsetY } }: PointerEvent): void => {
    if (!scene) return;
    const distanceOf = (row: RunRow): number => {
      const [across, down] = scatterPoint(scene.geometry, x, y, row);
      return Math.hypot(across - offsetX, down - offsetY);
    };
    show(nearestRow(marks.rows, REACH, distanceOf));
  };
  const step = (event: KeyboardEvent): void => {
    if (event.key === 'Escape') return show(undefined);
    const by = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1 }[event.key];
    if (!by) return;
    event.preventDefault();
    const { rowPlaces } = /Up|Down/.test(event.key) ? y : x;
    const ordered = marks.rows.toSorted((a, b) => rowPlaces[a.index] - rowPlaces[b.index]);
    const at = read.current ? ordered.indexOf(read.current) : -1;
    show(ordered.at(at < 0 && by < 0 ? -1 : (at + by) % ordered.length), true);
  };
  return (
    <Plot
      ref={plot}
      scene={scene}
      description={`${y.column.title} against ${x.column.title} for ${plural(marks.rows.length, 'run')}. The arrow keys read each.`}
      tabIndex={0}
      onPointerMove={point}
      onPointerDown={point}
      onPointerLeave={() => show(undefined)}
      onBlur={() => show(undefined)}
      onKeyDown={step}
    />
  );
});
