import { type KeyboardEvent, type PointerEvent, type ReactElement, type ReactNode, useMemo, useState } from 'react';
import { formatCell } from '../../../analysis/experiments/run-columns';
import { useStore } from '../../../store/store';
import { Button } from '../../controls/Button';
import { PathText } from '../../controls/labels';
import { type ColumnAxis, type Levels, levelsBetween, levelsOfBrush } from './column-axis';
import { PARALLEL_BOTTOM, PARALLEL_TOP } from './run-scenes';
import { setForColumn } from './runs-view';

const TICKS = 5;
/** A click takes in the values this near, as a share of the axis. */
const CLICK_REACH = 0.03;
const KEY_PRESSES_PER_AXIS = 50;

const percent = (place: number): string => `${100 * place}%`;

/**
 * One axis of the parallel coordinates. Its "brush" is a range of values, outside which rows are filtered out. Drag
 * along the axis to set it, or move either end with the arrow keys.
 */
export function BrushedAxis({ axis, ramp }: { axis: ColumnAxis; ramp?: string }): ReactElement {
  const { column, levels, places } = axis;
  const brush = useStore(({ view }) => view.runsTab.brushes?.[column.id]);
  const range = useMemo(() => brush && levelsOfBrush(axis, brush), [axis, brush]);
  const ticks = useMemo(() => axis.ticks(TICKS), [axis]);
  const [drag, setDrag] = useState<{ from: number; to: number }>();
  const last = levels.length - 1;
  const ends = range ?? [0, last];
  const set = (own: Levels | undefined): void => {
    if (own?.join() === range?.join() && (own || !brush)) return;
    setForColumn('brushes', column.id, own && [levels[own[0]], levels[own[1]]], `brush ${column.id}`);
  };

  const placeOf = ({ clientY, currentTarget }: PointerEvent): number => {
    const { bottom, height } = currentTarget.getBoundingClientRect();
    return Math.max(0, Math.min(1, (bottom - clientY) / height));
  };
  const start = (event: PointerEvent): void => {
    if (event.button !== 0) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    setDrag({ from: placeOf(event), to: placeOf(event) });
  };
  const move = (event: PointerEvent): void => {
    if (!drag) return;
    event.stopPropagation();
    setDrag({ ...drag, to: placeOf(event) });
    set(levelsBetween(axis, drag.from, placeOf(event)));
  };
  const finish = (): void => {
    const isClick = drag && Math.abs(drag.to - drag.from) < CLICK_REACH / 3;
    if (isClick) set(brush ? undefined : levelsBetween(axis, drag.from - CLICK_REACH, drag.from + CLICK_REACH));
    setDrag(undefined);
  };
  const press = (event: KeyboardEvent, end: number): void => {
    if (['Escape', 'Delete', 'Backspace'].includes(event.key)) return set(undefined);
    const stride = event.shiftKey ? 1 : Math.ceil(levels.length / KEY_PRESSES_PER_AXIS);
    const moves = { ArrowUp: 1, ArrowRight: 1, ArrowDown: -1, ArrowLeft: -1, PageUp: 5, PageDown: -5 };
    const by = { ...moves, End: levels.length, Home: -levels.length }[event.key];
    if (!by) return;
    event.preventDefault();
    const level = Math.max(0, Math.min(last, ends[end] + by * stride));
    const next: Levels = end === 0 ? [level, Math.max(level, ends[1])] : [Math.min(level, ends[0]), level];
    set(next[0] === 0 && next[1] === last ? undefined : next);
  };

  const span = drag ? [drag.from, drag.to].sort((a, b) => a - b) : range?.map((level) => places[level]);
  return (
    <div className="brushed-axis" role="group" aria-label={`Axis ${column.title}`}>
      <PathText text={column.id.startsWith('last:') ? column.name : column.title} />
      <LogSwitch axis={axis} />
      <div
        className="axis-track"
        style={{ top: PARALLEL_TOP, bottom: PARALLEL_BOTTOM }}
        onPointerDown={start}
        onPointerMove={move}
        onPointerUp={finish}
        onPointerCancel={() => setDrag(undefined)}
      >
        {ramp && <div className="axis-ramp" style={{ background: ramp }} />}
        {ticks.map(({ at, label }) => (
          <span key={at} className="axis-tick" style={{ bottom: percent(at) }} aria-hidden>
            {label}
          </span>
        ))}
        {span && <div className="axis-brush" style={{ bottom: percent(span[0]), top: percent(1 - span[1]) }} />}
        {last >= 0 &&
          ['Least', 'Greatest'].map((name, end) => (
            <div
              key={name}
              className="axis-handle"
              style={{ bottom: percent(places[ends[end]]) }}
              role="slider"
              tabIndex={0}
              aria-label={`${name} ${column.title}`}
              aria-orientation="vertical"
              aria-valuemin={0}
              aria-valuemax={last}
              aria-valuenow={ends[end]}
              aria-valuetext={formatCell(column, levels[ends[end]])}
              onKeyDown={(event) => press(event, end)}
            />
          ))}
      </div>
    </div>
  );
}

/** A column has one scale in both plots. */
export function LogSwitch({ axis: { column, canBeLog, isLog } }: { axis: ColumnAxis }): ReactNode {
  return (
    canBeLog && (
      <Button
        look="quiet"
        className="log-switch"
        aria-label={`Log scale for ${column.title}`}
        aria-pressed={isLog}
        onClick={() => setForColumn('isLog', column.id, !isLog)}
      >
        log
      </Button>
    )
  );
}
