import { ZoomIn, ZoomOut } from 'lucide-react';
import { type ReactElement, useMemo, useRef } from 'react';
import type { Range } from '../../../analysis/series/scale';
import type { ProfiledRank, ShownCycle } from '../../../protocol/profiles';
import { useStore } from '../../../store/store';
import { Button, IconButton } from '../../controls/Button';
import { useSize } from '../../hooks/use-size';
import { useVirtualRows } from '../../hooks/use-virtual-rows';
import { ticksOn } from '../../plot/ticks';
import { setProfile } from './profile-view';
import { slowFirst } from './RankBars';
import { LANE_HEIGHT, RankLane } from './RankLane';
import { useTimeZoom } from './use-time-zoom';

const FITTING_LANES = 4;
const TICK_PX = 110;
const LABEL_PX = 48;

/** A lane for each rank, all lined up on the start of one step. Only the lanes in view exist, and are read. */
export function RankTimeline({ shown, step }: { shown: ShownCycle; step: number | null }): ReactElement {
  const scroller = useRef<HTMLDivElement>(null);
  const axis = useRef<HTMLDivElement>(null);
  const widthPx = useSize(axis)?.width;
  const isZoomed = useStore(({ view }) => view.profile.range !== undefined);
  const { ranks, usual, bounds } = useMemo(
    () => ({ ranks: slowFirst(shown, FITTING_LANES), ...rangesOf(shown.ranks, step) }),
    [shown, step],
  );
  const { range, zoomTo, dragged, handlers } = useTimeZoom(scroller, axis, usual, bounds);
  const { virtualizer, items } = useVirtualRows(scroller, {
    count: ranks.length,
    estimateSize: () => LANE_HEIGHT,
    overscan: 0,
  });
  const [unitUs, unit] =
    range[1] - range[0] > 5e6 ? [1e6, 's'] : Math.max(-range[0], range[1]) > 2e3 ? [1e3, 'ms'] : [1, 'µs'];
  const ticks = ticksOn(
    { range: [range[0] / unitUs, range[1] / unitUs], isLog: false },
    (widthPx ?? 0) / TICK_PX,
  ).filter(({ at }) => (1 - at) * (widthPx ?? 0) > LABEL_PX);
  return (
    <section className="stack">
      <div className="row wrap profile-head">
        <h2>Timeline</h2>
        <span className="small muted grow">
          From the start of {step === null ? 'each trace' : `step ${step}`}.
          <span className="wide-only"> Drag or Ctrl-wheel to zoom, Shift-drag to pan.</span>
        </span>
        <span className="row profile-zoom">
          {isZoomed && (
            <Button look="quiet" onClick={() => setProfile({ range: undefined })}>
              Reset
            </Button>
          )}
          <IconButton icon={ZoomOut} label="Zoom out" onClick={() => zoomTo([-0.5, 1.5])} />
          <IconButton icon={ZoomIn} label="Zoom in" onClick={() => zoomTo([0.25, 0.75])} />
        </span>
      </div>
      <div
        ref={scroller}
        className="table-scroll profile-lanes"
        role="group"
        aria-label="Timeline of the ranks"
        tabIndex={0}
        {...handlers}
      >
        <div className="profile-axis">
          <div ref={axis}>
            {ticks.map(({ at, label }) => (
              <span key={label} style={{ left: `${100 * at}%` }}>
                {label} {unit}
              </span>
            ))}
            {dragged && (
              <i
                style={{
                  left: `${100 * dragged[0]}%`,
                  width: `${100 * (dragged[1] - dragged[0])}%`,
                  height: Math.min(virtualizer.getTotalSize(), scroller.current?.clientHeight ?? 0),
                }}
              />
            )}
          </div>
        </div>
        <div style={{ position: 'relative', height: virtualizer.getTotalSize() }}>
          {items.map(({ index, start }) => (
            <div
              key={ranks[index].trace}
              ref={virtualizer.measureElement}
              data-index={index}
              className="profile-lane"
              style={{ top: start }}
            >
              {widthPx && (
                <RankLane
                  rank={ranks[index]}
                  isSlow={shown.slowRanks.includes(ranks[index].rank)}
                  step={step}
                  range={range}
                  widthPx={widthPx}
                />
              )}
            </div>
          ))}
        </div>
      </div>
    </section>
  );
}

/** The step, and the whole of the traces with a margin. */
function rangesOf(ranks: ProfiledRank[], step: number | null): { usual: Range; bounds: Range } {
  let [spanUs, firstUs, lastUs] = [1, 0, 1];
  for (const { steps } of ranks) {
    const own = steps.find((each) => each.step === step);
    if (!own) continue;
    const last = steps[steps.length - 1];
    spanUs = Math.max(spanUs, own.spanUs);
    firstUs = Math.min(firstUs, steps[0].startUs - own.startUs);
    lastUs = Math.max(lastUs, last.startUs + last.spanUs - own.startUs);
  }
  return { usual: [0, spanUs], bounds: [firstUs - spanUs / 2, lastUs + spanUs / 2] };
}
