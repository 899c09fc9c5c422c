import { Download, FolderOpen, Keyboard, PanelLeft, TriangleAlert, X } from 'lucide-react';
import { Tabs } from 'radix-ui';
import type { ReactElement, ReactNode } from 'react';
import { formatCount, plural } from '../../analysis/format-number';
import { close } from '../../store/opening';
import { selectHasOnlyTraces, selectHasTraces, selectTab } from '../../store/selectors/tabs';
import { selectLogdirNames, updateView, useStore } from '../../store/store';
import { BarButton, IconButton } from '../controls/Button';
import { Popover, showDialog } from '../controls/overlays';
import icon from '../icon.svg';
import { ShareMenu } from './export/ShareMenu';
import { TableDialog } from './export/TableDialog';
import { AddressForm, LoadOnlySome, PickButtons } from './open/OpenControls';
import { showShortcuts } from './Shortcuts';
import { SIDEBAR_ID } from './sidebar/Sidebar';
import { ThemeButton } from './ThemeButton';

export const TAB_PANEL_ID = 'tab-panel';
const MAX_NAMED = 3;

const tabProps = (value: string): Tabs.TabsTriggerProps => ({
  value,
  id: `tab-${value}`,
  'aria-controls': TAB_PANEL_ID,
  // Radix focuses a clicked tab by script, which a browser may take for keyboard focus and draw a ring around.
  onMouseDown: ({ button, currentTarget }) =>
    button === 0 && currentTarget.focus({ focusVisible: false } as FocusOptions),
});

export function Header({ isSidebarOpen, onSidebar }: { isSidebarOpen: boolean; onSidebar(): void }): ReactElement {
  const troubled = useStore(({ logdirs }) => logdirs.reduce((sum, { troubledFiles }) => sum + troubledFiles, 0));
  const names = useStore(selectLogdirNames);
  // Runs take the place of ranks there, so one run alone has nothing to compare. A link may still lead to it.
  const hasRanksTab = useStore(({ catalog, view }) => catalog.runs.length > 1 || view.tab === 'ranks');
  const isProfile = useStore(selectTab) === 'profile';
  const [hasTraces, hasOnlyTraces] = [useStore(selectHasTraces), useStore(selectHasOnlyTraces)];
  const hasRunsTab = useStore(({ catalog, view }) => !hasOnlyTraces || catalog.runs.length > 0 || view.tab === 'runs');
  const count = useStore(({ logdirs }) => logdirs.length);
  return (
    <header className="header">
      {!isProfile && (
        <IconButton
          className="narrow-only"
          icon={PanelLeft}
          label="Runs and tags"
          aria-expanded={isSidebarOpen}
          aria-controls={SIDEBAR_ID}
          onClick={onSidebar}
        />
      )}
      <h1 className="row">
        <img src={icon} alt="" width={20} height={20} />
        <span>Rankboard</span>
      </h1>
      <div className="row header-logdirs">
        {count > MAX_NAMED ? <span title={names}>{plural(count, 'logdir')}</span> : <OpenLogdirs />}
      </div>
      <Tabs.List className="tabs" aria-label="Views of the logs">
        {!hasOnlyTraces && <Tabs.Trigger {...tabProps('charts')}>Charts</Tabs.Trigger>}
        {hasRanksTab && <Tabs.Trigger {...tabProps('ranks')}>Ranks</Tabs.Trigger>}
        {hasRunsTab && <Tabs.Trigger {...tabProps('runs')}>Runs</Tabs.Trigger>}
        {(hasTraces || isProfile) && <Tabs.Trigger {...tabProps('profile')}>Profile</Tabs.Trigger>}
        <Tabs.Trigger {...tabProps('files')}>
          Files
          {troubled > 0 && (
            <span className="badge" title={`${plural(troubled, 'file')} with problems`}>
              <TriangleAlert aria-hidden />
              {formatCount(troubled)}
              <span className="unseen"> with problems</span>
            </span>
          )}
        </Tabs.Trigger>
      </Tabs.List>
      <div className="header-actions">
        <LiveSwitch />
        <BarButton
          icon={Download}
          label="Export"
          onClick={() => showDialog((onClose) => <TableDialog onClose={onClose} />)}
        />
        <ShareMenu />
        <OpenMenu />
        <ThemeButton />
        <IconButton className="wide-only" icon={Keyboard} label="Shortcuts" onClick={showShortcuts} />
      </div>
    </header>
  );
}

function OpenLogdirs(): ReactElement[] {
  const opened = useStore((state) => state.opened);
  const logdirs = useStore((state) => state.logdirs);
  return opened.flatMap((entry) => {
    const name = logdirs.find(({ key }) => key === entry.key)?.name;
    if (name === undefined) return [];
    return (
      <span key={entry.key} className="logdir" title={entry.address ?? name}>
        <span className="clip">{name}</span>
        <IconButton icon={X} label={`Close ${name}`} onClick={() => close(entry)} />
      </span>
    );
  });
}

function OpenMenu(): ReactElement {
  const trigger = <BarButton icon={FolderOpen} label="Open" />;
  return (
    <Popover label="Open more logs" trigger={trigger}>
      {(done) => (
        <>
          <p className="muted">Add logs to those that are open, or drop them anywhere on the page.</p>
          <PickButtons onPick={done} />
          <AddressForm onOpen={done} />
          <LoadOnlySome />
          <hr />
          <div className="row wrap">
            <OpenLogdirs />
          </div>
        </>
      )}
    </Popover>
  );
}

function LiveSwitch(): ReactNode {
  const logdirs = useStore((state) => state.logdirs);
  const followable = logdirs.filter(({ canFollow }) => canFollow);
  const isCutOff = useStore(({ outage }) => outage !== undefined);
  if (followable.length === 0 || isCutOff) return null;
  const isOn = followable.some(({ isFollowing }) => isFollowing);
  const syncedAtMs = Math.max(...followable.map((logdir) => logdir.syncedAtMs ?? 0));
  return (
    <>
      {isOn && syncedAtMs > 0 && (
        <span className="small muted updated">Updated {new Date(syncedAtMs).toTimeString().slice(0, 8)}</span>
      )}
      <button
        type="button"
        className="button quiet live"
        role="switch"
        aria-checked={isOn}
        title="Follow a running job"
        onClick={() => updateView({ isLive: !isOn })}
      >
        Live
        <span className="switch" />
      </button>
    </>
  );
}
