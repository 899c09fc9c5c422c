import { memo, type ReactElement } from 'react';
import { CartesianAxis, CartesianGrid, Surface } from 'recharts';
import { type Geometry, type Axis, FONT_SIZE, TICK_GAP } from './scene';

interface TickProps {
  x: number | string;
  y: number | string;
  index: number;
}

const TEXT_ANCHORS = { bottom: 'middle', left: 'end', right: 'start' } as const;

function TickedAxis({
  axis: { ticks },
  side,
  geometry: { plot },
}: {
  axis: Axis;
  side: keyof typeof TEXT_ANCHORS;
  geometry: Geometry;
}): ReactElement {
  const isX = side === 'bottom';
  const box = isX
    ? { x: plot.left, y: plot.top + plot.height, width: plot.width, height: 1 }
    : { x: side === 'left' ? plot.left - 1 : plot.left + plot.width, y: plot.top, width: 1, height: plot.height };
  const label = ({ x, y, index }: TickProps): ReactElement => (
    <text
      x={x}
      y={y}
      dy={isX ? '0.8em' : '0.35em'}
      textAnchor={TEXT_ANCHORS[side]}
      fontSize={FONT_SIZE}
      fill="var(--muted)"
    >
      {ticks[index].label}
    </text>
  );
  return (
    <CartesianAxis
      {...box}
      orientation={side}
      ticks={ticks.map(({ at }, index) => ({
        index,
        value: index,
        coordinate: isX ? box.x + at * box.width : box.y + (1 - at) * box.height,
      }))}
      tick={(props) => label(props as TickProps)}
      interval={0}
      tickLine={false}
      tickSize={0}
      tickMargin={TICK_GAP}
      axisLine={isX}
      stroke="var(--line-strong)"
    />
  );
}

/** Uses Recharts' axes and grid without a chart around them. A chart has a store of its own, which is slow to mount. */
function AxesAndGrid({ geometry }: { geometry: Geometry }): ReactElement {
  const { width, height, plot, x, y, right, hasGrid } = geometry;
  return (
    <Surface width={width} height={height}>
      {hasGrid && (
        <CartesianGrid
          x={plot.left}
          y={plot.top}
          width={plot.width}
          height={plot.height}
          stroke="var(--grid)"
          shapeRendering="crispEdges"
          horizontal={y.ticks.length > 0}
          vertical={x.ticks.length > 0}
          horizontalPoints={y.ticks.map(({ at }) => plot.top + (1 - at) * plot.height)}
          verticalPoints={x.ticks.map(({ at }) => plot.left + at * plot.width)}
        />
      )}
      <TickedAxis geometry={geometry} axis={x} side="bottom" />
      <TickedAxis geometry={geometry} axis={y} side="left" />
      {right && <TickedAxis geometry={geometry} axis={right} side="right" />}
    </Surface>
  );
}

const drawnPartOf = ({ x, y, right, ...rest }: Geometry): string =>
  JSON.stringify([rest, x.ticks, y.ticks, right?.ticks]);

export const PlotAxes = memo(
  AxesAndGrid,
  (before, after) => drawnPartOf(before.geometry) === drawnPartOf(after.geometry),
);
