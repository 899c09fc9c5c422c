import type { ReactElement } from 'react';
import { selectVisibleRuns } from '../../store/selectors/runs';
import { selectIsLoading, updateView, useStore } from '../../store/store';
import { Button } from '../controls/Button';
import { WhyEmpty } from '../tabs/files/WhyEmpty';

/** Says why there is nothing to draw, with the way out. */
export function NoPanels(): ReactElement {
  const hasTags = useStore(({ catalog }) => catalog.tags.length > 0);
  const hasRuns = useStore((state) => selectVisibleRuns(state).size > 0);
  const isLoading = useStore(selectIsLoading);
  const tagFilter = useStore(({ view }) => view.tagFilter);
  if (!hasTags) return isLoading ? <p className="message">Reading…</p> : <WhyEmpty />;
  return hasRuns ? (
    <div className="message">
      <h2>{tagFilter ? `No tag matches “${tagFilter}”` : 'The chosen runs have nothing of this kind'}</h2>
      <Button onClick={() => updateView({ tagFilter: '', kind: 'all' })}>Show all tags</Button>
    </div>
  ) : (
    <div className="message">
      <h2>No run is selected</h2>
      <Button onClick={() => updateView({ runFilter: '', selection: { mode: 'except', runs: [] } })}>
        Show all runs
      </Button>
    </div>
  );
}
