import { ChartColumn } from 'lucide-react';
import type { ReactElement } from 'react';
import { plural } from '../../../analysis/format-number';
import type { Frame } from '../../../protocol/items';
import { ask } from '../../../store/connection';
import type { Settings } from '../../../store/view/view';
import { setPanelSettings } from '../../../store/view/view-actions';
import { type Options, Segmented } from '../../controls/fields';
import { useQuery } from '../../hooks/use-query';
import { FrameSlider, noteOnFrame, useFrameChoice } from '../frames';
import { LagNote } from '../LagNote';
import type { PanelKind, PanelProps, TileSize } from '../panel-kind';
import { Pager, Tiles, useTilePage } from '../Tiles';
import { HistogramPlot } from './HistogramPlot';

export const HISTOGRAM_VIEWS: Options<Settings['histogramView']> = [
  ['ridgeline', 'Ridgeline'],
  ['bands', 'Percentiles'],
  ['bars', 'Bars'],
];

const TILE: TileSize = { width: 240, height: 200, maxRows: 2 };

/** Bars of several runs share one axis, unless the runs are wanted side by side. */
const sharesAxis = ({ histogramView, mode }: Settings): boolean => histogramView === 'bars' && mode !== 'side-by-side';

function HistogramPanel(props: PanelProps): ReactElement {
  const { panel, runs, settings, place } = props;
  const view = settings.histogramView;
  const choice = useFrameChoice('histogram', props);
  const isShared = place !== 'matrix' && sharesAxis(settings);
  const page = useTilePage(props, TILE);
  const drawn = isShared ? runs : page.runs;
  const query =
    choice.frame && drawn.length > 0
      ? { tag: panel.tags[0].name, runs: drawn, axisRuns: runs, view, frame: choice.frame }
      : undefined;
  const { args, reply, error } = useQuery(query, (query, signal) => ask('histograms', query, signal));
  if (error) throw new Error(error);
  const replaced = view === 'bars' ? 0 : (reply?.runs.reduce((sum, run) => sum + run.replacedItems, 0) ?? 0);
  const choose = ({ step, nth }: Frame): void => choice.chooseFrame({ step, nth });
  const noteOf = (run: string): string | undefined =>
    noteOnFrame(reply?.runs.find((each) => each.run === run)?.current, args?.frame);
  return (
    <>
      <div className="panel-controls row wrap">
        <FrameSlider choice={choice} />
        {!isShared && <Pager page={page} />}
        <Segmented
          label="Histogram view"
          value={view}
          options={HISTOGRAM_VIEWS}
          onChange={(histogramView) => setPanelSettings(panel.id, { histogramView })}
        />
      </div>
      {/* The other views show every step. */}
      {args?.view === 'bars' && <LagNote shown={args.frame} wanted={choice.frame} />}
      {isShared && args?.view === 'bars' && reply && (
        <HistogramPlot reply={reply} view="bars" frame={args.frame} onChoose={choose} />
      )}
      <Tiles page={isShared ? { ...page, runs: [] } : page} noteOf={noteOf}>
        {(run) =>
          args?.runs.includes(run) &&
          reply && <HistogramPlot reply={reply} view={args.view} frame={args.frame} run={run} onChoose={choose} />
        }
      </Tiles>
      {replaced > 0 && <p className="panel-note">Left out: {plural(replaced, 'histogram')} from before a restart.</p>}
    </>
  );
}

export const histogramKind: PanelKind = {
  label: 'Histograms',
  Icon: ChartColumn,
  Body: HistogramPanel,
  // The same in every view, so that the switch stays under the pointer.
  tileSize: () => TILE,
  hasFigure: true,
};
