import { type ReactElement, useDeferredValue, useEffect, useState } from 'react';
import { messageOf } from '../../format/error-message';
import { pagePart } from '../../store/page-parts';
import { notify, selectHasFiles, selectIsLoading, useStore } from '../../store/store';
import { ErrorBoundary } from '../controls/ErrorBoundary';
import { Notices } from '../controls/Notices';
import { useUnfinished } from '../hooks/turns';
import { DropTarget, FileInputs } from './open/FileTargets';
import { StartPage } from './open/StartPage';

type WorkspaceModule = typeof import('./Workspace');

const loadWorkspace = pagePart(() => import('./Workspace'), { isEager: true });

/** Fetched as soon as the start page stands, so that it is there by the first drop. */
function useWorkspace(): Partial<WorkspaceModule> {
  const [loaded, setLoaded] = useState<Partial<WorkspaceModule>>({});
  useEffect(() => {
    loadWorkspace().then(setLoaded, (error: unknown) => notify('warning', messageOf(error)));
  }, []);
  return loaded;
}

/** How long a link's logs may take to appear before the start page shows their progress. */
const BLANK_MS = 500;

/** True for a moment on a page whose address opens logs, so that the start page does not flash before them. */
function useIsAboutToShowLogs(): boolean {
  const [isEarly, setIsEarly] = useState(() => useStore.getState().opened.length > 0);
  useEffect(() => {
    const timer = setTimeout(() => setIsEarly(false), BLANK_MS);
    return () => clearTimeout(timer);
  }, []);
  return useStore((state) => isEarly && (selectIsLoading(state) || selectHasFiles(state)) && !state.outage);
}

export function App(): ReactElement {
  // Charts in a notebook have no use for the start page, even while their logs are on the way.
  const isAlone = useStore(({ view }) => view.chartsAlone !== undefined);
  const hasFiles = useStore(selectHasFiles) || isAlone;
  const isBlank = useIsAboutToShowLogs() || isAlone;
  const { Workspace } = useWorkspace();
  // Deferred, so that React mounts it in slices.
  const isShown = useDeferredValue(hasFiles) && hasFiles;
  useUnfinished(hasFiles && !(isShown && Workspace));
  return (
    <>
      <ErrorBoundary what="The page">{isShown && Workspace ? <Workspace /> : !isBlank && <StartPage />}</ErrorBoundary>

      <FileInputs />
      <DropTarget />
      <Notices />
    </>
  );
}
