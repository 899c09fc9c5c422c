import { memo, type ReactElement } from 'react';
import { CartesianGrid, LineChart, XAxis, type XAxisProps, YAxis, type YAxisProps } from 'recharts';
import { type Axis, FONT_SIZE, type Frame, TICK_GAP } from './scene';

// Recharts sees every axis as 0 to 1, so that log scales and values such as 3e38 need nothing from it.
const UNIT: [number, number] = [0, 1];
/** Without data, Recharts draws no labels on the x axis. */
const ENDS = UNIT.map((x) => ({ x }));
const NO_MARGIN = { top: 0, right: 0, bottom: 0, left: 0 };

interface TickProps {
  x: number | string;
  y: number | string;
  index: number;
}

function axisProps({ ticks }: Axis, textAnchor: 'start' | 'middle' | 'end'): XAxisProps & YAxisProps {
  const tick = ({ x, y, index }: TickProps): ReactElement => (
    <text
      x={x}
      y={y}
      dy={textAnchor === 'middle' ? '0.8em' : '0.35em'}
      textAnchor={textAnchor}
      fontSize={FONT_SIZE}
      fill="var(--muted)"
    >
      {ticks[index]?.label}
    </text>
  );
  const at = ticks.map((each) => Math.min(1, Math.max(0, each.at)));
  return {
    type: 'number',
    domain: UNIT,
    allowDataOverflow: true,
    interval: 0,
    tickLine: false,
    tickSize: 0,
    tickMargin: TICK_GAP,
    ticks: at,
    tick: at.length > 0 && tick,
  };
}

function AxesAndGrid({ frame }: { frame: Frame }): ReactElement {
  const { width, height, plot, x, y, right, hasGrid } = frame;
  const rightRoom = width - plot.left - plot.width;
  return (
    <LineChart
      data={ENDS}
      width={width}
      height={height}
      margin={{ ...NO_MARGIN, top: plot.top, right: right ? 0 : rightRoom }}
      accessibilityLayer={false}
    >
      {hasGrid && (
        <CartesianGrid
          stroke="var(--grid)"
          shapeRendering="crispEdges"
          horizontalPoints={y.ticks.map(({ at }) => plot.top + (1 - at) * plot.height)}
          verticalPoints={x.ticks.map(({ at }) => plot.left + at * plot.width)}
        />
      )}
      <XAxis
        {...axisProps(x, 'middle')}
        dataKey="x"
        height={height - plot.top - plot.height}
        stroke="var(--line-strong)"
      />
      <YAxis {...axisProps(y, 'end')} width={plot.left} axisLine={false} />
      {right && (
        <YAxis {...axisProps(right, 'start')} yAxisId="right" orientation="right" width={rightRoom} axisLine={false} />
      )}
    </LineChart>
  );
}

const drawnPartOf = ({ x, y, right, ...rest }: Frame): string => JSON.stringify([rest, x.ticks, y.ticks, right?.ticks]);

export const PlotFrame = memo(AxesAndGrid, (before, after) => drawnPartOf(before.frame) === drawnPartOf(after.frame));
