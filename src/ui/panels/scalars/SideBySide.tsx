import { type ReactElement, useMemo } from 'react';
import { useTheme } from '../../../store/theme';
import { Legend } from '../../plot/Legend';
import type { PanelProps, TileSize } from '../panel-kind';
import { Pager, Tiles, useTilePage } from '../Tiles';
import { tagLegendOf, useChartLook } from './chart-look';
import { useChartQuery } from './chart-request';
import { ChartOffers } from './ChartOffers';
import { EmptyZoom } from './EmptyZoom';
import { notesOn } from './scalar-scene';
import { ScalarPlot } from './ScalarPlot';
import { StatisticsTable } from './StatisticsTable';

export const SIDE_BY_SIDE_TILE: TileSize = { width: 210, height: 150, maxRows: 3 };
/** The query for all runs is only for their ranges and notes, so it asks for as few points as it can. */
const NO_PIXELS = { width: 0, height: 0 };

/** A small chart per run. All share axes that cover every run, also those on other pages. */
export function SideBySide(props: PanelProps): ReactElement {
  const { panel, runs, place } = props;
  const settings = useMemo(() => ({ ...props.settings, mode: 'overlay' as const }), [props.settings]);
  const page = useTilePage(props, SIDE_BY_SIDE_TILE);
  const { data, link, args, reply, error } = useChartQuery({ panel, runs, settings }, NO_PIXELS);
  const look = useChartLook(panel, 1, settings, useTheme());
  const alone = useMemo(() => new Map(page.runs.map((run) => [run, [run]])), [page.runs]);
  if (error) throw new Error(error);
  const legend = tagLegendOf(look);
  const notes = args && reply ? notesOn(reply, args.window, settings).join(' ') : '';
  return (
    <>
      <Tiles page={page} hidesColors={look.isHueTag}>
        {(run) => reply && <ScalarPlot {...props} settings={settings} runs={alone.get(run) ?? []} shared={reply} />}
      </Tiles>
      {reply && <EmptyZoom reply={reply} link={link} />}
      <div className="panel-foot row">
        {legend.length > 0 && <Legend items={legend} width={page.columns * SIDE_BY_SIDE_TILE.width} />}
        <p className="panel-note grow" title={notes}>
          {notes}
        </p>
        {reply && <ChartOffers panel={panel} settings={settings} reply={reply} />}
        <Pager page={page} />
      </div>
      {place === 'full' && reply && <StatisticsTable data={data} range={reply.xRange} axis={link.axis} look={look} />}
    </>
  );
}
