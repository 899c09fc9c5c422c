import { useMemo } from 'react';
import { useShallow } from 'zustand/react/shallow';
import type { TraceId } from '../../../protocol/charts';
import { type Panel, seriesName } from '../../../store/selectors/panels';
import { selectActiveFindings, selectComparedGroups, selectLabelOf } from '../../../store/selectors/runs';
import { type State, useStore } from '../../../store/store';
import type { Theme } from '../../../store/theme';
import type { Settings } from '../../../store/view/view';
import { paletteColor, selectColors, shadeOf, tagColor } from '../../plot/colors';
import type { LegendItem } from '../../plot/Legend';

// Decides the colours, dashes and names of a scalar chart's "traces": its lines and bands, one for each tag and run or
// group. Colour stands for either the run or the tag, and the dash then tells the other apart.

const DASHES: (readonly number[] | undefined)[] = [undefined, [6, 3], [2, 3], [9, 3, 2, 3], [12, 4]];

const MAX_COLORED_RANKS = 40;

export const dashOf = (index: number): LegendItem['dash'] => DASHES[index % DASHES.length];

/** How a chart's traces are coloured and named. */
export interface ChartLook {
  theme: Theme;
  settings: Settings;
  names: string[];
  /** False where the title is the name of the chart's one tag. */
  needsNames: boolean;
  /** Whether colour stands for the tag, and not for the run. */
  isHueTag: boolean;
  /** Whether each run has its own dash. Only where colour stands for the tag. */
  dashesRuns: boolean;
  spotlight: readonly string[];
  colorOf(trace: TraceId): string;
  /** A job with too many ranks to colour one by one is a "crowd", drawn in one colour. Gives a run's crowd, if any. */
  crowdOf(run: string): { id: string; color: string } | undefined;
  labelOf(run: string): string;
  /** Whether a finding names this run on this tag. */
  isBlamed(trace: TraceId): boolean;
  /** The same on any tag. */
  isFlagged(run: string): boolean;
}

/** What a look takes from the page. */
interface LookSource extends Pick<ChartLook, 'theme' | 'spotlight' | 'labelOf'> {
  colors: ReturnType<typeof selectColors>;
  findings: ReturnType<typeof selectActiveFindings>;
  groups: ReturnType<typeof selectComparedGroups>;
  hasOwnColors: boolean;
  hasSeveralRuns: boolean;
}

export function selectLookSource(state: State, theme: Theme): LookSource {
  const { spotlight, colorBy, runStyles } = state.view;
  return {
    theme,
    spotlight,
    labelOf: selectLabelOf(state),
    colors: selectColors(state, theme),
    findings: selectActiveFindings(state),
    groups: selectComparedGroups(state),
    hasSeveralRuns: state.catalog.runs.length > 1,
    hasOwnColors: colorBy !== '' || runStyles.some(({ color }) => color),
  };
}

/** `runs` is the number of runs that share the plot. */
export function useChartLook({ series, title }: Panel, runs: number, settings: Settings, theme: Theme): ChartLook {
  const source = useStore(useShallow((state) => selectLookSource(state, theme)));
  return useMemo(() => chartLookOf({ series, title }, runs, settings, source), [series, title, runs, settings, source]);
}

export function chartLookOf(
  panel: Pick<Panel, 'series' | 'title'>,
  runs: number,
  settings: Settings,
  source: LookSource,
): ChartLook {
  const { theme, spotlight, labelOf, colors, findings, groups, hasOwnColors } = source;
  const names = panel.series.map(seriesName);
  const isAuto = settings.hue === 'auto';
  const owners = settings.mode === 'band' ? Math.min(runs, groups.length) : runs;
  // The ranks of one job mostly lie on one another, so there it is the tags that need the colours.
  const isOneJob = groups.length === 1 && groups[0].areRanks;
  const suitsRunHue = !isOneJob && owners > 1 && owners <= MAX_COLORED_RANKS && names.length <= DASHES.length;
  const isHueTag = names.length > 1 && (isAuto ? !suitsRunHue : settings.hue === 'tag');
  const colorOfTag = isAuto && source.hasSeveralRuns ? tagColor : paletteColor;
  const crowds =
    isHueTag || hasOwnColors || settings.mode === 'band'
      ? []
      : groups.filter(({ runs, areRanks }) => areRanks && runs.length > MAX_COLORED_RANKS);
  let crowdByRun: Map<string, string> | undefined;
  return {
    needsNames: names.length > 1 || (settings.title || panel.title) !== names[0],
    crowdOf(run) {
      crowdByRun ??= new Map(crowds.flatMap(({ id, runs }) => runs.map((each) => [each, id])));
      const id = crowdByRun.get(run);
      return id === undefined ? undefined : { id, color: colors.ofGroup(id) };
    },
    theme,
    settings,
    names,
    isHueTag,
    dashesRuns: isAuto && isHueTag && settings.mode !== 'band' && runs > 1 && runs <= DASHES.length,
    spotlight,
    labelOf,
    colorOf({ series, run, group }) {
      if (isHueTag) return colorOfTag(series, theme);
      const color = run === undefined ? colors.ofGroup(group ?? '') : colors.ofRun(run);
      return isAuto ? shadeOf(color, series, theme) : color;
    },
    isFlagged: (run) => findings.some(({ runs }) => runs.length === 1 && runs[0] === run),
    isBlamed: ({ series, run }) =>
      findings.some(({ runs, tags }) => runs.length === 1 && runs[0] === run && tags.includes(names[series])),
  };
}

/** Gives ranks their own colours again where only a few of a large job are drawn, as in a tile. */
export function lookAmong(look: ChartLook, traces: readonly TraceId[]): ChartLook {
  return new Set(traces.map(({ run }) => run)).size > MAX_COLORED_RANKS ? look : { ...look, crowdOf: () => undefined };
}

/**
 * The legend's entries for the tags. A chart's only tag gets no sample of a line, since the runs' entries have those.
 */
export function tagLegendOf(
  { names, needsNames, isHueTag, colorOf }: ChartLook,
  rightSeries: number[] = [],
): LegendItem[] {
  const sampleOf = (series: number): Pick<LegendItem, 'color' | 'dash'> =>
    isHueTag
      ? { color: colorOf({ series }) }
      : { color: names.length > 1 ? 'currentColor' : 'none', dash: dashOf(series) };
  return (needsNames ? names : []).map((name, series) => ({
    label: rightSeries.includes(series) ? `${name} (right)` : name,
    stands: { series: name },
    ...sampleOf(series),
  }));
}

/** The run or group, and the tag where there are several. */
export function nameOfTrace({ names, labelOf }: ChartLook, { series, run, group, label }: TraceId): string {
  return [labelOf(run ?? group ?? ''), names.length > 1 && names[series], label].filter(Boolean).join(' · ');
}
