import { useMemo, useState } from 'react';
import type { Range } from '../../../analysis/series/scale';
import type { ChartData, ChartReply, ChartWindow, Comparison, XAxis } from '../../../protocol/charts';
import { askOfChart } from '../../../store/connection';
import { type Panel, seriesName } from '../../../store/selectors/panels';
import { groupsAmong, selectComparedGroups, selectDrawnOver, selectGroups } from '../../../store/selectors/runs';
import { useStore } from '../../../store/store';
import type { Settings } from '../../../store/view/view';
import { type Answer, useQuery } from '../../hooks/use-query';
import type { Size } from '../../hooks/use-size';
import { plotHeightOf } from '../../plot/scene';
import type { PanelProps } from '../panel-kind';
import { ownAxisOf } from './x-axis';

// Turns a panel and its settings into the engine's chart query. That has two parts: `ChartData` says what to compute,
// and `ChartWindow` which range of it to return, at what size.

/** Roughly what the y axis's labels take. A pixel column need not be exactly one pixel. */
const AXIS_ROOM = 56;
/** A row of one pixel would be too thin to notice among hundreds. */
const MIN_HEAT_ROW = 2;
const NO_RUNS: string[] = [];

function comparisonOf(settings: Settings, drawnOver: string[]): Comparison {
  const { mode, bandCenter, bandSpread, difference, reference } = settings;
  if (mode === 'band') return { mode, center: bandCenter, spread: bandSpread, drawnOver };
  if (mode === 'difference') return { mode, operation: difference, reference: reference || undefined };
  return { mode: mode === 'heatmap' ? mode : 'overlay' };
}

function useChartData(panel: Panel, runs: string[], settings: Settings): ChartData {
  const { ownRuns } = panel;
  const all = useStore(ownRuns ? selectGroups : selectComparedGroups);
  const groups = useMemo(() => (ownRuns ? groupsAmong(all, new Set(ownRuns)) : all), [all, ownRuns]);
  const drawnOver = useStore((state) => (settings.mode === 'band' ? selectDrawnOver(state) : NO_RUNS));
  return useMemo(() => {
    const comparison = comparisonOf(settings, drawnOver);
    return {
      runs,
      comparison,
      series: panel.series,
      x: settings.x,
      onlyLastAttempt: settings.onlyLastAttempt,
      groups: comparison.mode === 'overlay' ? [] : groups.map(({ id, runs }) => ({ id, runs })),
      smoothing: { kind: settings.smoothingKind, weight: settings.smoothing },
    };
  }, [panel.series, runs, settings, groups, drawnOver]);
}

/**
 * The x axis and the zoom that a chart shares with others. A chart whose x counts points or samples shares neither zoom
 * nor cursor with charts by step.
 */
export interface ChartLink {
  axis: XAxis;
  /** Set if the zoom is this panel's own. */
  panelId?: string;
  range: Range | undefined;
}

function useChartLink(panel: Panel, settings: Settings, ownAxis: XAxis | undefined): ChartLink {
  const isOwn = settings.isUnlinked || ownAxis !== undefined;
  const zoom = useStore(({ view }) => (isOwn ? settings.zoom : view.zoom));
  const axis = ownAxis ?? settings.x;
  return useMemo(
    () => ({ axis, panelId: isOwn ? panel.id : undefined, range: zoom?.axis === axis ? zoom.range : undefined }),
    [axis, isOwn, panel.id, zoom],
  );
}

function chartWindowOf({ series }: ChartData, settings: Settings, xRange: Range | undefined, size: Size): ChartWindow {
  const {
    mode,
    isLogX,
    isLogY,
    isLogRight = isLogY,
    ignoresOutliers,
    rightSeries = [],
    heatShows,
    heatSort,
  } = settings;
  const right = series.flatMap((spec, index) => (rightSeries.includes(seriesName(spec)) ? [index] : []));
  const rows = Math.max(1, Math.floor(plotHeightOf(size) / series.length / MIN_HEAT_ROW));
  // A difference is below zero half of the time.
  const mayBeLog = !(mode === 'difference' && settings.difference === 'minus');
  const isFitted = ignoresOutliers || settings.yMin !== undefined || settings.yMax !== undefined;
  const isOfValues = mode !== 'difference' && mode !== 'heatmap';
  return {
    mayChooseLogY: settings.choosesLogY && !isLogY && !isFitted && isOfValues && right.length === 0,
    xRange,
    isLogX,
    ignoresOutliers,
    isLogY: isLogY && mayBeLog,
    isLogRight: isLogRight && mayBeLog,
    widthPx: Math.max(1, size.width - AXIS_ROOM),
    rightSeries: right.length < series.length ? right : [],
    heatmap: mode === 'heatmap' ? { rows, showsValues: heatShows === 'values', sort: heatSort } : undefined,
  };
}

interface ChartQuery extends Answer<{ data: ChartData; window: ChartWindow }, ChartReply> {
  /** What is asked for now, which `args` may lag behind. */
  data: ChartData;
  link: ChartLink;
  windowAt(size: Size): ChartWindow;
}

/** Asks the engine for a chart, once it has a size. `xRange` replaces the zoom. */
export function useChartQuery(
  { panel, runs, settings }: Pick<PanelProps, 'panel' | 'runs' | 'settings'>,
  size: Size | undefined,
  xRange?: Range,
): ChartQuery {
  const [ownAxis, setOwnAxis] = useState<XAxis>();
  const data = useChartData(panel, runs, settings);
  const link = useChartLink(panel, settings, ownAxis);
  const windowAt = (size: Size): ChartWindow => chartWindowOf(data, settings, xRange ?? link.range, size);
  const answer = useQuery(size && { data, window: windowAt(size) }, (args, signal) =>
    askOfChart('chart', args, signal),
  );
  if (answer.reply && ownAxisOf(answer.reply) !== ownAxis) setOwnAxis(ownAxisOf(answer.reply));
  return { ...answer, data, link, windowAt };
}
