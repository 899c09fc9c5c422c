import { Plus, SlidersHorizontal, StickyNote } from 'lucide-react';
import type { ReactElement } from 'react';
import { useShallow } from 'zustand/react/shallow';
import type { SeriesKind } from '../../../format/decode/summary';
import { selectPageSettings } from '../../../store/selectors/runs';
import { updateView, useStore } from '../../../store/store';
import { setPageSettings, setTagFilter } from '../../../store/view/view-actions';
import { BarButton, Button, IconButton } from '../../controls/Button';
import { Check, type Options, Segmented, Select } from '../../controls/fields';
import { FittedChoice } from '../../controls/FittedChoice';
import { Popover } from '../../controls/overlays';
import { PatternInput } from '../../controls/PatternInput';
import { HISTOGRAM_VIEWS } from '../../panels/histograms/HistogramPanel';
import { PANEL_KINDS } from '../../panels/kinds';
import { newChart } from '../../panels/scalars/ChartEditor';
import { ModeFields, MODES } from '../../panels/scalars/ModeFields';
import {
  AxisChecks,
  type FieldProps,
  HueField,
  SmoothingField,
  SmoothingKindField,
  XAxisField,
} from '../../panels/scalars/SettingFields';
import { editNote } from '../../write-up/NoteDialog';
import { ViewChips } from './ViewChips';
import { ViewsMenu } from './ViewsMenu';
import './toolbar.css';

export const TAG_FILTER_ID = 'tag-filter';

const COLUMNS: Options<string> = [
  ['0', 'As many as fit'],
  ...[1, 2, 3, 4, 5, 6, 7, 8].map((count) => [`${count}`, `${count}`] as const),
];

export function Toolbar({ hasModes }: { hasModes: boolean }): ReactElement {
  const catalog = useStore((state) => state.catalog);
  const { tagFilter, kind } = useStore(useShallow(({ view: { tagFilter, kind } }) => ({ tagFilter, kind })));
  const fields = { settings: useStore(selectPageSettings), set: setPageSettings };
  const kinds = (Object.keys(PANEL_KINDS) as SeriesKind[]).filter(
    (each) => each === kind || catalog.tags.some((tag) => tag.kind === each),
  );
  const hasScalars = kinds.includes('scalar');
  const showsScalars = hasScalars && (kind === 'all' || kind === 'scalar');
  // Histograms and PR curves are overlaid or side by side too.
  const showsPlots = kind === 'all' || PANEL_KINDS[kind].hasFigure;
  const showsModes = hasModes && catalog.runs.length > 1 && hasScalars && showsPlots;
  const hasSecondRow = showsModes || showsScalars;
  const more = (
    <Popover label="Chart settings" trigger={<IconButton icon={SlidersHorizontal} label="Chart settings" />}>
      {() => <MoreSettings {...fields} />}
    </Popover>
  );
  return (
    <div className="toolbar">
      <div className="row toolbar-first">
        <PatternInput
          id={TAG_FILTER_ID}
          label="Filter tags"
          floats
          value={tagFilter}
          onChange={setTagFilter}
          isAllowed={(text) => catalog.tags.some(({ name }) => name.includes(text))}
        />
        {(kinds.length > 1 || kind !== 'all') && (
          <FittedChoice
            label="Kind"
            value={kind}
            options={[['all', 'All'], ...kinds.map((each) => [each, PANEL_KINDS[each].label] as const)]}
            onChange={(kind) => updateView({ kind })}
          />
        )}
        <div className="row toolbar-chips">
          <ViewChips />
        </div>
        <div className="row toolbar-end">
          {hasScalars && <BarButton icon={Plus} label="New chart" onClick={() => newChart()} />}
          <BarButton icon={StickyNote} label="New note" onClick={() => editNote()} />
          <ViewsMenu />
          {!hasSecondRow && more}
        </div>
      </div>
      {hasSecondRow && (
        <div className="row wrap">
          {showsModes && (
            <>
              <span className="muted modes-label">{catalog.groups.length > 0 ? 'Ranks' : 'Runs'}</span>
              <Segmented
                label="Compare as"
                value={fields.settings.mode}
                options={MODES}
                onChange={(mode) => setPageSettings({ mode })}
              />
              <ModeFields {...fields} hidesLabel />
            </>
          )}
          <div className={showsModes ? 'row wrap toolbar-settings toolbar-end' : 'row wrap toolbar-settings'}>
            {showsScalars && (
              <>
                <div className="row wide-only">
                  <XAxisField label="x" {...fields} />
                </div>
                <SmoothingField {...fields} />
                <Button
                  aria-pressed={fields.settings.isLogY}
                  onClick={() => setPageSettings({ isLogY: !fields.settings.isLogY || undefined })}
                >
                  Log y
                </Button>
              </>
            )}
            {more}
          </div>
        </div>
      )}
    </div>
  );
}

function MoreSettings(fields: FieldProps): ReactElement {
  const columns = useStore(({ view }) => view.columns);
  const leadsWithKeyMetrics = useStore(({ view }) => view.leadsWithKeyMetrics);
  return (
    <>
      <XAxisField label="x axis" {...fields} />
      <SmoothingKindField {...fields} />
      <HueField {...fields} />
      <Select
        label="Histograms"
        value={fields.settings.histogramView}
        options={HISTOGRAM_VIEWS}
        onChange={(histogramView) => setPageSettings({ histogramView })}
      />
      <Select
        label="Columns"
        value={String(columns)}
        options={COLUMNS}
        onChange={(count) => updateView({ columns: Number(count) })}
      />
      <AxisChecks {...fields} />
      <Check
        label="Key metrics first"
        isOn={leadsWithKeyMetrics}
        onChange={(isOn) => updateView({ leadsWithKeyMetrics: isOn })}
      />
    </>
  );
}
