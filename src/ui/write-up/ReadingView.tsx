import type { ReactElement } from 'react';
import { selectLogdirNames, updateView, useStore } from '../../store/store';
import { Button } from '../controls/Button';
import { ErrorBoundary } from '../controls/ErrorBoundary';
import { Stallable } from '../controls/Stallable';
import { PanelGrid } from '../panels/PanelGrid';
import { Tooltip } from '../plot/Tooltip';
import { LoadProgress } from '../shell/open/LoadProgress';
import { LogdirAlerts } from '../shell/open/LogdirAlerts';
import { ThemeButton } from '../shell/ThemeButton';
import { ViewChips } from '../shell/toolbar/ViewChips';

/** The dashboard alone. What narrows the charts, or is wrong with the logs, is still said. */
export function ReadingView(): ReactElement {
  const names = useStore(selectLogdirNames);
  return (
    <div className="workspace reading">
      <header className="row reading-head">
        <h1 className="clip">{names}</h1>
        <div className="row grow">
          <ViewChips />
        </div>
        <Button look="quiet" onClick={() => updateView({ isReading: false, tab: 'charts' })}>
          Show the controls
        </Button>
        <ThemeButton />
      </header>
      <div className="workspace-body">
        <main>
          <div className="stack alerts">
            <LogdirAlerts />
          </div>
          <div className="tab-content">
            <h2 className="unseen">Dashboard</h2>
            <ErrorBoundary what="The dashboard">
              <Stallable>
                <PanelGrid />
              </Stallable>
            </ErrorBoundary>
          </div>
        </main>
      </div>
      <LoadProgress />
      <Tooltip />
    </div>
  );
}
