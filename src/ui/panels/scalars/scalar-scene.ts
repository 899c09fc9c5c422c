import { plural } from '../../../analysis/format-number';
import { drawableRange, type Range, type Scale } from '../../../analysis/series/scale';
import { groupBy } from '../../../model/multimap';
import type { ChartReply, ChartWindow, TraceId } from '../../../protocol/charts';
import type { Settings } from '../../../store/view/view';
import type { Size } from '../../hooks/use-size';
import type { LegendItem, SceneWithLegend } from '../../plot/Legend';
import { type Axis, geometryOf, padded, xTickCount, yTickCount } from '../../plot/scene';
import { ticksOn } from '../../plot/ticks';
import { type ChartLook, dashOf, lookAmong, tagLegendOf } from './chart-look';
import { heatmapScene } from './heatmap-scene';
import { traceShapes } from './trace-shapes';
import { describeXAxis, ownAxisOf } from './x-axis';

/** An automatic log axis ends just above the peak, as a linear one would. The usual padding would add far more. */
const CHOSEN_LOG_HEADROOM = 1.05;

type YAxes = Pick<ChartReply, 'yRanges' | 'choseLogY'>;

/** Builds a scalar chart from the engine's reply. The last argument gives the y axes where several plots share them. */
export function scalarScene(
  reply: ChartReply,
  window: ChartWindow,
  pageLook: ChartLook,
  size: Size,
  { yRanges, choseLogY = false }: YAxes = reply,
): SceneWithLegend {
  const look = lookAmong(pageLook, reply.lines);
  const { title, unit } = describeXAxis(ownAxisOf(reply) ?? look.settings.x);
  const xScale = { range: reply.xRange, isLog: window.isLogX };
  const x = { title, scale: xScale, ticks: ticksOn(xScale, xTickCount(size), unit) };
  if (window.heatmap) return heatmapScene(reply, window.heatmap.showsValues, look, size, x);

  const isRight = (series: number): boolean => window.rightSeries.includes(series);
  const axisOf = (scale: Scale, onRight: boolean): Axis => ({
    scale,
    ticks: ticksOn(scale, yTickCount(size)),
    title: yTitleOf(
      look,
      look.names.filter((_, series) => isRight(series) === onRight),
    ),
  });
  const { yMin, yMax } = look.settings;
  const top = choseLogY ? Math.min(Number.MAX_VALUE, CHOSEN_LOG_HEADROOM * yRanges[0][1]) : yMax;
  const y = axisOf(yScaleOf(yRanges[0], window.isLogY || choseLogY, yMin, top), false);
  const right =
    window.rightSeries.length > 0 ? axisOf(yScaleOf(yRanges[1], window.isLogRight ?? window.isLogY), true) : undefined;
  const geometry = geometryOf(size, { x, y, right });
  const groups = [...new Set(reply.lines.flatMap(({ group }) => group ?? []))];
  const dashed = look.dashesRuns ? runsIn(reply, look) : groups;
  const dashOfTrace = ({ series, run, group }: TraceId): readonly number[] | undefined =>
    dashOf(look.isHueTag ? Math.max(0, dashed.indexOf(group ?? run ?? '')) : series);
  const shapes = traceShapes(reply, geometry, look, (series) => (isRight(series) && right) || y, dashOfTrace);
  return { scene: { geometry, shapes }, legend: legendOf(reply, look, groups, window.rightSeries) };
}

function yTitleOf({ settings, labelOf }: ChartLook, names: string[]): string {
  const name = names.length <= 2 ? names.join(', ') : 'Value';
  if (settings.mode !== 'difference') return name;
  return `${name} ${settings.difference === 'minus' ? '−' : '/'} ${settings.reference ? labelOf(settings.reference) : 'median'}`;
}

/** A card has no room for the title of its y axis, so its legend says what a difference is from. */
export function differenceLegendOf({ settings: { difference, reference }, labelOf }: ChartLook): LegendItem {
  const prefix = difference === 'minus' ? 'Minus' : 'Divided by';
  return { prefix, label: reference ? labelOf(reference) : 'the median', color: 'none', stands: {} };
}

export const SPREAD_WORDS = {
  'min-max': 'min to max',
  'p5-p95': '5th to 95th percentile',
  'p25-p75': 'quartiles',
  std: '± 1 standard deviation',
};

function standsOut({ spotlight, names, isBlamed }: ChartLook, run: string): boolean {
  return spotlight.includes(run) || names.some((_, series) => isBlamed({ series, run }));
}

/** The runs drawn. If each has its own dash, a spotlit or flagged one comes first, and so is solid on every chart. */
function runsIn({ lines }: ChartReply, look: ChartLook): string[] {
  const runs = [...new Set(lines.flatMap(({ run }) => run ?? []))];
  const leads = (run: string): number => Number(look.spotlight.includes(run) || look.isFlagged(run));
  return look.dashesRuns ? runs.sort((a, b) => leads(b) - leads(a)) : runs;
}

function legendOf(reply: ChartReply, look: ChartLook, groups: string[], rightSeries: number[]): LegendItem[] {
  const { isHueTag, colorOf, labelOf, settings } = look;
  const neutral = 'currentColor';
  const bandWords = groups.length === 1 ? `: ${settings.bandCenter}, ${SPREAD_WORDS[settings.bandSpread]}` : '';
  const bands = groups.map((group, index) => ({
    label: labelOf(group) + bandWords,
    stands: { group },
    ...(isHueTag
      ? { color: groups.length > 1 ? neutral : 'none', dash: dashOf(index) }
      : { color: colorOf({ series: 0, group }) }),
  }));
  const runs = [
    ...groupBy(runsIn(reply, look), (run) => (standsOut(look, run) ? undefined : look.crowdOf(run)?.id)),
  ].flatMap(([crowd, own]): LegendItem[] =>
    crowd === undefined
      ? own.map((run) => ({ label: labelOf(run), color: colorOf({ series: 0, run }), stands: { run } }))
      : [
          {
            label: `${labelOf(crowd)}: ${plural(own.length, 'rank')}`,
            color: look.crowdOf(own[0])?.color ?? neutral,
            stands: { group: crowd },
          },
        ],
  );
  const dashedRuns = (look.dashesRuns ? runs : []).map((item, index) => ({
    ...item,
    color: neutral,
    dash: dashOf(index),
  }));
  return [...tagLegendOf(look, rightSeries), ...bands, ...(isHueTag ? dashedRuns : runs)];
}

export function notesOn(reply: ChartReply, window: ChartWindow, settings: Settings): string[] {
  const has = (kind: string): boolean => reply.marks.some((marks) => marks.kind === kind && marks.xs.length > 0);
  return [
    ...reply.notes,
    reply.omitted > 0 && `The log axis leaves out ${plural(reply.omitted, 'value')} at or below zero.`,
    !window.heatmap && (noteOnTypedRange(settings, window.isLogY) ?? false),
    has('non-finite') && '× marks NaN or infinity.',
  ].filter((note) => note !== false);
}

/** Says where `yScaleOf` cannot take the y range as it was typed. */
export function noteOnTypedRange({ yMin, yMax }: Settings, isLog: boolean): string | undefined {
  const unreachable = [yMin, yMax].find((end) => isLog && end !== undefined && end <= 0);
  if (unreachable !== undefined)
    return `A log axis cannot reach ${unreachable}, so that end of the y range is ignored.`;
  if (yMin === undefined || yMax === undefined || yMin < yMax) return undefined;
  return yMin === yMax ? 'The typed y range is empty, so it is widened.' : 'The ends of the typed y range are swapped.';
}

/** A typed end is kept exactly, and the other makes way if the two cross. */
export function yScaleOf(data: Range, isLog: boolean, typedMin?: number, typedMax?: number): Scale {
  const [low, high] = [typedMin, typedMax].map((end) => (isLog && end !== undefined && end <= 0 ? undefined : end));
  const [autoMin, autoMax] = padded({ range: drawableRange(data, isLog), isLog }).range;
  const [min, max] = [low ?? autoMin, high ?? autoMax];
  if (min < max) return { range: [min, max], isLog };
  if (low !== undefined && high !== undefined) return { range: drawableRange([max, min], isLog), isLog };
  const around = drawableRange([low ?? max, low ?? max], isLog);
  return { range: low === undefined ? [around[0], max] : [min, around[1]], isLog };
}
