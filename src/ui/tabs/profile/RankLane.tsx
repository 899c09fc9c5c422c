import { ExternalLink } from 'lucide-react';
import { type PointerEvent, type ReactElement, useEffect, useLayoutEffect, useMemo, useRef } from 'react';
import { formatCount, plural } from '../../../analysis/format-number';
import { ACTIVITY } from '../../../analysis/profile/activities';
import type { Lane } from '../../../analysis/profile/lane';
import { formatTime } from '../../../analysis/profile/wording';
import type { Range } from '../../../analysis/series/scale';
import type { ProfiledRank } from '../../../protocol/profiles';
import { ask } from '../../../store/connection';
import { useStore } from '../../../store/store';
import { useTheme } from '../../../store/theme';
import { Button } from '../../controls/Button';
import { showDialog } from '../../controls/overlays';
import { useTraceQuery } from '../../hooks/use-trace-query';
import { showTooltip } from '../../plot/Tooltip';
import { blockAt, paintLane, ROW_PX } from './paint-lane';
import { PerfettoDialog } from './PerfettoDialog';
import { setProfile } from './profile-view';
import { RankName } from './RankBars';

export const LANE_HEIGHT = 130;
const REACH_PX = 3;

interface RankLaneProps {
  rank: ProfiledRank;
  isSlow: boolean;
  step: number | null;
  range: Range;
  widthPx: number;
}

/** A little more than is shown, on a grid, so that most moves of a gesture need no new query. */
function askedFor([from, to]: Range, widthPx: number): { range: Range; widthPx: number } {
  const gridUs = 2 ** Math.floor(Math.log2(to - from)) / 4;
  const [first, last] = [Math.floor(from / gridUs) - 1, Math.ceil(to / gridUs) + 1];
  return { range: [first * gridUs, last * gridUs], widthPx: Math.ceil(((last - first) * widthPx) / 4) };
}

export function RankLane({ rank, isSlow, step, range, widthPx }: RankLaneProps): ReactElement {
  const [canvas, theme] = [useRef<HTMLCanvasElement>(null), useTheme()];
  const isOpen = useStore(({ view }) => view.profile.openRanks?.includes(rank.rank) ?? false);
  const zeroUs = rank.steps.find((each) => each.step === step)?.startUs;
  const asked = zeroUs === undefined ? undefined : { trace: rank.trace, zeroUs, isOpen, ...askedFor(range, widthPx) };
  const { args, reply, error } = useTraceQuery(asked, (args, signal) => ask('profileLane', args, signal));
  const isOfStep = zeroUs !== undefined && args?.zeroUs === zeroUs;
  const lane = useMemo(
    () => (reply && isOfStep ? withSteps(reply, rank, zeroUs) : undefined),
    [reply, isOfStep, rank, zeroUs],
  );
  useLayoutEffect(() => {
    if (canvas.current && lane) paintLane(canvas.current, lane, range, widthPx, theme);
  }, [canvas, lane, range, widthPx, theme]);
  useEffect(() => () => showTooltip(undefined), []);

  const hover = ({ clientX: x, clientY: y, currentTarget, buttons }: PointerEvent): void => {
    const [{ left, top }, usPerPx] = [currentTarget.getBoundingClientRect(), (range[1] - range[0]) / widthPx];
    const block =
      lane && blockAt(lane, Math.floor((y - top) / ROW_PX), range[0] + (x - left) * usPerPx, REACH_PX * usPerPx);
    if (!block || buttons) return showTooltip(undefined);
    const { name, count, span } = block;
    const content = (
      <div className="profile-tip">
        <strong>{name}</strong>
        {count > 1 && ` and ${formatCount(count - 1)} more: zoom in to tell them apart`}
        <p className="muted">
          {formatTime(span[1] - span[0])}, from {formatTime(span[0])}
        </p>
      </div>
    );
    showTooltip({ x, y, content });
  };
  const toggle = (): void => {
    const others = useStore.getState().view.profile.openRanks?.filter((each) => each !== rank.rank) ?? [];
    setProfile({ openRanks: isOpen ? others : [...others, rank.rank] });
  };
  return (
    <>
      <div className="row profile-lane-head">
        <RankName rank={rank} isSlow={isSlow} />
        {lane && (isOpen || lane.hiddenRows > 0) && (
          <button type="button" className="link small" aria-expanded={isOpen} onClick={toggle}>
            {isOpen ? 'Fewer rows' : plural(lane.hiddenRows, 'more row')}
          </button>
        )}
        {isOpen && !!lane?.hiddenRows && (
          <span className="small muted">{plural(lane.hiddenRows, 'deeper row')} left out</span>
        )}
        <Button
          look="quiet"
          className="small toolbar-end"
          icon={ExternalLink}
          aria-label={`Open rank ${rank.rank} in Perfetto`}
          onClick={() => showDialog((onClose) => <PerfettoDialog rank={rank} onClose={onClose} />)}
        >
          Perfetto
        </Button>
      </div>
      {lane ? (
        <div className="profile-lane-body">
          <div>
            {lane.rows.map(({ label }, at) => (
              <div key={at} className="clip" title={label} style={{ height: ROW_PX }}>
                {label}
              </div>
            ))}
          </div>
          <canvas
            ref={canvas}
            role="img"
            aria-label={`Timeline of rank ${rank.rank}`}
            style={{ width: widthPx, height: lane.rows.length * ROW_PX }}
            onPointerMove={hover}
            onPointerLeave={() => showTooltip(undefined)}
          />
        </div>
      ) : (
        <p className={error ? 'profile-lane-note warning' : 'profile-lane-note muted'}>
          {zeroUs === undefined ? 'Its trace lacks this step.' : (error ?? 'Reading…')}
        </p>
      )}
    </>
  );
}

/** Adds a first row with the trace's steps, if it marks any. */
function withSteps(lane: Lane, { steps }: ProfiledRank, zeroUs: number): Lane {
  if (steps[0].step === null) return lane;
  const blocks = steps.flatMap(({ startUs, spanUs }, at) => {
    const endUs = Math.min(startUs + spanUs, steps[at + 1]?.startUs ?? Infinity);
    return [startUs - zeroUs, endUs - zeroUs, 1, lane.names.length + at, ACTIVITY.step];
  });
  const names = [...lane.names, ...steps.map(({ step }) => `Step ${step}`)];
  return { ...lane, names, rows: [{ label: 'steps', blocks: Float64Array.from(blocks) }, ...lane.rows] };
}
