import { ChartLine } from 'lucide-react';
import type { ReactElement } from 'react';
import { seriesName } from '../../../store/selectors/panels';
import type { PanelSettings } from '../../../store/view/view';
import { setPanelSettings, toggled } from '../../../store/view/view-actions';
import { Check, Select } from '../../controls/fields';
import { NumberInput } from '../../controls/NumberInput';
import type { PanelKind, PanelProps } from '../panel-kind';
import { ModeFields, MODES } from './ModeFields';
import { noteOnTypedRange } from './scalar-scene';
import { ScalarPlot } from './ScalarPlot';
import { AxisChecks, HueField, SmoothingField, SmoothingKindField, XAxisField } from './SettingFields';
import { SIDE_BY_SIDE_TILE, SideBySide } from './SideBySide';

function ScalarPanel(props: PanelProps): ReactElement {
  return props.place === 'matrix' || props.settings.mode === 'side-by-side' ? (
    <SideBySide {...props} />
  ) : (
    <ScalarPlot {...props} />
  );
}

function ScalarFields({ panel, runs, settings, place }: PanelProps): ReactElement {
  const set = (change: PanelSettings, gesture?: string): void => setPanelSettings(panel.id, change, gesture);
  const fields = { settings, set };
  const { yMin, yMax, isLogY, isLogRight = isLogY, rightSeries = [] } = settings;
  const names = panel.series.map(seriesName);
  const hasTwoAxes = new Set(names.map((name) => rightSeries.includes(name))).size > 1;
  // The second axis follows the first until it has a setting, so it gets one before the first changes.
  const setAxes: typeof set = (change) => set(hasTwoAxes && 'isLogY' in change ? { ...change, isLogRight } : change);
  const rangeNote = noteOnTypedRange(settings, isLogY);
  return (
    <>
      {runs.length > 1 && place !== 'matrix' && (
        <>
          <Select label="Compare as" value={settings.mode} options={MODES} onChange={(mode) => set({ mode })} />
          <ModeFields {...fields} />
        </>
      )}
      <XAxisField label="x axis" {...fields} />
      <SmoothingField {...fields} />
      <SmoothingKindField {...fields} />
      <div className="field" role="group" aria-label="y range">
        <span>y range</span>
        <NumberInput
          label="Least y"
          placeholder="auto"
          value={yMin}
          onChange={(value) => set({ yMin: value }, 'y range')}
        />
        to
        <NumberInput
          label="Greatest y"
          placeholder="auto"
          value={yMax}
          onChange={(value) => set({ yMax: value }, 'y range')}
        />
      </div>
      {rangeNote && <p className="small warning">{rangeNote}</p>}
      {names.length > 1 && <HueField {...fields} />}
      <AxisChecks settings={settings} set={setAxes} />
      <Check
        label="Zoom separately from the other charts"
        isOn={settings.isUnlinked ?? false}
        onChange={(isOn) => set({ isUnlinked: isOn || undefined, zoom: undefined })}
      />
      {names.length > 1 && (
        <div className="stack" role="group" aria-label="On a second y axis" style={{ gap: 0 }}>
          <div className="row">
            <span className="grow muted">On a second y axis</span>
            {hasTwoAxes && <Check label="Log scale" isOn={isLogRight} onChange={(isOn) => set({ isLogRight: isOn })} />}
          </div>
          {names.map((name) => (
            <Check
              key={name}
              label={name}
              isOn={rightSeries.includes(name)}
              onChange={() => set({ rightSeries: toggled(rightSeries, name) })}
            />
          ))}
        </div>
      )}
    </>
  );
}

export const scalarKind: PanelKind = {
  label: 'Scalars',
  Icon: ChartLine,
  Body: ScalarPanel,
  Fields: ScalarFields,
  tileSize: ({ mode }) => (mode === 'side-by-side' ? SIDE_BY_SIDE_TILE : undefined),
  hasFigure: true,
};
