import { type ReactElement, type ReactNode, useEffect, useRef } from 'react';
import { formatCount, plural } from '../../../analysis/format-number';
import { clearGone } from '../../../store/opening';
import { selectGoneRuns, selectVisibleRuns } from '../../../store/selectors/runs';
import { updateView, useStore } from '../../../store/store';
import { showAllRuns, showOnlyRuns } from '../../../store/view/view-actions';
import { Button } from '../../controls/Button';
import { focusRegion } from '../../controls/keep-focus';
import { PatternInput } from '../../controls/PatternInput';
import { InTurn } from '../../hooks/turns';
import { GroupBy } from './GroupBy';
import { HostMap } from './HostMap';
import { RunList } from './RunList';
import { TagTree } from './TagTree';
import './sidebar.css';

export const SIDEBAR_ID = 'sidebar';

/** On a narrow screen it is a drawer, there only while `isOpen`. */
export function Sidebar({ isOpen, onClose }: { isOpen: boolean; onClose(): void }): ReactElement {
  const runs = useStore(({ catalog }) => catalog.runs);
  const runFilter = useStore(({ view }) => view.runFilter);
  const shown = useStore((state) => selectVisibleRuns(state).size);
  const drawer = useRef<HTMLElement>(null);
  useEffect(() => {
    const [own, opener] = [drawer.current, document.activeElement];
    if (!isOpen || !own) return;
    focusRegion(own);
    return () => {
      const { activeElement, body } = document;
      if ((activeElement === body || own.contains(activeElement)) && opener instanceof HTMLElement) opener.focus();
    };
  }, [isOpen]);
  const skip = (): void => {
    const main = document.querySelector('main');
    if (main) focusRegion(main);
  };
  return (
    <aside ref={drawer} id={SIDEBAR_ID} className={isOpen ? 'sidebar open' : 'sidebar'} aria-label="Runs and tags">
      <Button className="skip wide-only" onClick={skip}>
        Skip the sidebar
      </Button>
      <section className="sidebar-runs">
        <div className="stack sidebar-head">
          <div className="row">
            <h2>Runs</h2>
            <span className="grow small muted">
              {shown === runs.length ? formatCount(shown) : `${formatCount(shown)} of ${formatCount(runs.length)}`}
            </span>
            {runs.length > 1 && (
              <>
                <button type="button" className="link small" aria-label="All runs" onClick={showAllRuns}>
                  All
                </button>
                <button
                  type="button"
                  className="link small"
                  aria-label="None of the runs"
                  onClick={() => showOnlyRuns([])}
                >
                  None
                </button>
              </>
            )}
          </div>
          {(runs.length > 1 || runFilter) && (
            <PatternInput
              label="Filter runs"
              floats
              value={runFilter}
              onChange={(runFilter) => updateView({ runFilter }, 'run filter')}
              isAllowed={(text) => runs.some(({ name }) => name.includes(text))}
            />
          )}
          <GroupBy />
          <HostMap />
          <GoneNote />
        </div>
        <InTurn>
          <RunList />
        </InTurn>
      </section>
      <section className="sidebar-tags">
        <h2 className="sidebar-head">Tags</h2>
        <InTurn>
          <TagTree onReveal={onClose} />
        </InTurn>
      </section>
    </aside>
  );
}

/**
 * Counts the runs whose files were all deleted or, if there are none, the deleted files. Their points are still shown.
 */
function GoneNote(): ReactNode {
  const runs = useStore((state) => selectGoneRuns(state).size);
  const files = useStore(({ logdirs }) => logdirs.reduce((sum, { goneFiles }) => sum + goneFiles, 0));
  const isCutOff = useStore(({ outage }) => outage !== undefined);
  if (files === 0) return null;
  const [count, noun] = runs > 0 ? [runs, 'run'] : [files, 'file'];
  return (
    <p className="row small muted" title="Deleted or renamed. What was read is shown until it is cleared.">
      <span className="grow">
        {plural(count, noun)} {count === 1 ? 'is' : 'are'} gone
      </span>
      {!isCutOff && (
        <button type="button" className="link" aria-label="Clear what is gone" onClick={clearGone}>
          Clear
        </button>
      )}
    </p>
  );
}
