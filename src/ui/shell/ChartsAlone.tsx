import { type ReactElement, useEffect, useRef, useState } from 'react';
import { selectHasFiles, selectIsLoading, useStore } from '../../store/store';
import { ErrorBoundary } from '../controls/ErrorBoundary';
import { Stallable } from '../controls/Stallable';
import { useSize } from '../hooks/use-size';
import { GAP } from '../panels/grid-rows';
import { PanelGrid } from '../panels/PanelGrid';
import { Tooltip } from '../plot/Tooltip';
import { LoadProgress } from './open/LoadProgress';
import { LogdirAlerts } from './open/LogdirAlerts';
import { ViewChips } from './toolbar/ViewChips';

/** Room for the sentence that says why there are no charts. */
const MESSAGE_HEIGHT = 200;

/** Charts without the page, for a frame in a notebook. What narrows them, or is wrong with the logs, is still said. */
export function ChartsAlone(): ReactElement {
  const head = useRef<HTMLDivElement>(null);
  const headHeight = useSize(head)?.height ?? 0;
  // Until there are files, the alert says all.
  const hasContent = useStore((state) => selectHasFiles(state) || selectIsLoading(state));
  const [gridHeight, setGridHeight] = useState(0);
  useEffect(() => {
    // A frame cannot size itself. Whoever holds it learns nothing else from this.
    parent.postMessage({ rankboardHeight: headHeight + (hasContent ? gridHeight || MESSAGE_HEIGHT : GAP) }, '*');
  }, [headHeight, gridHeight, hasContent]);
  return (
    <div className="workspace reading">
      <main>
        <div ref={head} className="alone-head">
          <div className="stack">
            <LogdirAlerts />
          </div>
          <div className="row">
            <ViewChips />
          </div>
        </div>
        <div className="tab-content">
          <h2 className="unseen">Charts</h2>
          <ErrorBoundary what="The charts">
            <Stallable>{hasContent && <PanelGrid onHeight={setGridHeight} />}</Stallable>
          </ErrorBoundary>
        </div>
      </main>
      <LoadProgress />
      <Tooltip />
    </div>
  );
}
