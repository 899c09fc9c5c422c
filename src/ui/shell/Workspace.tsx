import { Tabs } from 'radix-ui';
import { type ComponentType, lazy, type ReactElement, Suspense, useState } from 'react';
import { pagePart } from '../../store/page-parts';
import { selectTab } from '../../store/selectors/tabs';
import { selectIsReading, selectShowsChartsAlone } from '../../store/selectors/write-up';
import { updateView, useStore } from '../../store/store';
import type { View } from '../../store/view/view';
import { ErrorBoundary, PartPending } from '../controls/ErrorBoundary';
import { DialogOutlet } from '../controls/overlays';
import { Stallable } from '../controls/Stallable';
import { FindingsBar } from '../diagnosis/FindingsBar';
import { useTabTitle } from '../diagnosis/use-tab-title';
import { InTurn } from '../hooks/turns';
import { FullScreen } from '../panels/PanelCard';
import { PanelGrid } from '../panels/PanelGrid';
import { Tooltip } from '../plot/Tooltip';
import { FilesTab } from '../tabs/files/FilesTab';
import { RanksTab } from '../tabs/ranks/RanksTab';
import { ReadingView } from '../write-up/ReadingView';
import { ChartsAlone } from './ChartsAlone';
import { Header, TAB_PANEL_ID } from './Header';
import { LoadProgress } from './open/LoadProgress';
import { LogdirAlerts } from './open/LogdirAlerts';
import { LooseFilesNote } from './open/LooseFilesNote';
import { useShortcuts } from './Shortcuts';
import { Sidebar } from './sidebar/Sidebar';
import { StatusLine } from './StatusLine';
import { Toolbar } from './toolbar/Toolbar';
import './shell.css';

function ChartsTab(): ReactElement {
  const hasTags = useStore(({ catalog }) => catalog.tags.length > 0);
  return (
    <>
      {hasTags && <Toolbar hasModes />}
      {hasTags && <StatusLine />}
      <FindingsBar />
      <InTurn>
        <PanelGrid />
      </InTurn>
    </>
  );
}

const TABS: Record<View['tab'], ComponentType> = {
  charts: ChartsTab,
  ranks: RanksTab,
  runs: lazy(pagePart(async () => ({ default: (await import('../tabs/runs/RunsTab')).RunsTab }))),
  profile: lazy(pagePart(async () => ({ default: (await import('../tabs/profile/ProfileTab')).ProfileTab }))),
  files: FilesTab,
};

export function Workspace(): ReactElement {
  const [isAlone, isReading] = [useStore(selectShowsChartsAlone), useStore(selectIsReading)];
  return isAlone ? <ChartsAlone /> : isReading ? <ReadingView /> : <TabsAndSidebar />;
}

function TabsAndSidebar(): ReactElement {
  const tab = useStore(selectTab);
  const [isSidebarOpen, setIsSidebarOpen] = useState(false);
  const closeSidebar = (): void => setIsSidebarOpen(false);
  useShortcuts();
  useTabTitle();
  const Tab = TABS[tab];
  return (
    <Tabs.Root
      className="workspace"
      value={tab}
      onValueChange={(tab) => updateView({ tab: tab as View['tab'] })}
      // An Escape that closed a menu leaves the drawer open.
      onKeyDown={({ key, defaultPrevented }) => key === 'Escape' && !defaultPrevented && closeSidebar()}
    >
      <Header isSidebarOpen={isSidebarOpen} onSidebar={() => setIsSidebarOpen(!isSidebarOpen)} />
      <div className="workspace-body">
        {tab !== 'profile' && <Sidebar isOpen={isSidebarOpen} onClose={closeSidebar} />}
        <main onPointerDown={closeSidebar} onFocus={closeSidebar}>
          <div className="stack alerts">
            <LogdirAlerts />
            <LooseFilesNote />
          </div>
          <div key={tab} id={TAB_PANEL_ID} className="tab-content" role="tabpanel" aria-labelledby={`tab-${tab}`}>
            <ErrorBoundary what="This tab">
              <InTurn>
                <Suspense fallback={<PartPending />}>
                  <Stallable>
                    <Tab />
                  </Stallable>
                </Suspense>
              </InTurn>
            </ErrorBoundary>
          </div>
        </main>
      </div>
      <LoadProgress />
      <FullScreen />
      <DialogOutlet />
      <Tooltip />
    </Tabs.Root>
  );
}
