import type { ReactElement, ReactNode } from 'react';
import { selectComparedGroups, selectLabelOf, selectVisibleRuns } from '../../../store/selectors/runs';
import { useStore } from '../../../store/store';
import type { RankMode, Settings } from '../../../store/view/view';
import { type Options, Select } from '../../controls/fields';
import type { FieldProps } from './SettingFields';

export const MODES: Options<RankMode> = [
  ['overlay', 'Overlay'],
  ['side-by-side', 'Side by side'],
  ['band', 'Band'],
  ['difference', 'Difference'],
  ['heatmap', 'Heatmap'],
];

type Choice = 'bandCenter' | 'bandSpread' | 'difference' | 'heatShows' | 'heatSort';

const CHOICES: { [Name in Choice]: { label: string; options: Options<Settings[Name]> } } = {
  bandCenter: {
    label: 'Centre',
    options: [
      ['median', 'Median'],
      ['mean', 'Mean'],
    ],
  },
  bandSpread: {
    label: 'Shading',
    options: [
      ['min-max', 'Min to max'],
      ['p5-p95', '5th to 95th'],
      ['p25-p75', 'Quartiles'],
      ['std', '± 1 SD'],
    ],
  },
  difference: {
    label: 'Each run',
    options: [
      ['minus', 'Minus'],
      ['over', 'Divided by'],
    ],
  },
  heatShows: {
    label: 'Colour shows',
    options: [
      ['deviation', 'Deviation'],
      ['values', 'Values'],
    ],
  },
  heatSort: {
    label: 'Sort rows',
    options: [
      ['rank', 'By rank'],
      ['host', 'By host'],
      ['deviation', 'By deviation'],
    ],
  },
};

const CHOICES_OF_MODE: Partial<Record<RankMode, Choice[]>> = {
  band: ['bandCenter', 'bandSpread'],
  difference: ['difference'],
  heatmap: ['heatShows', 'heatSort'],
};

/** The options of the mode in force. */
export function ModeFields({ settings, set, hidesLabel }: FieldProps & { hidesLabel?: boolean }): ReactNode {
  return (
    <>
      {CHOICES_OF_MODE[settings.mode]?.map((name) => (
        <Select<string>
          key={name}
          {...CHOICES[name]}
          hidesLabel={hidesLabel}
          value={settings[name]}
          onChange={(value) => set({ [name]: value })}
        />
      ))}
      {settings.mode === 'difference' && <ReferenceField settings={settings} set={set} hidesLabel={hidesLabel} />}
    </>
  );
}

function ReferenceField({ settings, set, hidesLabel }: FieldProps & { hidesLabel?: boolean }): ReactElement {
  const runs = useStore(selectVisibleRuns);
  const labelOf = useStore(selectLabelOf);
  const groups = useStore(selectComparedGroups);
  const options: Options<string> = [
    ['', 'The median'],
    ...(groups.length > 1 ? groups : [])
      .filter((group) => group.runs.length > 1)
      .map(({ id }) => [id, `Median of ${labelOf(id)}`] as const),
    ...[...runs].map((run) => [run, labelOf(run)] as const),
  ];
  return (
    <Select
      label="Reference"
      hidesLabel={hidesLabel}
      value={settings.reference}
      options={options}
      onChange={(reference) => set({ reference })}
    />
  );
}
