import type { ReactElement } from 'react';
import { plural } from '../../../analysis/format-number';
import { updateView, useStore } from '../../../store/store';
import { Button } from '../../controls/Button';

/** Shown in place of a tab's content. The filter may come from a view of other logs, and the sidebar may be hidden. */
export function NoRunMatches(): ReactElement {
  const runFilter = useStore(({ view }) => view.runFilter);
  const runs = useStore(({ catalog }) => catalog.runs.length);
  return (
    <div className="message">
      <h2>No run matches “{runFilter}”</h2>
      <p>These logs have {plural(runs, 'run')}.</p>
      <Button onClick={() => updateView({ runFilter: '' })}>Clear the run filter</Button>
    </div>
  );
}
