import { lazy, type ReactElement, Suspense } from 'react';
import { useUnfinished } from '../../hooks/turns';

const RunsTab = lazy(async () => ({ default: (await import('./RunsTab')).RunsTab }));

function Pending(): null {
  useUnfinished(true);
  return null;
}

/** Its code is fetched when the tab is first opened. */
export function LazyRunsTab(): ReactElement {
  return (
    <Suspense fallback={<Pending />}>
      <RunsTab />
    </Suspense>
  );
}
