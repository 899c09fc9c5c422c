import { type ReactElement, useLayoutEffect, useMemo, useRef, useState } from 'react';
import { formatNumber, plural } from '../../../analysis/format-number';
import type { ChartReply } from '../../../protocol/charts';
import { markFirstChart } from '../../../store/activity';
import { askOfChart } from '../../../store/connection';
import { useStore } from '../../../store/store';
import { useTheme } from '../../../store/theme';
import { FindingMarks } from '../../diagnosis/FindingMarks';
import { useInTurn } from '../../hooks/turns';
import { useSize } from '../../hooks/use-size';
import type { FigureSource } from '../../plot/figure-source';
import { Plot } from '../../plot/Plot';
import { Rules } from '../../plot/Rules';
import type { PanelProps } from '../panel-kind';
import { barPointing, describeBars, noteOnBars } from './bar-plot';
import { barScene, barsOf } from './bar-scene';
import { chartLookOf, selectLookSource, useChartLook } from './chart-look';
import { useChartQuery } from './chart-request';
import { ChartOffers, type Rewrite } from './ChartOffers';
import { EmptyZoom } from './EmptyZoom';
import { keysOf, withNotes } from './figure-keys';
import { differenceLegendOf, notesOn, scalarScene } from './scalar-scene';
import { StatisticsTable } from './StatisticsTable';
import { useGestures } from './use-gestures';
import { type ShownChart, useProbe } from './use-probe';
import { ValueLegend } from './ValueLegend';
import { describeXAxis, formatX } from './x-axis';

interface ScalarPlotProps extends PanelProps {
  /** Set on one of several plots side by side, which take their axes from it and leave the legend to the panel. */
  shared?: Pick<ChartReply, 'xRange' | 'yRanges' | 'choseLogY'>;
  /** Set by the chart editor, which keeps the formulas in its own fields and so must apply a rewrite itself. */
  onRewrite?: Rewrite;
}

export function ScalarPlot({ panel, runs, settings, place, shared, onRewrite }: ScalarPlotProps): ReactElement {
  const [plot, dot, span] = [useRef<HTMLDivElement>(null), useRef<HTMLDivElement>(null), useRef<HTMLDivElement>(null)];
  const size = useSize(plot);
  const { data, link, windowAt, args, reply, error, isPending } = useChartQuery(
    { panel, runs, settings },
    size,
    shared?.xRange,
  );

  const look = useChartLook(panel, runs.length, settings, useTheme());
  const current = useMemo(
    () => args && reply && size && { ...args, reply, look, size, shared },
    [args, reply, look, size, shared],
  );
  // While a query is pending, the old reply is not redrawn with the new settings: it is about to be replaced.
  const [wanted, setWanted] = useState(current);
  const fits = JSON.stringify(args?.data.series) === JSON.stringify(data.series);
  if (wanted !== current && (!current || (fits && (!isPending || reply !== wanted?.reply)))) setWanted(current);
  // The scene is worked out in one task, and drawn in another.
  const taken = useInTurn(wanted);
  const shown = useInTurn(
    useMemo(
      () => taken && { ...taken, ...scalarScene(taken.reply, taken.window, taken.look, taken.size, taken.shared) },
      [taken],
    ),
  );
  const geometry = shown?.scene.geometry;
  const chart = useMemo(() => shown && geometry && { ...shown, geometry, link }, [shown, geometry, link]);
  const gestures = useGestures(plot, span, chart, useProbe(plot, dot, chart));

  const bars = useMemo(() => (shown && !shown.shared ? barsOf(shown.reply, shown.look) : undefined), [shown]);
  const scene = useMemo(
    () => (!bars || !shown ? shown?.scene : bars.length > 1 ? barScene(bars, shown.look, shown.size) : undefined),
    [bars, shown],
  );

  useLayoutEffect(() => {
    if (bars) markFirstChart();
    // A card that was given the focus before its chart was drawn passes it on.
    if (chart && !bars && document.activeElement === plot.current?.closest('figure'))
      plot.current.focus({ preventScroll: true });
    // `data-y-min` and `data-y-max` are documented hooks for scripts.
    const [yMin, yMax] =
      (chart?.window.heatmap ? chart.reply.heatmaps[0]?.colorRange : chart?.geometry.y.scale.range) ?? [];
    if (yMin === undefined) return;
    for (let figure = plot.current?.closest('figure'); figure; figure = figure.parentElement?.closest('figure')) {
      Object.assign(figure.dataset, { yMin, yMax });
    }
  }, [plot, chart, bars]);

  const figure: FigureSource = {
    caption: shared && look.labelOf(runs[0]),
    async draw(size) {
      const window = windowAt(size);
      const onPaper = chartLookOf(panel, runs.length, settings, selectLookSource(useStore.getState(), 'light'));
      const reply = await askOfChart('chart', { data, window });
      const own = bars && barsOf(reply, onPaper);
      if (own) return { scene: barScene(own, onPaper, size), legend: [] };
      const { scene, legend } = scalarScene(reply, window, onPaper, size, shared);
      const notes = link.axis === 'step' ? useStore.getState().view.notes : [];
      return withNotes({ scene, legend: [...legend, ...keysOf(reply, settings)] }, notes);
    },
  };
  const lead = shown?.data.comparison.mode === 'difference' ? [differenceLegendOf(shown.look)] : [];
  // The engine's notes already say where x counts points or samples.
  const xNote = bars ? noteOnBars(bars, link.axis) : settings.x !== 'step' && `x: ${describeXAxis(settings.x).title}.`;
  const notes =
    shown && !shared
      ? [xNote, ...notesOn(shown.reply, shown.window, shown.look.settings)].filter(Boolean).join(' ')
      : '';
  return (
    <>
      <Plot
        ref={plot}
        scene={scene}
        error={error}
        figure={figure}
        description={bars ? describeBars(bars, look.names, runs.length) : chart ? describe(chart) : 'A chart, loading'}
        {...(bars ? scene && barPointing(bars, scene.geometry, link.axis) : gestures)}
      >
        {bars?.length === 1 && <p className="plot-layer lone-value">{bars[0].text}</p>}
        {geometry && !bars && <Rules geometry={geometry} axis={link.axis} />}
        {geometry && !bars && link.axis === 'step' && <FindingMarks geometry={geometry} panel={panel} runs={runs} />}
        <div ref={span} className="plot-span" />
        <div ref={dot} className="plot-point" />
      </Plot>
      {!shared && shown && <EmptyZoom reply={shown.reply} link={link} />}
      {!shared && !bars && <ValueLegend chart={chart} lead={lead} width={size?.width ?? 0} />}
      {notes && (
        <p className="panel-note" title={notes}>
          {notes}
        </p>
      )}
      {!shared && shown && fits && (
        <ChartOffers panel={panel} settings={settings} reply={shown.reply} onRewrite={onRewrite} />
      )}
      {place === 'full' && !shared && chart && (
        <StatisticsTable data={chart.data} range={chart.reply.xRange} axis={link.axis} look={chart.look} />
      )}
    </>
  );
}

function describe({ data, reply, geometry, look, link }: ShownChart): string {
  const [from, to] = reply.xRange.map((x) => formatX(link.axis, x));
  const [low, high] = reply.yRanges[0];
  const values = low <= high ? `, with values from ${formatNumber(low)} to ${formatNumber(high)}` : '';
  const kind = { overlay: 'Line chart', band: 'Band chart', difference: 'Difference chart', heatmap: 'Heatmap' }[
    data.comparison.mode
  ];
  const subject = look.names.length > 4 ? plural(look.names.length, 'tag') : look.names.join(', ');
  return `${kind} of ${subject} for ${plural(data.runs.length, 'run')}, over ${geometry.x.title.toLowerCase()} ${from} to ${to}${values}. Arrow keys read the points.`;
}
