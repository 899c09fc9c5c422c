import { Spline } from 'lucide-react';
import { type ReactElement, useMemo, useState } from 'react';
import type { Settings } from '../../../store/view/view';
import { FrameSlider, noteOnFrame, useFrameChoice, useItems } from '../frames';
import { LagNote } from '../LagNote';
import type { PanelKind, PanelProps, TileSize } from '../panel-kind';
import { NOT_LOGGED, Pager, Tiles, useTilePage } from '../Tiles';
import { PrPlot } from './PrPlot';

const TILE: TileSize = { width: 240, height: 220, maxRows: 2 };
const MAX_OVERLAID = 64;

const isTiled = ({ mode }: Settings): boolean => mode === 'side-by-side';

function PrCurvePanel(props: PanelProps): ReactElement {
  return props.place === 'matrix' || isTiled(props.settings) ? <Tiled {...props} /> : <Overlaid {...props} />;
}

function Overlaid(props: PanelProps): ReactElement {
  const { panel, runs } = props;
  const choice = useFrameChoice('pr_curve', props);
  const [page, setPage] = useState(0);
  const pages = Math.ceil(runs.length / MAX_OVERLAID) || 1;
  const first = (page % pages) * MAX_OVERLAID;
  const { args, reply } = useItems(
    'pr_curve',
    panel.tags[0].name,
    runs.slice(first, first + MAX_OVERLAID),
    choice.frame,
  );
  const turn = (by: number): void => setPage((page + by + pages) % pages);
  return (
    <>
      <div className="panel-controls row">
        <FrameSlider choice={choice} />
        <Pager page={{ first, perPage: MAX_OVERLAID, total: runs.length, turn }} />
      </div>
      <LagNote shown={args?.frame} wanted={choice.frame} />
      {args && reply && <PrPlot curves={reply} asked={args.frame} />}
    </>
  );
}

function Tiled(props: PanelProps): ReactElement {
  const choice = useFrameChoice('pr_curve', props);
  const page = useTilePage(props, TILE);
  const { args, reply } = useItems('pr_curve', props.panel.tags[0].name, page.runs, choice.frame);
  const byRun = useMemo(() => new Map(reply?.map((item) => [item.run, [item]])), [reply]);
  return (
    <>
      <div className="panel-controls row">
        <FrameSlider choice={choice} />
        <Pager page={page} />
      </div>
      <LagNote shown={args?.frame} wanted={choice.frame} />
      <Tiles page={page} noteOf={(run) => noteOnFrame(byRun.get(run)?.[0], args?.frame)}>
        {(run) => {
          const curves = byRun.get(run);
          return curves ? (
            <PrPlot curves={curves} />
          ) : (
            props.place === 'matrix' && args?.runs.includes(run) && NOT_LOGGED
          );
        }}
      </Tiles>
    </>
  );
}

export const prCurveKind: PanelKind = {
  label: 'PR curves',
  Icon: Spline,
  Body: PrCurvePanel,
  tileSize: (settings) => (isTiled(settings) ? TILE : undefined),
  hasFigure: true,
};
