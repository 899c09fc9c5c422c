import { type ReactElement, useState } from 'react';
import { formatCount } from '../../../analysis/format-number';
import { MAX_SMOOTHING_WEIGHT, windowOf } from '../../../analysis/series/smooth';
import type { XAxis } from '../../../protocol/charts';
import { selectScalarTags } from '../../../store/selectors/sections';
import { useStore } from '../../../store/store';
import type { ChartSettings, Settings } from '../../../store/view/view';
import { Check, type Options, Select } from '../../controls/fields';
import { NumberInput, type NumberRule } from '../../controls/NumberInput';
import { TagPicker } from '../../controls/TagPicker';
import { PLAIN_X_AXES } from './x-axis';

/** The same fields serve the page and a single chart. */
export interface FieldProps {
  settings: Settings;
  set(change: ChartSettings, gesture?: string): void;
}

const MAX_LISTED_TAGS = 40;
const OTHER_TAG = 'other';
const WEIGHTS: NumberRule = {
  isAllowed: (weight) => weight >= 0 && weight <= MAX_SMOOTHING_WEIGHT,
  words: `a weight from 0 to ${MAX_SMOOTHING_WEIGHT}`,
};

export function XAxisField({ label, settings: { x }, set }: FieldProps & { label: string }): ReactElement {
  const scalars = useStore(selectScalarTags);
  const [isPicking, setIsPicking] = useState(false);
  const areFew = scalars.size <= MAX_LISTED_TAGS;
  const tags = areFew
    ? [...scalars.keys()]
    : [x.slice('tag:'.length)].filter((tag) => x.startsWith('tag:') && scalars.has(tag));
  const options: Options<XAxis | typeof OTHER_TAG> = [
    ...Object.entries(PLAIN_X_AXES).map(([axis, { title }]) => [axis as XAxis, title] as const),
    ...tags.map((tag) => [`tag:${tag}`, tag] as const),
    ...(areFew ? [] : [[OTHER_TAG, 'A scalar…'] as const]),
  ];
  const choose = (axis: XAxis | typeof OTHER_TAG): void => {
    setIsPicking(axis === OTHER_TAG);
    if (axis !== OTHER_TAG) set({ x: axis });
  };
  return (
    <>
      <Select label={label} value={isPicking ? OTHER_TAG : x} options={options} onChange={choose} />
      {isPicking && <TagPicker label="Scalar for the x axis" floats onPick={(tag) => choose(`tag:${tag}`)} />}
    </>
  );
}

export function SmoothingField({ settings: { smoothing, smoothingKind }, set }: FieldProps): ReactElement {
  const change = (weight = 0): void => set({ smoothing: weight }, 'smoothing');
  const window = smoothingKind === 'exponential' ? undefined : `A window of ${formatCount(windowOf(smoothing))} points`;
  return (
    <div className="field smoothing" title={window}>
      <span aria-hidden>Smoothing</span>
      <input
        type="range"
        aria-label="Smoothing"
        min={0}
        max={0.99}
        step={0.01}
        value={smoothing}
        onChange={({ target }) => change(target.valueAsNumber)}
      />
      <NumberInput label="Weight" value={smoothing} rule={WEIGHTS} onChange={change} />
    </div>
  );
}

export function SmoothingKindField({ settings: { smoothing, smoothingKind }, set }: FieldProps): ReactElement {
  const over = smoothing > 0 ? ` of ${formatCount(windowOf(smoothing))}` : '';
  const options = [
    ['exponential', 'Exponential average'],
    ['average', `Moving average${over}`],
    ['median', `Moving median${over}`],
  ] as const;
  return (
    <Select
      label="Smooth by"
      value={smoothingKind}
      options={options}
      onChange={(kind) => set({ smoothingKind: kind })}
    />
  );
}

export function HueField({ settings, set }: FieldProps): ReactElement {
  const options = [
    ['auto', 'Automatic colours'],
    ['tag', 'Colour by tag'],
    ['run', 'Colour by run, dash by tag'],
  ] as const;
  return <Select label="Several tags" value={settings.hue} options={options} onChange={(hue) => set({ hue })} />;
}

export function AxisChecks({ settings, set }: FieldProps): ReactElement {
  return (
    <div className="row wrap checks">
      <Check label="Log x" isOn={settings.isLogX} onChange={(isLogX) => set({ isLogX })} />
      <Check label="Log y" isOn={settings.isLogY} onChange={(isLogY) => set({ isLogY })} />
      <Check
        label="Auto log for tall peaks"
        isOn={settings.choosesLogY}
        onChange={(choosesLogY) => set({ choosesLogY })}
      />
      <Check
        label="Ignore outliers"
        isOn={settings.ignoresOutliers}
        onChange={(ignoresOutliers) => set({ ignoresOutliers })}
      />
    </div>
  );
}
