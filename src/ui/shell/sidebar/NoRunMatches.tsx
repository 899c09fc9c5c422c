import type { ReactElement } from 'react';
import { plural } from '../../../analysis/format-number';
import { updateView, useStore } from '../../../store/store';
import { Button } from '../../controls/Button';

/** Stands in a tab's place. The filter may have come with a view of other logs, and the sidebar may be out of sight. */
export function NoRunMatches(): ReactElement {
  const runFilter = useStore(({ view }) => view.runFilter);
  const runs = useStore(({ catalog }) => catalog.runs.length);
  return (
    <div className="message">
      <h2>No run matches “{runFilter}”</h2>
      <p>The run filter hides the {plural(runs, 'run')} of these logs.</p>
      <Button onClick={() => updateView({ runFilter: '' })}>Drop the run filter</Button>
    </div>
  );
}
