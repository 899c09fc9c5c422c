import { type MouseEvent, type ReactElement, useCallback, useEffect, useMemo, useRef } from 'react';
import { formatCount, formatNumber, plural } from '../../../analysis/format-number';
import {
  type Frame,
  type HistogramQuery,
  type HistogramReply,
  type RunHistograms,
  nameOfFrame,
} from '../../../protocol/items';
import { useHover } from '../../../store/hover';
import { selectLabelOf } from '../../../store/selectors/runs';
import { useStore } from '../../../store/store';
import { useTheme } from '../../../store/theme';
import { PathText, Swatch } from '../../controls/labels';
import { useSize } from '../../hooks/use-size';
import { selectColors, useColors } from '../../plot/colors';
import type { FigureSource } from '../../plot/figure-source';
import { Plot } from '../../plot/Plot';
import { Rules } from '../../plot/Rules';
import { showTooltip } from '../../plot/Tooltip';
import { dashOfFrame, figureLegendOf, FrameLegend } from '../overlaid-frames';
import { NOT_LOGGED } from '../Tiles';
import { HISTOGRAM_READINGS, type HistogramReading } from './histogram-readings';
import { HISTOGRAM_SCENES } from './histogram-scenes';

interface HistogramPlotProps {
  reply: HistogramReply;
  view: HistogramQuery['view'];
  /** The frame that `reply` was asked for. */
  frame: Frame;
  /** Absent to draw every run of the reply on one axis. */
  run?: string;
  onChoose(frame: Frame): void;
}

export function HistogramPlot(props: HistogramPlotProps): ReactElement {
  const own = props.reply.runs.filter(({ run }) => (props.run ?? run) === run);
  if (own.length === 0) return NOT_LOGGED;
  const isEmpty = own.every(({ current, items, emptyItems }) =>
    props.view === 'bars' ? !(current.count > 0) : emptyItems === items,
  );
  return isEmpty ? <p className="message small">This histogram holds no finite values.</p> : <Drawn {...props} />;
}

function Drawn({ reply, view, frame, run, onChoose }: HistogramPlotProps): ReactElement {
  const plot = useRef<HTMLDivElement>(null);
  const size = useSize(plot);
  const [theme, colors, labelOf] = [useTheme(), useColors(), useStore(selectLabelOf)];
  const own = useMemo(() => reply.runs.filter((each) => (run ?? each.run) === each.run), [reply, run]);
  const dashOf = useCallback(
    ({ current }: RunHistograms) => (run === undefined ? dashOfFrame(current, frame) : undefined),
    [run, frame],
  );
  const shown = own.map(({ run, current }) => ({ run, ...current }));
  const scene = useMemo(
    () => size && HISTOGRAM_SCENES[view](reply, own, { theme, colorOf: colors.ofRun, dashOf }, size),
    [reply, own, view, theme, colors, dashOf, size],
  );
  useEffect(() => () => showTooltip(undefined), []);

  const hasSteps = view === 'bands' && !reply.isOrdinal;
  const readAt = ({ nativeEvent: { offsetX, offsetY } }: MouseEvent): HistogramReading | undefined =>
    scene && HISTOGRAM_READINGS[view](reply, own, scene.geometry, offsetX, offsetY);
  const show = (event?: MouseEvent): void => {
    const reading = event && readAt(event);
    if (hasSteps) useHover.setState({ cursor: reading?.frame && { axis: 'step', x: reading.frame.step } });
    showTooltip(
      event && reading && { x: event.clientX, y: event.clientY, content: tableOf(reading, colors.ofRun, labelOf) },
    );
  };
  const figure: FigureSource = {
    caption: run === undefined ? undefined : labelOf(run) + (view === 'bars' ? `, ${nameOfFrame(shown[0])}` : ''),
    async draw(size) {
      const { ofRun } = selectColors(useStore.getState(), 'light');
      const legend = run === undefined ? figureLegendOf(shown, frame) : [];
      return { scene: HISTOGRAM_SCENES[view](reply, own, { theme: 'light', colorOf: ofRun, dashOf }, size), legend };
    },
  };
  const emptyRuns = own.filter(({ current }) => !(current.count > 0)).length;
  const { current, items } = own[0];
  const [least, median, greatest] = [0, current.percentiles.length >> 1, current.percentiles.length - 1].map((at) =>
    formatNumber(current.percentiles[at]),
  );
  const description = `${plural(items, 'histogram')}. At ${nameOfFrame(current)}, ${labelOf(own[0].run)} has values from ${least} to ${greatest}, with a median of ${median}.`;
  return (
    <>
      <Plot
        ref={plot}
        scene={scene}
        figure={figure}
        description={description}
        onPointerMove={show}
        onPointerLeave={() => show()}
        onClick={(event) => {
          const chosen = readAt(event)?.frame;
          if (chosen) onChoose(chosen);
        }}
      >
        {scene && hasSteps && <Rules geometry={scene.geometry} axis="step" />}
      </Plot>
      {run === undefined && <FrameLegend shown={shown} asked={frame} width={size?.width ?? 0} />}
      {view === 'bars' && emptyRuns > 0 && (
        <p className="panel-note">Left out: {plural(emptyRuns, 'run')} with no finite values.</p>
      )}
    </>
  );
}

function tableOf(
  { heading, rows, more = 0 }: HistogramReading,
  colorOf: (run: string) => string,
  labelOf: (run: string) => string,
): ReactElement {
  return (
    <>
      <strong>{heading}</strong>
      <table>
        <tbody>
          {rows.map(({ label, run, remark, value }) => (
            <tr key={label}>
              <td>
                <div className="row">
                  {run !== undefined && <Swatch color={colorOf(run)} />}
                  <PathText text={run === undefined ? label : labelOf(run)} />
                  {remark && <span className="muted">{remark}</span>}
                </div>
              </td>
              <td className="wraps">{value}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {more > 0 && <p className="muted">… {formatCount(more)} more</p>}
    </>
  );
}
