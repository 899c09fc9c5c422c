import type { ReactElement } from 'react';
import { plural } from '../../analysis/format-number';
import { type Frame, nameOfFrame } from '../../protocol/items';
import { selectLabelOf } from '../../store/selectors/runs';
import { useStore } from '../../store/store';
import { selectColors, useColors } from '../plot/colors';
import type { LegendEntry } from '../plot/figure-source';
import { Legend } from '../plot/Legend';
import { isSameFrame, noteOnFrame } from './frames';

// Where runs share one plot, a run may have nothing at the slider's step, and is shown at its nearest. Such a run is
// dashed, and the legend gives its step. A note counts them all, since the legend may not have room for each.

type RunFrame = Frame & { run: string };

const NEAREST_DASH = [5, 3];

export const dashOfFrame = (own: Frame, asked: Frame): number[] | undefined =>
  isSameFrame(own, asked) ? undefined : NEAREST_DASH;

export function FrameLegend({ shown, asked, width }: { shown: RunFrame[]; asked: Frame; width: number }): ReactElement {
  const [colors, labelOf] = [useColors(), useStore(selectLabelOf)];
  const items = shown.map((own) => ({
    label: labelOf(own.run),
    suffix: noteOnFrame(own, asked),
    color: colors.ofRun(own.run),
    dash: dashOfFrame(own, asked),
    stands: { run: own.run },
  }));
  const others = items.flatMap(({ suffix }) => suffix ?? []);
  const nearest = new Set(others).size === 1 ? others[0] : 'the nearest step';
  return (
    <>
      <Legend width={width} items={items} />
      {others.length > 0 && (
        <p className="panel-note">
          Dashed: {plural(others.length, 'run')} without {nameOfFrame(asked)}, shown at {nearest}.
        </p>
      )}
    </>
  );
}

/** A figure has no slider, so its legend begins with the step. */
export function figureLegendOf(shown: RunFrame[], asked: Frame): LegendEntry[] {
  const state = useStore.getState();
  const [{ ofRun }, labelOf] = [selectColors(state, 'light'), selectLabelOf(state)];
  const entries = shown.map((own) => ({
    label: [labelOf(own.run), noteOnFrame(own, asked)].filter(Boolean).join(', '),
    color: ofRun(own.run),
    dash: dashOfFrame(own, asked),
  }));
  return [{ label: `At ${nameOfFrame(asked)}:`, color: 'none' }, ...entries];
}
