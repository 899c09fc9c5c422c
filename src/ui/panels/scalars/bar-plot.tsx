import type { ComponentProps } from 'react';
import { plural } from '../../../analysis/format-number';
import { unionOf } from '../../../analysis/series/scale';
import type { XAxis } from '../../../protocol/charts';
import { setHighlight } from '../../../store/hover';
import type { Geometry } from '../../plot/scene';
import { showTooltip } from '../../plot/Tooltip';
import type { Bar } from './bar-scene';
import { describeXAxis, formatX } from './x-axis';

const MAX_SPOKEN = 8;

function whereOf(bars: readonly Bar[], axis: XAxis): string {
  const ends = new Set(unionOf(bars.map(({ x }) => [x, x])).map((x) => formatX(axis, x)));
  return `${describeXAxis(axis).title.toLowerCase()} ${[...ends].join(' to ')}`;
}

export function noteOnBars(bars: readonly Bar[], axis: XAxis): string {
  const subject = bars.length > 1 ? `${plural(bars.length, 'value')}, each` : `${bars[0].name}:`;
  return `${subject} logged once, at ${whereOf(bars, axis)}.`;
}

export function describeBars(bars: readonly Bar[], tags: readonly string[], runs: number): string {
  const values = bars.slice(0, MAX_SPOKEN).map(({ name, text }) => `${name} ${text}`);
  return `Bar chart of ${tags.join(', ')} for ${plural(runs, 'run')}: ${values.join(', ')}${bars.length > MAX_SPOKEN ? ' and more' : ''}.`;
}

/** Names the bar under the pointer, which may be too thin for a label. */
export function barPointing(bars: readonly Bar[], { plot }: Geometry, axis: XAxis): ComponentProps<'div'> {
  const leave = (): void => {
    setHighlight(undefined);
    showTooltip(undefined);
  };
  return {
    onPointerLeave: leave,
    onPointerMove({ clientX: x, clientY: y, currentTarget }) {
      const bar =
        bars[Math.floor(((y - currentTarget.getBoundingClientRect().top - plot.top) / plot.height) * bars.length)];
      if (!bar) return leave();
      setHighlight({ run: bar.line.run });
      const content = (
        <p>
          {bar.name} <strong>{bar.text}</strong> <span className="muted">at {whereOf([bar], axis)}</span>
        </p>
      );
      showTooltip({ x, y, content });
    },
  };
}
