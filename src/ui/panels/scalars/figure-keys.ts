import type { ChartReply, TraceRole } from '../../../protocol/charts';
import { headingOf } from '../../../store/selectors/write-up';
import type { Note, Settings } from '../../../store/view/view';
import { INKS } from '../../plot/colors';
import type { LegendEntry } from '../../plot/figure-source';
import { type Scene, type Shape, xPixelOn } from '../../plot/scene';
import { SPREAD_WORDS } from './scalar-scene';

// On the page, notes and tooltips explain faint lines and marks. A saved figure has only its legend, so it gets extra
// entries for them, called "keys".

const FAINT_LINES: [TraceRole, string][] = [
  ['raw', 'Before smoothing'],
  ['replaced', 'Replaced by a restart'],
  ['earlier', 'Earlier attempt'],
];
const NOTE_DASH = [1, 2];
const KEY = { isKey: true, color: INKS.light.muted };

export function keysOf({ lines, marks }: Pick<ChartReply, 'lines' | 'marks'>, settings: Settings): LegendEntry[] {
  const hasMark = (kind: string): boolean => marks.some((each) => each.kind === kind && each.xs.length > 0);
  // A lone band's own entry says this already.
  const bands = new Set(lines.flatMap(({ group }) => group ?? [])).size;
  const keys: (LegendEntry | false)[] = [
    bands > 1 && {
      ...KEY,
      sample: 'patch',
      label: `Bands: ${settings.bandCenter}, ${SPREAD_WORDS[settings.bandSpread]}`,
    },
    ...FAINT_LINES.map(
      ([role, label]) => lines.some((line) => line.role === role) && { ...KEY, sample: 'faint' as const, label },
    ),
    hasMark('restart') && { ...KEY, sample: 'rule', dash: [3, 3], label: 'Restart' },
    hasMark('non-finite') && { ...KEY, color: 'none', label: '× NaN or infinity' },
  ];
  return keys.filter((key) => key !== false);
}

/** Adds a rule and a key for each note whose step is in view. */
export function withNotes(
  { scene: { geometry, shapes }, legend }: { scene: Scene; legend: LegendEntry[] },
  notes: readonly Note[],
): { scene: Scene; legend: LegendEntry[] } {
  const [min, max] = geometry.x.scale.range;
  const { top, height } = geometry.plot;
  const shown = notes.filter(({ step = NaN }) => step >= min && step <= max);
  const look = { color: INKS.light.text, dash: NOTE_DASH };
  const rules = shown.map(({ step = NaN }): Shape => {
    const x = xPixelOn(geometry)(step);
    return { ...look, kind: 'line', alpha: 1, width: 1, points: Float32Array.of(x, top, x, top + height) };
  });
  const keys = shown.map((note): LegendEntry => ({
    ...KEY,
    ...look,
    sample: 'rule',
    label: `${note.step}: ${headingOf(note)}`,
  }));
  return { scene: { geometry, shapes: [...shapes, ...rules] }, legend: [...legend, ...keys] };
}
