import { lruMemoize } from 'reselect';
import type { HparamValue } from '../../format/decode/summary';
import type { RunEntry } from '../../model/catalog';
import { hparamByRun, type RunGroup } from '../../model/grouping';
import { groupBy } from '../../model/multimap';
import { compareValues } from '../../model/natural-order';
import { partsOfId } from '../../model/run-id';
import { selectGroups } from '../../store/selectors/runs';
import { type State, useStore } from '../../store/store';
import { type Theme, useTheme } from '../../store/theme';
import type { View } from '../../store/view/view';

/** The hues of Okabe and Ito, which stay apart under the common colour blindnesses, then three that differ in lightness. */
const PALETTES: Record<Theme, string[]> = {
  light: ['#0072b2', '#e08a00', '#009e73', '#c8649c', '#56a9e0', '#c94f00', '#4b3a94', '#999933', '#882255', '#5f6b78'],
  dark: ['#4da3e8', '#f0a830', '#2ec49a', '#e08cba', '#a5dcf7', '#f07538', '#9d8ff0', '#d9d35c', '#c9587f', '#a7b1bd'],
};

/** What a canvas or a figure needs of the theme's CSS variables. */
export const INKS: Record<Theme, { surface: string; text: string; muted: string; line: string; band: string }> = {
  light: { surface: '#ffffff', text: '#1b232d', muted: '#56616e', line: '#b9c0c9', band: '#46566a' },
  dark: { surface: '#181d24', text: '#e3e8ee', muted: '#a0abb8', line: '#4b5664', band: '#b4c1d1' },
};

export function paletteColor(index: number, theme: Theme): string {
  return PALETTES[theme][index % PALETTES[theme].length];
}

/** For tags, where the palette already stands for runs. */
const TAG_PALETTES: Record<Theme, string[]> = {
  light: ['#9a63f0', '#27313d', '#a0622d', '#e0245e', '#007d85', '#6aa800', '#8c96a3', '#1f3fd1'],
  dark: ['#a578f0', '#eef2f6', '#c99a6b', '#ff5c8a', '#2fd0dc', '#a4e04a', '#7d8896', '#6f86ff'],
};

export function tagColor(index: number, theme: Theme): string {
  return TAG_PALETTES[theme][index % TAG_PALETTES[theme].length];
}

/**
 * A shade of a run's colour for the tag at `index`: plain, stronger and paler in turn. Dashes alone cannot be seen on a
 * noisy line.
 */
export function shadeOf(color: string, index: number, theme: Theme): string {
  if (index % 3 === 0) return color;
  const towards = rgbOf(index % 3 === 1 ? INKS[theme].text : INKS[theme].surface);
  return hexOf(rgbOf(color).map((part, at) => Math.round(part + 0.45 * (towards[at] - part))) as unknown as Rgb);
}

export type Rgb = readonly [number, number, number];

const rgbOf = (hex: string): Rgb => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16)) as unknown as Rgb;
export const hexOf = (rgb: Rgb): string => `#${rgb.map((part) => part.toString(16).padStart(2, '0')).join('')}`;

const RAMP_STEPS = 255;

/**
 * Gives the colour at a share from 0 to 1 along the stops. It is a table of numbers, and not d3's interpolator with its
 * strings, since a heatmap calls it for every cell.
 */
function ramp(...stops: string[]): (share: number) => Rgb {
  const table = Array.from({ length: RAMP_STEPS }, (_, index) => {
    const position = (index / (RAMP_STEPS - 1)) * (stops.length - 1);
    const [from, to] = [rgbOf(stops[Math.floor(position)]), rgbOf(stops[Math.ceil(position)])];
    return from.map((part, channel) => Math.round(part + (to[channel] - part) * (position % 1))) as unknown as Rgb;
  });
  return (share) => table[Math.round(Math.max(0, Math.min(1, Number.isNaN(share) ? 0.5 : share)) * (RAMP_STEPS - 1))];
}

/** Blue below, orange above, and nearly the background between. */
export const DIVERGING: Record<Theme, (share: number) => Rgb> = {
  light: ramp('#0b4f8f', '#8dbbe0', '#eef0f3', '#f2b579', '#b53d00'),
  dark: ramp('#8fd0ff', '#2d6ba3', '#262d36', '#a85a1c', '#ffc078'),
};
export const SEQUENTIAL = ramp('#46327e', '#365c8d', '#277f8e', '#1fa187', '#4ac16d', '#c8d930');

/** Each value of a hyperparameter with its colour: a hue each for a few, and a ramp in their order for many. */
function hparamColors(all: Iterable<HparamValue>, theme: Theme): Map<HparamValue, string> {
  const values = [...new Set(all)].sort(compareValues);
  const colorOf = (index: number): string =>
    values.length <= 8 ? paletteColor(index, theme) : hexOf(SEQUENTIAL(index / (values.length - 1)));
  return new Map(values.map((value, index) => [value, colorOf(index)]));
}

interface Colors {
  ofRun(run: string): string;
  ofGroup(group: string): string;
}

/** Orders items by logdir, so that one which opens later takes the next colours and changes none on screen. */
function byPlace<Item extends { id: string }>(items: readonly Item[]): Item[] {
  return [...groupBy(items, ({ id }) => partsOfId(id)?.place ?? 0)].sort(([a], [b]) => a - b).flatMap(([, own]) => own);
}

function colorsOf(
  runs: RunEntry[],
  groups: RunGroup[],
  styles: View['runStyles'],
  colorBy: string,
  theme: Theme,
): Colors {
  const groupColors = new Map(byPlace(groups).map(({ id }, index) => [id, paletteColor(index, theme)]));
  // In a single job a colour follows the rank number, so it stays when other ranks are filtered out or appear later.
  const isOneJob = runs.every(({ group }) => group !== undefined && group.id === runs[0].group?.id);
  const runColors = new Map(
    byPlace(runs).map(({ id, rank }, index) => [id, paletteColor(isOneJob ? (rank ?? index) : index, theme)]),
  );
  // Seeds take their variant's hue, and so do the ranks of several jobs once hues would repeat.
  if (groups.length > 1 && (runs.length > PALETTES[theme].length || groups.some(({ areRanks }) => !areRanks))) {
    byPlace(groups).forEach(({ runs }, index) => runs.forEach((run) => runColors.set(run, paletteColor(index, theme))));
  }
  const values = colorBy ? hparamByRun(runs, colorBy) : undefined;
  if (values?.size) {
    const byValue = hparamColors(values.values(), theme);
    const colorOf = (value: HparamValue | undefined): string =>
      (value !== undefined && byValue.get(value)) || INKS[theme].line;
    for (const { id } of runs) runColors.set(id, colorOf(values.get(id)));
    for (const { id, runs: own } of groups) {
      // A group with mixed values is grey, since any hue would be taken for one value's.
      const [shared, ...others] = new Set(own.map((run) => values.get(run)));
      groupColors.set(id, others.length === 0 ? colorOf(shared) : INKS[theme].band);
    }
  }
  for (const { run, color } of styles) if (color) runColors.set(run, color);
  return {
    ofRun: (run) => runColors.get(run) ?? INKS[theme].muted,
    // A lone band is grey, so that the ranks drawn over it stand out.
    ofGroup: (group) => (groups.length > 1 && groupColors.get(group)) || INKS[theme].band,
  };
}

const memoised = { light: lruMemoize(colorsOf), dark: lruMemoize(colorsOf) };

export function selectColors(state: State, theme: Theme): Colors {
  return memoised[theme](state.catalog.runs, selectGroups(state), state.view.runStyles, state.view.colorBy, theme);
}

export function useColors(): Colors {
  const theme = useTheme();
  return useStore((state) => selectColors(state, theme));
}
