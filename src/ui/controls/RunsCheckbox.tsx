import type { ReactElement } from 'react';
import { selectVisibleRuns } from '../../store/selectors/runs';
import { useStore } from '../../store/store';
import { setRunsShown } from '../../store/view/view-actions';

/** Shows or hides several runs at once. It is half ticked while only some are shown. */
export function RunsCheckbox({ runs }: { runs: readonly string[] }): ReactElement {
  const visible = useStore(selectVisibleRuns);
  const shown = runs.filter((run) => visible.has(run)).length;
  return (
    <input
      type="checkbox"
      checked={shown === runs.length}
      ref={(box) => void (box && (box.indeterminate = shown > 0 && shown < runs.length))}
      onChange={({ target }) => setRunsShown(runs, target.checked)}
    />
  );
}
