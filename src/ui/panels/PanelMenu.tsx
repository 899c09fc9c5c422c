import {
  ArrowLeft,
  ArrowRight,
  Ellipsis,
  ImageDown,
  Lock,
  LockOpen,
  Pencil,
  Plus,
  RotateCcw,
  Table2,
  Trash2,
} from 'lucide-react';
import type { ReactElement, ReactNode, RefObject } from 'react';
import { useStore } from '../../store/store';
import { editCustomChart, movePin, setPanelSettings, togglePin } from '../../store/view/view-actions';
import { copyWithRuns } from '../../store/view/write-up';
import { Button, IconButton } from '../controls/Button';
import { Popover, showDialog } from '../controls/overlays';
import { figureSourcesIn } from '../plot/figure-source';
import { FigureDialog } from '../shell/export/FigureDialog';
import { TableDialog } from '../shell/export/TableDialog';
import { PANEL_KINDS } from './kinds';
import type { PanelProps } from './panel-kind';
import { revealPanel } from './reveal';
import { editChart, newChart } from './scalars/ChartEditor';
import { TitleField } from './TitleField';

interface PanelMenuProps extends PanelProps {
  title: string;
  figure: RefObject<HTMLElement | null>;
  isOnDashboard: boolean;
}

export function PanelMenu(props: PanelMenuProps): ReactElement {
  const label = `Options for ${props.title}`;
  return (
    <Popover label={label} trigger={<IconButton icon={Ellipsis} label="Options" />}>
      {(close) => <MenuContent {...props} close={close} />}
    </Popover>
  );
}

function MenuContent({
  title,
  figure,
  isOnDashboard,
  close,
  ...props
}: PanelMenuProps & { close(): void }): ReactElement {
  const { panel, settings } = props;
  const { id, kind } = panel;
  const { Fields, hasFigure } = PANEL_KINDS[kind];
  const { pins, panels, customCharts } = useStore((state) => state.view);
  const isCustom = customCharts.some((chart) => chart.id === id);
  const [tags, position] = [panel.tags.map(({ name }) => name), pins.indexOf(id)];
  const item = (icon: typeof Plus, label: string, act: () => void): ReactNode => (
    <Button look="quiet" icon={icon} onClick={() => (close(), act())}>
      {label}
    </Button>
  );
  const saveFigure = (): void => {
    const sources = figure.current ? figureSourcesIn(figure.current) : [];
    showDialog((onClose) => (
      <FigureDialog panelId={id} title={title} sources={sources} runCount={props.runs.length} onClose={onClose} />
    ));
  };
  const ownSettings = Object.keys(panels[id] ?? {}).filter((name) => name !== 'title' && name !== 'figure');
  const reset = (): void => setPanelSettings(id, Object.fromEntries(ownSettings.map((name) => [name, undefined])));
  return (
    <>
      <div className="menu">
        {hasFigure && tags.length > 0 && item(ImageDown, 'Save as a figure…', saveFigure)}
        {kind === 'scalar' &&
          tags.length > 0 &&
          item(Table2, 'Export the data…', () =>
            showDialog((onClose) => <TableDialog chart={{ ...panel, title }} onClose={onClose} />),
          )}
        {isCustom && item(Pencil, 'Edit tags and formulas…', () => editChart(id))}
        {kind === 'scalar' && !isCustom && item(Plus, 'Add tags or a formula…', () => newChart(tags))}
        {kind === 'scalar' &&
          !isCustom &&
          item(Lock, 'Copy to the dashboard with these runs', () =>
            revealPanel(copyWithRuns(panel, props.runs, settings)),
          )}
        {isCustom && !panel.ownRuns && item(Lock, 'Keep these runs', () => editCustomChart(id, { runs: props.runs }))}
        {panel.ownRuns && item(LockOpen, 'Show the ticked runs', () => editCustomChart(id, { runs: undefined }))}
        {isOnDashboard && position > 0 && item(ArrowLeft, 'Move earlier', () => movePin(id, position - 1))}
        {isOnDashboard && position < pins.length - 1 && item(ArrowRight, 'Move later', () => movePin(id, position + 1))}
        {isCustom && item(Trash2, 'Delete this chart', () => togglePin(id))}
        {ownSettings.length > 0 && item(RotateCcw, 'Use the page’s settings', reset)}
      </div>
      <hr />
      <TitleField panel={panel} settings={settings} />
      {Fields && <Fields {...props} />}
    </>
  );
}
