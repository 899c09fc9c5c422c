import {
  type KeyboardEvent,
  type PointerEvent,
  type ReactElement,
  useCallback,
  useEffect,
  useMemo,
  useRef,
  useState,
} from 'react';
import { formatNumber, plural } from '../../../analysis/format-number';
import { type Frame, nameOfFrame } from '../../../protocol/items';
import { setHighlight } from '../../../store/hover';
import { selectLabelOf } from '../../../store/selectors/runs';
import { useStore } from '../../../store/store';
import { PathText, Swatch } from '../../controls/labels';
import { useSize } from '../../hooks/use-size';
import { AxisTitles } from '../../plot/AxisTitles';
import { selectColors, useColors } from '../../plot/colors';
import type { FigureSource } from '../../plot/figure-source';
import { Plot } from '../../plot/Plot';
import { type Geometry, xPixelOn, yPixelOn } from '../../plot/scene';
import { showTooltip } from '../../plot/Tooltip';
import { isSameFrame } from '../frames';
import { dashOfFrame, figureLegendOf, FrameLegend } from '../overlaid-frames';
import { columnAt, drawnColumns, prScene, type RunCurve, thresholdOf } from './pr-scene';

interface Point {
  item: RunCurve;
  column: number;
}

const MAX_TOOLTIP_RUNS = 4;
const FIGURES = [
  ['Precision', 'precision'],
  ['Recall', 'recall'],
  ['True positives', 'truePositives'],
  ['False positives', 'falsePositives'],
  ['True negatives', 'trueNegatives'],
  ['False negatives', 'falseNegatives'],
] as const;

function pixelsOn(geometry: Geometry): (point: Point) => [x: number, y: number] {
  const [xOf, yOf] = [xPixelOn(geometry), yPixelOn(geometry, geometry.y)];
  return ({ item: { curve }, column }) => [xOf(curve.recall[column]), yOf(curve.precision[column])];
}

/** Pass `asked`, the slider's frame, for overlaid curves, which need a legend. A tile has one curve, and omits it. */
export function PrPlot({ curves, asked }: { curves: RunCurve[]; asked?: Frame }): ReactElement {
  const plot = useRef<HTMLDivElement>(null);
  const size = useSize(plot);
  const [colors, labelOf] = [useColors(), useStore(selectLabelOf)];
  const dashOf = useCallback((item: RunCurve) => asked && dashOfFrame(item, asked), [asked]);
  const scene = useMemo(() => size && prScene(curves, colors.ofRun, size, dashOf), [curves, colors, size, dashOf]);
  const points = useMemo(
    () =>
      curves
        .map((item) => drawnColumns(item.curve).map((column): Point => ({ item, column })))
        .filter((own) => own.length > 0),
    [curves],
  );
  const [read, setRead] = useState<Point>();
  const shown = read && curves.includes(read.item) ? read : undefined;
  useEffect(() => () => showTooltip(undefined), []);

  const show = (point: Point | undefined, isSpoken = false): void => {
    setRead(point);
    setHighlight(point && { run: point.item.run });
    if (!point || !scene || !plot.current) return showTooltip(undefined);
    const [[x, y], { left, top }] = [pixelsOn(scene.geometry)(point), plot.current.getBoundingClientRect()];
    showTooltip({ x: left + x, y: top + y, isSpoken, content: <Reading point={point} curves={curves} /> });
  };
  const point = ({ nativeEvent: { offsetX, offsetY } }: PointerEvent): void => {
    if (!scene) return;
    const pixelsOf = pixelsOn(scene.geometry);
    let [nearest, least] = [shown, Infinity];
    for (const each of points.flat()) {
      const [x, y] = pixelsOf(each);
      const distance = Math.hypot(x - offsetX, y - offsetY);
      if (distance < least) [nearest, least] = [each, distance];
    }
    show(nearest);
  };
  const step = (event: KeyboardEvent): void => {
    if (event.key === 'Escape') return show(undefined);
    // Recall falls as the threshold rises, so the left arrow raises it.
    const move = { ArrowLeft: [0, 1], ArrowRight: [0, -1], ArrowUp: [-1, 0], ArrowDown: [1, 0] }[event.key];
    if (!move || points.length === 0) return;
    event.preventDefault();
    const run = shown ? points.findIndex(([{ item }]) => item === shown.item) + move[0] : 0;
    const own = points[(run + points.length) % points.length];
    const column = columnAt(own[0].item.curve, shown ? thresholdOf(shown.item.curve, shown.column) : 0.5);
    const at = own.findLastIndex((each) => each.column <= column) + (shown ? move[1] * (event.shiftKey ? 10 : 1) : 0);
    show(own[Math.max(0, Math.min(own.length - 1, at))], true);
  };

  const figure: FigureSource = {
    caption: asked ? undefined : `${labelOf(curves[0].run)}, ${nameOfFrame(curves[0])}`,
    async draw(size) {
      const { ofRun } = selectColors(useStore.getState(), 'light');
      return { scene: prScene(curves, ofRun, size, dashOf), legend: asked ? figureLegendOf(curves, asked) : [] };
    },
  };
  const marker = scene && shown && pixelsOn(scene.geometry)(shown);
  return (
    <>
      <AxisTitles x="Recall" y="Precision">
        <Plot
          ref={plot}
          scene={scene}
          figure={figure}
          description={`Precision against recall for ${plural(curves.length, 'run')}. The arrow keys read each threshold.`}
          tabIndex={0}
          onPointerMove={point}
          onPointerDown={point}
          onPointerLeave={() => show(undefined)}
          onBlur={() => show(undefined)}
          onKeyDown={step}
        >
          {marker && <div className="plot-point" style={{ display: 'block', left: marker[0], top: marker[1] }} />}
          {points.length === 0 && <p className="plot-layer message small">No threshold has a positive prediction.</p>}
        </Plot>
      </AxisTitles>
      {asked && <FrameLegend shown={curves} asked={asked} width={size?.width ?? 0} />}
    </>
  );
}

/** A column for the run under the pointer, and for a few others at the same threshold. */
function Reading({ point: { item, column }, curves }: { point: Point; curves: RunCurve[] }): ReactElement {
  const [colors, labelOf] = [useColors(), useStore(selectLabelOf)];
  const threshold = thresholdOf(item.curve, column);
  const listed = curves.length <= MAX_TOOLTIP_RUNS ? curves : [item];
  const classOf = (each: RunCurve): string | undefined => (listed.length > 1 && each === item ? 'nearest' : undefined);
  return (
    <>
      <div className="row">
        <Swatch color={colors.ofRun(item.run)} />
        <PathText text={labelOf(item.run)} />
      </div>
      <strong>Threshold {formatNumber(threshold, 3)}</strong> <span className="muted">at {nameOfFrame(item)}</span>
      <table>
        <tbody>
          {listed.length > 1 && (
            <tr>
              <td />
              {listed.map(({ run }) => (
                <td key={run}>
                  <Swatch color={colors.ofRun(run)} />
                  <span className="unseen">{labelOf(run)}</span>
                </td>
              ))}
            </tr>
          )}
          {listed.some((each) => !isSameFrame(each, item)) && (
            <tr>
              <td className="muted">At</td>
              {listed.map((each) => (
                <td key={each.run} className={classOf(each)}>
                  {nameOfFrame(each)}
                </td>
              ))}
            </tr>
          )}
          {FIGURES.map(([name, field]) => (
            <tr key={field}>
              <td className="muted">{name}</td>
              {listed.map((each) => (
                <td key={each.run} className={classOf(each)}>
                  {formatNumber(each.curve[field][columnAt(each.curve, threshold)] ?? NaN, 4)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </>
  );
}
