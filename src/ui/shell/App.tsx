import { type ReactElement, useDeferredValue, useEffect, useState } from 'react';
import { messageOf } from '../../format/error-message';
import { pagePart } from '../../store/page-parts';
import { notify, selectHasFiles, useStore } from '../../store/store';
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

export function App(): ReactElement {
  // Charts in a notebook have no use for the start page, even while their logs are on the way.
  const isAlone = useStore(({ view }) => view.chartsAlone !== undefined);
  const hasFiles = useStore(selectHasFiles) || isAlone;

  const { Workspace } = useWorkspace();
  // Deferred, so that React mounts it in slices.
  const isShown = useDeferredValue(hasFiles) && hasFiles;
  useUnfinished(hasFiles && !(isShown && Workspace));
  return (
    <>
      <ErrorBoundary what="The page">{isShown && Workspace ? <Workspace /> : !isAlone && <StartPage />}</ErrorBoundary>

      <FileInputs />
      <DropTarget />
      <Notices />
    </>
  );
}
